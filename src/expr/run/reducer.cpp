#include "expr/run/reducer.hpp"

#include <algorithm>

namespace clrun {
namespace {

class Reducer : public Frame::Nest {
 public:
  Reducer(const Routine::Instruction& instruction, const RunRules& rules)
      : instruction_(instruction),
        node_(*instruction.node),
        variable_(Reduction::of(&node_).variable),
        body_(instruction.inner[0], rules) {}

  void run(Frame& outer, Register& result) override {
    if (node_.op == Op::nth) return pick_ranks(outer, result);
    const size_t count = outer.count();
    const bool even = outer.mask() == nullptr && operand(outer, first).is_uniform() &&
                      operand(outer, end).is_uniform() && operand(outer, guard).is_uniform();
    size_t longest = 0;
    double total = 0;
    const size_t distinct = even ? 1 : count;
    for (size_t lane = 0; lane < distinct; ++lane) {
      longest = std::max(longest, length_at(outer, lane));
      total += static_cast<double>(length_at(outer, lane));
    }
    // Whichever fills the blocks better and reads memory in order.
    const double average = total / static_cast<double>(distinct);
    const bool long_ranges = instruction_.contiguous ? average >= (even && count >= 64 ? 128 : 32)
                                                     : count < 16 && average >= 4 * static_cast<double>(count);
    if (long_ranges || static_cast<double>(longest) > 4 * average + 32) return reduce_each_lane(outer, result);
    reduce_in_step(outer, result, longest, even);
  }

 private:
  enum Operand : size_t { first, end, guard, rank };

  Register& operand(Frame& outer, Operand which) const { return outer.operand(instruction_, which); }

  size_t length_at(Frame& outer, size_t lane) const {
    const Cell from = operand(outer, first).at(lane);
    const Cell to = operand(outer, end).at(lane);
    return to > from && outer.is_live(operand(outer, guard), lane) ? static_cast<size_t>(to) - static_cast<size_t>(from)
                                                                   : 0;
  }

  /// Runs the body over the range of one lane, in blocks that span the range.
  template <class Visit>
  void walk_range(Frame& outer, size_t lane, const Visit& visit) {
    const size_t length = length_at(outer, lane);
    const Line values{operand(outer, first).at(lane), 1};
    body_.import_lane(outer, lane);
    for (size_t done = 0; done < length; done += block_size) {
      const size_t count = std::min(block_size, length - done);
      body_.input(0).set({values.at(done), 1});
      try {
        body_.run(count);
      } catch (Fault& fault) {
        fault.add_variable(variable_, values.at(done + fault.lane));
        fault.lane = lane;
        throw;
      }
      visit(body_.output(0).cells(count), count);
    }
  }

  void reduce_each_lane(Frame& outer, Register& result) {
    const Builtin& combiner = *node_.builtin;
    Cell* totals = result.overwrite();
    Cell* partial = partial_.overwrite();
    for (size_t lane = 0; lane < outer.count(); ++lane) {
      const size_t width = std::clamp<size_t>(length_at(outer, lane), 1, block_size);
      std::fill_n(partial, width, identity_of(combiner));
      walk_range(outer, lane, [&](const Cell* terms, size_t count) { combine(combiner, partial, terms, count); });
      totals[lane] = combine_all(combiner, partial, width);
    }
  }

  void reduce_in_step(Frame& outer, Register& result, size_t longest, bool even) {
    const Builtin& combiner = *node_.builtin;
    const size_t count = outer.count();
    const Register& from = operand(outer, first);
    body_.import_block(outer);
    Cell* totals = result.overwrite();
    std::fill_n(totals, count, identity_of(combiner));
    identity_.set({identity_of(combiner), 0});
    Cell* lengths = even ? nullptr : lengths_.overwrite();
    Cell* active = even ? nullptr : active_.overwrite();
    for (size_t lane = 0; !even && lane < count; ++lane) lengths[lane] = static_cast<Cell>(length_at(outer, lane));

    for (Cell turn = 0; static_cast<size_t>(turn) < longest; ++turn) {
      if (even) {
        body_.input(0).set({from.at(0) + turn, 0});
      } else {
        // A lane that is done idles on a value of the variable that the checks which were removed still hold for.
        Cell* values = body_.input(0).overwrite();
        for (size_t lane = 0; lane < count; ++lane) {
          active[lane] = turn < lengths[lane] ? 1 : 0;
          values[lane] = turn < lengths[lane] ? from.at(lane) + turn : variable_->range.low;
        }
      }
      try {
        body_.run(count, active);
      } catch (Fault& fault) {
        fault.add_variable(variable_, body_.input(0).at(fault.lane));
        throw;
      }
      const Cell* terms = body_.output(0).cells(count);
      if (!even) blend(active, active, terms, identity_.cells(count), count);
      combine(combiner, totals, even ? terms : active, count);
    }
  }

  void pick_ranks(Frame& outer, Register& result) {
    const auto key = [real = node_.real](Cell cell) { return real ? sort_key(cell) : cell; };
    Cell* picked = result.overwrite();
    for (size_t lane = 0; lane < outer.count(); ++lane) {
      keys_.clear();
      walk_range(outer, lane, [&](const Cell* terms, size_t count) {
        std::transform(terms, terms + count, std::back_inserter(keys_), key);
      });
      picked[lane] = 0;
      if (keys_.empty()) continue;
      const auto place = keys_.begin() + operand(outer, rank).at(lane);
      std::ranges::nth_element(keys_, place);
      picked[lane] = key(*place);
    }
  }

  const Routine::Instruction& instruction_;
  const Node& node_;
  Ref variable_;
  Frame body_;
  Register partial_, lengths_, active_, identity_;
  std::vector<Cell> keys_;
};

}  // namespace

std::unique_ptr<Frame::Nest> make_reducer(const Routine::Instruction& instruction, const RunRules& rules) {
  return std::make_unique<Reducer>(instruction, rules);
}

}  // namespace clrun
