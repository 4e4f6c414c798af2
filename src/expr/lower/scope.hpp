#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "expr/ir/contents.hpp"
#include "expr/syntax/syntax.hpp"

namespace clrun {

/// A param, or the variable of a step's loop.
struct Constant {
  std::string name;
  Number value;
  bool operator==(const Constant&) const = default;
};
using Constants = std::vector<Constant>;

/// A function that a job defines.
struct Function {
  std::string name;
  Strings parameters;
  Syntax body;
};

class TableMemo;

enum class Moment { before, after };

/// What the names in an expression mean.
struct Scope {
  Constants constants;
  std::span<const Function> functions;
  Strings buffers;
  /// The contents of one of `buffers`. Null for the before of an output.
  std::function<ContentsPtr(const std::string& name, Moment moment)> contents;
  /// Set while a job is only being looked over: buffers have no data, and the constants are not final.
  bool rehearsal = false;
  /// Where checks keep their costly tables for later cases, if they should.
  TableMemo* memo = nullptr;
};

}  // namespace clrun
