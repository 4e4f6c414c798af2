#include "capture/launch_keys.hpp"

#include <algorithm>
#include <cmath>

#include "capture/json_text.hpp"
#include "core/data/npy.hpp"
#include "core/data/sampler.hpp"

namespace clrun {
namespace {

using Kind = spool::Argument::Kind;

const std::byte* data_of(std::string_view bytes) { return reinterpret_cast<const std::byte*>(bytes.data()); }

/// Returns the file's name, in quotes.
std::string store_contents(const RecordedBuffer& buffer, std::string_view bytes, const std::string& name,
                           CaptureFolder& folder) {
  const auto store = [&](std::string_view head, std::string_view body) {
    return json_quoted(folder.store(name, {{".npy", head, body}}) + ".npy");
  };
  const Layout& layout = buffer.layout;
  if (buffer.placement.image) {
    const Array values = buffer.placement.image->decode(layout, data_of(bytes));
    return store(npy_header(layout), {reinterpret_cast<const char*>(values.data()), layout.bytes()});
  }
  if (!layout.type().is_numeric() || layout.type().length() == 3) return store("", format_npy(layout, data_of(bytes)));
  // Without its lanes, the same file serves a kernel that takes other ones.
  return store(npy_header(Layout(Type(layout.type().scalar()), {layout.values()})), bytes);
}

std::string buffer_text(const RecordedBuffer& buffer, const std::string& file) {
  const Placement& placement = buffer.placement;
  Strings members{json_member("type", json_quoted(buffer.layout.type().name())),
                  json_member("shape", json_extents(buffer.layout.shape()))};
  if (placement.image) {
    Strings image{json_member("order", json_quoted(placement.image->order->name)),
                  json_member("format", json_quoted(placement.image->format->name))};
    if (placement.is_array) image.push_back(json_member("array", "true"));
    members.push_back(json_member("image", json_object(image)));
  }
  if (placement.access != Access::read_write)
    members.push_back(json_member("access", json_quoted(placement.access == Access::read ? "read" : "write")));
  if (placement.svm) members.push_back(json_member("memory", json_quoted("svm")));
  members.push_back(json_member("file", file));
  return fmt::format("{{ {} }}", join(members));
}

std::string sampler_text(const spool::Argument& sampler) {
  const auto name_among = [](const auto& modes, unsigned code) {
    const auto mode = std::ranges::find(modes, code, &NamedCode::code);
    if (mode == modes.end()) refuse("a sampler has a mode that a job cannot have ({:#x})", code);
    return json_quoted(mode->name);
  };
  return json_object(
      {json_member("sampler", json_object({json_member("normalized", sampler.normalized != 0 ? "true" : "false"),
                                           json_member("address", name_among(addressing_modes, sampler.address)),
                                           json_member("filter", name_among(filter_modes, sampler.filter))}))});
}

class Arguments {
 public:
  Arguments(const spool::Launch& launch, const std::vector<TypedParameter>& parameters,
            const std::vector<RecordedBuffer>& buffers)
      : launch_(launch), parameters_(parameters), buffers_(buffers) {}

  /// By name where there are names.
  std::string text() {
    Strings items;
    for (size_t index = 0; index < launch_.arguments.size(); ++index)
      items.push_back(parameters_.empty() ? text_of(index) : json_member(parameters_[index].name, text_of(index)));
    if (items.empty()) return "[]";
    std::string block = json_block(items);
    if (parameters_.empty()) std::tie(block.front(), block.back()) = std::pair('[', ']');
    return block;
  }

  /// Those that it holds come first.
  void add_struct(const Type& type) {
    if (type.kind() == Type::Kind::array) return add_struct(type.element());
    if (type.is_numeric()) return;
    Strings fields;
    for (const Field& field : type.fields()) {
      add_struct(field.type);
      fields.push_back(json_member(field.name, json_quoted(field.type.name())));
    }
    const std::string member = json_member(type.name(), json_object(fields));
    add_once(structs, member);
  }

  Strings structs;

 private:
  std::string text_of(size_t index) {
    const spool::Argument& argument = launch_.arguments[index];
    const TypedParameter* parameter = parameters_.empty() ? nullptr : &parameters_[index];
    for (const RecordedBuffer& buffer : buffers_) {
      const auto use = std::ranges::find(buffer.uses, index, &RecordedBuffer::Use::argument);
      if (use != buffer.uses.end()) return use_text(buffer, *use, parameter);
    }
    if (parameter == nullptr) {
      if (argument.kind == Kind::local) return argument.size == sizeof(void*) ? "null" : local_text(argument.size, {});
      return argument.kind == Kind::sampler ? sampler_text(argument) : value_text(argument.bytes, {});
    }
    if (parameter->space == "local") return local_text(argument.size, parameter->element);
    if (parameter->type == "sampler_t" && argument.kind == Kind::sampler) return sampler_text(argument);
    if (parameter->is_pointer() && argument.bytes.find_first_not_of('\0') == std::string::npos) return "null";
    if (parameter->space != "private" || contains({"sampler_t", "queue_t"}, parameter->type))
      refuse("'{}' is given something that was released, or made through an extension", parameter->text());
    return value_text(argument.bytes, parameter->element);
  }

