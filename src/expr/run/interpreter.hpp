#pragma once

#include <functional>
#include <memory>
#include <span>

#include "expr/ir/space.hpp"
#include "expr/run/frame.hpp"

namespace clrun {

/// Some consecutive or chosen positions, with the outputs there.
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

  /// It is going to run at `times` positions in all.
  Interpreter(Graph& graph, Space space, const Refs& outputs, const RunRules& rules, double times);

  /// `visit` is called from many threads at once.
  void run(size_t first, size_t end, const Visitor& visit);
  /// The outputs at some positions, which are in rising order: all of the first position's, then the next's.
  std::vector<Cell> values_at(std::span<const size_t> positions);

  /// Whether the first output, which is never negative, adds up to more than `limit`. It stops soon after it does.
  bool total_exceeds(Cell limit);

  /// A rough count of the operations for one position.
  [[nodiscard]] double cost() const { return routine_->cost + 1; }

 private:
  /// How many positions make a block, and how many a task for one thread.
  [[nodiscard]] std::pair<size_t, size_t> resolution(size_t total) const;
  void run_block(size_t thread, size_t first, size_t count, const size_t* positions, const Visitor& visit);

  Space space_;
  Shape shape_;
  RunRules rules_;
  bool takes_position_ = false;
  std::unique_ptr<const Routine> routine_;
  std::vector<std::unique_ptr<Frame>> frames_;
};

}  // namespace clrun
