#include "core/base/limits.hpp"
#include "job/read/reader.hpp"

namespace clrun {
namespace {

using Action = decltype(Step::action);

Syntax read_ranges(const Json& json) { return parse_ranges(json.string(), json.inside()); }

std::vector<Syntax> read_amounts(const Json& check, std::string_view key) {
  const Json* amounts = check.find(key);
  return amounts == nullptr ? std::vector<Syntax>() : read_expressions(*amounts, limits::values_per_element);
}

Scalar read_precision(const Json& json) {
  const std::optional<Scalar> scalar = scalar_named(lowercase(json.string()));
  if (!scalar || !is_float(*scalar)) json.location.refuse(R"("precision" is "half", "float" or "double")");
  return *scalar;
}

Check read_check(const Json& json) {
  if (json.kind != Json::Kind::string && json.kind != Json::Kind::object)
    json.refuse_kind("a check: a string or an object");
  const Json& that = json.kind == Json::Kind::string ? json : (json.allow(keys::check), json.at("that"));
  const auto flag = [&](std::string_view key) { return json.find(key) != nullptr && json.at(key).boolean(); };
  const Json* partial = json.find("partial");
  const bool untouched = partial != nullptr && lowercase(partial->text) == "untouched";
  if (partial != nullptr && !untouched && partial->kind != Json::Kind::boolean)
    partial->location.refuse(R"("partial" is true, false or "untouched")");
  return {.that = parse_claim(that.string(), that.inside()),
          .ranges = json.find("for") == nullptr ? std::nullopt : std::optional(read_ranges(json.at("for"))),
          .where = read_optional(json, "where"),
          .repeat = read_optional(json, "repeat"),
          .outliers = read_optional(json, "outliers"),
          .ulp = read_amounts(json, "ulp"),
          .abs = read_amounts(json, "abs"),
          .rel = read_amounts(json, "rel"),
          .precision =
              json.find("precision") == nullptr ? std::nullopt : std::optional(read_precision(json.at("precision"))),
          .partial = untouched || flag("partial"),
          .rest_is_untouched = untouched,
          .weak = flag("weak")};
}

step::For read_for(const Json& json, const Job& job, Strings loop_variables) {
  Syntax ranges = read_ranges(json.at("for"));
  for (const Syntax& range : ranges.children) {
    if (job.buffers.contains(range.text) || job.params.contains(range.text) || contains(loop_variables, range.text)) {
      range.site.refuse("'{}' is already the name of a buffer, a param or an outer loop's variable", range.text);
    }
    loop_variables.push_back(range.text);
  }
  return {std::move(ranges), read_steps(json.at("steps"), job, loop_variables)};
}

std::string read_owner_name(const Json& json, const Job& job) {
  const BufferSpec& buffer = *job.buffers.find(read_buffer_name(json, job));
  if (!buffer.shares.empty())
    json.location.refuse("{} lies in the memory of {}; name that buffer here", buffer.name, buffer.shares);
  return buffer.name;
}

step::Swap read_swap(const Json& json, const Job& job) {
  if (json.list().size() != 2) json.location.refuse("\"swap\" takes the names of two buffers");
  step::Swap swap{read_owner_name(json.items[0], job), read_owner_name(json.items[1], job)};
  if (swap.first == swap.second) json.location.refuse("this swaps {} with itself", swap.first);
  return swap;
}

Action read_action(const Json& json, const Job& job, const Strings& loop_variables) {
  // The key that says what a step is decides which others it may have.
  const auto is = [&](const std::string& key, const Strings& others) {
    if (json.find(key) != nullptr) json.allow(joined({{key, "if", "description"}, others}));
    return json.find(key) != nullptr;
  };
  json.allow(joined({keys::step, keys::launch, keys::program, keys::initialiser}));
  if (is("set", joined({keys::initialiser, {"part"}})))
    return step::Set{read_owner_name(json.at("set"), job), read_initialiser(json)};
  if (is("swap", {})) return read_swap(json.at("swap"), job);
  if (is("for", {"steps"})) return read_for(json, job, loop_variables);
  if (is("while", {"limit", "steps"}))
    return step::While{read_expression(json.at("while")), read_optional(json, "limit"),
                       read_steps(json.at("steps"), job, loop_variables)};
  if (is("steps", {})) return step::Group{read_steps(json.at("steps"), job, loop_variables)};
  if (is("expect", {})) return step::Expect{read_checks(json.at("expect"))};
  json.allow(joined({{"if", "description"}, keys::launch, keys::program}));
  return read_launch(json, read_program(json, job.program, job), job);
}

}  // namespace

std::vector<Check> read_checks(const Json& json) {
  std::vector<Check> checks;
  for (const Json& item : json.one_or_many()) checks.push_back(read_check(item));
  return checks;
}

Steps read_steps(const Json& json, const Job& job, const Strings& loop_variables) {
  Steps steps;
  for (const Json& item : json.list())
    steps.push_back({item.location, read_optional(item, "if"), read_action(item, job, loop_variables)});
  return steps;
}

}  // namespace clrun
