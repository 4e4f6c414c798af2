#include "expr/run/registers.hpp"

#include "core/platform/compiler.hpp"

namespace clrun {
namespace {

CLRUN_VECTORISED void write_line(Line line, size_t count, Cell* cells) {
  auto value = static_cast<uint64_t>(line.base);
  for (size_t lane = 0; lane < count; ++lane, value += static_cast<uint64_t>(line.step))
    cells[lane] = static_cast<Cell>(value);
}

CLRUN_VECTORISED bool cells_within(const Cell* cells, size_t count, Cell low, Cell high) {
  Cell outside = 0;
  for (size_t lane = 0; lane < count; ++lane) outside |= Cell{cells[lane] < low} | Cell{cells[lane] > high};
  return outside == 0;
}

Wide last_of(Line line, size_t count) { return line.base + Wide{line.step} * (static_cast<Wide>(count) - 1); }

bool wraps(Line line, size_t count) { return last_of(line, count) != line.at(count - 1); }

Cell product(Cell a, Cell b) { return static_cast<Cell>(Wide{a} * b); }

std::optional<Line> constant_truth(bool always, bool never) {
  return always || never ? std::optional(Line{always ? 1 : 0, 0}) : std::nullopt;
}

/// Division by a constant, while the lanes share one quotient.
std::optional<Line> divide_line(Role role, Line a, Line b, size_t count) {
  const Cell last = a.at(count - 1);
  if (b.step != 0 || b.base <= 0 || a.base < 0 || last < 0 || a.base / b.base != last / b.base) return std::nullopt;
  return role == Role::divide ? Line{a.base / b.base, 0} : Line{a.base % b.base, a.step};
}

}  // namespace

Cell* Register::storage() {
  if (!storage_) storage_ = std::make_unique_for_overwrite<Storage>();
  return storage_->cells.data();
}

Cell* Register::overwrite() {
  line_.reset();
  written_count_ = 0;
  Cell* cells = storage();
  cells_ = cells;
  return cells;
}

const Cell* Register::cells(size_t count) {
  if (!line_) return cells_;
  if (written_count_ < count || written_.base != line_->base || written_.step != line_->step) {
    write_line(*line_, count, storage());
    written_ = *line_;
    written_count_ = count;
  }
  return storage();
}

std::optional<Line> combine_lines(Role role, Line a, Line b, size_t count) {
  switch (role) {
    case Role::add: return Line{static_cast<Cell>(Wide{a.base} + b.base), static_cast<Cell>(Wide{a.step} + b.step)};
    case Role::subtract:
      return Line{static_cast<Cell>(Wide{a.base} - b.base), static_cast<Cell>(Wide{a.step} - b.step)};
    case Role::multiply:
      if (a.step != 0 && b.step != 0) return std::nullopt;
      return Line{product(a.base, b.base), a.step == 0 ? product(a.base, b.step) : product(a.step, b.base)};
    default: break;
  }
  if (wraps(a, count) || wraps(b, count)) return std::nullopt;
  // Two lines that are in the same order at both ends are so in between.
  const Wide first_gap = Wide{b.base} - a.base;
  const Wide last_gap = last_of(b, count) - last_of(a, count);
  const bool below = first_gap > 0 && last_gap > 0;
  const bool above = first_gap < 0 && last_gap < 0;
  const bool never_above = first_gap >= 0 && last_gap >= 0;
  const bool never_below = first_gap <= 0 && last_gap <= 0;
  switch (role) {
    case Role::min:
    case Role::max:
      if (!never_above && !never_below) return std::nullopt;
      return never_above == (role == Role::min) ? a : b;
    case Role::less: return constant_truth(below, never_below);
    case Role::less_equal: return constant_truth(never_above, above);
    case Role::equal: return constant_truth(never_above && never_below, below || above);
    case Role::not_equal: return constant_truth(below || above, never_above && never_below);
    case Role::divide:
    case Role::remainder: return divide_line(role, a, b, count);
    default: return std::nullopt;
  }
}

bool all_within(Register& values, size_t count, Cell low, Cell high) {
  if (!values.line()) return cells_within(values.cells(count), count, low, high);
  const Wide last = last_of(*values.line(), count);
  return values.at(0) >= low && values.at(0) <= high && last >= low && last <= high;
}

CLRUN_VECTORISED bool keep_inside(Cell* CLRUN_UNALIASED to, const Cell* indices, const Cell* extents,
                                  const Cell* guards, size_t count) {
  Cell strays = 0;
  for (size_t lane = 0; lane < count; ++lane) {
    const Cell inside = -(Cell{indices[lane] >= 0} & Cell{indices[lane] < extents[lane]});
    to[lane] = indices[lane] & inside;
    strays |= guards[lane] & ~inside;
  }
  return strays != 0;
}

void blend(Cell* to, const Cell* mask, const Cell* from, const Cell* otherwise, size_t count) {
  static const Builtin& select = *find_builtin("$select", false);
  select.run({to, {mask, from, otherwise}, count, Scalar::i64});
}

CLRUN_VECTORISED bool any_equal(const Cell* cells, size_t count, Cell wanted) {
  Cell found = 0;
  for (size_t lane = 0; lane < count; ++lane) found |= Cell{cells[lane] == wanted};
  return found != 0;
}

}  // namespace clrun
