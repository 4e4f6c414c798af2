#include "run/case/arguments.hpp"

#include <algorithm>

#include "expr/evaluate.hpp"
#include "job/data/elements.hpp"
#include "run/program/device_types.hpp"

namespace clrun {
namespace {

/// The item with a parameter's name. A job may also know that as PoCL gives it.
template <class Find>
auto* by_either_name(const Parameter& parameter, const Find& find) {
  auto* found = find(parameter.name);
  return found != nullptr ? found : find(std::string(renaming_prefix) + parameter.name);
}

/// One argument for each parameter, in the kernel's order.
std::vector<Argument> arguments_in_order(const Call& call, const Scope& scope) {
  const step::Launch& launch = call.launch;
  const std::vector<Parameter>& parameters = call.signature.parameters;
  const Location& location = launch.arguments_location;
  if (launch.by_position && launch.arguments.size() != parameters.size()) {
    location.refuse("the kernel takes {}, but the job gives {}\n    {}", counted(parameters.size(), "argument"),
                    launch.arguments.size(), call.signature.text());
  }
  if (launch.by_position) return launch.arguments;
  for (const Argument& argument : launch.arguments) {
    if (find_named(parameters, as_written(argument.name)) != nullptr) continue;
    argument.location.refuse("the kernel has no parameter '{}'{}\n    {}", argument.name,
                             suggestion(argument.name, names_of(parameters)), call.signature.text());
  }
  std::vector<Argument> ordered;
  for (const Parameter& parameter : parameters) {
    const auto among = [&](const auto& items) {
      return by_either_name(parameter, [&](const std::string& name) { return items.find(name); });
    };
    if (const Argument* given =
            by_either_name(parameter, [&](const std::string& name) { return find_named(launch.arguments, name); })) {
      ordered.push_back(*given);
    } else if (const std::string* buffer = among(scope.buffers)) {
      ordered.push_back({parameter.name, location, arg::Buffer{*buffer}});
    } else if (const Constant* constant = among(scope.constants)) {
      ordered.push_back({parameter.name, location,
                         arg::Value{{Data::Kind::value, location, "", constant_syntax(constant->value, location), {}},
                                    std::nullopt}});
    } else {
      location.refuse(
          "nothing is given for '{0}', and no buffer or param has that name{1}\n    {2}", parameter.name,
          suggestion(parameter.name, parameter.is_pointer() ? scope.buffers.items() : names_of(scope.constants)),
          call.signature.text());
    }
  }
  return ordered;
}

/// The type that a parameter's is going to be compared with, if any. Every number raises the same question.
std::optional<Type> type_to_compare(const Argument& argument, Buffers& buffers) {
  if (const auto* buffer = std::get_if<arg::Buffer>(&argument.what))
    return buffer->cast ? std::nullopt : std::optional(buffers[buffer->name].layout().type());
  if (const auto* value = std::get_if<arg::Value>(&argument.what))
    return value->cast ? Type() : value->type.value_or(Type());
  const auto* local = std::get_if<arg::Local>(&argument.what);
  return local != nullptr && !local->type ? std::optional(Type()) : std::nullopt;
}

/// Binds one argument of any kind to one parameter.
class Binder {
 public:
  Binder(const Call& call, Kernel& kernel, Buffers& buffers, const Scope& scope, size_t index, const Location& location)
      : call_(call),
        kernel_(kernel),
        buffers_(buffers),
        scope_(scope),
        index_(index),
        parameter_(call.signature.parameters[index]),
        location_(location) {}

  std::optional<TakenBuffer> operator()(const arg::Buffer& given) const {
    Buffer& buffer = buffers_[given.name];
    const Layout& layout = buffer.layout();
    if (buffer.is_image()) {
      require(parameter_.type == fmt::format("image{}d_t", layout.shape().size()),
              fmt::format("{} is a {}-D image", buffer.name, layout.shape().size()));
      require(buffer.spec->placement.access != (parameter_.read_only ? Access::write : Access::read),
              fmt::format("the \"access\" of {} forbids that", buffer.name));
    } else {
      require(takes_buffer(), buffer.name + " is a buffer");
      if (!given.cast) require_pointee(buffer.name, layout.type());
    }
    if (parameter_.space == "constant" && layout.bytes() > call_.device.constant_memory) {
      location_.raise(
          Status::error,
          "{} takes {}, and the device allows {} for a __constant parameter (CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE)",
          buffer.name, bytes_text(layout.bytes()), bytes_text(call_.device.constant_memory));
    }
    return TakenBuffer{index_, &buffer, !parameter_.read_only && buffer.spec->placement.access != Access::read,
                       given.cast || buffer.is_image() ? "" : packed_triples(buffer.name, layout)};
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
    kernel_.set_value(index_, {element.data(), type.size()});
    return std::nullopt;
  }

