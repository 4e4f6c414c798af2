#include <algorithm>
#include <cmath>
#include <set>

#include "source/widened/formats.hpp"
#include "source/widened/functions.hpp"
#include "source/widened/widened_copy.hpp"

namespace clrun::widened {
namespace {

using Kind = tree::Node::Kind;

/// The declaration of the variable or pointer through which a store goes.
size_t root_of(const tree::Node& lvalue) {
  return lvalue.kind == Kind::reference || lvalue.parts.empty() ? lvalue.declaration : root_of(lvalue[0]);
}

bool compares_reals(const tree::Node& node) {
  return node.kind == Kind::binary && contains({"<", "<=", ">", ">=", "==", "!="}, node.name) && is_real(node[0]);
}

/// Whether a loop ends on reals that it changes itself, as a solver's does.
bool ends_at_a_threshold(const tree::Node& loop) {
  std::set<size_t> changed;
  const auto reads_them = [&](const tree::Node& node) {
    return tree::any_node(node, [&](const tree::Node& part) {
      return part.kind == Kind::reference && changed.contains(part.declaration);
    });
  };
  tree::for_each_node(loop, [&](const tree::Node& node) {
    if (node.changes() && is_real(node)) changed.insert(root_of(node[0]));
    if (node.kind != Kind::call) return;
    for (const tree::Node& argument : node.parts) {
      const tree::Node& passed = argument.bare();
      if (passed.is(Kind::prefix, "&") && passed[0].kind == Kind::reference && is_real(passed[0]))
        changed.insert(root_of(passed[0]));
    }
  });
  tree::for_each_node(loop, [&](const tree::Node& node) {
    if (node.kind == Kind::variable && reads_them(node)) changed.insert(node.declaration);
  });
  const auto compares_them = [&](const tree::Node& condition) {
    return tree::any_node(condition, [&](const tree::Node& node) { return compares_reals(node) && reads_them(node); });
  };
  const auto leaves = [](const tree::Node& node) {
    return node.is(Kind::jump, "break") || node.is(Kind::jump, "return");
  };
  return compares_them(loop[loop.kind == Kind::while_loop ? 0 : 1]) ||
         tree::any_node(loop, [&](const tree::Node& node) {
           return node.kind == Kind::branch && compares_them(node[0]) && tree::any_node(node, leaves);
         });
}

/// Whether a token brings in numbers that are not whole, or rounds to the nearest one.
bool is_about_fractions(const std::string& token) {
  if (const std::optional<RealLiteral> literal = real_literal(token))
    return std::fmod(std::strtod(literal->digits.c_str(), nullptr), 1) != 0;
  return token.starts_with("M_") || token.ends_with("_rte") ||
         contains(words_of("round rint sqrt rsqrt hypot length distance read_imagef"), without_roughness(token));
}

bool may_jump(const tree::Node& node) {
  if (std::ranges::none_of(node.parts, [](const tree::Node& part) { return part.is_expression() && is_real(part); }))
    return false;
  if (node.kind == Kind::choice || node.kind == Kind::branch) return is_real(node[0]);
  if (!node.is_built_in_call()) return node.is_expression() && node.type->is_number() && !is_real(node);
  static const Strings smooth = words_of(
      "fmax fmin max min fabs clamp exp exp2 log log2 sin cos tanh erf sqrt rsqrt fma mad mix dot cross length "
      "distance");
  return !contains(smooth, without_roughness(node.name)) && !node.name.starts_with("vstore");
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
      survey.has_fractions |= is_about_fractions(token.text);
    }
    tree::for_each_node(declaration, [&](const tree::Node& node) {
      if (node.kind == Kind::empty) return;
      survey.narrowest = std::min(survey.narrowest, rounded_to(node).value_or(Scalar::f64));
      survey.has_jumps |= may_jump(node);
      survey.compares_reals |= compares_reals(node);
      if (node.is_loop() && ends_at_a_threshold(node)) survey.roughness = "a loop of the kernel ends at a threshold";
      if (!node.is_built_in_call()) return;
      survey.calls_functions |= rounding_of(node.name) >= Rounding::approximation;
      survey.calls_rough_ones |= rounding_of(node.name) == Rounding::rough;
      if (contains({"read_imagef", "read_imageh", "write_imagef", "write_imageh"}, node.name))
        survey.roughness = "an image cannot hold doubles";
    });
  }
  survey.long_constants = long_constants.size();
  return survey;
}

}  // namespace clrun::widened
