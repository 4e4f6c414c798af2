#include "expr/lower/branches.hpp"

#include "expr/lower/lowering.hpp"

namespace clrun {
namespace {

void note(Lowering& lowering, const Site& site, const std::string& words, Ref condition) {
  // A choice that the params make is no branch of the kernel.
  if (condition->free.empty()) return;
  lowering.branches.push_back({site, words, lowering.graph.both(lowering.guard(), condition)});
}

}  // namespace

void note_choice(Lowering& lowering, const Site& site, const Lanes& condition, const std::string& if_true,
                 const std::string& if_false) {
  if (!lowering.gathers_branches || lowering.is_in_prelude()) return;
  for (const Lane& lane : condition) {
    const Ref holds = lowering.graph.truth(lane.node);
    note(lowering, site, if_true, holds);
    note(lowering, site, if_false, lowering.graph.is_not(holds));
  }
}

void note_call(Lowering& lowering, const Syntax& call, const std::vector<Lanes>& arguments) {
  if (!lowering.gathers_branches || lowering.is_in_prelude()) return;
  const std::string& name = call.text;
  const auto less = [&](const Lanes& a, const Lanes& b) {
    return lowering.each_lane({a, b}, call.site, [](Arithmetic& math, Lanes x) {
      x[0].truncated = x[1].truncated = false;
      return math.binary("<", x[0], x[1]);
    });
  };
  const auto note_lanes = [&](const std::string& words, const Lanes& condition) {
    for (const Lane& lane : condition) note(lowering, call.site, words, lane.node);
  };
  if (contains({"min", "max", "fmin", "fmax"}, name) && arguments.size() == 2) {
    const size_t greater = name.ends_with("max") ? 0 : 1;
    note_lanes("takes the first operand of " + name, less(arguments[1 - greater], arguments[greater]));
    note_lanes("takes the second operand of " + name, less(arguments[greater], arguments[1 - greater]));
  } else if (name == "clamp") {
    note_lanes("is below the lower bound of clamp", less(arguments[0], arguments[1]));
    note_lanes("is above the upper bound of clamp", less(arguments[2], arguments[0]));
  } else if (name == "abs" || name == "fabs") {
    note_lanes("is negative in " + name, less(arguments[0], {{lowering.graph.integer(0), Scalar::i64}}));
  } else if (name == "step") {
    note_choice(lowering, call.site, less(arguments[1], arguments[0]), "is below the edge of step",
                "reaches the edge of step");
  }
}

void note_ranges(Lowering& lowering, size_t first, const std::vector<Reduction>& ranges) {
  Graph& graph = lowering.graph;
  for (Branch& branch : std::span(lowering.branches).subspan(first)) {
    for (size_t inner = ranges.size(); inner-- > 0;) {
      Reduction over = ranges[inner];
      over.body = branch.is_taken;
      branch.is_taken = graph.less(graph.integer(0), graph.reduce("+", over));
    }
  }
}

}  // namespace clrun
