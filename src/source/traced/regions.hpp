#pragma once

#include <map>

#include "source/tree/tree.hpp"

namespace clrun::traced {

/// Code of which an item runs all or nothing, so that one count serves for it.
struct Region {
  /// What is done at an offset of the text, by one item.
  struct Work {
    size_t offset = 0;
    uint64_t flops = 0;
    uint64_t integer_operations = 0;
    uint64_t divisions = 0;  ///< Of integers, by what is no constant.
  };

  std::vector<Work> work;  ///< Each statement has an entry, even if it computes nothing.
  /// If not, it is the step of a loop, or an operand that ?:, && or || may skip.
  bool is_statement = true;
};

/// Those of all functions that have a body, by the statements and expressions that they start with.
std::map<const tree::Node*, Region> regions_of(const tree::Tree& tree);

}  // namespace clrun::traced
