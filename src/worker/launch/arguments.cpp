#include "worker/launch/arguments.hpp"

#include <algorithm>

#include "core/base/hash.hpp"
#include "core/data/blocks.hpp"
#include "expr/evaluate.hpp"
#include "job/data/elements.hpp"
#include "worker/build/device_types.hpp"

namespace clrun {
namespace {

/// The type that a parameter's is going to be compared with, if any. Every number raises the same question.
std::optional<Type> type_to_compare(const Argument& argument, Buffers& buffers) {
  if (const auto* buffer = std::get_if<arg::Buffer>(&argument.what))
    return buffer->cast ? std::nullopt : std::optional(buffers[buffer->name].layout().type());
  if (const auto* value = std::get_if<arg::Value>(&argument.what))
    return value->cast ? Type() : value->type.value_or(Type());
  const auto* local = std::get_if<arg::Local>(&argument.what);
  return local != nullptr && !local->type ? std::optional(Type()) : std::nullopt;
}

std::string image_type_of(const Buffer& image) {
  const size_t extents = image.layout().shape().size();
  return image.spec->placement.is_array
             ? fmt::format("image{}d_array_t", extents - 1)
             : fmt::format("image{}d{}_t", extents, extents == 1 && image.owner != nullptr ? "_buffer" : "");
}

/// A compiled program cannot be asked about its own types, and a driver may not even name them. There the job is
/// believed: this is the parameter that would take an argument. A value's has no type.
Parameter believed_parameter(Parameter parameter, const Argument& argument, Buffers& buffers) {
  if (Type::in_opencl_c(parameter.base_type()) || parameter.is_image() || parameter.type == "sampler_t")
    return parameter;
  if (parameter.type.empty()) {
    const auto* given = std::get_if<arg::Buffer>(&argument.what);
    const Buffer* buffer = given != nullptr ? &buffers[given->name] : nullptr;
    parameter.read_only = buffer != nullptr && buffer->spec->placement.access == Access::read;
    parameter.space = std::holds_alternative<arg::Local>(argument.what) ? "local" : "global";
    if (buffer != nullptr && buffer->is_image()) parameter.type = image_type_of(*buffer);
    if (std::holds_alternative<Sampler>(argument.what)) parameter.type = "sampler_t";
    if (parameter.type.empty() && !std::holds_alternative<arg::Value>(argument.what)) parameter.type = "void*";
  } else {
    parameter.type = parameter.is_pointer() ? "void*" : "";
  }
  return parameter;
}

/// Binds one argument of any kind to one parameter.
class Binder {
 public:
  Binder(const Call& call, Kernel& kernel, Buffers& buffers, const Scope& scope, size_t index, const Location& location,
         uint64_t& digest)
      : call_(call),
        kernel_(kernel),
        buffers_(buffers),
        scope_(scope),
        index_(index),
        parameter_(call.signature.parameters[index]),
        location_(location),
        digest_(digest) {}

