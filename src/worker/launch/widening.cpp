#include "worker/launch/widening.hpp"

#include "check/estimate/perturbation.hpp"
#include "core/base/hash.hpp"
#include "core/data/blocks.hpp"
#include "source/widened/knobs.hpp"

namespace clrun {
namespace {

using Kind = Variation::Kind;

Perturbation by_an_ulp(int salt) {
  return {Perturbation::Kind::rounding, (salt % 2 == 0 ? 2 : -2) * unit_roundoff(Scalar::f32),
          mix(0, static_cast<uint64_t>(salt / 2))};
}

}  // namespace

WidenedKernel& WidenedKernels::of(const std::shared_ptr<UserProgram>& program, const std::string& name) {
  WidenedKernel*& kernel = by_name_[{program.get(), name}];
  if (kernel == nullptr) kernel = &all.emplace_back(program, name, uses_cache_);
  return *kernel;
}

size_t WidenedKernels::first_site_of(const WidenedKernel& kernel) {
  size_t first = 0;
  for (auto earlier = all.begin(); &*earlier != &kernel; ++earlier) first += earlier->sites();
  return first;
}

bool Widening::probes() const {
  return variation.kind == Kind::rounded_constants || variation.kind == Kind::moved_constants ||
         variation.kind == Kind::double_noise || variation.kind == Kind::float_noise ||
         variation.kind == Kind::rounded_sites;
}

std::array<int32_t, 4> Widening::knobs_for(const WidenedKernel& kernel) const {
  switch (variation.kind) {
    case Kind::rounded_constants: return {clrun_rounds_constants};
    case Kind::moved_constants: return {clrun_moves_constants, variation.salt};
    case Kind::double_noise: return {clrun_double_noise, variation.salt};
    case Kind::float_noise: return {clrun_float_noise, variation.salt, variation.units};
    default:
      const auto first = static_cast<int32_t>(kernels.first_site_of(kernel));
      return {clrun_rounds_sites, info(variation.widest).precision, variation.first - first, variation.end - first};
  }
}

ContentsPtr Widening::widened(const ContentsPtr& contents) const {
  if (!contents || !has_floats(contents->layout.type())) return contents;
  const Layout& narrow = contents->layout;
  const Array given(narrow);
  contents->copy_to(given.data(), 0, narrow.count());
  const Array wide(Layout(narrow.type().widened(), narrow.shape()));
  for_each_block(narrow, [&](const ValueBlock& block) {
    ValueBlock{wide.layout, block.leaf, block.first, block.count}.store(block.load(given.data()), wide.data());
  });
  if (variation.kind == Kind::moved_constants && !contains(variation.exact_inputs, contents->name))
    by_an_ulp(variation.salt).apply(contents->name, wide.layout, wide.data());
  if (variation.kind == Kind::nudged_data)
    Perturbation{Perturbation::Kind::probe, unit_roundoff(Scalar::f32) / 4}.apply(contents->name, wide.layout,
                                                                                  wide.data());
  ContentsPtr kept = kept_contents(contents->name, wide);
  kept->scatter = contents->scatter;
  return kept;
}

void Widening::vary(const Array& argument) const {
  for (size_t leaf = 0; leaf < argument.layout.values(); ++leaf) {
    if (!is_float(argument.read(leaf).type)) continue;
    const double value = argument.read(leaf).as_real();
    if (variation.kind == Kind::rounded_constants) argument.write(leaf, cell_of(round_to(value, Scalar::f32)));
    if (variation.kind == Kind::moved_constants && widened::is_long(value))
      argument.write(leaf, cell_of(by_an_ulp(variation.salt).of(value, Scalar::f64)));
  }
}

}  // namespace clrun
