#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "core/base/bitmap.hpp"
#include "core/data/array.hpp"

namespace clrun {

/// What an output holds before a kernel writes it.
enum class Marker : uint8_t {
  first,   ///< For floats, a NaN that no arithmetic makes up.
  second,  ///< Integers have no such value, so a second run gives them another.
  number,  ///< A third, and for floats a small number: arithmetic passes the NaN on unchanged, but not this.
};

Array poison_element(const Type& type, Marker marker);

/// Tells the values that a kernel never wrote from those that it did, in one state of one buffer.
class Poison {
 public:
  /// `first_run` is the same state in the first run, if this is the second and that state was seen.
  Poison(const Array& element, size_t count, Marker marker, std::shared_ptr<const Poison> first_run);

  [[nodiscard]] Cell cell(size_t leaf) const { return cells_[leaf].cell; }

  /// Whether a value that equals cell(leaf) was never written. In a first run an integer only becomes a suspect.
  bool confirm(size_t index, size_t leaf);
  [[nodiscard]] bool has_suspects() const { return suspects_ != nullptr; }

 private:
  std::vector<Number> cells_;
  size_t count_;
  Marker marker_;
  std::shared_ptr<const Poison> first_run_;
  std::once_flag first_suspect_;
  std::unique_ptr<Bitmap> suspects_;
};

}  // namespace clrun
