#pragma once

#include <functional>
#include <memory>
#include <span>

#include "expr/run/frame.hpp"

namespace clrun {

/// All combinations of some variables' values, numbered row-major.
struct Space {
  Refs variables;

  [[nodiscard]] Shape shape() const;
  /// As a real, because a space that is only being considered may be of any size.
  [[nodiscard]] double volume() const;
  [[nodiscard]] size_t size() const { return static_cast<size_t>(volume()); }
  /// The number of the current combination.
  [[nodiscard]] Ref position(Graph& graph) const;
};

/// Some consecutive or chosen positions, with the program's outputs there.
struct Block {
  size_t count;
  size_t thread;
  size_t first;
  const size_t* positions;  ///< Null if they are consecutive from `first`.
  Frame& frame;

  [[nodiscard]] size_t position(size_t lane) const { return positions == nullptr ? first + lane : positions[lane]; }
  [[nodiscard]] const Cell* operator[](size_t output) const { return frame.output(output).cells(count); }
};

/// Expressions made ready to run over a space, in blocks, on every core. Faults come out as Errors.
class Interpreter {
 public:
  using Visitor = std::function<void(const Block&)>;

  Interpreter(Graph& graph, Space space, const Refs& outputs, Faults faults);

  /// `visit` is called from many threads at once.
  void run(size_t first, size_t end, const Visitor& visit);
  /// The outputs at some positions, which are in rising order: all of the first position's, then the next's.
  std::vector<Cell> values_at(std::span<const size_t> positions);

  /// A rough count of the operations for one position.
  [[nodiscard]] double cost() const { return routine_->cost + 1; }

 private:
  /// How many positions make a block, and how many a task for one thread.
  [[nodiscard]] std::pair<size_t, size_t> grain(size_t total) const;
  void run_block(size_t thread, size_t first, size_t count, const size_t* positions, const Visitor& visit);

  Space space_;
  Shape shape_;
  Faults faults_;
  bool takes_position_ = false;
  std::unique_ptr<const Routine> routine_;
  std::vector<std::unique_ptr<Frame>> frames_;
};

}  // namespace clrun
