#pragma once

#include "core/base/text.hpp"

namespace clrun {

/// An argument of a C function, which lies in the memory that is shared with its process.
struct CArgument {
  enum class Form : uint8_t { pointer, value, null };
  Form form = Form::null;
  std::string type;         ///< Of the value, or what is pointed to.
  std::string prefix = {};  ///< What some programs put before that of a value: "struct " or "cl_".
};

/// Texts with a main function that calls `function`: first as most functions take the arguments, then in another way.
/// The shared memory starts with the offset of each argument, and the first of those is -1 after the call.
Strings callers_of(const std::string& function, const std::vector<CArgument>& arguments, bool is_cpp);

}  // namespace clrun
