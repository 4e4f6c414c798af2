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
  Check check = read_tolerance(json);
  check.that = parse_claim(that.string(), that.inside());
  if (const Json* ranges = json.find("for")) check.ranges = read_ranges(*ranges);
  check.where = read_optional(json, "where");
  check.repeat = read_optional(json, "repeat");
  if (const Json* precision = json.find("precision")) check.precision = read_precision(*precision);
  check.partial = untouched || flag("partial");
  check.rest_is_untouched = untouched;
  check.weak = flag("weak");
  return check;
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

Check read_tolerance(const Json& object) {
  Check check;
  check.ulp = read_amounts(object, "ulp");
  check.abs = read_amounts(object, "abs");
  check.rel = read_amounts(object, "rel");
  check.outliers = read_optional(object, "outliers");
  return check;
}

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
