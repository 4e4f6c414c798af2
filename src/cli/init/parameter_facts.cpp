#include "cli/init/parameter_facts.hpp"

#include <algorithm>

#include "cli/init/libclang.hpp"
#include "job/source/defines.hpp"
#include "job/source/handover.hpp"

namespace clrun {
namespace {

using libclang::CType;
using libclang::Cursor;

/// The types that OpenCL C gets from a header, which a libclang may be installed without.
std::string built_in_types() {
  std::string text = R"(typedef unsigned char uchar; typedef unsigned short ushort; typedef unsigned int uint;
typedef unsigned long ulong, size_t, uintptr_t; typedef long ptrdiff_t, intptr_t; typedef uint cl_mem_fence_flags;
)";
  for (const ScalarInfo& scalar : scalars) {
    for (const int lanes : {2, 3, 4, 8, 16}) {
      if (scalar.scalar != Scalar::bf16)
        text += fmt::format("typedef {0} {0}{1} __attribute__((ext_vector_type({1})));\n", scalar.name, lanes);
    }
  }
  return text;
}

/// So that it takes the branches which the device's compiler takes.
Strings options_for(const BuildSpec& program, const Handover& handover, const DeviceInfo& device) {
  Strings options{"-x", "cl",      "--target=spir64",          "-cl-no-stdinc", "-nostdinc", "-ferror-limit=0",
                  "-w", "-Xclang", "-fdeclare-opencl-builtins"};
  for (const char* extension : {"cl_khr_fp16", "cl_khr_subgroups", "cl_intel_subgroups"})
    options.push_back(fmt::format("-U{}", extension));
  for (const std::string& extension : device.extensions) options.push_back("-D" + extension);
  if (const size_t point = device.version.find('.'); point != std::string::npos)
    options.push_back(fmt::format("-D__OPENCL_VERSION__={}{}0", device.version[point - 1], device.version[point + 1]));
  std::ranges::copy_if(program.options, std::back_inserter(options),
                       [](const std::string& option) { return option.starts_with("-cl-std="); });
  append(options, handover.options);
  return options;
}

std::optional<Type> job_type(const CType& type, const std::string& name_if_unnamed);

/// Nothing for a union, a packed struct or any other that a job would lay out differently.
std::optional<Type> struct_type(const CType& type, const std::string& name) {
  std::vector<std::pair<std::string, Type>> fields;
  const std::vector<Cursor> declared = type.fields();
  for (const Cursor& field : declared) {
    const std::optional<Type> own = job_type(field.type(), name + "_" + field.name());
    if (!own || !is_identifier(field.name())) return std::nullopt;
    fields.emplace_back(field.name(), *own);
  }
  if (fields.empty() || Type::in_opencl_c(name)) return std::nullopt;
  const Type whole = Type::structure(name, fields);
  const bool is_same =
      whole.size() == type.size() && std::ranges::equal(whole.fields(), declared, {}, &Field::offset, &Cursor::offset);
  return is_same ? std::optional(whole) : std::nullopt;
}

std::optional<Type> job_type(const CType& type, const std::string& name_if_unnamed) {
  if (type.kind == CType::record) {
    const std::string name = words_of(type.spelling()).back();
    return struct_type(type, is_identifier(name) ? name : name_if_unnamed);
  }
  if (type.kind == CType::array || type.kind == CType::vector || type.kind == CType::atomic) {
    std::optional<Type> element = job_type(type.element(), name_if_unnamed);
    if (!element || type.kind == CType::atomic) return element;
    if (type.length() == 0) return std::nullopt;
    return type.kind == CType::array ? Type::array(*element, type.length())
                                     : Type::vector(element->scalar(), type.length());
  }
  char kind = '?';
  if ((type.kind >= CType::bool_type && type.kind <= CType::last_unsigned) || type.kind == CType::pointer) kind = 'u';
  if ((type.kind > CType::last_unsigned && type.kind <= CType::last_signed) || type.kind == CType::enumeration)
    kind = 'i';
  if (type.kind == CType::float_type || type.kind == CType::double_type || type.kind == CType::half_type ||
      type.kind == CType::float16_type)
    kind = 'f';
  const std::optional<Scalar> scalar = scalar_of(kind, type.size());
  return scalar ? std::optional(Type(*scalar)) : std::nullopt;
}

bool is_untyped(const CType& type) {
  return type.kind == CType::void_type || (type.kind <= CType::last_signed && type.size() == 1);
}

/// Whether an expression is a pointer that is computed from the parameter `name`.
bool comes_from(const Cursor& expression, const std::string& name) {
  if (expression.type().kind != CType::pointer) return false;
  if (expression.kind == Cursor::reference) return expression.name() == name;
  return std::ranges::any_of(expression.children(), [&](const Cursor& part) { return comes_from(part, name); });
}

/// The first type that a pointer to void or to bytes is cast to.
std::optional<CType> cast_of(const Cursor& code, const std::string& name) {
  if (code.kind == Cursor::cast && comes_from(code, name) && !is_untyped(code.type().pointee()))
    return code.type().pointee();
  for (const Cursor& part : code.children()) {
    if (const std::optional<CType> found = cast_of(part, name)) return found;
  }
  return std::nullopt;
}

std::optional<Type> parameter_type(const Cursor& function, const Cursor& declared, const Parameter& described) {
  CType type = declared.type();
  if (described.is_pointer()) type = type.kind == CType::pointer ? type.pointee() : type.element();
  const std::optional<CType> cast =
      described.is_pointer() && is_untyped(type) ? cast_of(function, declared.name()) : std::nullopt;
  type = cast.value_or(type);
  while (type.kind == CType::array) type = type.element();
  try {
    if (cast) return job_type(type, described.name + "_element");
    // Under the name that the kernel has for it, a job finds a struct by itself.
    const std::optional<Type> own =
        type.kind == CType::record ? struct_type(type, words_of(described.base_type()).back()) : std::nullopt;
    return own && described.size % own->size() == 0 ? own : std::nullopt;
  } catch (const Error&) {
    // It is larger than a job's structs may be.
    return std::nullopt;
  }
}

}  // namespace

std::vector<std::optional<Type>> read_parameter_types(const Job& job, const Signature& kernel,
                                                      const DeviceInfo& device) {
  std::vector<std::optional<Type>> types(kernel.parameters.size());
  const auto is_open = [](const Parameter& parameter) {
    return !parameter.is_image() && (parameter.number_type.empty() || parameter.size == 1);
  };
  if (job.program.is_spirv() || std::ranges::none_of(kernel.parameters, is_open)) return types;

  const Source source = assemble_source(job.program, define_lines(job, job.program, {}), {job.file->path, {}});
  const Handover handover(source);
  const std::optional<libclang::Unit> unit =
      libclang::parse(built_in_types() + handover.text, options_for(job.program, handover, device));
  for (const Cursor& function : unit ? unit->root.children() : std::vector<Cursor>()) {
    if (function.kind != Cursor::function || function.name() != kernel.name || !function.is_definition()) continue;
    const std::vector<Cursor> declared = function.parameters();
    for (size_t i = 0; i < types.size() && declared.size() == types.size(); ++i) {
      if (is_open(kernel.parameters[i])) types[i] = parameter_type(function, declared[i], kernel.parameters[i]);
    }
  }
  return types;
}

}  // namespace clrun
