#pragma once

#include "core/protocol/request.hpp"
#include "worker/build/user_program.hpp"

namespace clrun {

/// Saves a program's main text, its binary, its log and its checked copies in the request's folder, and returns their
/// paths.
Strings dump_program(const Request& request, Disk& disk, const UserProgram& program, const Device& device);
/// Whether a path is one that it could return.
bool is_dumped_by(const Request& request, const std::string& path);

}  // namespace clrun
