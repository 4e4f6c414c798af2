#include "check/estimate/reference_results.hpp"

#include <algorithm>

#include "check/estimate/moved_values.hpp"

namespace clrun {

ReferenceResults::ReferenceResults(const BufferStarts& starts, const ReferenceOutputs& outputs,
                                   const ReferenceOutputs& again, bool computes)
    : estimator_(starts), computes_(computes), rounds_(1) {
  for (const ReferenceOutput& output : outputs) {
    const BufferStart& start = *find_named(starts, output.name);
    ReferenceBuffer buffer(start, output, find_named(again, output.name));
    if (buffer.written && buffer.written->count() == 0) continue;
    rounds_[0][output.name] = estimator_.first_estimate(*buffer.contents, start.contents.get(), computes);
    buffers_.emplace(output.name, std::move(buffer));
  }
}

const ReferenceBuffer* ReferenceResults::find(const std::string& name) const {
  const auto found = buffers_.find(name);
  return found == buffers_.end() ? nullptr : &found->second;
}

CheckResult ReferenceResults::settle(const Trial& trial) {
  CheckResult result = widen_until_settled(trial);
  if (!result.passed && result.estimated && 2 * result.undecided > result.compared)
    result.notes.emplace_back(
        "most values of the reference move far when its inputs move by rounding, and these may too; take fewer steps");
  if (!result.passed || !result.estimated || result.largest_error == 0) return result;

  Estimates exact;
  for (const std::string& name : result.subjects) {
    if (only_moves_values(name, trial)) exact[name] = std::nullopt;
  }
  if (exact.empty()) return result;
  result = check_with(exact, trial, false);
  if (!result.passed)
    result.notes.emplace_back("both sides only move or choose values of the inputs, so they must agree exactly");
  return result;
}

CheckResult ReferenceResults::check_with(const Estimates& estimates, const Trial& trial, bool in_double) {
  for (const auto& [name, estimate] : estimates) buffers_.at(name).contents->estimate = estimate;
  return trial.check(in_double);
}

CheckResult ReferenceResults::widen_until_settled(const Trial& trial) {
  CheckResult first = check_with(rounds_[0], trial, true);
  if (first.passed || !first.estimated || first.unwritten > 0 || !computes_) return first;
  CheckResult result = first;
  size_t round = 0;
  while (!result.passed && round < Estimator::rounds) {
    const uint64_t wrong_before = result.wrong;
    if (++round == rounds_.size()) take_round(trial);
    result = check_with(rounds_[round], trial, false);
    // A round is one random draw, so it leaves a few right values out. Of a wrong kernel it leaves as many as before.
    const bool are_few = result.wrong <= 8 + result.compared / 1000;
    if (2 * result.wrong > wrong_before && !are_few) break;
  }
  if (result.wrong < first.wrong) return check_with(rounds_[round], trial, true);
  return first;
}

void ReferenceResults::take_round(const Trial& trial) {
  Estimates estimates = rounds_.back();
  for (const Perturbation& upwards : estimator_.perturbations(rounds_.size() - 1)) {
    const std::optional<ReferenceOutputs> ups = trial.run_perturbed(upwards);
    const std::optional<ReferenceOutputs> downs =
        ups ? trial.run_perturbed({upwards.kind, -upwards.step, upwards.salt}) : std::nullopt;
    for (auto& [name, estimate] : estimates) {
      const ReferenceOutput* up = downs ? find_named(*ups, name) : nullptr;
      const ReferenceOutput* down = downs ? find_named(*downs, name) : nullptr;
      if (up != nullptr && down != nullptr && estimate)
        estimator_.widen(*estimate, *buffers_.at(name).contents, upwards, up->data.get(), down->data.get());
    }
  }
  rounds_.push_back(std::move(estimates));
}

bool ReferenceResults::only_moves_values(const std::string& name, const Trial& trial) const {
  const ReferenceBuffer* given = find(name);
  if (given == nullptr || !given->contents->estimate) return false;
  Contents& want = *given->contents;
  const std::vector<size_t> values = differences_among_inputs(trial.starts, *trial.result(name), want);
  if (values.empty()) return false;
  if (!computes_) return is_permutation_of_input(trial.starts, want);

  // Dense inputs hold any value by chance. But only choosing among values commutes with bending them all.
  const Perturbation bend{Perturbation::Kind::bend, 1.0 / 16, 0};
  const std::optional<ReferenceOutputs> outputs = trial.run_perturbed(bend);
  const ReferenceOutput* bent = outputs ? find_named(*outputs, name) : nullptr;
  return bent != nullptr && std::ranges::all_of(values, [&](size_t value) {
           const Number plain = want.layout.read(want.all(), value);
           return want.layout.read(bent->data.get(), value).as_real() == bend.of(plain.as_real(), plain.type);
         });
}

}  // namespace clrun
