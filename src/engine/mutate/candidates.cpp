#include "engine/mutate/candidates.hpp"

#include <map>

#include "core/base/files.hpp"
#include "core/base/limits.hpp"
#include "source/mutants/find_faults.hpp"

namespace clrun {
namespace {

bool has_exempting_comment(std::string_view line) {
  const std::string comment = lowercase(line.substr(std::min({line.find("//"), line.find("/*"), line.size()})));
  return join(words_of(comment), "").find("clrun:nomutants") != std::string::npos;
}

/// With a space between them if two tokens would become one.
std::string spliced(const std::string& left, const std::string& right) {
  const auto both = [&](const auto& holds) {
    return !left.empty() && !right.empty() && holds(left.back()) && holds(right[0]);
  };
  const auto is_sign = [](char c) { return std::string_view("+-*/&|<>=").find(c) != std::string_view::npos; };
  return left + (both(is_name_character) || both(is_sign) ? " " : "") + right;
}

Mutant mutant_for(const SourceFault& fault) {
  const UserText& text = *fault.change.text;
  size_t from = fault.change.from();
  size_t to = fault.change.to();
  const auto [first, end] = text.lines_around(from, to);
  Mutant mutant;
  mutant.kind = fault.kind;
  mutant.place = text.place_of(from);
  mutant.end = text.place_of(to);
  mutant.replacement = fault.replacement;
  mutant.before = trim(std::string_view(text.text).substr(first, end - first));
  // What is dropped takes a space with it.
  if (fault.replacement.empty() && from > first && text.text[from - 1] == ' ' &&
      fault.change.first > fault.expression.first) {
    --from;
  } else if (fault.replacement.empty() && text.text[to] == ' ') {
    ++to;
  }
  const std::string start = spliced(text.text.substr(first, from - first), fault.replacement);
  mutant.after = trim(spliced(start, text.text.substr(to, end - to)));
  if (std::ranges::any_of(split(mutant.before, '\n'), has_exempting_comment)) mutant.outcome = fates::exempt;
  return mutant;
}

}  // namespace

Candidates find_candidates(const std::vector<ProvenCase>& cases, const DeviceInfo& device) {
  Candidates found;
  std::map<std::string, size_t> group_by_key;
  std::map<std::tuple<std::string, size_t, size_t, uint64_t, std::string>, Candidate> by_place;
  for (size_t which = 0; which < cases.size(); ++which) {
    const Job& job = *cases[which].planned.job;
    const Constants params = resolve_params(job, overrides_from(job, cases[which].planned.request.options.set));
    const auto [group, is_new] = group_by_key.try_emplace(programs_key(job, params), found.groups.size());
    (is_new ? found.groups.emplace_back() : found.groups[group->second]).push_back(which);
    if (!is_new) continue;

    Strings kernels;
    for (const ProvenCase& each : cases) {
      for (const LaunchResult& launch : each.result.launches) kernels.push_back(launch.kernel);
    }
    FoundFaults own = find_faults(job, params, kernels, device);
    std::ranges::copy_if(own.warnings, std::back_inserter(found.warnings),
                         [&](const std::string& warning) { return !contains(found.warnings, warning); });
    for (SourceFault& fault : own.faults) {
      Mutant mutant = mutant_for(fault);
      const FilePlace& place = mutant.place;
      Candidate& candidate = by_place[{place.file, place.line, place.column, fault.change.text->digest, mutant.after}];
      if (candidate.groups.empty()) candidate = {std::move(fault), std::move(mutant), {}};
      if (candidate.groups.empty() || candidate.groups.back() != group->second)
        candidate.groups.push_back(group->second);
    }
  }

  for (auto& [key, candidate] : by_place) {
    const std::string& file = candidate.mutant.place.file;
    if (find_named(found.files, file) == nullptr) found.files.push_back({file, read_text(file, limits::source_bytes)});
    candidate.mutant.number = found.all.size() + 1;
    found.all.push_back(std::move(candidate));
  }
  return found;
}

}  // namespace clrun
