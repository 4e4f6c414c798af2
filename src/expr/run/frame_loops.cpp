// The part of Frame that runs inner routines: reductions, nth and loops.
#include <algorithm>

#include "base/limits.hpp"
#include "expr/run/frame.hpp"

namespace clrun {
namespace {

void combine(const Builtin& combiner, Cell* total, const Cell* terms, size_t count) {
  combiner.run({total, {total, terms}, count, Scalar::i64});
}

/// to = mask ? from : otherwise
void blend(Cell* to, const Cell* mask, const Cell* from, const Cell* otherwise, size_t count) {
  static const Builtin& select = *find_builtin("$select", false);
  select.run({to, {mask, from, otherwise}, count, Scalar::i64});
}

/// Combines the leaves first..end of a binary tree whose node n has the children 2n and 2n + 1.
Cell query_tree(const Builtin& combiner, const Cell* tree, size_t leaves, size_t first, size_t end) {
  std::array<Cell, 128> parts;  // NOLINT(*-member-init): only what is written is read
  size_t count = 0;
  for (first += leaves, end += leaves; first < end; first /= 2, end /= 2) {
    if (first % 2 == 1) parts[count++] = tree[first++];
    if (end % 2 == 1) parts[count++] = tree[--end];
  }
  for (; count > 1; count -= count / 2) combine(combiner, parts.data(), &parts[count - count / 2], count / 2);
  return count == 0 ? identity_of(combiner) : parts[0];
}

}  // namespace

void Frame::import_block(const Frame& outer) {
  for (const Routine::Import& import : routine_.imports) registers_[import.inner].alias(outer.registers_[import.outer]);
}

void Frame::import_lane(const Frame& outer, size_t lane) {
  for (const Routine::Import& import : routine_.imports)
    registers_[import.inner].set({outer.registers_[import.outer].at(lane), 0});
}

size_t Frame::length_at(const Instruction& instruction, size_t lane) {
  const Cell first = operand(instruction, 0).at(lane);
  const Cell end = operand(instruction, 1).at(lane);
  return end > first && is_live(operand(instruction, 2), lane) ? static_cast<size_t>(end) - static_cast<size_t>(first)
                                                               : 0;
}

/// Runs a body over the range of one lane, in blocks that span the range.
template <class Visit>
void Frame::walk_range(const Instruction& instruction, Frame& body, size_t lane, const Visit& visit) {
  const size_t length = length_at(instruction, lane);
  const Line variable{operand(instruction, 0).at(lane), 1};
  body.import_lane(*this, lane);
  for (size_t done = 0; done < length; done += block_size) {
    const size_t count = std::min(block_size, length - done);
    body.input(0).set({variable.at(done), 1});
    try {
      body.run(count);
    } catch (Fault& fault) {
      fault.add_variable(Reduction::of(instruction.node).variable, variable.at(done + fault.lane));
      fault.lane = lane;
      throw;
    }
    visit(body.output(0).cells(count), count);
  }
}

void Frame::reduce(const Instruction& instruction, Workspace& space, Register& result) {
  const bool even = mask_ == nullptr && std::ranges::all_of(instruction.operands, [&](size_t index) {
                      return registers_[index].is_uniform();
                    });
  size_t longest = 0;
  double total = 0;
  const size_t distinct = even ? 1 : count_;
  for (size_t lane = 0; lane < distinct; ++lane) {
    longest = std::max(longest, length_at(instruction, lane));
    total += static_cast<double>(length_at(instruction, lane));
  }
  // Blocks span either the elements or each element's range, whichever fills them better and reads memory in order.
  const double average = total / static_cast<double>(distinct);
  const bool long_ranges = average >= (instruction.contiguous ? 32 : 4 * static_cast<double>(count_)) &&
                           (instruction.contiguous || count_ < 16);
  if (long_ranges || static_cast<double>(longest) > 4 * average + 32)
    return reduce_each_lane(instruction, space, result);
  reduce_in_step(instruction, space, result, longest, even);
}

void Frame::reduce_each_lane(const Instruction& instruction, Workspace& space, Register& result) {
  const Builtin& combiner = *instruction.node->builtin;
  Cell* totals = result.overwrite();
  Cell* partial = space.registers[0].overwrite();
  for (size_t lane = 0; lane < count_; ++lane) {
    size_t width = std::clamp<size_t>(length_at(instruction, lane), 1, block_size);
    std::fill_n(partial, width, identity_of(combiner));
    walk_range(instruction, space.frames[0], lane,
               [&](const Cell* terms, size_t count) { combine(combiner, partial, terms, count); });
    for (; width > 1; width -= width / 2) combine(combiner, partial, partial + width - width / 2, width / 2);
    totals[lane] = partial[0];
  }
}

void Frame::reduce_in_step(const Instruction& instruction, Workspace& space, Register& result, size_t longest,
                           bool even) {
  const Builtin& combiner = *instruction.node->builtin;
  const Ref variable = Reduction::of(instruction.node).variable;
  const Register& first = operand(instruction, 0);
  Frame& body = space.frames[0];
  body.import_block(*this);
  Cell* totals = result.overwrite();
  std::fill_n(totals, count_, identity_of(combiner));
  Cell* lengths = even ? nullptr : space.registers[0].overwrite();
  Cell* active = even ? nullptr : space.registers[1].overwrite();
  for (size_t lane = 0; !even && lane < count_; ++lane) lengths[lane] = static_cast<Cell>(length_at(instruction, lane));

  for (Cell turn = 0; static_cast<size_t>(turn) < longest; ++turn) {
    if (even) {
      body.input(0).set({first.at(0) + turn, 0});
    } else {
      // A lane that is done idles on a value of the variable that the checks which were removed still hold for.
      Cell* values = body.input(0).overwrite();
      for (size_t lane = 0; lane < count_; ++lane) {
        active[lane] = turn < lengths[lane] ? 1 : 0;
        values[lane] = turn < lengths[lane] ? first.at(lane) + turn : variable->range.low;
      }
    }
    try {
      body.run(count_, active);
    } catch (Fault& fault) {
      fault.add_variable(variable, body.input(0).at(fault.lane));
      throw;
    }
    const Cell* terms = body.output(0).cells(count_);
    if (!even) {
      space.registers[2].set({identity_of(combiner), 0});
      blend(active, active, terms, space.registers[2].cells(count_), count_);
    }
    combine(combiner, totals, even ? terms : active, count_);
  }
}

void Frame::nth(const Instruction& instruction, Workspace& space, Register& result) {
  const auto key = [real = instruction.node->real](Cell cell) { return real ? sort_key(cell) : cell; };
  Cell* picked = result.overwrite();
  for (size_t lane = 0; lane < count_; ++lane) {
    space.terms.clear();
    walk_range(instruction, space.frames[0], lane, [&](const Cell* terms, size_t count) {
      std::transform(terms, terms + count, std::back_inserter(space.terms), key);
    });
    picked[lane] = 0;
    if (space.terms.empty()) continue;
    const auto place = space.terms.begin() + operand(instruction, 3).at(lane);
    std::ranges::nth_element(space.terms, place);
    picked[lane] = key(*place);
  }
}

void Frame::span(const Instruction& instruction, Register& result) {
  const Builtin& combiner = *instruction.node->builtin;
  const Contents::View& view = instruction.node->contents->view();
  const auto* tree = reinterpret_cast<const Cell*>(view.data);
  const size_t leaves = view.count / 2;
  Cell* totals = result.overwrite();
  size_t last_first = 0;
  size_t last_end = SIZE_MAX - 1;
  for (size_t lane = 0; lane < count_; ++lane) {
    const auto first = static_cast<size_t>(operand(instruction, 0).at(lane));
    const auto end = static_cast<size_t>(operand(instruction, 1).at(lane));
    const bool extends_last = first == last_first && end == last_end + 1 && first < end;
    totals[lane] = extends_last ? run_once(combiner, {totals[lane - 1], tree[leaves + last_end]}, Scalar::i64)
                                : query_tree(combiner, tree, leaves, first, end);
    last_first = first;
    last_end = end;
  }
}

void Frame::loop(const Instruction& instruction, Workspace& space, Register& result) {
  Frame& turn = space.frames[0];
  Frame& ending = space.frames[1];
  const size_t variables = instruction.operands.size();
  // Updates are simultaneous, so each variable alternates between two registers.
  const auto state = [&](size_t variable, int64_t turns) -> Register& {
    return space.registers[2 * variable + static_cast<size_t>(turns % 2)];
  };
  for (size_t i = 0; i < variables; ++i) state(i, 0).alias(operand(instruction, i));
  turn.import_block(*this);

  int64_t turns = 0;
  for (;; ++turns) {
    for (size_t i = 0; i < variables; ++i) turn.input(i).alias(state(i, turns));
    turn.run(count_, mask_);
    const Cell* goes_on = turn.output(0).cells(count_);
    if (mask_ != nullptr) {
      Cell* masked = space.registers.back().overwrite();
      blend(masked, mask_, goes_on, mask_, count_);
      goes_on = masked;
    }
    if (!any_equal(goes_on, count_, 1)) break;
    if (turns == limits::loop_turns) {
      if (faults_ == Faults::ignore) break;
      const auto lane = static_cast<size_t>(std::find(goes_on, goes_on + count_, 1) - goes_on);
      throw Fault{instruction.node,
                  Status::invalid,
                  fmt::format("the loop has not ended after {} turns, the limit", turns),
                  lane,
                  {}};
    }
    for (size_t i = 0; i < variables; ++i) {
      blend(state(i, turns + 1).overwrite(), goes_on, turn.output(i + 1).cells(count_), state(i, turns).cells(count_),
            count_);
    }
  }
  ending.import_block(*this);
  for (size_t i = 0; i < variables; ++i) ending.input(i).alias(state(i, turns));
  ending.run(count_, mask_);
  result.alias(ending.output(0));
}

}  // namespace clrun
