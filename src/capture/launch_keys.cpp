#include "capture/launch_keys.hpp"

#include <algorithm>
#include <cmath>

#include "capture/job_values.hpp"
#include "core/data/npy.hpp"
#include "core/data/sampler.hpp"

namespace clrun {
namespace {

using Kind = spool::Argument::Kind;

const std::byte* data_of(std::string_view bytes) { return reinterpret_cast<const std::byte*>(bytes.data()); }

/// Returns the file's name.
std::string store_contents(const RecordedBuffer& buffer, std::string_view bytes, CaptureStore& store) {
  const Layout& layout = buffer.layout;
  if (buffer.placement.image) {
    const Array values = buffer.placement.image->decode(layout, data_of(bytes));
    return store.add_npy(npy_header(layout), {reinterpret_cast<const char*>(values.data()), layout.bytes()});
  }
  if (!layout.type().is_numeric() || layout.type().length() == 3)
    return store.add_npy("", format_npy(layout, data_of(bytes)));
  // Without its lanes, the same file serves a kernel that takes other ones.
  return store.add_npy(npy_header(Layout(Type(layout.type().scalar()), {layout.values()})), bytes);
}

JsonValue buffer_json(const RecordedBuffer& buffer, const std::string& file) {
  const Placement& placement = buffer.placement;
  JsonValue members{{"type", buffer.layout.type().name()}, {"shape", one_or_list(buffer.layout.shape())}};
  if (placement.image)
    members["image"] = {{"order", placement.image->order->name}, {"format", placement.image->format->name}};
  if (placement.image && placement.is_array) members["image"]["array"] = true;
  if (placement.access != Access::read_write) members["access"] = placement.access == Access::read ? "read" : "write";
  if (placement.svm) members["memory"] = "svm";
  members["file"] = file;
  return members;
}

JsonValue sampler_json(const spool::Argument& sampler) {
  const auto name_among = [](const auto& modes, unsigned code) {
    const auto mode = std::ranges::find(modes, code, &NamedCode::code);
    if (mode == modes.end()) refuse("a sampler has a mode that a job cannot have ({:#x})", code);
    return mode->name;
  };
  return {{"sampler",
           {{"normalized", sampler.normalized != 0},
            {"address", name_among(addressing_modes, sampler.address)},
            {"filter", name_among(filter_modes, sampler.filter)}}}};
}

class Arguments {
 public:
  Arguments(const spool::Launch& launch, const std::vector<TypedParameter>& parameters,
            const std::vector<RecordedBuffer>& buffers)
      : launch_(launch), parameters_(parameters), buffers_(buffers) {}

  /// By name where there are names.
  JsonValue all() {
    JsonValue items;
    for (size_t index = 0; index < launch_.arguments.size(); ++index)
      (parameters_.empty() ? items[index] : items[parameters_[index].name]) = json_of(index);
    return items.is_null() ? JsonValue::array() : items;
  }

  /// Those that it holds come first.
  void add_struct(const Type& type) {
    if (type.kind() == Type::Kind::array) return add_struct(type.element());
    if (type.is_numeric()) return;
    JsonValue fields;
    for (const Field& field : type.fields()) {
      add_struct(field.type);
      fields[field.name] = field.type.name();
    }
    structs[type.name()] = fields;
  }

  JsonValue structs;

 private:
  JsonValue json_of(size_t index) {
    const spool::Argument& argument = launch_.arguments[index];
    const TypedParameter* parameter = parameters_.empty() ? nullptr : &parameters_[index];
    for (const RecordedBuffer& buffer : buffers_) {
      const auto use = std::ranges::find(buffer.uses, index, &RecordedBuffer::Use::argument);
      if (use != buffer.uses.end()) return use_json(buffer, *use, parameter);
    }
    if (parameter == nullptr) {
      if (argument.kind == Kind::local)
        return argument.size == sizeof(void*) ? JsonValue() : local_json(argument.size, {});
      return argument.kind == Kind::sampler ? sampler_json(argument) : value_json(argument.bytes, {});
    }
    if (parameter->space == "local") return local_json(argument.size, parameter->element);
    if (parameter->type == "sampler_t" && argument.kind == Kind::sampler) return sampler_json(argument);
    if (parameter->is_pointer() && argument.bytes.find_first_not_of('\0') == std::string::npos) return nullptr;
    if (parameter->space != "private" || contains({"sampler_t", "queue_t"}, parameter->type))
      refuse("'{}' is given something that was released, or made through an extension", parameter->text());
    return value_json(argument.bytes, parameter->element);
  }