  std::optional<TakenBuffer> operator()(const arg::Buffer& given) const {
    Buffer& buffer = buffers_[given.name];
    const Layout& layout = buffer.layout();
    digest_ = mix(digest_, given.name);
    TakenBuffer taken;
    taken.index = index_;
    taken.location = location_;
    taken.buffer = buffer.owner != nullptr ? buffer.owner : &buffer;
    taken.is_fresh = taken.buffer->allocation->state() != Allocation::State::written;
    taken.writes = !parameter_.read_only && buffer.spec->placement.access != Access::read;
    if (buffer.is_image()) {
      const std::string type = image_type_of(buffer);
      taken.as_image1d_buffer = parameter_.type == "image1d_buffer_t";
      if (buffer.owner != nullptr) taken.image = &buffer;
      require(parameter_.type == type || (type == "image1d_t" && taken.as_image1d_buffer),
              fmt::format("{} is an {}", buffer.name, type));
      require(buffer.spec->placement.access != (parameter_.read_only ? Access::write : Access::read),
              fmt::format("the \"access\" of {} forbids that", buffer.name));
      return taken;
    }
    require(takes_buffer(), buffer.name + " is a buffer");
    if (call_.widening != nullptr && has_floats(buffer.stated_type) && (given.cast || !is_declared_like(layout.type())))
      refuse("the kernel takes {} as another type", buffer.name);
    if (!given.cast) require_pointee(buffer.name, layout.type());
    if (!given.cast) taken.suspicion = packed_triples(buffer.name, layout);
    if (given.offset || given.count) taken.part = part_of(given, layout);
    if (taken.part) digest_ = mix(digest_, taken.part->first);
    const size_t bytes = taken.part ? taken.part->count * layout.type().size() : layout.bytes();
    if (parameter_.space == "constant" && bytes > call_.device.constant_memory) {
      location_.raise(
          Status::error,
          "{} takes {}, and the device allows {} for a __constant parameter (CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE)",
          buffer.name, bytes_text(bytes), bytes_text(call_.device.constant_memory));
    }
    return taken;
  }

  std::optional<TakenBuffer> operator()(const arg::Value& given) const {
    require(!parameter_.is_pointer() && !parameter_.is_image() && parameter_.type != "sampler_t",
            "it is given a value");
    const Type type = value_type(given);
    const Array element(Layout(type, {1}));
    try {
      const std::vector<Cell> cells = evaluate_element(given.data, type, scope_);
      for (size_t leaf = 0; leaf < cells.size(); ++leaf) element.write(leaf, cells[leaf]);
    } catch (const Error& error) {
      throw error.followed_by(fmt::format("    for the parameter '{}' of {}", parameter_.text(), call_.signature.name));
    }
    if (call_.widening != nullptr) call_.widening->vary(element);
    if (call_.perturbation != nullptr && call_.perturbation->moves_arguments)
      call_.perturbation->apply(parameter_.name, element.layout, element.data());
    kernel_.set_value(index_, {element.data(), type.size()});
    digest_ = mix(digest_, {reinterpret_cast<const char*>(element.data()), type.size()});
    return std::nullopt;
  }

  std::optional<TakenBuffer> operator()(const arg::Local& given) const {
    require(parameter_.space == "local", "it is given local memory");
    const size_t count = evaluate_size(given.count, scope_, "the size of local memory");
    if (count == 0) given.count.site.refuse("local memory needs at least 1 element");
    require(given.type || !call_.program.source().compiled || parameter_.base_type() != "void",
            R"(the size of its elements is not known; give "type" too)");
    size_t size = given.type ? given.type->size() : location_.blame([&] {
      return size_of_type(call_.program, parameter_.base_type());
    }) * array_length();
    // It may have been counted in bytes, so it gets room for the most that a half can grow.
    if (call_.widening != nullptr && given.type)
      size = has_floats(*given.type) ? given.type->widened().size() : size * (size == 1 ? 4 : 1);
    if (count > call_.device.local_memory / size) {
      location_.raise(Status::error, "{} of {} bytes exceed the device's {} of local memory (CL_DEVICE_LOCAL_MEM_SIZE)",
                      counted(count, "element"), size, bytes_text(call_.device.local_memory));
    }
    kernel_.set_local(index_, count * size);
    return std::nullopt;
  }

  std::optional<TakenBuffer> operator()(const Sampler& sampler) const {
    require(parameter_.type == "sampler_t", "it is given a sampler");
    kernel_.set_sampler(index_, sampler);
    digest_ = mix(mix(mix(digest_, sampler.address.code), sampler.filter.code), sampler.normalized ? 1U : 0U);
    return std::nullopt;
  }

  std::optional<TakenBuffer> operator()(const arg::Null& /*null*/) const {
    require(takes_buffer(), "it is given null");
    kernel_.set_memory(index_, nullptr);
    return std::nullopt;
  }

