#pragma once

#include <clang-c/Index.h>

#include <map>

#include "source/tree/tree.hpp"

namespace clrun::tree {

std::string text_of(CXString string);

/// Enters Clang's types into a Tree, each once.
class TypeTable {
 public:
  explicit TypeTable(std::deque<Type>& types) : types_(types) { types_.emplace_back(); }

  size_t index_of(CXType type);
  /// libclang gives an array parameter, and what is computed from one, the type that was written. This is the true one.
  size_t decayed(size_t array);
  const Type& operator[](size_t index) const { return types_[index]; }

 private:
  void describe(CXType canonical, Type& type);
  /// An array's qualifiers are those of its elements.
  size_t element_of(const Type& array, size_t plain_element);

  std::deque<Type>& types_;
  std::map<void*, size_t> known_;
};

}  // namespace clrun::tree
