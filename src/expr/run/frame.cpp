#include "expr/run/frame.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/data/cells.hpp"
#include "core/data/poison.hpp"
#include "expr/run/looper.hpp"
#include "expr/run/reducer.hpp"
#include "expr/run/segment_tree.hpp"

namespace clrun {

Frame::Frame(const Routine& routine, const RunRules& rules)
    : routine_(routine), rules_(rules), registers_(routine.registers) {
  for (const Instruction& instruction : routine.code) {
    if (instruction.node->is_reduction()) nests_.push_back(make_reducer(instruction, rules));
    if (instruction.node->op == Op::loop) nests_.push_back(make_looper(instruction, rules));
  }
}

void Frame::import_block(const Frame& outer) {
  for (const Routine::Import& import : routine_.imports) registers_[import.inner].alias(outer.registers_[import.outer]);
}

void Frame::import_lane(const Frame& outer, size_t lane) {
  for (const Routine::Import& import : routine_.imports)
    registers_[import.inner].set({outer.registers_[import.outer].at(lane), 0});
}

void Frame::run(size_t count, const Cell* mask) {
  count_ = count;
  mask_ = mask;
  // Choosing an operation costs about as much as doing it for this many lanes.
  constexpr size_t overhead = 32;
  if (rules_.limit != nullptr) rules_.limit->spend((count + overhead) * (routine_.code.size() + 1));
  auto nest = nests_.begin();
  for (const Instruction& instruction : routine_.code) {
    Register& result = registers_[instruction.result];
    switch (instruction.node->op) {
      case Op::constant: result.set({instruction.node->value, 0}); break;
      case Op::variable: break;
      case Op::apply: apply(instruction, result); break;
      case Op::load: load(instruction, result); break;
      case Op::check_index: check_index(instruction, result); break;
      case Op::check_divisor: check_divisor(instruction, result); break;
      case Op::span: span(instruction, result); break;
      case Op::reduce:
      case Op::nth:
      case Op::loop: (*nest++)->run(*this, result); break;
    }
  }
}

void Frame::apply(const Instruction& instruction, Register& result) {
  if (apply_to_lines(instruction, result)) return;
  const Builtin& builtin = *instruction.node->builtin;
  Operands operands{nullptr, {}, count_, instruction.node->type};
  auto* run_block = builtin.run;
  for (size_t i = 0; i < instruction.operands.size(); ++i) {
    Register& given = operand(instruction, i);
    const bool is_one = builtin.run_with_one[0] != nullptr && given.is_uniform();
    if (is_one) run_block = builtin.run_with_one[i];
    operands.in[i] = is_one ? &given.line()->base : given.cells(count_);
  }
  operands.out = result.overwrite();
  run_block(operands);
}

/// Does an operation without touching every lane, where its operands allow that.
bool Frame::apply_to_lines(const Instruction& instruction, Register& result) {
  const Node& node = *instruction.node;
  Register& first = operand(instruction, 0);
  if (!first.line()) return false;
  if (node.is(Role::select) && first.is_uniform()) {
    result.alias(operand(instruction, first.at(0) != 0 ? 1 : 2));
    return true;
  }
  if (std::ranges::all_of(instruction.operands, [&](size_t index) { return registers_[index].is_uniform(); })) {
    std::array<Cell, 3> in{};
    for (size_t i = 0; i < instruction.operands.size(); ++i) in[i] = operand(instruction, i).at(0);
    result.set({run_once(*node.builtin, in, node.type), 0});
    return true;
  }
  std::optional<Line> line;
  if (node.is(Role::wrap) && all_within(first, count_, node.range.low, node.range.high)) line = first.line();
  if (instruction.operands.size() == 2 && !node.builtin->takes_real && operand(instruction, 1).line()) {
    line = combine_lines(node.builtin->role, *first.line(), *operand(instruction, 1).line(), count_);
  }
  if (line) result.set(*line);
  return line.has_value();
}

void Frame::check_index(const Instruction& instruction, Register& result) {
  Register& index = operand(instruction, 0);
  Register& extent = operand(instruction, 1);
  if (extent.is_uniform() && extent.at(0) > 0 && all_within(index, count_, 0, extent.at(0) - 1))
    return result.alias(index);
  const bool some_stray = keep_inside(result.overwrite(), index.cells(count_), extent.cells(count_),
                                      operand(instruction, 2).cells(count_), count_);
  for (size_t lane = 0; some_stray && rules_.faults == Faults::stop && lane < count_; ++lane) {
    if ((index.at(lane) >= 0 && index.at(lane) < extent.at(lane)) || !is_live(operand(instruction, 2), lane)) continue;
    throw Fault{instruction.node,
                Status::invalid,
                fmt::format("index {} is out of range: {} has {}", index.at(lane), instruction.node->label,
                            counted(static_cast<uint64_t>(std::max<Cell>(extent.at(lane), 0)), "element")),
                lane,
                {}};
  }
}

void Frame::check_divisor(const Instruction& instruction, Register& result) {
  Register& divisor = operand(instruction, 0);
  result.alias(divisor);
  if (rules_.faults == Faults::ignore || all_within(divisor, count_, 1, INT64_MAX)) return;
  for (size_t lane = 0; lane < count_; ++lane) {
    if (divisor.at(lane) == 0 && is_live(operand(instruction, 1), lane))
      throw Fault{instruction.node, Status::invalid, "integer division by zero", lane, {}};
  }
}

void Frame::load(const Instruction& instruction, Register& result) {
  const Node& node = *instruction.node;
  const Contents::View& view = node.contents->view();
  const Type& type = node.contents->layout.type();
  const auto stride = static_cast<ptrdiff_t>(type.size());
  Register& index = operand(instruction, 0);
  const Register& leaf = operand(instruction, 1);
  const auto offset = [&](size_t lane) { return type.leaves()[static_cast<size_t>(leaf.at(lane))].offset; };
  const auto address = [&](size_t lane) {
    return view.data + (static_cast<size_t>(index.at(lane)) - view.first) * type.size() + offset(lane);
  };

  if (leaf.is_uniform() && index.is_uniform()) {
    result.set({load_cell(node.type, address(0)), 0});
  } else if (leaf.is_uniform() && index.line() && index.line()->step == 1 && stride == sizeof(Cell) &&
             info(node.type).size == sizeof(Cell)) {
    result.refer_to(reinterpret_cast<const Cell*>(address(0)));
  } else if (leaf.is_uniform() && index.line()) {
    load_cells(node.type, address(0), count_ == 1 ? 0 : stride * index.line()->step, count_, result.overwrite());
  } else if (leaf.is_uniform() && view.first == 0) {
    gather_cells(node.type, view.data + offset(0), stride, index.cells(count_), count_, result.overwrite());
  } else {
    Cell* cells = result.overwrite();
    for (size_t lane = 0; lane < count_; ++lane) cells[lane] = load_cell(node.type, address(lane));
  }
  if (instruction.operands.size() == 3 && rules_.faults == Faults::stop) watch(instruction, result);
}

/// Records what a load has read, and faults on what was never written.
void Frame::watch(const Instruction& instruction, Register& loaded) {
  const Node& node = *instruction.node;
  const Contents& contents = *node.contents;
  const Register& index = operand(instruction, 0);
  const Register& leaf = operand(instruction, 1);
  const Register& guard = operand(instruction, 2);
  const auto index_at = [&](size_t lane) { return static_cast<size_t>(index.at(lane)); };
  const auto leaf_at = [&](size_t lane) { return static_cast<size_t>(leaf.at(lane)); };

  if ((node.value & records_coverage) != 0) {
    const bool one_run =
        mask_ == nullptr && guard.is_uniform() && leaf.is_uniform() && index.line() && index.line()->step == 1;
    for (size_t lane = 0; lane < (one_run ? 1 : count_); ++lane) {
      if (is_live(guard, lane))
        contents.coverage->set(leaf_at(lane) * contents.layout.count() + index_at(lane), one_run ? count_ : 1);
    }
  }
  if ((node.value & faults_on_poison) == 0) return;
  const Cell poison = contents.poison->cell(leaf_at(0));
  if (!any_equal(loaded.cells(count_), count_, poison)) return;
  for (size_t lane = 0; lane < count_; ++lane) {
    if (loaded.at(lane) != poison || !is_live(guard, lane) || !contents.poison->confirm(index_at(lane), leaf_at(lane)))
      continue;
    throw Fault{&node,
                Status::failed,
                fmt::format("{}{}{} was never written", contents.name, contents.layout.subscript(index_at(lane)),
                            contents.layout.type().leaves()[leaf_at(lane)].path),
                lane,
                {}};
  }
}

void Frame::span(const Instruction& instruction, Register& result) {
  const Builtin& combiner = *instruction.node->builtin;
  const Contents::View& view = instruction.node->contents->view();
  const std::span tree(reinterpret_cast<const Cell*>(view.data), view.count);
  const size_t leaves = view.count / 2;
  Cell* totals = result.overwrite();
  size_t last_first = 0;
  size_t last_end = SIZE_MAX - 1;
  for (size_t lane = 0; lane < count_; ++lane) {
    const auto first = static_cast<size_t>(operand(instruction, 0).at(lane));
    const auto end = static_cast<size_t>(operand(instruction, 1).at(lane));
    const bool extends_last = first == last_first && end == last_end + 1 && first < end;
    totals[lane] = extends_last ? run_once(combiner, {totals[lane - 1], tree[leaves + last_end]}, Scalar::i64)
                                : query_segment_tree(combiner, tree, first, end);
    last_first = first;
    last_end = end;
  }
}

}  // namespace clrun