  static JsonValue use_json(const RecordedBuffer& buffer, const RecordedBuffer::Use& use,
                            const TypedParameter* parameter) {
    const Type& held = buffer.layout.type();
    JsonValue members{{"buffer", buffer.name}};
    if (!buffer.placement.image) {
      if (use.offset > 0) members["offset"] = use.offset / held.size();
      if (use.offset + use.size < buffer.layout.bytes()) members["count"] = use.size / held.size();
      if (parameter == nullptr || !takes_without_cast(*parameter, held)) members["cast"] = true;
    }
    return members.size() == 1 ? JsonValue(buffer.name) : members;
  }

  static bool takes_without_cast(const TypedParameter& parameter, const Type& held) {
    return parameter.is_cast || (parameter.element && parameter.element->name() == held.name());
  }

  static JsonValue local_json(size_t bytes, const std::optional<Type>& element) {
    const Type type = element && element->is_numeric() && bytes % element->size() == 0 ? *element : Type(Scalar::u8);
    return {{"local", bytes / type.size()}, {"type", type.name()}};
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

  JsonValue value_json(std::string_view bytes, const std::optional<Type>& declared) {
    const bool is_typed = declared && can_be_written(*declared, bytes);
    const Type type = is_typed ? *declared : bits_of_size(bytes.size());
    add_struct(type);
    JsonValue members{{"type", type.name()}, {"value", json_value(type, bytes)}};
    if (!is_typed) members["cast"] = true;
    return members;
  }

  const spool::Launch& launch_;
  const std::vector<TypedParameter>& parameters_;
  const std::vector<RecordedBuffer>& buffers_;
};

}  // namespace

LaunchKeys store_launch(const spool::LaunchFile& file, bool has_finished, const std::vector<TypedParameter>& parameters,
                        CaptureStore& store) {
  const spool::Launch& launch = file.launch();
  const RecordedBuffers buffers(file, has_finished, parameters);
  Arguments arguments(launch, parameters, buffers.all);
  const JsonValue args = arguments.all();

  LaunchKeys keys;
  JsonValue buffer_members;
  bool has_images = false;
  for (const RecordedBuffer& buffer : buffers.all) {
    arguments.add_struct(buffer.layout.type());
    has_images |= buffer.placement.image.has_value();

    const std::string before = store_contents(buffer, buffer.bytes[0], store);
    buffer_members[buffer.name] = buffer_json(buffer, before);
    keys.changes_any |= buffer.has_changed();
    if (buffer.has_changed()) {
      keys.results[buffer.name] = store_contents(buffer, buffer.bytes[1], store);
    } else if (has_finished && buffer.may_change) {
      keys.results[buffer.name] = before;
    }
  }

  JsonValue& members = keys.members;
  if (has_images) members["requires"] = "images";
  if (!arguments.structs.empty()) members["structs"] = arguments.structs;
  if (!buffer_members.empty()) members["buffers"] = buffer_members;
  members["kernel"] = as_written(launch.kernel);
  members["args"] = args;
  members["global"] = one_or_list(launch.global);
  if (!launch.local.empty()) members["local"] = one_or_list(launch.local);
  if (std::ranges::count(launch.offset, 0) < std::ssize(launch.offset)) members["offset"] = one_or_list(launch.offset);
  return keys;
}

}  // namespace clrun
