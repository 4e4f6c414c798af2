#include "source/clang/parameter_facts.hpp"

#include <algorithm>

#include "source/clang/parsed_source.hpp"

namespace clrun {
namespace {

using libclang::CType;
using libclang::Cursor;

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
  if (type.is_float()) kind = 'f';
  const std::optional<Scalar> scalar = scalar_of(kind, type.size());
  return scalar ? std::optional(Type(*scalar)) : std::nullopt;
}

bool is_untyped(const CType& type) {
  return type.kind == CType::void_type || (type.kind <= CType::last_signed && type.size() == 1);
}

/// Whether an expression is a pointer that is computed from one of those with the `names`.
bool comes_from(const Cursor& expression, const Strings& names) {
  if (expression.kind == Cursor::reference) return contains(names, expression.name());
  return std::ranges::any_of(expression.children(), [&](const Cursor& part) {
    // As in &bytes[i].
    const bool is_addressed = part.kind == Cursor::subscript && expression.type().kind == CType::pointer;
    return (is_addressed || part.type().kind == CType::pointer) && comes_from(part, names);
  });
}

/// Adds the types that a pointer is cast to, also under other `names` and in other functions.
void add_casts(const Cursor& code, Strings& names, std::vector<CType>& casts, int calls_left) {
  const bool is_derived = (code.kind == Cursor::cast || code.kind == Cursor::variable) &&
                          code.type().kind == CType::pointer && comes_from(code, names);
  if (is_derived && code.kind == Cursor::cast) casts.push_back(code.type().pointee());
  if (is_derived && code.kind == Cursor::variable && (is_untyped(code.type().pointee()) || casts.empty()))
    names.push_back(code.name());
  if (code.kind == Cursor::function_call && calls_left > 0 && code.definition().kind == Cursor::function) {
    const std::vector<Cursor> given = code.parameters();
    const std::vector<Cursor> taken = code.definition().parameters();
    Strings inner;
    for (size_t i = 0; i < std::min(given.size(), taken.size()); ++i) {
      if (taken[i].type().kind == CType::pointer && comes_from(given[i], names)) inner.push_back(taken[i].name());
    }
    if (!inner.empty()) add_casts(code.definition(), inner, casts, calls_left - 1);
  }
  for (const Cursor& part : code.children()) add_casts(part, names, casts, calls_left);
}

std::vector<CType> casts_of(const Cursor& function, const Cursor& parameter) {
  constexpr int deepest_call = 3;
  Strings names{parameter.name()};
  std::vector<CType> casts;
  add_casts(function, names, casts, deepest_call);
  return casts;
}

std::optional<CType> choose_cast(std::vector<CType> casts, Casts choice) {
  std::erase_if(casts, is_untyped);
  const auto kind_of = [](const CType& type) {
    const CType scalar = type.kind == CType::vector ? type.element() : type;
    return std::pair(scalar.kind, scalar.size());
  };
  if (casts.empty() ||
      (choice == Casts::all_alike && std::ranges::count(casts, kind_of(casts[0]), kind_of) < std::ssize(casts)))
    return std::nullopt;
  return casts[0];
}

std::optional<Type> parameter_type(const Cursor& function, const Cursor& declared, const Parameter& described,
                                   Casts choice) {
  CType type = declared.type();
  if (described.is_pointer()) type = type.kind == CType::pointer ? type.pointee() : type.element();
  const std::optional<CType> cast =
      described.is_pointer() && is_untyped(type) ? choose_cast(casts_of(function, declared), choice) : std::nullopt;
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

std::vector<ParameterFacts> read_parameter_facts(const Job& job, const Signature& kernel, const DeviceInfo& device,
                                                 Casts choice) {
  std::vector<ParameterFacts> facts(kernel.parameters.size());
  const auto is_open = [](const Parameter& parameter) {
    return !parameter.is_image() &&
           (parameter.number_type.empty() || parameter.size == 1 || parameter.number_type.ends_with('3'));
  };
  if (job.program.is_compiled() || std::ranges::none_of(kernel.parameters, is_open)) return facts;

  const ParsedSource source(job, job.program, {}, device);
  for (const Cursor& function : source.declarations()) {
    if (function.kind != Cursor::function || function.name() != kernel.name || !function.is_definition()) continue;
    const std::vector<Cursor> declared = function.parameters();
    for (size_t i = 0; i < facts.size() && declared.size() == facts.size(); ++i) {
      if (!is_open(kernel.parameters[i])) continue;
      facts[i].type = parameter_type(function, declared[i], kernel.parameters[i], choice);
      const CType pointee = declared[i].type().pointee();
      facts[i].is_recast =
          pointee.size() > 1 && std::ranges::any_of(casts_of(function, declared[i]), [&](const CType& cast) {
            return cast.kind != pointee.kind || cast.size() != pointee.size();
          });
    }
  }
  return facts;
}

}  // namespace clrun
