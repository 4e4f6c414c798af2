#include "check/repeat.hpp"

#include <algorithm>

#include "base/parallel.hpp"

namespace clrun {
namespace {

ContentsPtr as_state(const Contents& start, const Array& values) {
  ContentsPtr state = kept_contents(start.name, values);
  state->noisy = start.noisy;
  // The kernel's own rounding of the state is part of the step that made it.
  state->stored_as = Scalar::f32;
  return state;
}

Array widened(Contents& contents) {
  Array wide(Layout(contents.layout.type().widened(), contents.layout.shape()));
  const std::byte* data = contents.all();
  parallel_pieces(wide.layout.values(), size_t{1} << 16, [&](size_t first, size_t count) {
    for (size_t value = first; value < first + count; ++value)
      wide.write(value, contents.layout.read(data, value).cell);
  });
  return wide;
}

/// Writes one step into `next`, and returns its largest allowance.
double step(const Check& syntax, const Scope& scope, const Array& next) {
  Graph graph;
  Planner planner(graph);
  const Claim claim = lower_claim(syntax, scope, planner);
  Bounds bounds(graph, precision_of(claim));
  const Ref first_value = graph.add(graph.multiply(claim.target->index, graph.size(next.layout.type().leaves().size())),
                                    claim.target->leaf);
  Refs values{claim.where, first_value};
  Ref allowance = graph.real(0);
  for (size_t lane = 0; lane < claim.left.size(); ++lane) {
    Acceptance acceptance(graph, claim, lane, {});
    values.push_back(acceptance.want);
    const Range allowed = acceptance.allowed(bounds);
    for (const Ref end : {allowed.low, allowed.high})
      allowance = graph.max(allowance, graph.apply("$distance", {graph.to_real(end), graph.to_real(acceptance.want)}));
  }

  planner.compile(claim.space, values, Faults::stop).run(0, claim.space.size(), [&](const Block& block) {
    const Cell* where = block[0];
    const Cell* places = block[1];
    for (size_t lane = 0; lane < claim.left.size(); ++lane) {
      const Cell* cells = block[2 + lane];
      for (size_t i = 0; i < block.count; ++i) {
        if (where[i] != 0) next.write(static_cast<size_t>(places[i]) + lane, cells[i]);
      }
    }
  });
  std::vector<double> largest(thread_count());
  planner.compile(claim.space, {graph.select(claim.where, allowance, graph.real(0))}, Faults::ignore)
      .run(0, claim.space.size(), [&](const Block& block) {
        largest[block.thread] =
            std::max(largest[block.thread], real_of(*std::max_element(block[0], block[0] + block.count)));
      });
  return std::ranges::max(largest);
}

}  // namespace

Evolved evolve(const Check& syntax, const Scope& scope, const std::string& target, size_t steps) {
  const ContentsPtr start = scope.contents(target, Moment::before);
  if (!start)
    syntax.that.site.refuse(
        "\"repeat\" starts from what the host put into {}, which is an output; give it an initialiser", target);
  Evolved evolved{as_state(*start, widened(*start))};
  Scope current = scope;
  current.contents = [&](const std::string& name, Moment moment) {
    return name == target && moment == Moment::before ? evolved.contents : scope.contents(name, moment);
  };
  for (; steps > 0; --steps) {
    const Array next(evolved.contents->layout);
    evolved.contents->copy_to(next.data(), 0, next.layout.count());
    evolved.allowance += step(syntax, current, next);
    evolved.contents = as_state(*start, next);
  }
  return evolved;
}

}  // namespace clrun
