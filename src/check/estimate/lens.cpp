#include "check/estimate/lens.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "check/compare/sample.hpp"
#include "check/tolerance/thresholds.hpp"

namespace clrun {
namespace {

Array array_of(Contents& contents) {
  Array copy(contents.layout);
  contents.copy_to(copy.data(), 0, contents.layout.count());
  return copy;
}

/// By their first lane or field, and then by the next.
Array in_ascending_order(const Array& elements) {
  const Layout& layout = elements.layout;
  const size_t leaves = layout.type().leaves().size();
  std::vector<Cell> keys(layout.values());
  for (size_t value = 0; value < keys.size(); ++value) {
    const Number number = elements.read(value);
    // The bits of negative floats count downwards.
    keys[value] = is_float(number.type) && number.cell < 0 ? -(number.cell & INT64_MAX) : number.cell;
  }
  std::vector<size_t> order(layout.count());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](size_t a, size_t b) {
    return std::ranges::lexicographical_compare(std::span(&keys[a * leaves], leaves),
                                                std::span(&keys[b * leaves], leaves));
  });
  Array sorted(layout);
  const size_t size = layout.type().size();
  for (size_t i = 0; i < order.size(); ++i)
    std::memcpy(sorted.data() + i * size, elements.data() + order[i] * size, size);
  return sorted;
}

/// Kernels add signed values into a ulong, since that is what atomics take.
double fixed_point_value(const Number& number) { return static_cast<double>(number.cell); }

Array as_reals(const Array& integers, Scalar format) {
  Array reals(Layout(Type::vector(format, integers.layout.type().leaves().size()), integers.layout.shape()));
  for (size_t value = 0; value < reals.layout.values(); ++value)
    reals.write(value, cell_of(round_to(fixed_point_value(integers.read(value)), format)));
  return reals;
}

}  // namespace

size_t Lens::blank_what_stays(const std::array<ContentsPtr, 3>& sides) {
  const size_t size = sides[0]->layout.type().size();
  const std::array data{sides[0]->all(), sides[1]->all(), sides[2]->all()};
  blank_.resize(sides[0]->layout.count());
  for (size_t i = 0, at = 0; i < blank_.size(); ++i, at += size)
    blank_[i] =
        std::memcmp(data[0] + at, data[1] + at, size) == 0 && std::memcmp(data[0] + at, data[2] + at, size) == 0;
  const auto count = static_cast<size_t>(std::count(blank_.begin(), blank_.end(), true));
  if (count == 0) blank_.clear();
  seen_.clear();
  return count;
}

void Lens::take_as_fixed_point(const BufferStarts& starts, const ContentsPtr& before, const ContentsPtr& wanted) {
  const auto holds = [&](Scalar scalar) {
    return std::ranges::any_of(starts, [&](const BufferStart& start) {
      return std::ranges::count(start.layout.type().leaves(), scalar, &Leaf::scalar) > 0;
    });
  };
  reals_ = holds(Scalar::f64) && !holds(Scalar::f32) ? Scalar::f64 : Scalar::f32;
  seen_.clear();
  estimate_of_reals_ = Estimator(starts).first_estimate(*seen(wanted, false), seen(before, false).get(), false);
  // However small the integers are, a float may be cut to the next.
  const Array typical = array_of(*estimate_of_reals_->typical);
  const double least = 1 / (thresholds::usual_units * unit_roundoff(*reals_));
  for (size_t lane = 0; lane < typical.layout.count(); ++lane)
    typical.write(lane, cell_of(std::max(typical.read(lane).as_real(), least)));
  estimate_of_reals_->typical = kept_contents("typical", typical);
  estimate_of_reals_->units_beyond_quarter = estimate_of_reals_->units;
}

Scope Lens::around(Scope scope, bool is_in_double) {
  if (blank_.empty() && !sorts_ && !reals_) return scope;
  scope.contents = [this, is_in_double, plain = scope.contents](const std::string& name, Moment moment) {
    return name == buffer_ ? seen(plain(name, moment), is_in_double) : plain(name, moment);
  };
  return scope;
}

ContentsPtr Lens::seen(const ContentsPtr& contents, bool is_in_double) {
  if (!contents) return nullptr;
  // Runs in double are many, and each is looked at once.
  ContentsPtr result = is_in_double ? nullptr : seen_[contents];
  if (!result) {
    Array elements = array_of(*contents);
    const size_t size = elements.layout.type().size();
    for (size_t i = 0; i < blank_.size(); ++i) {
      if (blank_[i]) std::memset(elements.data() + i * size, 0, size);
    }
    if (sorts_) elements = in_ascending_order(elements);
    result =
        kept_contents(contents->name, reals_ ? as_reals(elements, is_in_double ? Scalar::f64 : *reals_) : elements);
    if (!is_in_double) seen_[contents] = result;
  }
  // An estimate grows from one try to the next.
  result->describe_like(*contents);
  if (sorts_ || reals_) result->poison = nullptr;

  if (reals_ && contents->is_reference && !is_in_double) result->estimate = estimate_of_reals_;
  return result;
}

bool is_reordering(Contents& one, Contents& other) {
  const Array first = in_ascending_order(array_of(one));
  const Array second = in_ascending_order(array_of(other));
  size_t value = 0;
  while (value < first.layout.values() && first.read(value).cell == second.read(value).cell) ++value;
  return value == first.layout.values();
}

std::vector<size_t> fixed_point_misses(Contents& got, Contents& wanted) {
  constexpr size_t most_returned = 1024;
  const Layout& layout = got.layout;
  if (!layout.type().is_numeric() || is_float(layout.type().scalar())) return {};
  const auto pair_at = [&, gots = got.all(), wants = wanted.all()](size_t value) {
    return std::pair(layout.read(gots, value), layout.read(wants, value));
  };
  std::vector<size_t> misses;
  std::vector<double> sizes;
  for (size_t value = 0; value < layout.values() && misses.size() < most_returned; ++value) {
    const auto [one, other] = pair_at(value);
    if (one.cell == other.cell) continue;
    misses.push_back(value);
    sizes.push_back(std::fabs(fixed_point_value(other)));
  }
  const double typical = typical_of(sizes);
  const auto is_near = [&](size_t value) {
    const auto [one, other] = pair_at(value);
    return std::fabs(fixed_point_value(one) - fixed_point_value(other)) <=
           thresholds::most_lost_roughly * std::max(std::fabs(fixed_point_value(other)), typical);
  };
  // In a few, terms may have cancelled.
  const bool are_near = 8 * static_cast<size_t>(std::ranges::count_if(misses, is_near)) >= 7 * misses.size();
  return typical >= thresholds::least_fixed_point && are_near ? misses : std::vector<size_t>();
}

}  // namespace clrun
