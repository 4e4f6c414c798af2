#pragma once

#include "core/protocol/errands.hpp"
#include "source/tree/read_program.hpp"

// A worker on another machine needs no Clang: Errand::read_with_clang has it run at home.
namespace clrun {

ClangOutput read_at(Home& home, const Source& source, const Dialect& dialect, const Strings& kernels, bool uses_cache);

/// The answer. It is refused if it would tell of a file that is not lent.
std::string read_for_host(std::string_view errand, Disk& disk, const std::function<bool(const std::string&)>& is_lent);

}  // namespace clrun