 private:
  [[nodiscard]] bool takes_buffer() const { return parameter_.is_pointer() && parameter_.space != "local"; }

  [[nodiscard]] TakenBuffer::Part part_of(const arg::Buffer& given, const Layout& layout) const {
    const size_t first = given.offset ? evaluate_size(*given.offset, scope_, "an offset") : 0;
    const size_t left = layout.count() - std::min(first, layout.count());
    const size_t count = given.count ? evaluate_size(*given.count, scope_, "a count") : left;
    if (count == 0 || count > left)
      location_.refuse("{} from {} on are no part of {}, which has {}", counted(count, "element"), first, given.name,
                       layout.count());
    return {first, count};
  }

  /// Says so if a buffer may pack its values in threes, and the kernel takes them as 3-vectors.
  [[nodiscard]] std::string packed_triples(const std::string& name, const Layout& layout) const {
    const Type& held = layout.type();
    if (!held.is_numeric() || parameter_.base_type() == "void") return "";
    const std::optional<Type> declared = innermost_type(call_.program, parameter_.base_type());
    const bool is_packed =
        held.length() == 1 && (layout.shape().size() == 1 ? layout.count() % 3 == 0 : layout.shape().back() == 3);
    if (!declared || declared->length() != 3 || !is_packed) return "";
    return fmt::format(
        "{0} looks like packed triples, but a {1} takes {2} bytes, as a 4-vector does; use vload3 or vstore3 on a {3} "
        "pointer, or make {0} a buffer of {1}",
        name, declared->name(), declared->size(), held.name());
  }

  /// 16 for "float[4][4]*".
  [[nodiscard]] size_t array_length() const {
    size_t length = 1;
    for (size_t at = 0; (at = parameter_.type.find('[', at)) != std::string::npos;)
      length *= std::stoul(parameter_.type.substr(++at));
    return length;
  }

  void require(bool holds, const std::string& but) const {
    if (holds) return;
    std::string_view advice;
    if (parameter_.space == "local") advice = R"(; write {"local": COUNT})";
    if (parameter_.type == "sampler_t") advice = R"(; write {"sampler": {}})";
    location_.refuse("argument {} is declared '{}', but {}{}\n    {}", index_ + 1, parameter_.text(), but, advice,
                     call_.signature.text());
  }

  /// Whether the parameter's type is `type`, but for lanes and signedness. A struct that differs is refused.
  [[nodiscard]] bool is_declared_like(const Type& type) const {
    const std::string base = parameter_.base_type();
    if (!type.is_numeric()) {
      if (!Type::in_opencl_c(base)) location_.blame([&] { require_same_struct(call_.program, base, type); });
      return !Type::in_opencl_c(base);
    }
    const std::optional<Type> declared = (parameter_.is_pointer() ? innermost_type : numeric_type)(call_.program, base);
    return declared && is_passed_as(type.scalar(), declared->scalar());
  }

  /// As in C, a character type may stand for any other.
  [[nodiscard]] bool points_to_bytes() const {
    const std::optional<Type> declared = numeric_type(call_.program, parameter_.base_type());
    return declared && declared->size() == 1 && array_length() == 1;
  }

  void require_pointee(const std::string& name, const Type& type) const {
    require(parameter_.base_type() == "void" || points_to_bytes() || is_declared_like(type),
            fmt::format(R"({0} holds {1}; change its "type", or pass {{"buffer": "{0}", "cast": true}})", name,
                        type.name()));
  }

