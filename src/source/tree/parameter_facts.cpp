#include "source/tree/parameter_facts.hpp"

#include <algorithm>
#include <set>

#include "source/text/defines.hpp"
#include "source/tree/read_program.hpp"

namespace clrun {
namespace {

using Types = std::vector<const tree::Type*>;

std::optional<Type> job_type(const tree::Type& type, const std::string& name_if_unnamed);

/// Nothing for a union, a packed struct or any other that a job would lay out differently.
std::optional<Type> struct_type(const tree::Type& type, const std::string& name) {
  std::vector<std::pair<std::string, Type>> fields;
  for (const tree::Field& field : type.fields) {
    const std::optional<Type> own = job_type(*field.type, name + "_" + field.name);
    if (!own || !is_identifier(field.name)) return std::nullopt;
    fields.emplace_back(field.name, *own);
  }
  if (fields.empty() || Type::in_opencl_c(name)) return std::nullopt;
  const Type whole = Type::structure(name, fields);
  const bool is_same = whole.size() == type.size &&
                       std::ranges::equal(whole.fields(), type.fields, {}, &Field::offset, &tree::Field::offset);
  return is_same ? std::optional(whole) : std::nullopt;
}

std::optional<Type> job_type(const tree::Type& type, const std::string& name_if_unnamed) {
  using Sort = tree::Type::Kind;
  if (type.kind == Sort::record)
    return struct_type(type, type.name.empty() ? name_if_unnamed : words_of(type.name).back());
  if (type.is_array() || type.kind == Sort::vector) {
    const std::optional<Type> element = job_type(*type.element, name_if_unnamed);
    if (!element || type.length == 0) return std::nullopt;
    return type.is_array() ? Type::array(*element, type.length) : Type::vector(element->scalar(), type.length);
  }
  if (!type.is_number() && !type.is_pointer()) return std::nullopt;
  const std::optional<Scalar> scalar = scalar_of(type.kind == Sort::real ? 'f' : type.is_signed ? 'i' : 'u', type.size);
  return scalar ? std::optional(Type(*scalar)) : std::nullopt;
}

bool is_untyped(const tree::Type* type) {
  return type->kind == tree::Type::Kind::nothing || (type->is_number() && type->size == 1);
}

/// Whether an expression is a pointer that is computed from one of some variables.
bool comes_from(const tree::Node& expression, const std::set<size_t>& variables) {
  if (expression.kind == tree::Node::Kind::reference) return variables.contains(expression.declaration);
  return std::ranges::any_of(expression.parts, [&](const tree::Node& part) {
    return (expression.is(tree::Node::Kind::prefix, "&") || part.type->is_pointer()) && comes_from(part, variables);
  });
}

/// Adds the types that a pointer is cast to, also in other `variables` and in other functions.
void add_casts(const tree::Tree& tree, const tree::Node& function, std::set<size_t> variables, Types& casts,
               int calls_left) {
  using Sort = tree::Node::Kind;
  tree::for_each_node(function, [&](const tree::Node& node) {
    const bool is_derived = (node.kind == Sort::cast || node.kind == Sort::variable) && node.type->is_pointer() &&
                            comes_from(node, variables);
    if (is_derived && node.kind == Sort::cast) casts.push_back(node.type->element);
    if (is_derived && node.kind == Sort::variable && (is_untyped(node.type->element) || casts.empty()))
      variables.insert(node.declaration);
    if (node.kind != Sort::call || node.is_built_in_call() || calls_left == 0) return;
    const auto callee = std::ranges::find(tree.declarations, node.declaration, &tree::Node::declaration);
    std::set<size_t> inner;
    for (size_t i = 0; callee != tree.declarations.end() && i < std::min(node.parts.size(), callee->parts.size());
         ++i) {
      if (node[i].type->is_pointer() && comes_from(node[i], variables)) inner.insert((*callee)[i].declaration);
    }
    if (!inner.empty()) add_casts(tree, *callee, inner, casts, calls_left - 1);
  });
}

const tree::Type* choose_cast(Types casts, Casts choice) {
  std::erase_if(casts, is_untyped);
  const auto kind_of = [](const tree::Type* type) {
    return std::tuple(type->scalar().kind, type->scalar().is_signed, type->scalar().size);
  };
  if (casts.empty() ||
      (choice == Casts::all_alike && std::ranges::count(casts, kind_of(casts[0]), kind_of) < std::ssize(casts)))
    return nullptr;
  return casts[0];
}

std::optional<Type> parameter_type(const tree::Type& declared, const Types& casts, const Parameter& described,
                                   Casts choice) {
  const tree::Type* type = declared.is_pointer() ? declared.element : &declared;
  const tree::Type* cast = declared.is_pointer() && is_untyped(type) ? choose_cast(casts, choice) : nullptr;
  if (cast != nullptr) type = cast;
  while (type->is_array()) type = type->element;
  try {
    if (cast != nullptr) return job_type(*type, described.name + "_element");
    // Under the name that the kernel has for it, a job finds a struct by itself.
    const std::optional<Type> own =
        type->is_aggregate() ? struct_type(*type, words_of(described.base_type()).back()) : std::nullopt;
    return own && described.size % own->size() == 0 ? own : std::nullopt;
  } catch (const Error&) {
    // It is larger than a job's structs may be.
    return std::nullopt;
  }
}

ParameterFacts facts_about(const tree::Tree& tree, const tree::Node& function, size_t index, const Parameter& described,
                           Casts choice) {
  constexpr int deepest_call = 3;
  const tree::Type& declared = *function[index].type;
  Types casts;
  add_casts(tree, function, {function[index].declaration}, casts, deepest_call);
  const auto is_other = [&](const tree::Type* cast) {
    return cast->kind != declared.element->kind || cast->size != declared.element->size;
  };
  return {parameter_type(declared, casts, described, choice),
          declared.is_pointer() && declared.element->size > 1 && std::ranges::any_of(casts, is_other)};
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

  const Source source = assemble_source(job.program, define_lines(job, job.program, {}), {*job.file, {}});
  std::optional<ReadProgram> program;
  try {
    program.emplace(source, promised_dialect(device, source, job.program.options), Strings{kernel.name}, false);
  } catch (const Error&) {
    return facts;
  }
  for (const tree::Node& function : program->tree.declarations) {
    if (function.name != kernel.name || function.body() == nullptr || function.parts.size() != facts.size() + 1)
      continue;
    for (size_t i = 0; i < facts.size(); ++i) {
      if (is_open(kernel.parameters[i]))
        facts[i] = facts_about(program->tree, function, i, kernel.parameters[i], choice);
    }
  }
  return facts;
}

}  // namespace clrun
