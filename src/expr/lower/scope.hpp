#pragma once

#include <functional>
#include <string>

#include "core/base/named.hpp"
#include "core/base/text.hpp"
#include "expr/ir/contents.hpp"
#include "expr/syntax/syntax.hpp"

namespace clrun {

/// A param, or the variable of a step's loop.
struct Constant {
  std::string name;
  Number value;
};
using Constants = Named<Constant>;

/// A function that a job defines.
struct Function {
  std::string name;
  Strings parameters;
  Syntax body;
};

inline const Named<Function> no_functions;

/// Which contents of a buffer: as they were, as they are, or as the job's reference leaves them. For `shape`, any
/// will do, since no value is read.
enum class Moment { before, after, reference, shape };

/// What the names in an expression mean.
struct Scope {
  Constants constants;
  const Named<Function>* functions = &no_functions;
  Named<std::string> buffers;
  /// The contents of one of `buffers`. Null for the before of an output. A scope without this is that of
  /// params, which are computed outside any case.
  std::function<ContentsPtr(const std::string& name, Moment moment)> contents;
};

}  // namespace clrun
