#include "check/tolerance/estimated.hpp"

namespace clrun {
namespace {

Scalar format_of_estimate(Ref load, const Precision& precision) {
  return precision.math().precision.value_or(
      std::min(load->contents->estimate->format, std::max(load->type, Scalar::f32)));
}

/// The relative gap between the values of the type that the reference has rounded its result to.
double gap_of_store(Ref load) { return 2 * unit_roundoff(*declared_format(load)); }

}  // namespace

Refs estimates_in(const Claim& claim) {
  Refs loads = nodes_under(claim.roots());
  std::erase_if(loads, [](Ref node) { return node->op != Op::load || !node->real || !node->contents->estimate; });
  return loads;
}

Ref estimate_for(Graph& graph, Ref load, const Precision& precision) {
  const Contents& contents = *load->contents;
  const Estimate& estimate = *contents.estimate;
  const Scalar format = format_of_estimate(load, precision);
  const auto times = [&](double factor, Ref node) { return graph.multiply(graph.real(factor), node); };
  const double unit = unit_roundoff(format);
  const Ref size = graph.select(graph.apply("isfinite", {load}), graph.abs(load), graph.real(0));
  const Ref scale = graph.add(size, graph.load(estimate.typical, load->leaf(), graph.integer(0)));
  const Ref usual = times(unit * Estimate::for_format(estimate.units, format), scale);
  const Ref beyond_quarter = times(unit * Estimate::for_format(estimate.units_beyond_quarter, format), scale);
  Ref tolerance = graph.max(graph.min(usual, graph.real(0.25)), beyond_quarter);
  if (estimate.sensitivity) {
    const Ref value =
        graph.add(graph.multiply(load->index(), graph.size(contents.layout.type().leaves().size())), load->leaf());
    tolerance = graph.add(tolerance, times(unit, graph.load(estimate.sensitivity, value, graph.integer(0))));
  }
  const Ref of_store = times(gap_of_store(load), graph.max(size, graph.real(smallest_normal(*declared_format(load)))));
  // Both sides may round to a step of an image, and the comparison allows for one of them.
  return graph.add(graph.add(tolerance, of_store), graph.real(contents.step / 2));
}

double least_estimate(Ref load, const Precision& precision) {
  const Scalar format = format_of_estimate(load, precision);
  return unit_roundoff(format) * Estimate::for_format(load->contents->estimate->units_beyond_quarter, format) +
         gap_of_store(load);
}

}  // namespace clrun
