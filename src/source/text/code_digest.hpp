#pragma once

#include <set>

#include "source/text/source.hpp"

namespace clrun {

/// The same for two programs that differ only in their comments, their spacing, the names of their files, or functions
/// and macros that the kernel never uses.
uint64_t digest_of_code(const Source& source, const std::string& kernel);

/// Whether a captured job's kernel is what it was then, by that measure. False if that cannot be told.
bool is_as_captured(const Job& job);

/// The name of what seems to be the only kernel; empty if there are more, or none.
std::string only_kernel_in(const Source& source);

/// All names that the body of a function may come to have: its own, and those in any macro. Nothing if its definition
/// is not written out, or names are pasted together.
std::optional<std::set<std::string>> names_in_function(const Source& source, const std::string& function);

}  // namespace clrun
