#pragma once

#include <set>

#include "source/mutants/user_text.hpp"
#include "source/tree/read_program.hpp"

namespace clrun {

/// How a part of the preprocessed text lines up with one region of the user's. What a macro or a parameter has given
/// there is one piece:
///
///     #define SCALE(v) v.x * GAIN       v     . x * GAIN
///     SCALE(p[i])                       p[i]  . x * 0.5f
struct Alignment {
  std::shared_ptr<const UserText> text;
  /// The user's tokens at which pieces start, and before which they end, by offsets of the preprocessed text.
  std::map<size_t, size_t> starts, ends;
  /// The pieces that stand for something else, from offset to offset.
  std::set<std::pair<size_t, size_t>> stand_ins;

  /// None if the node starts or ends within a piece.
  [[nodiscard]] Stretch stretch_of(const tree::Node& node) const;
};

/// Where the user wrote each token of a program.
class Spellings {
 public:
  explicit Spellings(const ReadProgram& program);

  /// With the region in which the node's own tokens, such as its operator, were written.
  [[nodiscard]] std::optional<Alignment> own_alignment(const tree::Node& node) const;
  /// The use of a macro in plain code that has given just this node.
  [[nodiscard]] Stretch macro_that_gives(const tree::Node& node) const;

 private:
  struct Spot {
    std::shared_ptr<const UserText> text;  ///< Null if it is in none of the user's.
    size_t token = 0;
    bool operator==(const Spot&) const = default;
  };
  struct Token {
    size_t from, to;
    Spot spelling, use;
  };

  bool starts_with_mark(const Source::File& file);
  Spot spot_at(const FilePlace& place, size_t further);
  [[nodiscard]] size_t index_at(size_t offset) const;
  [[nodiscard]] bool are_neighbours(size_t left) const;
  /// Lines up the tokens from `anchor` to `limit`, which lies in the direction of `step`.
  bool extend(Alignment& alignment, size_t anchor, size_t limit, size_t step) const;

  const Source& source_;
  CompilerPaths paths_;
  std::map<const std::string*, std::shared_ptr<const UserText>> texts_;
  std::map<const Source::File*, bool> marks_;
  std::vector<Token> tokens_;
};

}  // namespace clrun