  std::optional<TakenBuffer> operator()(const arg::Local& given) const {
    require(parameter_.space == "local", "it is given local memory");
    const size_t count = evaluate_size(given.count, scope_, "the size of local memory");
    if (count == 0) given.count.site.refuse("local memory needs at least 1 element");
    const size_t size = given.type ? given.type->size() : location_.blame([&] {
      return size_of_type(call_.program, parameter_.base_type());
    }) * array_length();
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
    return std::nullopt;
  }

  std::optional<TakenBuffer> operator()(const arg::Null& /*null*/) const {
    require(takes_buffer(), "it is given null");
    kernel_.set_memory(index_, nullptr);
    return std::nullopt;
  }

 private:
  [[nodiscard]] bool takes_buffer() const { return parameter_.is_pointer() && parameter_.space != "local"; }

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
      if (!Type::named(base)) location_.blame([&] { require_same_struct(call_.program, base, type); });
      return !Type::named(base);
    }
    const std::optional<Type> declared = (parameter_.is_pointer() ? innermost_type : numeric_type)(call_.program, base);
    return declared && is_passed_as(type.scalar(), declared->scalar());
  }

  void require_pointee(const std::string& name, const Type& type) const {
    require(parameter_.base_type() == "void" || is_declared_like(type),
            fmt::format(R"({0} holds {1}; change its "type", or pass {{"buffer": "{0}", "cast": true}})", name,
                        type.name()));
  }

  [[nodiscard]] Type value_type(const arg::Value& given) const {
    const std::string base = parameter_.base_type();
    std::optional<Type> type = given.type;
    for (const auto& [name, layout] : call_.job.structs) {
      if (!type && (base == name || base == "struct " + name)) type = layout;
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
};

}  // namespace

const Signature& choose_kernel(const step::Launch& launch, const UserProgram& program) {
  const std::vector<Signature>& kernels = program.kernels();
  if (kernels.empty()) launch.kernel_location.refuse("the program has no kernel; is __kernel missing?");
  if (launch.kernel.empty() && kernels.size() == 1) return kernels[0];
  if (launch.kernel.empty())
    launch.kernel_location.refuse("the program has several kernels, so \"kernel\" must name one: {}",
                                  join(names_of(kernels)));
  const Signature* named = find_named(kernels, as_written(launch.kernel));
  if (named == nullptr)
    launch.kernel_location.refuse("the program has no kernel '{}'; it has {}", launch.kernel, join(names_of(kernels)));
  return *named;
}

std::vector<TakenBuffer> bind_arguments(const Call& call, Kernel& kernel, Buffers& buffers, const Scope& scope) {
  const std::vector<Argument> arguments = arguments_in_order(call, scope);
  std::vector<std::optional<Type>> types;
  for (const Argument& argument : arguments) types.push_back(type_to_compare(argument, buffers));
  const Signature signature = resolved_signature(call.program, call.signature, types);
  const Call resolved{call.job, call.launch, signature, call.program, call.device};
  std::vector<TakenBuffer> taken;
  for (size_t index = 0; index < arguments.size(); ++index) {
    const std::string& as_described = call.signature.parameters[index].type;
    if (call.device.is_pocl() && as_described != signature.parameters[index].type)
      arguments[index].location.raise(Status::error,
                                      "PoCL cannot pass a {0} that is called {1}; write {0}, or a plain typedef of it",
                                      signature.parameters[index].type, as_described);
    const Binder binder(resolved, kernel, buffers, scope, index, arguments[index].location);
    if (const auto buffer = std::visit(binder, arguments[index].what)) taken.push_back(*buffer);
  }
  // Too much of it aborts PoCL.
  if (kernel.local_bytes() > call.device.local_memory) {
    call.launch.kernel_location.raise(
        Status::error, "{} needs {} of local memory, and the device has {} (CL_DEVICE_LOCAL_MEM_SIZE)",
        call.signature.name, bytes_text(kernel.local_bytes()), bytes_text(call.device.local_memory));
  }
  return taken;
}

}  // namespace clrun