  static std::string use_text(const RecordedBuffer& buffer, const RecordedBuffer::Use& use,
                              const TypedParameter* parameter) {
    const Type& held = buffer.layout.type();
    Strings members{json_member("buffer", json_quoted(buffer.name))};
    if (!buffer.placement.image) {
      if (use.offset > 0) members.push_back(json_member("offset", std::to_string(use.offset / held.size())));
      if (use.offset + use.size < buffer.layout.bytes())
        members.push_back(json_member("count", std::to_string(use.size / held.size())));
      if (parameter == nullptr || !takes_without_cast(*parameter, held)) members.push_back(json_member("cast", "true"));
    }
    return members.size() == 1 ? json_quoted(buffer.name) : json_object(members);
  }

  static bool takes_without_cast(const TypedParameter& parameter, const Type& held) {
    return parameter.is_cast || (parameter.element && parameter.element->name() == held.name());
  }

  static std::string local_text(size_t bytes, const std::optional<Type>& element) {
    const Type type = element && element->is_numeric() && bytes % element->size() == 0 ? *element : Type(Scalar::u8);
    return json_object(
        {json_member("local", std::to_string(bytes / type.size())), json_member("type", json_quoted(type.name()))});
  }

  /// Text has only one NaN.
  static bool can_be_written(const Type& type, std::string_view bytes) {
    const Layout layout(type, {1});
    for (size_t value = 0; type.size() == bytes.size() && value < layout.values(); ++value) {
      if (std::isnan(layout.read(data_of(bytes), value).as_real())) return false;
    }
    return type.size() == bytes.size();
  }

  static Type bits_of_size(size_t size) {
    if (const std::optional<Scalar> scalar = scalar_of('u', size)) return Type(*scalar);
    return Type::structure(fmt::format("bytes{}", size), {{"bytes", Type::array(Type(Scalar::u8), size)}});
  }

  std::string value_text(std::string_view bytes, const std::optional<Type>& declared) {
    const bool is_typed = declared && can_be_written(*declared, bytes);
    const Type type = is_typed ? *declared : bits_of_size(bytes.size());
    add_struct(type);
    Strings members{json_member("type", json_quoted(type.name())), json_member("value", json_value(type, bytes))};
    if (!is_typed) members.push_back(json_member("cast", "true"));
    return json_object(members);
  }

  const spool::Launch& launch_;
  const std::vector<TypedParameter>& parameters_;
  const std::vector<RecordedBuffer>& buffers_;
};

}  // namespace

LaunchKeys store_launch(const spool::LaunchFile& file, bool has_finished, const std::vector<TypedParameter>& parameters,
                        const std::string& stem, CaptureFolder& folder) {
  const spool::Launch& launch = file.launch();
  const RecordedBuffers buffers(file, has_finished, parameters);
  Arguments arguments(launch, parameters, buffers.all);
  const std::string arguments_text = arguments.text();

  LaunchKeys keys;
  Strings buffer_members;
  bool has_images = false;
  for (const RecordedBuffer& buffer : buffers.all) {
    arguments.add_struct(buffer.layout.type());
    has_images |= buffer.placement.image.has_value();
    const std::string name = fmt::format("{}_{:.60}", stem, buffer.name);
    const std::string before = store_contents(buffer, buffer.bytes[0], name, folder);
    buffer_members.push_back(json_member(buffer.name, buffer_text(buffer, before)));
    keys.changes_any |= buffer.has_changed();
    if (buffer.has_changed()) {
      keys.results.push_back(
          json_member(buffer.name, store_contents(buffer, buffer.bytes[1], name + "_after", folder)));
    } else if (has_finished && buffer.may_change) {
      keys.results.push_back(json_member(buffer.name, before));
    }
  }

  Strings& members = keys.members;
  if (has_images) members.push_back(json_member("requires", json_quoted("images")));
  if (!arguments.structs.empty()) members.push_back(json_member("structs", json_block(arguments.structs)));
  if (!buffer_members.empty()) members.push_back(json_member("buffers", json_block(buffer_members)));
  members.push_back(json_member("kernel", json_quoted(as_written(launch.kernel))));
  members.push_back(json_member("args", arguments_text));
  members.push_back(json_member("global", json_extents(launch.global)));
  if (!launch.local.empty()) members.push_back(json_member("local", json_extents(launch.local)));
  if (std::ranges::count(launch.offset, 0) < std::ssize(launch.offset))
    members.push_back(json_member("offset", json_extents(launch.offset)));
  return keys;
}

}  // namespace clrun
