#include "worker/reference/judgement.hpp"

#include <algorithm>

#include "worker/reference/moved_values.hpp"

namespace clrun {
namespace {

class Judgement {
 public:
  Judgement(Expectation& reference, const Inquiry& inquiry, const std::function<CheckResult()>& check)
      : reference_(reference), known_(reference.results()), inquiry_(inquiry), check_(check) {}

  CheckResult run() {
    CheckResult result = widen_until_settled();
    if (!result.passed && result.estimated && 2 * result.undecided > result.compared)
      result.notes.emplace_back(
          "most values of the reference move far when its inputs move by rounding, and these may too; take fewer "
          "steps");
    if (!result.passed || !result.estimated || result.largest_error == 0) return result;
    Estimates exact;
    for (const std::string& name : result.subjects) {
      if (only_moves_values(name)) exact[name] = std::nullopt;
    }
    if (exact.empty()) return result;
    result = check_with(exact);
    if (!result.passed)
      result.notes.emplace_back("both sides only move or choose values of the inputs, so they must agree exactly");
    return result;
  }

 private:
  CheckResult check_with(const Estimates& estimates) {
    for (const auto& [name, estimate] : estimates) known_.buffers.at(name).contents->estimate = estimate;
    return check_();
  }

  CheckResult widen_until_settled() {
    CheckResult result = check_with(known_.rounds[0]);
    if (!result.estimated || result.unwritten > 0 || !reference_.oracle().computes()) return result;
    for (size_t round = 1; !result.passed && round <= Estimator::rounds; ++round) {
      const uint64_t wrong_before = result.wrong;
      if (round == known_.rounds.size()) take_round();
      result = check_with(known_.rounds[round]);
      // A round is one random draw, so it leaves a few right values out. Of a wrong kernel it leaves as many as before.
      const bool are_few = result.wrong <= 8 + result.compared / 1000;
      if (2 * result.wrong > wrong_before && !are_few) break;
    }
    return result;
  }

  void take_round() {
    const size_t round = known_.rounds.size() - 1;
    Estimates estimates = known_.rounds.back();
    for (const Nudge& nudge : known_.estimator.nudges(round)) {
      const std::optional<Answers> ups = reference_.try_nudged(inquiry_, nudge);
      const std::optional<Answers> downs =
          ups ? reference_.try_nudged(inquiry_, {nudge.kind, -nudge.step, nudge.salt}) : std::nullopt;
      for (auto& [name, estimate] : estimates) {
        const OracleAnswer* up = downs ? find_named(*ups, name) : nullptr;
        const OracleAnswer* down = downs ? find_named(*downs, name) : nullptr;
        if (up != nullptr && down != nullptr && estimate)
          known_.estimator.widen(*estimate, *known_.buffers.at(name).contents, nudge, up->data.get(), down->data.get());
      }
    }
    known_.rounds.push_back(std::move(estimates));
  }

  bool only_moves_values(const std::string& name) {
    const Expected* expected = reference_.given(name);
    if (expected == nullptr || !expected->contents->estimate) return false;
    Buffers& buffers = inquiry_.buffers;
    Contents& want = *expected->contents;
    const std::vector<size_t> values = differences_among_inputs(buffers, *buffers.current(buffers[name]), want);
    if (values.empty()) return false;
    if (!reference_.oracle().computes()) return is_permutation_of_input(buffers, want);

    // Dense inputs hold any value by chance. But only choosing among values commutes with bending them all.
    const Nudge bend{Nudge::Kind::bend, 1.0 / 16, 0};
    const std::optional<Answers> answers = reference_.try_nudged(inquiry_, bend);
    const OracleAnswer* bent = answers ? find_named(*answers, name) : nullptr;
    return bent != nullptr && std::ranges::all_of(values, [&](size_t value) {
             const Number plain = want.layout.read(want.all(), value);
             return want.layout.read(bent->data.get(), value).as_real() == bend.of(plain.as_real(), plain.type);
           });
  }

  Expectation& reference_;
  ReferenceResults& known_;
  const Inquiry& inquiry_;
  const std::function<CheckResult()>& check_;
};

}  // namespace

CheckResult judge(Expectation& reference, const Inquiry& inquiry, const std::function<CheckResult()>& check) {
  return Judgement(reference, inquiry, check).run();
}

}  // namespace clrun
