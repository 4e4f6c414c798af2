#include "check/tolerance/least.hpp"

#include <algorithm>

#include "check/tolerance/errors.hpp"
#include "check/tolerance/estimated.hpp"
#include "check/tolerance/exactness.hpp"

namespace clrun {
namespace {

class Least {
 public:
  Least(Graph& graph, KernelModel& model) : model_(model), sums_(graph, model) {}

  double of(Ref node, Scalar context) {
    if (!node->real || model_.facts.resolution(node) > 0) return 0;
    const Scalar format = model_.precision.of(node, context);
    if (const auto known = known_.find({node, format}); known != known_.end()) return known->second;
    return known_[{node, format}] = derive(node, format);
  }

 private:
  double derive(Ref node, Scalar format) {
    const double rounding = 2 * unit_of(format);
    if (node->is_constant()) {
      const double written = real_of(node->value);
      return 2 * std::fabs(errors::rounded_literal(written, format) / written - 1);
    }
    if (node->op == Op::load) {
      if (node->contents->estimate) return least_estimate(node, model_.precision);
      if (node->contents->step > 0) return 3 * rounding;
      return model_.precision.before_conversion(node) > format ? rounding : 0;
    }
    if (node->op == Op::variable || node->op == Op::loop) return 0;
    if (node->is_sum() || is_addition(node)) {
      const double own = sums_.has_order(node) ? sums_.least_tolerance(node, format) : rounding;
      return own + among_terms(node, format);
    }
    if (node->op != Op::apply) return among_sources(node, format);

    const Accuracy accuracy = accuracy_of(node, format, model_.precision.rules());
    const double own = only_scales(node) ? 0 : 2 * accuracy.ulp * rounding;
    switch (node->builtin->role) {
      case Role::multiply:
      case Role::divide: return of(node->left(), format) + of(node->right(), format) + own;
      case Role::other: return own;
      default: return own + among_sources(node, format);
    }
  }

  double among_sources(Ref node, Scalar format) {
    double least = INFINITY;
    for (const Ref source : sources_of(node)) {
      // A relative error of 0 is none, so any holds for it.
      if (!source->is_constant() || source->value != 0) least = std::min(least, of(source, format));
    }
    return std::isinf(least) ? 0 : least;
  }

  /// The least among the terms of a sum or a chain, without that of its parts.
  double among_terms(Ref node, Scalar format) {
    if (!node->is_sum() && !is_addition(node)) return of(node, format);
    const auto [entry, is_new] = terms_.try_emplace({node, format}, INFINITY);
    for (const Ref source : is_new ? sources_of(node) : Refs())
      entry->second = std::min(entry->second, among_terms(source, format));
    return entry->second;
  }

  KernelModel& model_;
  Sums sums_;
  std::map<std::pair<Ref, Scalar>, double> known_, terms_;
};

/// The reductions and loops that a node reaches through plain operations.
Refs outermost_ranges(Ref node) {
  Refs met{node};
  for (size_t i = 0; i < met.size(); ++i) {
    for (const Ref arg : met[i]->op == Op::apply ? met[i]->args : Refs()) {
      if (std::ranges::count(met, arg) == 0) met.push_back(arg);
    }
  }
  std::erase_if(met, [](Ref part) { return !part->is_reduction() && part->op != Op::loop; });
  return met;
}

}  // namespace

Refs sum_floors(Graph& graph, KernelModel& model, Ref node) {
  constexpr size_t most_sums = 4;
  constexpr Cell fewest_terms = 16;
  Sums sums(graph, model);
  const Refs ranges = outermost_ranges(node);
  Refs floors;
  for (const Ref sum : ranges) {
    if (!sum->is_sum() || !sum->real || sums.count(sum)->range.high < fewest_terms || floors.size() == most_sums)
      continue;
    const Scalar format = model.precision.of(sum, model.precision.of(node, model.precision.usual()));
    // The tolerance of a double would drown in the reference's own rounding, so a larger step stands for it.
    const double larger_by = std::max(1.0, unit_of(Scalar::f32) / unit_of(format));
    const auto moved_by = [&](double part) {
      Replacements moved;
      for (const Ref other : ranges) moved[other] = other;
      moved[sum] = graph.add(sum, graph.multiply(graph.real(part * larger_by), sums.tolerance(sum, format)));
      return graph.apply("$distance", {substitute(graph, node, moved), node});
    };
    floors.push_back(graph.multiply(graph.min(moved_by(0.5), moved_by(-0.5)), graph.real(1 / larger_by)));
  }
  return floors;
}

double least_tolerance(Graph& graph, KernelModel& model, Ref node) {
  return Least(graph, model).of(node, model.precision.usual());
}

}  // namespace clrun
