#include "core/protocol/case_options.hpp"

namespace clrun {

std::string words_for(const CaseOptions& options) {
  // With an option that is missing here, this does not compile.
  const auto& [device, set, compiler_words, against, seed, timeout, local, limits, edges, validate, sanitize, guards,
               fast_math, check_on] = options;
  Strings words;
  if (!device.empty()) words.push_back("--device " + shell_quoted(device));
  for (const Setting& setting : set) words.push_back("--set " + shell_quoted(setting.name + "=" + setting.value));
  for (const std::string& word : compiler_words)
    words.push_back(shell_quoted(word.starts_with("-D") || word.starts_with("-I") ? word : "--options=" + word));
  if (!against.kind.empty()) words.push_back("--against " + shell_quoted(against.text()));
  if (seed) words.push_back(fmt::format("--seed {}", *seed));
  if (timeout) words.push_back(fmt::format("--timeout {}", *timeout));
  if (!local.empty())
    words.push_back("--local " + join(local, ",", [](size_t extent) { return std::to_string(extent); }));
  if (!limits.empty())
    words.push_back("--limits " +
                    shell_quoted(join(limits, ",", [](const Setting& each) { return each.name + "=" + each.value; })));
  if (edges) words.emplace_back("--edges");
  if (validate) words.emplace_back("--validate");
  if (sanitize != Sanitize::sample) words.emplace_back(sanitize == Sanitize::all ? "--sanitize" : "--no-sanitize");
  if (!guards) words.emplace_back("--no-guards");
  if (!fast_math) words.emplace_back("--no-fast-math");
  if (check_on != CheckOn::quickest)
    words.emplace_back(check_on == CheckOn::host ? "--check-on host" : "--check-on device");
  return join(words, " ");
}

}  // namespace clrun
