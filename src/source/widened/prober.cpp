#include "source/widened/prober.hpp"

#include <algorithm>
#include <utility>

#include "source/widened/formats.hpp"
#include "source/widened/functions.hpp"
#include "source/widened/knobs.hpp"

namespace clrun::widened {
namespace {

/// About what a half_ function promises, and a native_ one keeps.
constexpr int rough_bits = 13;

int precision_of(const tree::Node& node) { return info(format_of(*node.type).value_or(Scalar::f64)).precision; }

bool has_long_literal(std::string_view text) {
  return std::ranges::any_of(tokenize_c(text).code, [](const CToken& token) {
    const std::optional<RealLiteral> literal = real_literal(token.text);
    return literal && literal->is_long();
  });
}

bool is_table(const tree::Node& node) {
  return node.kind == tree::Node::Kind::variable && node.type->space == tree::Space::constant;
}

bool has_effects(const tree::Node& node) {
  return tree::any_node(node, [](const tree::Node& part) {
    return part.changes() || (part.kind == tree::Node::Kind::call && !part.name.starts_with("get_"));
  });
}

bool is_power_of_two(const tree::Node& node) {
  int exponent = 0;
  return node.bare().has_value && std::fabs(std::frexp(node.bare().value, &exponent)) == 0.5;
}

}  // namespace

ProbingCopy probing_copy_of(const ReadProgram& program) { return Prober(program).probing_copy(); }

Prober::Prober(const ReadProgram& program) : Widener(program) {
  for (const Node& declaration : program.tree.declarations) {
    has_long_table_ |= tree::any_node(
        declaration, [&](const Node& node) { return is_table(node) && has_long_literal(program.text_of(node)); });
  }
}

ProbingCopy Prober::probing_copy() {
  std::string text = copy();
  std::string hooks(hooks_text());
  for (const std::string& lanes : lanes_) hooks += fmt::format("CLRUN_HOOKS({})\n", lanes);
  text.insert(text.find('\n') + 1, hooks);
  return {std::move(text), std::move(sites_)};
}

std::string Prober::function(const Node& node, size_t start) {
  const Node* body = node.body();
  const size_t end = body != nullptr ? body->from : node.to;
  const CTokens tokens = tokenize_c(between(start, end)).code;
  const auto [open, close] = parameter_list(node, start, tokens);
  const bool has_parameters = node.parts.size() > (body != nullptr ? 1 : 0);
  const size_t last = start + (has_parameters ? tokens[close].from : tokens[open].to);
  return fmt::format("{}{}int4 clrun_knobs{}{}", between(start, last), has_parameters ? ", " : "",
                     between(start + tokens[close].from, end), body != nullptr ? statement(*body) : "");
}

std::string Prober::hooked(const std::string& text, const tree::Type& type, int what, int bits) {
  const std::string& lanes = *lanes_.insert(lanes_of(type)).first;
  return fmt::format("clrun_hook{}(({}), {}, {}, {}, clrun_knobs)", lanes, text, what, bits, sites_.size() - 1);
}

std::string Prober::rounded(const std::string& text, const Node& node, int what, int bits) {
  sites_.push_back(node.from);
  return hooked(text, *node.type, what, bits);
}

std::string Prober::constant(const Node& node) {
  if (must_be_constant_ || !is_real(node) || node.type->lanes() > 1) return Widener::constant(node);
  sites_.push_back(node.from);
  // It may be an expression, such as 1 - 0.999f.
  const std::string text = with_tokens(Widener::constant(node), [&](const std::string& token) {
    const std::optional<RealLiteral> literal = real_literal(token);
    return !literal ? token
                    : hooked(token, *node.type, literal->is_long() ? clrun_long_constant : clrun_constant,
                             info(literal->format).precision);
  });
  return real_literal(program_.text_of(node)) ? text : hooked(text, *node.type, clrun_constant, precision_of(node));
}

std::string Prober::stored_half(const Node& value) {
  return rounded(expression(value), value, clrun_result, info(Scalar::f16).precision);
}

std::string Prober::expression(const Node& node) {
  if (is_table(node)) {
    const bool was = std::exchange(must_be_constant_, true);
    const std::string text = Widener::expression(node);
    must_be_constant_ = was;
    return text;
  }
  if (node.kind == Kind::call && !node.is_built_in_call()) {
    std::string text = Widener::expression(node);
    return text.insert(text.rfind(')'), node.parts.empty() ? "clrun_knobs" : ", clrun_knobs");
  }
  if (must_be_constant_ || !node.is_expression() || !is_real(node)) return Widener::expression(node);
  if ((node.kind == Kind::binary || node.kind == Kind::assignment) && node.name.find_first_of("+-*/") == 0)
    return arithmetic(node);

  const std::string text = Widener::expression(node);
  const int bits = precision_of(node);
  if (node.kind == Kind::conversion && node[0].type->space == tree::Space::constant && is_real(node[0]))
    return rounded(text, node, has_long_table_ ? clrun_long_constant : clrun_constant, bits);
  if (node.kind == Kind::conversion || node.kind == Kind::cast) {
    const bool may_round = is_real(node[0]) ? precision_of(node[0]) > bits : !node[0].bare().has_value;
    return may_round && node[0].type->lanes() == node.type->lanes() ? rounded(text, node, clrun_result, bits) : text;
  }
  switch (node.is_built_in_call() ? rounding_of(node.name) : Rounding::none) {
    case Rounding::arithmetic: return rounded(text, node, clrun_result, bits);
    case Rounding::approximation: return rounded(text, node, clrun_approximation, bits);
    case Rounding::rough: return rounded(text, node, clrun_approximation, rough_bits);
    default: return text;
  }
}

std::string Prober::arithmetic(const Node& node) {
  const bool assigns = node.kind == Kind::assignment;
  if (assigns && has_effects(node[0])) return Widener::expression(node);
  const char operation = node.name[0];
  const std::array operands{expression(node[0]), expression(node[1])};
  sites_.push_back(program_.text.find(operation, node[0].to));
  const int bits = precision_of(node);
  // With its own operands rounded, a subtraction shows what it cancels.
  const auto operand = [&](size_t index) {
    const std::string text = fmt::format("(double{})({})", lanes_of(*node.type), operands[index]);
    return operation == '+' || operation == '-' ? hooked(text, *node.type, clrun_operand, bits) : text;
  };
  const std::string result =
      hooked(fmt::format("{} {} {}", operand(0), operation, operand(1)), *node.type,
             operation == '/' && !is_power_of_two(node[1]) ? clrun_approximation : clrun_result, bits);
  return assigns ? fmt::format("({} = {})", operands[0], result) : result;
}

}  // namespace clrun::widened
