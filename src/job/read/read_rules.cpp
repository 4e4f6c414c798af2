#include <algorithm>

#include "core/platform/wildcards.hpp"
#include "job/read/reader.hpp"

namespace clrun {
namespace {

struct WayToCompare {
  std::string_view name;
  Comparing::As as = Comparing::As::usual;
  bool is_exact = false;
  bool is_ignored = false;
};

constexpr std::array<WayToCompare, 4> ways_to_compare{{{.name = "exact", .is_exact = true},
                                                       {.name = "fixed_point", .as = Comparing::As::fixed_point},
                                                       {.name = "unordered", .as = Comparing::As::unordered},
                                                       {.name = "ignored", .is_ignored = true}}};

struct Rule {
  std::string kernel, buffer;  ///< Patterns.
  Strings allowed;
  WayToCompare way;
  Check tolerance;

  [[nodiscard]] bool compares() const {
    return !way.name.empty() || tolerance.states_tolerance() || tolerance.outliers;
  }
};

Rule read_rule(const Json& json) {
  json.allow(keys::rule);
  const auto pattern = [&](std::string_view key) { return json.find(key) != nullptr ? json.at(key).string() : "*"; };
  Rule rule{pattern("kernel"), pattern("buffer"), {}, {}, read_tolerance(json)};
  if (const Json* way = json.find("compare")) rule.way = read_choice(*way, ways_to_compare);
  if (rule.tolerance.states_tolerance() && (rule.way.is_exact || rule.way.is_ignored))
    json.location.refuse("a buffer that is {} has no tolerance", rule.way.name);
  if (rule.way.is_exact) rule.tolerance.ulp = {constant_syntax(Number::integer(0), json.location)};
  if (const Json* kinds = json.find("allow")) {
    for (const Json& kind : kinds->one_or_many()) rule.allowed.push_back(read_kind_of_finding(kind));
  }
  if (!rule.compares() && rule.allowed.empty())
    json.location.refuse(R"(a rule needs "compare", a tolerance or "allow")");
  return rule;
}

void apply(const Rule& rule, Job& job, std::vector<BufferSpec>& buffers) {
  for (const std::string& kind : rule.buffer == "*" ? rule.allowed : Strings())
    job.allowed_findings.push_back({kind, "", "", 0});
  for (BufferSpec& buffer : buffers) {
    if (!matches_wildcards(rule.buffer, buffer.name)) continue;
    for (const std::string& kind : rule.allowed) job.allowed_findings.push_back({kind, buffer.name, "", 0});
    const bool holds_integers = buffer.type && buffer.type->is_numeric() && !is_float(buffer.type->scalar());
    if (!rule.compares() || (rule.way.as == Comparing::As::fixed_point && !holds_integers)) continue;
    buffer.comparing = {true, rule.way.as, rule.tolerance};
    std::erase(job.ignored, buffer.name);
    if (rule.way.is_ignored) job.ignored.push_back(buffer.name);
  }
}

/// Such a buffer is left out, and the job cannot pass, until a rule says what is to be done about it.
void set_aside_unrepeatable(const Json& names, const std::vector<Rule>& rules, Job& job,
                            std::vector<BufferSpec>& buffers) {
  for (const Json& json : names.one_or_many()) {
    const std::string name = read_buffer_name(json, job);
    const auto settles = [&](const Rule& rule) { return rule.compares() && matches_wildcards(rule.buffer, name); };
    if (std::ranges::any_of(rules, settles)) continue;
    find_named(buffers, name)->is_scratch = true;
    job.incomplete = fmt::format(
        "{} did not repeat when it was captured; if it holds floats give it their type and a tolerance, or add the "
        "rule {}",
        name, rule_text(job, name, "compare", "ignored"));
  }
}

bool ignores_all_results(const Job& job) {
  const reference::Files* files = stored_results_of(job);
  const auto says_nothing = [&](const reference::Files::Stored& stored) {
    const auto* start = std::get_if<DataFile>(&job.buffers.find(stored.name)->initialiser.how);
    return contains(job.ignored, stored.name) || (start != nullptr && start->path == stored.file.path);
  };
  return !job.ignored.empty() && files != nullptr && checks_of(job).empty() &&
         std::ranges::all_of(files->stored, says_nothing);
}

}  // namespace

void apply_rules(const Json& root, Job& job) {
  std::vector<Rule> rules;
  if (const Json* written = root.find("rules")) {
    for (const Json& json : written->one_or_many()) rules.push_back(read_rule(json));
  }
  std::erase_if(rules, [&](const Rule& rule) {
    const auto is_named = [&](const step::Launch* launch) { return matches_wildcards(rule.kernel, launch->kernel); };
    return std::ranges::none_of(launches_among(job.steps), is_named);
  });
  std::vector<BufferSpec> buffers = job.buffers.items();
  for (const Rule& rule : rules) apply(rule, job, buffers);
  for (const std::string& name : job.ignored) find_named(buffers, name)->is_scratch = true;
  if (ignores_all_results(job)) job.incomplete = "the rules ignore all that it writes";
  if (const Json* captured = root.find("captured"); captured != nullptr && captured->find("unrepeatable") != nullptr)
    set_aside_unrepeatable(captured->at("unrepeatable"), rules, job, buffers);
  job.buffers = {};
  for (BufferSpec& buffer : buffers) job.buffers.push_back(std::move(buffer));
}

}  // namespace clrun