  [[nodiscard]] Type value_type(const arg::Value& given) const {
    const std::string base = parameter_.base_type();
    if (base.empty()) {
      require(given.type.has_value(), R"(the driver does not say what that is; write {"type": ..., "value": ...})");
      return *given.type;
    }
    std::optional<Type> type = given.type;
    for (const auto& [name, layout] : call_.job.structs) {
      if (!type && (base == name || base == "struct " + name)) type = layout;
    }
    if (type && call_.widening != nullptr && has_floats(*type)) {
      if (given.cast) refuse("the kernel takes {} as another type", parameter_.name);
      type = type->widened();
    }
    if (type)
      require((given.cast || is_declared_like(*type)) &&
                  ((!type->is_numeric() && !given.cast) || type->size() == size_of_type(call_.program, base)),
              "it is given as " + type->name());
    if (!type) type = numeric_type(call_.program, base);
    require(type.has_value(),
            R"(that is no number; describe it under "structs" and pass {"type": ..., "value": {...}})");
    return *type;
  }

  const Call& call_;
  Kernel& kernel_;
  Buffers& buffers_;
  const Scope& scope_;
  size_t index_;
  const Parameter& parameter_;
  const Location& location_;
  uint64_t& digest_;
};

void require_one_kind_of_image(const std::vector<TakenBuffer>& taken) {
  for (const TakenBuffer& argument : taken) {
    const auto is_other_kind = [&](const TakenBuffer& other) {
      return other.buffer == argument.buffer && other.as_image1d_buffer != argument.as_image1d_buffer;
    };
    if (argument.buffer->is_image() && std::ranges::any_of(taken, is_other_kind))
      argument.location.refuse("one launch cannot take {} both as an image1d_t and as an image1d_buffer_t",
                               argument.buffer->name);
  }
}

}  // namespace

BoundArguments bind_arguments(const Call& call, const std::vector<Argument>& arguments, Kernel& kernel,
                              Buffers& buffers, const Scope& scope) {
  std::vector<std::optional<Type>> types;
  for (const Argument& argument : arguments) types.push_back(type_to_compare(argument, buffers));
  const bool is_compiled = call.program.source().compiled.has_value();
  if (!is_compiled) call.program.ask(questions_for(call.signature, types));
  Signature signature = is_compiled ? call.signature : resolved_signature(call.program, call.signature);
  for (size_t index = 0; is_compiled && index < arguments.size(); ++index)
    signature.parameters[index] = believed_parameter(signature.parameters[index], arguments[index], buffers);
  const Call resolved{call.job,    call.launch, signature,         call.program,
                      call.device, call.quirks, call.perturbation, call.widening};
  std::vector<TakenBuffer> taken;
  uint64_t digest = 0;
  for (size_t index = 0; index < arguments.size(); ++index) {
    const std::string& as_described = call.signature.parameters[index].type;
    if (!is_compiled && call.quirks.reads_types_by_name && as_described != signature.parameters[index].type &&
        !as_described.starts_with(renamed_image_prefix))
      arguments[index].location.raise(Status::error,
                                      "PoCL cannot pass a {0} that is called {1}; write {0}, or a plain typedef of it",
                                      signature.parameters[index].type, as_described);
    const Binder binder(resolved, kernel, buffers, scope, index, arguments[index].location, digest);
    if (const auto buffer = std::visit(binder, arguments[index].what)) taken.push_back(*buffer);
  }
  require_one_kind_of_image(taken);
  if (call.quirks.crashes_on_lone_image_buffer && taken.size() == 1 && taken[0].as_image1d_buffer) {
    taken[0].location.raise(Status::error,
                            "PoCL 3.1 crashes on a kernel whose only memory is an image1d_buffer_t; use a later PoCL, "
                            "or give the kernel a buffer too");
  }
  // Too much of it aborts PoCL.
  if (kernel.local_bytes() > call.device.local_memory) {
    call.launch.kernel_location.raise(
        Status::error, "{} needs {} of local memory, and the device has {} (CL_DEVICE_LOCAL_MEM_SIZE)",
        call.signature.name, bytes_text(kernel.local_bytes()), bytes_text(call.device.local_memory));
  }
  return {taken, digest};
}

}  // namespace clrun
