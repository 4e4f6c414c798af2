#pragma once

#include <optional>

#include "expr/lower/scope.hpp"

namespace clrun {

/// Part of a buffer as a user names it: "y", "y[17, 3]", "y[2..5, :]", "p[n - 1].x".
struct Slice {
  /// An end that is left out is that of the axis.
  struct Range {
    std::optional<Syntax> first, end;
    bool is_one = false;
  };

  std::string text;
  std::string name;
  std::vector<Range> ranges;
  std::string path;  ///< Of a lane or a field.
};

Slice parse_slice(std::string_view text);

/// The elements of a slice, which form a box.
struct Box {
  Shape shape;  ///< Of the buffer. It has one axis if a single index runs through all elements.
  Shape first, extents;
  std::vector<size_t> leaves;

  [[nodiscard]] size_t count() const;
  /// The flat index in the buffer of one of them.
  [[nodiscard]] size_t index_of(size_t number) const;
};

/// Refuses what lies outside the buffer. `scope` has the params.
Box box_of(const Slice& slice, const Layout& layout, const Scope& scope);

}  // namespace clrun
