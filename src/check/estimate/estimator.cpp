#include "check/estimate/estimator.hpp"

#include <algorithm>
#include <cstring>

#include "check/compare/sample.hpp"
#include "check/tolerance/thresholds.hpp"
#include "core/base/hash.hpp"
#include "core/data/blocks.hpp"

namespace clrun {
namespace {

/// A serial sum of so many terms errs by about a fifth of this many units.
double units_for_sum(double terms) { return 2 * std::sqrt(terms); }

/// A changed element from each stretch of a buffer that has one.
std::vector<size_t> sample_of_changes(Contents& before, Contents& after, size_t stretches) {
  const size_t size = after.layout.type().size();
  const size_t stretch = after.layout.count() / stretches + 1;
  const std::byte* const old_data = before.all();
  const std::byte* const new_data = after.all();
  std::vector<size_t> changed;
  for (size_t first = 0; first < after.layout.count(); first += stretch) {
    const size_t end = std::min(first + stretch, after.layout.count());
    // To look from the start first would favour the start of rows.
    for (const size_t from : std::array<size_t, 2>{first + mix(0, first) % (end - first), first}) {
      if (std::memcmp(old_data + from * size, new_data + from * size, (end - from) * size) == 0) continue;
      const std::byte* found =
          std::mismatch(old_data + from * size, old_data + end * size, new_data + from * size).first;
      changed.push_back(static_cast<size_t>(found - old_data) / size);
      break;
    }
  }
  return changed;
}

/// The lanes of a vector share a typical size, since one may be small only by symmetry. A struct's fields do not.
Array typical_sizes(Contents& result, Contents* recorded, bool can_widen) {
  constexpr size_t picks = 1024;
  const Layout& layout = result.layout;
  const size_t leaves = layout.type().leaves().size();
  Array sizes(Layout(Type(Scalar::f64), {leaves}));
  const std::vector<size_t> changed = recorded != nullptr ? sample_of_changes(*recorded, result, picks) : Shape();
  const auto measure = [&](size_t first_leaf, size_t width) {
    std::vector<double> sample;
    for (size_t pick = 0; pick < changed.size() * width; ++pick) {
      const size_t value = changed[pick / width] * leaves + first_leaf + pick % width;
      const Number now = layout.read(result.all(), value);
      if (now != layout.read(recorded->all(), value)) sample.push_back(std::fabs(now.as_real()));
    }
    for (const size_t pick : sample.empty() ? spread_over(layout.count() * width, picks) : Shape())
      sample.push_back(
          std::fabs(layout.read(result.all(), pick / width * leaves + first_leaf + pick % width).as_real()));
    double typical = typical_of(sample);
    for (const double size : can_widen&& sample.size() <= thresholds::few_results ? sample : std::vector<double>()) {
      if (size > 0 && size < typical) typical = size;
    }
    for (size_t leaf = first_leaf; leaf < first_leaf + width; ++leaf) sizes.write(leaf, cell_of(typical));
  };
  if (layout.type().is_numeric()) measure(0, leaves);
  for (const Field& field : layout.type().fields()) {
    if (field.type.is_numeric()) measure(field.first_leaf, field.type.leaves().size());
    for (size_t leaf = 0; !field.type.is_numeric() && leaf < field.type.leaves().size(); ++leaf)
      measure(field.first_leaf + leaf, 1);
  }
  return sizes;
}

bool holds_whole_numbers(Contents& result, const Array& typical) {
  double largest = 0;
  for (size_t leaf = 0; leaf < typical.layout.count(); ++leaf) {
    if (!is_float(result.layout.type().leaves()[leaf].scalar)) continue;
    if (result.resolution(leaf) < 1) return false;
    largest = std::max(largest, typical.read(leaf).as_real());
  }
  return largest > 0 && largest <= thresholds::largest_typical_whole;
}

}  // namespace

Estimator::Estimator(const BufferStarts& buffers) {
  for (const BufferStart& buffer : buffers) {
    const Layout& layout = buffer.layout;
    const ContentsPtr& input = buffer.contents;
    if (input) values_ += static_cast<double>(layout.values());
    if (input && layout.shape().size() > 1)
      longest_row_ = std::max(longest_row_, static_cast<double>(std::ranges::max(layout.shape())));
    for (size_t leaf = 0; leaf < layout.type().leaves().size(); ++leaf) {
      const Scalar held = layout.type().leaves()[leaf].scalar;
      if (!is_float(held)) continue;
      // Halves are for storing.
      const Scalar computed = std::max(held, Scalar::f32);
      narrowest_ = std::min(narrowest_, computed);
      if (!input) continue;
      format_ = std::min(format_, computed);
      least_step_ = std::max(least_step_, 4 * unit_roundoff(input->stored_as.value_or(held)));
      looks_chosen_ = looks_chosen_ && input->resolution(leaf) > 0;
    }
  }
}

std::optional<Estimate> Estimator::first_estimate(Contents& result, Contents* recorded, bool can_widen) const {
  if (!has_floats(result.layout.type())) return std::nullopt;
  const Array typical = typical_sizes(result, recorded, can_widen);
  const double terms =
      std::max(longest_row_, values_ / static_cast<double>(std::max<size_t>(result.layout.values(), 1)));
  const double units = std::max(thresholds::usual_units, units_for_sum(terms));
  return Estimate{format_, units,
                  looks_chosen_ && holds_whole_numbers(result, typical) ? thresholds::whole_units : units,
                  kept_contents("typical", typical), nullptr};
}

std::array<Perturbation, 2> Estimator::perturbations(size_t round) const {
  // Later rounds reach the thresholds that a kernel's own rounding may carry a value across.
  const double ulps = std::min(std::pow(4, round), thresholds::usual_units / 2);
  const uint64_t salt = mix(0, round);
  return {Perturbation{Perturbation::Kind::rounding, 2 * unit_roundoff(narrowest_) * ulps, salt},
          Perturbation{Perturbation::Kind::probe, std::max(least_step_, std::sqrt(unit_roundoff(narrowest_))), salt}};
}

void Estimator::widen(Estimate& estimate, Contents& result, const Perturbation& perturbation, const std::byte* up,
                      const std::byte* down) const {
  const bool is_probe = perturbation.kind == Perturbation::Kind::probe;
  if (is_probe && estimate.units_beyond_quarter < estimate.units) return;
  const Array widened(Layout(Type(Scalar::f64), {result.layout.values()}));
  auto* const sensitivities = reinterpret_cast<double*>(widened.data());
  if (estimate.sensitivity) estimate.sensitivity->copy_to(widened.data(), 0, widened.layout.count());
  const std::byte* const plain = result.all();
  const auto* const typical = reinterpret_cast<const double*>(estimate.typical->all());

  for_each_float_block(result.layout, [&](const ValueBlock& block) {
    const Scalar stored = result.stored_as.value_or(block.scalar());
    const double unit = unit_roundoff(std::min(format_, std::max(stored, Scalar::f32)));
    const ValueBlock::Cells values = block.load(plain);
    const ValueBlock::Cells ups = block.load(up);
    const ValueBlock::Cells downs = block.load(down);
    for (size_t i = 0; i < block.count; ++i) {
      const double value = real_of(values[i]);
      const double a = real_of(ups[i]) - value;
      const double b = real_of(downs[i]) - value;
      // A step of the store is allowed for by itself.
      const double of_store = 2 * unit_roundoff(stored) * std::fabs(value) + result.step;
      // A smooth function moves as far one way as the other. What is left is a jump, or the reference's own rounding.
      const double slope = std::max(std::fmin(std::fabs(a), std::fabs(b)) - of_store, 0.0) / perturbation.step;
      const double rest = std::isfinite(a + b) ? std::max(std::fabs(a + b) - 2 * of_store, 0.0) / unit : 0;
      const double most_noise = units_for_sum(values_) * (std::fabs(value) + typical[block.leaf] + slope);
      const double found = is_probe ? std::max(thresholds::sensitivity_margin,
                                               estimate.units > thresholds::usual_units ? estimate.units / 2 : 0) *
                                              slope +
                                          std::min(thresholds::noise_margin * rest, most_noise)
                                    : thresholds::sensitivity_margin * slope + thresholds::noise_margin * rest;
      if (std::isfinite(found)) sensitivities[block.value(i)] = std::max(sensitivities[block.value(i)], found);
    }
  });
  estimate.sensitivity = kept_contents("sensitivity", widened);
}

}  // namespace clrun
