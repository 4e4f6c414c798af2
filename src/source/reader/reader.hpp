#pragma once

#include "source/tree/tree.hpp"

// The only code that links Clang. It goes into clrun-clang, since PoCL and Mesa load an LLVM of their own into a
// worker.
namespace clrun::tree {

// The texts of Clang's opencl-c-base.h and opencl-c.h. A library may be installed without them.
std::string_view base_header();
std::string_view full_header();

Tree parse(const Query& query);

}  // namespace clrun::tree
