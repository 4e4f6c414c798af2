#include <algorithm>
#include <set>

#include "source/widened/formats.hpp"
#include "source/widened/functions.hpp"
#include "source/widened/widened_copy.hpp"

namespace clrun::widened {
namespace {

using Kind = tree::Node::Kind;

bool compares_reals(const tree::Node& condition) {
  return tree::any_node(condition, [](const tree::Node& node) {
    return node.kind == Kind::binary && contains({"<", "<=", ">", ">="}, node.name) && is_real(node[0]);
  });
}

bool ends_at_a_threshold(const tree::Node& loop) {
  const auto leaves = [](const tree::Node& node) {
    return node.is(Kind::jump, "break") || node.is(Kind::jump, "return");
  };
  return compares_reals(loop[loop.kind == Kind::while_loop ? 0 : 1]) ||
         tree::any_node(loop, [&](const tree::Node& node) {
           return node.kind == Kind::branch && compares_reals(node[0]) && tree::any_node(node, leaves);
         });
}

/// The format that a node rounds its result to, if it does.
std::optional<Scalar> rounded_to(const tree::Node& node) {
  if (node.is_built_in_call() && node.name.starts_with("vstore") && node.name.find("_half") != std::string::npos)
    return Scalar::f16;
  const bool converts =
      (node.kind == Kind::conversion || node.kind == Kind::cast) && node.type->name != node[0].type->name;
  const bool computes = converts || node.kind == Kind::binary || (node.kind == Kind::assignment && node.name != "=") ||
                        (node.is_built_in_call() && rounding_of(node.name) != Rounding::none);
  return computes ? format_of(*node.type) : std::nullopt;
}

}  // namespace

Survey survey_of(const ReadProgram& program) {
  Survey survey;
  std::set<std::string> long_constants;
  for (const tree::Node& declaration : program.tree.declarations) {
    if (declaration.body() == nullptr && declaration.kind != Kind::variable) continue;
    for (const CToken& token : tokenize_c(program.text_of(declaration)).code) {
      if (const auto literal = real_literal(token.text); literal && literal->is_long())
        long_constants.insert(token.text);
    }
    tree::for_each_node(declaration, [&](const tree::Node& node) {
      if (node.kind == Kind::empty) return;
      survey.narrowest = std::min(survey.narrowest, rounded_to(node).value_or(Scalar::f64));
      if (node.is_loop() && ends_at_a_threshold(node)) survey.roughness = "a loop of the kernel ends at a threshold";
      if (!node.is_built_in_call()) return;
      survey.calls_functions |= rounding_of(node.name) >= Rounding::approximation;
      if (contains({"read_imagef", "read_imageh", "write_imagef", "write_imageh"}, node.name))
        survey.roughness = "an image cannot hold doubles";
    });
  }
  survey.long_constants = long_constants.size();
  return survey;
}

}  // namespace clrun::widened
