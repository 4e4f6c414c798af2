#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/files.hpp"
#include "core/base/limits.hpp"
#include "job/read/extends.hpp"
#include "job/read/text_params.hpp"

namespace clrun {

struct Job::Variants {
  Json written;
  std::map<Strings, std::shared_ptr<const Job>> by_overrides;
};

namespace {

std::span<const Json> members_of(const Json& root, std::string_view key) {
  const Json* json = root.find(key);
  return json == nullptr ? std::span<const Json>() : json->members();
}

Param read_param(const Json& json) {
  require_identifier(json);
  if (is_text_param(json)) return {json.name, read_text_value(json.at("text"))};
  Param param{json.name, read_expression(json)};
  // Only a decimal point makes a param floating: 1e6 is a million.
  const double value = param.value.number.as_real();
  if (param.value.kind == Syntax::Kind::number && is_float(param.value.number.type) &&
      json.text.find('.') == std::string::npos && value == std::floor(value) && std::fabs(value) < 0x1p63) {
    param.value.number = Number::integer(static_cast<int64_t>(value));
  }
  return param;
}

Function read_function(const Json& json, const Job& job) {
  const Syntax head = parse_expression(json.name, {json.name_location.file, json.name_location.offset + 1});
  if (head.kind != Syntax::Kind::call) head.site.refuse("a function is written as \"name(a, b)\": \"a + b\"");
  if (job.functions.contains(head.text)) head.site.refuse("there is a function called {} already", head.text);
  Function function{head.text, {}, read_expression(json)};
  for (const Syntax& parameter : head.children) {
    if (parameter.kind != Syntax::Kind::name || contains(function.parameters, parameter.text))
      parameter.site.refuse("a function's parameters must be distinct names");
    function.parameters.push_back(parameter.text);
  }
  return function;
}

Type read_struct(const Json& json, const Job& job) {
  require_identifier(json);
  if (Type::in_opencl_c(json.name)) json.name_location.refuse("{} is one of OpenCL's own types", json.name);
  if (json.members().empty()) json.location.refuse("a struct needs a field");
  std::vector<std::pair<std::string, Type>> fields;
  for (const Json& field : json.members()) {
    require_identifier(field);
    fields.emplace_back(field.name, read_type(field, job, true));
  }
  const auto packing = job.packings.find(json.name);
  return json.location.blame(
      [&] { return Type::structure(json.name, fields, packing == job.packings.end() ? nullptr : &packing->second); });
}

std::vector<Axis> read_axes(const Json& root, std::string_view key, const Job& job) {
  std::vector<Axis> axes;
  for (const Json& json : members_of(root, key)) {
    if (!job.params.contains(json.name)) {
      json.name_location.refuse(R"("{}" varies '{}', which is not among "params"{})", key, json.name,
                                suggestion(json.name, names_of(job.params)));
    }
    Axis& axis = axes.emplace_back(Axis{json.name, {}});
    if (!job.params.find(json.name)->is_text()) {
      if (key == "fuzz") json.allow({"min", "max"});
      axis.values = key == "fuzz" ? std::vector{read_expression(json.at("min")), read_expression(json.at("max"))}
                                  : read_expressions(json, limits::cases);
      continue;
    }
    if (key == "fuzz")
      json.name_location.refuse(R"('{}' is text, which has no range; list its values under "sweep")", json.name);
    for (const Json& value : json.one_or_many()) axis.values.push_back(read_text_value(value));
    if (axis.values.empty()) json.location.refuse("\"{}\" is an empty list", json.name);
  }
  return axes;
}

void read_work(const Json& root, Job& job) {
  const Json* steps = root.find("steps");
  const auto launch_key =
      std::ranges::find_if(root.items, [](const Json& member) { return contains(keys::launch, member.name); });
  if (steps != nullptr && launch_key != root.items.end())
    launch_key->name_location.refuse(R"(with "steps", "{}" belongs in a step)", launch_key->name);
  if (const Json* expect = root.find("expect")) job.checks = read_checks(*expect);

  if (steps != nullptr) {
    job.steps = read_steps(*steps, job);
    if (launches_among(job.steps).empty()) steps->location.refuse("none of these steps launches a kernel");
  } else if (launch_key != root.items.end() || !job.buffers.empty() || !job.checks.empty()) {
    job.steps.push_back({root.location, std::nullopt, read_launch(root, job.program, job)});
  } else if (job.program.is_empty() && job.incomplete.empty()) {
    root.location.refuse(R"(a job needs "source" or "code")");
  }
}

void read_variation(const Json& root, Job& job) {
  job.sweep = read_axes(root, "sweep", job);
  job.tune = read_axes(root, "tune", job);
  job.fuzz = read_axes(root, "fuzz", job);
  if (const Json* constraints = root.find("constraints")) {
    for (const Json& constraint : constraints->one_or_many()) job.constraints.push_back(read_expression(constraint));
  }
}

void read_requirements(const Json& root, Job& job) {
  const Json* requirements = root.find("requires");
  for (const Json& requirement : requirements == nullptr ? std::span<const Json>() : requirements->one_or_many()) {
    if (requirement.string() == "python") {
      job.requires_python = true;
      continue;
    }
    // A misspelt requirement would skip the job for ever.
    if (requirement.string() != "images" && !requirement.text.starts_with("cl") &&
        !requirement.text.starts_with("__opencl_c_")) {
      requirement.location.refuse(
          R"(a job can require "images", "python", an extension such as "cl_khr_fp64", or a feature such as "__opencl_c_subgroups")");
    }
    job.requirements.push_back(requirement.text);
  }
}

Job read_members(Json& root, const JobInput& input) {
  Job job;
  static_cast<JobInput&>(job) = input;
  job.captured = read_captured(root);
  for (const Json& json : members_of(root, "params")) job.params.push_back(read_param(json));
  job.program = read_program(root, {}, job);
  for (const Json& json : members_of(root, "functions")) job.functions.push_back(read_function(json, job));
  for (const Json& json : members_of(root, "structs")) job.structs.push_back({json.name, read_struct(json, job)});
  for (const Json& json : members_of(root, "buffers")) job.buffers.push_back(read_buffer(json, job));
  if (const Json* reason = root.find("incomplete")) job.incomplete = reason->string();
  read_work(root, job);
  if (const Json* reference = root.find("reference"); reference != nullptr && reference->kind != Json::Kind::null)
    job.reference = read_reference(*reference, job);
  read_variation(root, job);
  if (const Json* work = root.find("work")) {
    work->allow({"bytes", "flops"});
    job.bytes = read_optional(*work, "bytes");
    job.flops = read_optional(*work, "flops");
  }
  read_requirements(root, job);
  for (const Json& limit : members_of(root, "limits")) {
    if (limit.kind == Json::Kind::list || limit.kind == Json::Kind::object)
      limit.location.refuse("{} takes one value", limit.name);
    const std::string value = limit.kind != Json::Kind::boolean ? limit.text : limit.boolean() ? "true" : "false";
    limit.name_location.blame([&] { job.limits.set(limit.name, value); });
  }
  if (const Json* sanitize = root.find("sanitize")) job.allowed_findings = read_allowed_findings(*sanitize, job);
  finish_captured(root, job);
  apply_rules(root, job);
  job.seed = read_optional(root, "seed");
  job.timeout = read_optional(root, "timeout");
  return job;
}

}  // namespace

Job parse_job(JobInput input) {
  Json root = parse_with_bases(input.file, input.bases);
  root.allow(joined({keys::job, keys::program, keys::launch}));
  const std::span<const Json> params = members_of(root, "params");
  if (std::ranges::none_of(params, is_text_param)) return read_members(root, input);
  const auto variants = std::make_shared<Job::Variants>(Job::Variants{root, {}});
  fill_in_texts(root, {});
  Job job = read_members(root, input);
  job.variants = variants;
  return job;
}

Job read_job(const std::string& path, Strings compiler_words) {
  return parse_job(
      {std::make_shared<const TextFile>(path, read_text(path, limits::job_bytes)), {}, std::move(compiler_words)});
}

std::shared_ptr<const Job> with_texts(const Job& job, const std::vector<Param>& overrides) {
  if (!job.variants) return nullptr;
  Strings key;
  for (const Param& override : overrides) {
    if (override.is_text()) append(key, {override.name, override.value.text});
  }
  std::shared_ptr<const Job>& variant = job.variants->by_overrides[key];
  if (variant) return variant;
  Json root = job.variants->written;
  fill_in_texts(root, overrides);
  return variant = std::make_shared<const Job>(read_members(root, job));
}

}  // namespace clrun
