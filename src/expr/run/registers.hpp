#pragma once

#include <array>
#include <memory>
#include <optional>

#include "expr/ir/builtins.hpp"

namespace clrun {

/// Elements in a block: enough to hide the cost of choosing an operation, few enough to stay in the cache.
constexpr size_t block_size = 512;

/// base + step * lane. With a step of 0 it is any value that all lanes share, a real too.
struct Line {
  Cell base = 0;
  Cell step = 0;
  [[nodiscard]] Cell at(size_t lane) const {
    return static_cast<Cell>(static_cast<uint64_t>(base) + static_cast<uint64_t>(step) * lane);
  }
};

/// One value for each lane of a block. Indices and constants stay lines for as long as they can, which costs nothing
/// per lane and lets loads read consecutive memory.
class Register {
 public:
  void set(Line line) {
    line_ = line;
    cells_ = nullptr;
  }
  /// Takes the value of another register, which must outlive this use.
  void alias(const Register& other) {
    line_ = other.line_;
    cells_ = other.line_ ? nullptr : other.cells_;
  }
  /// Takes cells that lie in a table or a buffer as they are.
  void refer_to(const Cell* cells) {
    line_.reset();
    cells_ = cells;
  }
  /// Room for the caller to write every lane into.
  Cell* overwrite();

  [[nodiscard]] const std::optional<Line>& line() const { return line_; }
  [[nodiscard]] bool is_uniform() const { return line_ && line_->step == 0; }
  [[nodiscard]] Cell at(size_t lane) const { return line_ ? line_->at(lane) : cells_[lane]; }
  /// The first `count` lanes in memory.
  const Cell* cells(size_t count);

 private:
  struct alignas(64) Storage {
    std::array<Cell, block_size> cells;
  };

  Cell* storage();

  std::optional<Line> line_ = Line{};
  const Cell* cells_ = nullptr;
  std::unique_ptr<Storage> storage_;
  Line written_;  ///< With `written_count_`, the line that the storage holds already.
  size_t written_count_ = 0;
};

/// The result of a binary operation on two lines of integers, if that is a line over the first `count` lanes.
std::optional<Line> combine_lines(Role role, Line a, Line b, size_t count);

/// Whether the first `count` lanes all lie in low..high, both included.
bool all_within(Register& values, size_t count, Cell low, Cell high);

/// to = the indices, with 0 for those outside 0..extent. Returns whether one of those has its guard set.
bool keep_inside(Cell* to, const Cell* indices, const Cell* extents, const Cell* guards, size_t count);

/// to = mask ? from : otherwise
void blend(Cell* to, const Cell* mask, const Cell* from, const Cell* otherwise, size_t count);

/// Whether any of `count` cells equals `wanted`.
bool any_equal(const Cell* cells, size_t count, Cell wanted);

}  // namespace clrun
