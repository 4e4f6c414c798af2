#include "job/turns.hpp"

#include <algorithm>
#include <unordered_set>

#include "core/base/limits.hpp"
#include "expr/evaluate.hpp"

namespace clrun {
namespace {

/// Counts the least turns that steps take. A loop whose inner loops do not mention its variable costs one look at them:
/// `a in 0..100000, b in 0..100000` is 100000 * (1 + 100000). Otherwise, as in `b in 0..a`, the turns are gone through
/// from both ends for as long as that is cheap, and the rest count as one each.
class TurnCounter {
 public:
  TurnCounter(const Job& job, const Scope& scope) : scope_(scope) {
    for (const Function& function : job.functions) note_names(function.body);
    // Only layouts matter here, and an output has no before until a step has set it.
    scope_.contents = [&scope](const std::string& name, Moment /*moment*/) {
      return scope.contents(name, Moment::after);
    };
  }

  double count(const Steps& steps) {
    double turns = 0;
    for (const Step& step : steps) {
      if (step.condition && outline(*step.condition, scope_).value.value_or(Number::integer(0)).as_real() == 0)
        continue;
      if (const auto* group = std::get_if<step::Group>(&step.action)) turns += count(group->steps);
      if (const auto* loop = std::get_if<step::For>(&step.action)) turns += count(*loop, 0);
      if (turns > limits::step_turns) {
        step.location.refuse("the job's loops take at least {:.0f} turns; the limit is {}", turns, limits::step_turns);
      }
    }
    return turns;
  }

 private:
  void note_names(const Syntax& syntax) {
    if (syntax.kind == Syntax::Kind::name) in_functions_.insert(syntax.text);
    for (const Syntax& child : syntax.children) note_names(child);
  }

  double count(const step::For& loop, size_t range) {
    if (range == loop.ranges.children.size()) return count(loop.steps);
    const Syntax& written = loop.ranges[range];
    if (!outline(written[0], scope_).value || !outline(written[1], scope_).value) return 0;
    const Cell first = evaluate_as(written[0], scope_, Scalar::i64).cell;
    const Cell end = evaluate_as(written[1], scope_, Scalar::i64).cell;
    if (end <= first) return 0;
    const auto inner_turns = [&](Cell value) {
      scope_.constants.push_back({written.text, Number::integer(value)});
      const double inner = count(loop, range + 1);
      scope_.constants.pop_back();
      return inner;
    };
    auto turns = static_cast<double>(Wide{end} - first);
    if (!bounds_inner_loop(loop, range)) return turns * (1 + inner_turns(first));
    for (Cell low = first, high = end; low < high && turns <= limits::step_turns && looks_left_-- > 0;)
      turns += inner_turns(looks_left_ % 2 == 0 ? low++ : --high);
    return turns;
  }

  [[nodiscard]] bool bounds_inner_loop(const step::For& loop, size_t range) const {
    const auto mentions = [&](const Syntax& syntax) { return find_name(syntax, loop.ranges[range].text) != nullptr; };
    bool found = std::ranges::any_of(loop.ranges.children, mentions) || in_functions_.contains(loop.ranges[range].text);
    for_each_step(loop.steps, [&](const Step& step) {
      found |= step.condition && mentions(*step.condition);
      if (const auto* inner = std::get_if<step::For>(&step.action)) found |= mentions(inner->ranges);
    });
    return found;
  }

  std::unordered_set<std::string> in_functions_;
  Scope scope_;
  int64_t looks_left_ = 10'000;
};

}  // namespace

void require_few_turns(const Job& job, const Scope& scope) { TurnCounter(job, scope).count(job.steps); }

}  // namespace clrun
