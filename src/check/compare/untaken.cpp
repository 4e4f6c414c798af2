#include "check/compare/untaken.hpp"

#include <algorithm>

#include "check/compare/sample.hpp"

namespace clrun {
namespace {

constexpr size_t sample_size = 16;
/// The operations for which all elements are asked about one branch.
constexpr double most_work = 1U << 31U;

/// One for each place in the text. Lanes, and the calls of a function, share that.
std::vector<Branch> merged_branches(const PreparedCheck& subject) {
  std::vector<Branch> merged;
  for (const Branch& branch : subject.claim.branches) {
    const auto same = std::ranges::find_if(merged, [&](const Branch& other) {
      return other.site.origin == branch.site.origin && other.site.offset == branch.site.offset &&
             other.words == branch.words;
    });
    if (same == merged.end()) {
      merged.push_back(branch);
    } else {
      same->is_taken = subject.graph().either(same->is_taken, branch.is_taken);
    }
  }
  return merged;
}

}  // namespace

Strings untaken_branches(const PreparedCheck& subject) {
  const Space& space = subject.claim.space;
  const std::vector<Branch> branches = merged_branches(subject);
  if (branches.empty() || space.size() == 0) return {};
  // Branches for a border are taken at the ends.
  std::vector<size_t> positions = spread_over(space.size(), sample_size);
  positions.front() = 0;
  positions.back() = space.size() - 1;
  Refs truths;
  for (const Branch& branch : branches) truths.push_back(branch.is_taken);
  Evaluator evaluator = subject.evaluator;
  const std::vector<Cell> sample = evaluator.values_at(space, truths, positions);
  const double work_of_all =
      (evaluator.work() - subject.evaluator.work()) / static_cast<double>(positions.size()) * space.volume();

  Strings untaken;
  for (size_t which = 0; which < branches.size(); ++which) {
    bool is_taken = false;
    for (size_t at = which; at < sample.size(); at += branches.size()) is_taken |= sample[at] != 0;
    if (is_taken) continue;
    std::string extent = "no element";
    if (work_of_all <= most_work) {
      is_taken = evaluator.compile(space, {truths[which]}, Faults::ignore).total_exceeds(0);
    } else {
      const auto affordable = static_cast<size_t>(most_work / work_of_all * space.volume());
      const std::vector<Cell> more = evaluator.values_at(
          space, {truths[which]}, spread_over(space.size(), std::clamp(affordable, sample_size, size_t{1} << 20U)));
      is_taken = std::ranges::count(more, 0) < std::ssize(more);
      extent += " of a sample";
    }
    if (is_taken) continue;
    untaken.push_back(fmt::format("{}: {} {}, so that branch is not tested",
                                  branches[which].site.location().place().text(), extent, branches[which].words));
  }
  return untaken;
}

}  // namespace clrun
