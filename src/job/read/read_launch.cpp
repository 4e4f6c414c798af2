#include <algorithm>

#include "job/read/reader.hpp"

namespace clrun {
namespace {

using What = decltype(Argument::what);

Sampler read_sampler(const Json& json) {
  json.allow({"normalized", "address", "filter"});
  Sampler sampler;
  if (const Json* normalized = json.find("normalized")) sampler.normalized = normalized->boolean();
  if (const Json* address = json.find("address")) sampler.address = read_choice(*address, addressing_modes);
  if (const Json* filter = json.find("filter")) sampler.filter = read_choice(*filter, filter_modes);
  if (!sampler.normalized && sampler.address.name.ends_with("repeat"))
    json.location.refuse(R"("{}" needs "normalized": true)", sampler.address.name);
  return sampler;
}

What read_argument(const Json& json, const Job& job) {
  if (json.kind == Json::Kind::null) return arg::Null{};
  if (json.kind == Json::Kind::string && job.buffers.contains(trim(json.text)))
    return arg::Buffer{std::string(trim(json.text))};
  if (json.kind != Json::Kind::object) return arg::Value{read_data_tree(json), std::nullopt};

  json.allow({"buffer", "cast", "offset", "count", "local", "type", "value", "sampler"});
  const bool cast = json.find("cast") != nullptr && json.at("cast").boolean();
  if (const Json* sampler = json.find("sampler")) {
    json.allow({"sampler"});
    return read_sampler(*sampler);
  }
  if (const Json* buffer = json.find("buffer")) {
    json.allow({"buffer", "cast", "offset", "count"});
    arg::Buffer given{read_buffer_name(*buffer, job), cast, read_optional(json, "offset"),
                      read_optional(json, "count")};
    if ((given.offset || given.count) && job.buffers.find(given.name)->placement.image)
      buffer->location.refuse("{} is an image, which cannot be passed in part", given.name);
    return given;
  }
  std::optional<Type> type;
  if (const Json* name = json.find("type")) type = read_type(*name, job);
  if (const Json* local = json.find("local")) {
    json.allow({"local", "type"});
    return arg::Local{read_expression(*local), type};
  }
  json.allow({"type", "value", "cast"});
  return arg::Value{read_data_tree(json.at("value")), type, cast};
}

void read_ranges(const Json& object, step::Launch& launch) {
  if (const Json* global = object.find("global")) launch.global = read_expressions(*global, 3);
  launch.largest_local &= object.find("local") == nullptr;
  for (const auto& [key, range] : {std::pair{"local", &launch.local}, {"offset", &launch.offset}}) {
    const Json* json = object.find(key);
    if (json != nullptr || range->size() != launch.global.size()) range->clear();
    if (json == nullptr || json->kind == Json::Kind::null) continue;
    if (range == &launch.local && lowercase(json->text) == "max") {
      launch.largest_local = true;
      continue;
    }
    *range = read_expressions(*json, 3);
    if (range->size() != launch.global.size())
      json->location.refuse(R"("{}" has {}, but "global" has {})", key, counted(range->size(), "dimension"),
                            launch.global.size());
  }
}

/// Arguments by name join those that the launch has by name, and any others replace its own.
void read_launch_keys(const Json& object, const Job& job, step::Launch& launch) {
  read_ranges(object, launch);
  if (const Json* kernel = object.find("kernel")) {
    launch.kernel = kernel->string();
    launch.kernel_location = kernel->location;
  }
  const Json* arguments = object.find("args");
  if (arguments == nullptr) return;
  launch.by_position = arguments->kind == Json::Kind::list;
  if (!launch.by_position && arguments->kind != Json::Kind::object) arguments->refuse_kind("a list or an object");
  launch.arguments_location = arguments->location;
  std::erase_if(launch.arguments, [&](const Argument& earlier) {
    return launch.by_position || earlier.name.empty() || arguments->find(earlier.name) != nullptr;
  });
  std::ranges::move(read_arguments(*arguments, job), std::back_inserter(launch.arguments));
}

}  // namespace

std::vector<Argument> read_arguments(const Json& json, const Job& job) {
  std::vector<Argument> arguments;
  for (const Json& item : json.items) arguments.push_back({item.name, item.location, read_argument(item, job)});
  return arguments;
}

step::Launch read_launch(const Json& object, BuildSpec program, const Job& job) {
  step::Launch launch;
  launch.program = std::move(program);
  if (launch.program.is_empty()) object.location.refuse(R"(there is no kernel to launch; give "source" or "code")");
  if (object.find("global") == nullptr)
    object.location.refuse(R"(a launch needs "global", the number of work-items, as in "global": 1024)");
  launch.kernel_location = launch.arguments_location = object.at("global").name_location;
  read_launch_keys(object, job, launch);
  return launch;
}

void lay_launch_over(step::Launch& launch, const Json& object, const Job& job) {
  launch.kernel_is_inherited = object.find("kernel") == nullptr;
  launch.local_is_inherited = object.find("local") == nullptr;
  for (Argument& argument : launch.arguments) argument.is_inherited = true;
  launch.kernel_location = launch.arguments_location = object.location;
  read_launch_keys(object, job, launch);
}

}  // namespace clrun
