#include "core/base/files.hpp"
#include "core/base/limits.hpp"
#include "core/data/matrix_market.hpp"
#include "job/read/reader.hpp"

namespace clrun {
namespace {

template <class Value>
struct Choice {
  std::string_view name;
  Value value;
};

constexpr std::array<Choice<Access>, 3> accesses{
    {{"read_write", Access::read_write}, {"read", Access::read}, {"write", Access::write}}};
constexpr std::array<Choice<bool Placement::*>, 3> memories{
    {{"device", nullptr}, {"mapped", &Placement::mapped}, {"svm", &Placement::svm}}};

using How = decltype(Initialiser::how);

bool is_true(const Json& json) { return json.kind == Json::Kind::boolean && json.boolean(); }

How read_random(const Json& json) {
  if (is_true(json)) return init::Uniform{};
  if (json.kind == Json::Kind::list && json.items.size() == 2)
    return init::Uniform{read_expression(json.items[0]), read_expression(json.items[1])};
  if (json.kind != Json::Kind::object)
    json.location.refuse(
        "\"random\" must be true, [min, max], or an object with min and max, mean and stddev, or from");
  json.allow({"min", "max", "mean", "stddev", "from"});
  const auto has = [&](std::string_view a, std::string_view b) {
    return json.find(a) != nullptr || json.find(b) != nullptr ? 1 : 0;
  };
  if (has("min", "max") + has("mean", "stddev") + has("from", "from") > 1)
    json.location.refuse("\"random\" takes min and max, or mean and stddev, or from, not a mixture");
  if (const Json* from = json.find("from")) return init::Pick{read_expressions(*from, SIZE_MAX)};
  if (has("mean", "stddev") != 0) return init::Normal{read_optional(json, "mean"), read_optional(json, "stddev")};
  return init::Uniform{read_optional(json, "min"), read_optional(json, "max")};
}

How read_range(const Json& json) {
  if (is_true(json)) return init::Range{};
  if (json.kind == Json::Kind::list)
    json.location.refuse(R"(a list is ambiguous for "range"; write {{"start": 0, "step": 1}})");
  json.allow({"start", "step"});
  return init::Range{read_optional(json, "start"), read_optional(json, "step")};
}

void read_part(const Json& json, Initialiser& initialiser) {
  auto* file = std::get_if<DataFile>(&initialiser.how);
  if (file == nullptr || ending_of(file->path) != ".mtx")
    json.name_location.refuse(R"("part" goes with a "file" that ends in .mtx)");
  file->part = lowercase(json.string());
  const Strings parts(sparse_parts.begin(), sparse_parts.end());
  if (!contains(parts, file->part))
    json.location.refuse(R"("part" cannot be "{}"{})", json.text, suggestion(json.text, parts));
}

How read_how(const Json& json) {
  if (json.name == "random") return read_random(json);
  if (json.name == "range") return read_range(json);
  if (json.name == "file") return read_data_file(json);
  if (json.name == "expr") return init::Formula{read_data_tree(json)};
  if (json.name == "fill") return init::Fill{read_data_tree(json)};
  if (json.kind != Json::Kind::list) json.refuse_kind("a list");
  return init::Values{read_data_tree(json)};
}

Placement read_placement(const Json& json) {
  Placement placement;
  if (const Json* access = json.find("access")) placement.access = read_choice(*access, accesses).value;
  if (const Json* memory = json.find("memory")) {
    if (const auto kind = read_choice(*memory, memories).value) placement.*kind = true;
  }
  if (const Json* image = json.find("image")) {
    image->allow({"order", "format", "array", "buffer"});
    if (placement.svm) json.at("memory").location.refuse("an image cannot be in shared virtual memory");
    placement.is_array = image->find("array") != nullptr && image->at("array").boolean();
    placement.lies_in_buffer = image->find("buffer") != nullptr;
    placement.image = {&read_choice(image->at("order"), channel_orders()),
                       &read_choice(image->at("format"), channel_formats())};
  }
  return placement;
}

void read_shared_buffer(const Json& json, const Job& job, BufferSpec& image) {
  const Json& name = json.at("image").at("buffer");
  if (!job.buffers.contains(name.string()))
    name.location.refuse("there is no buffer '{}' before this image{}", name.text,
                         suggestion(name.text, names_of(job.buffers)));
  const Placement& owner = job.buffers.find(name.text)->placement;
  if (owner.image) name.location.refuse("{} is an image itself; name a buffer", name.text);
  if (image.placement.is_array || image.shape.size() > 2)
    name.location.refuse("an image in a buffer has one or two dimensions, and is no array");
  if (!std::holds_alternative<init::Poison>(image.initialiser.how))
    image.initialiser.location.refuse("this image has the contents of {}; give them there", name.text);
  if (owner.access != Access::read_write) image.placement.access = owner.access;
  image.shares = name.text;
}

}  // namespace

DataFile read_data_file(const Json& json) {
  Json path = json;
  const size_t archive = lowercase(json.string()).rfind(".npz:");
  if (archive == std::string::npos) return {read_path(json).path, "", &json.location.disk()};
  path.text.resize(archive + 4);
  return {read_path(path).path, json.text.substr(archive + 5), &json.location.disk()};
}

Initialiser read_initialiser(const Json& object) {
  Initialiser initialiser{init::Poison{}, object.location};
  const Json* found = nullptr;
  for (const Json& member : object.members()) {
    if (!contains(keys::initialiser, member.name)) continue;
    if (found != nullptr)
      member.name_location.refuse(R"("{}" and "{}" both give the contents; keep one)", found->name, member.name);
    found = &member;
    initialiser = {read_how(member), member.location};
  }
  if (const Json* part = object.find("part")) read_part(*part, initialiser);
  return initialiser;
}

BufferSpec read_buffer(const Json& json, const Job& job) {
  require_identifier(json);
  if (job.params.contains(json.name)) json.name_location.refuse("'{}' is both a param and a buffer", json.name);
  if (json.name == "before" || json.name == "after")
    json.name_location.refuse("a buffer cannot be called '{0}', since {0}.x names a moment", json.name);
  json.allow(joined({keys::buffer, keys::initialiser}));
  BufferSpec buffer{json.name,
                    json.name_location,
                    std::nullopt,
                    {},
                    read_initialiser(json),
                    read_placement(json),
                    std::nullopt,
                    false,
                    ""};
  const bool from_file = json.find("file") != nullptr;
  if (buffer.placement.image && json.find("type") == nullptr) {
    const PixelFormat& format = *buffer.placement.image;
    buffer.type = Type::vector(format.read_as(), format.order->lanes.size() == 1 ? 1 : 4);
  } else if (!from_file || json.find("type") != nullptr) {
    buffer.type = read_type(json.at("type"), job);
  }
  if (buffer.placement.image)
    json.at("image").location.blame([&] { buffer.placement.image->require_readable_as(*buffer.type); });
  if ((!from_file && json.find("values") == nullptr && !buffer.placement.lies_in_buffer) ||
      json.find("shape") != nullptr)
    buffer.shape = read_expressions(json.at("shape"), limits::dimensions);
  if (buffer.placement.lies_in_buffer) read_shared_buffer(json, job, buffer);
  if (const Json* scratch = json.find("scratch")) buffer.is_scratch = scratch->boolean();
  if (const Json* save = json.find("save")) buffer.save = read_path(*save);
  return buffer;
}

}  // namespace clrun
