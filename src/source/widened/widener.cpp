#include "source/widened/widener.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/data/type.hpp"
#include "source/widened/formats.hpp"
#include "source/widened/functions.hpp"
#include "source/widened/widened_copy.hpp"

namespace clrun::widened {
namespace {

std::string in_double(const std::string& token) {
  if (token == "sizeof") refuse("the kernel has sizeof in a type");
  if (const std::optional<RealLiteral> literal = real_literal(token)) return literal->digits;
  if (const std::optional<clrun::Type> type = clrun::Type::in_opencl_c(token); type && is_float(type->scalar()))
    return type->widened().name();
  static const Strings numbers =
      words_of("M_E M_LOG2E M_LOG10E M_LN2 M_LN10 M_PI M_PI_2 M_PI_4 M_1_PI M_2_PI M_2_SQRTPI M_SQRT2 M_SQRT1_2");
  const bool has_format = token.ends_with("_F") || token.ends_with("_H");
  if (has_format && contains(numbers, token.substr(0, token.size() - 2))) return token.substr(0, token.size() - 2);
  // The copy may be built where half is unknown.
  return token == "HALF_MAX" ? "65504.0" : token;
}

/// Such a constant keeps the value that it has in the kernel.
bool looks_at_a_format(std::string_view text) {
  return std::ranges::any_of(tokenize_c(text).code, [](const CToken& token) {
    return token.text == "__builtin_astype" || token.text == "sizeof";
  });
}

/// The parts of an expression that give a vector of truths, which is as wide as they are.
bool tests_real_lanes(const tree::Node& node) {
  const bool tests = node.kind == tree::Node::Kind::binary || node.is(tree::Node::Kind::prefix, "!") ||
                     (node.is_built_in_call() && (node.name.starts_with("is") || node.name == "signbit"));
  return tests && node.type->lanes() > 1 && !is_real(node) && std::ranges::any_of(node.parts, is_real);
}

}  // namespace

std::string plain_copy_of(const ReadProgram& program) { return Widener(program).copy(); }

std::string Widener::copy() {
  return "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" + with_tokens(rewrite(), in_double);
}

void Widener::refuse_at(const Node& node, std::string_view what) const {
  const std::optional<SourcePlace> where = program_.place_of(node.from);
  refuse("the kernel {}{}", what, where ? fmt::format(" ({})", where->place.text()) : "");
}

void Widener::require_same_meaning(const Node& node) const {
  if (node.kind == Kind::assembly) refuse_at(node, "has assembly code");
  const auto is_about_floats = [](const Node& part) {
    return format_of(part.type->is_pointer() ? *part.type->element : *part.type).value_or(Scalar::f64) != Scalar::f64;
  };
  bool sees_bits = node.kind == Kind::reinterpretation && !widen_alike(*node.type, *node[0].type);
  if ((node.kind == Kind::cast || node.kind == Kind::conversion) && node.type->is_pointer() &&
      !node[0].bare().has_value)
    sees_bits = node[0].type->element != nullptr ? !widen_alike(*node.type->element, *node[0].type->element)
                                                 : is_about_floats(node);
  if (node.kind == Kind::member) {
    const tree::Type& record = node[0].type->is_pointer() ? *node[0].type->element : *node[0].type;
    sees_bits = record.is_union && std::ranges::any_of(record.fields, [&](const tree::Field& field) {
                  return !widen_alike(*field.type, *node.type);
                });
  }
  if (node.is_built_in_call() &&
      (node.name.starts_with("atom") || contains({"bitselect", "nan", "nextafter"}, node.name)))
    sees_bits = is_about_floats(node) || std::ranges::any_of(node.parts, is_about_floats);
  if (sees_bits) refuse_at(node, "looks at the bits of a float");
}

std::string Widener::expression(const Node& node) {
  require_same_meaning(node);
  if (node.kind == Kind::constant) return constant(node);
  std::string text;
  if (node.is_built_in_call()) {
    text = call(node);
  } else if (node.kind == Kind::choice && is_real(node) && node[0].type->lanes() > 1) {
    text =
        with_parts(node, [&](const Node& part) { return &part == node.parts.data() ? mask(part) : expression(part); });
  } else {
    text = Rewriter::expression(node);
  }
  return tests_real_lanes(node) ? fmt::format("convert_{}({})", node.type->name, text) : text;
}

std::string Widener::constant(const Node& node) {
  const std::string text = program_.text_of(node);
  if (node.has_value && looks_at_a_format(text)) {
    if (!is_real(node)) return fmt::format("(({}){:.0f})", node.type->name, node.value);
    return std::isfinite(node.value) ? fmt::format("({:a})", node.value)
                                     : fmt::format("((double){})", std::isnan(node.value) ? "NAN"
                                                                   : node.value > 0       ? "INFINITY"
                                                                                          : "-INFINITY");
  }
  // FLT_MAX and its kin stay floats, and no function takes one beside a double.
  return is_real(node) && node.type->lanes() == 1 && !real_literal(text) ? fmt::format("((double)({}))", text) : text;
}

/// A condition for select() or `?:`, whose lanes must be as wide as those that it chooses.
std::string Widener::mask(const Node& node) {
  if (node.type->lanes() == 1) return fmt::format("(long)({})", expression(node));
  const std::string& name = node.type->name;
  return fmt::format("convert_long{}(as_{}({}))", node.type->lanes(), name.substr(name.starts_with('u') ? 1 : 0),
                     expression(node));
}

/// Among the overloads for double, another may fit an integer better.
std::string Widener::argument(const Node& node) {
  return is_real(node) && !is_real(node.bare()) ? fmt::format("(double{})({})", lanes_of(*node.type), expression(node))
                                                : expression(node);
}

std::string Widener::call(const Node& node) {
  std::string name = without_roughness(node.name);
  if (name == "printf") return "0";
  if (name.find("_half") != std::string::npos && name.starts_with('v')) return half_access(node);
  if (name.starts_with("read_image") || name.starts_with("write_image")) return image_access(node);
  Strings arguments;
  for (const Node& part : node.parts) {
    const bool is_last = is_real(node) && &part == &node.parts.back();
    arguments.push_back(is_last && name == "select" ? mask(part)
                        : is_last && name.starts_with("shuffle")
                            ? fmt::format("convert_ulong{}({})", part.type->lanes(), expression(part))
                            : argument(part));
  }
  if (name == "recip") return fmt::format("(1.0 / ({}))", arguments.at(0));
  if (name == "divide") return fmt::format("(({}) / ({}))", arguments.at(0), arguments.at(1));
  if (name.starts_with("convert_") && is_real(node)) name = "convert_double" + lanes_of(*node.type);
  return fmt::format("{}({})", name, join(arguments));
}

std::string Widener::half_access(const Node& node) {
  const bool stores = node.name.starts_with("vstore");
  const size_t lanes = (stores ? node[0] : node).type->lanes();
  const bool is_padded = lanes == 3 && node.name.find("a_half") != std::string::npos;
  const std::string value = stores ? stored_half(node[0]) : "";
  const std::string address = fmt::format("({}) + (size_t)({}) * {}", expression(node.parts.back()),
                                          expression(node[stores ? 1 : 0]), is_padded ? 4 : lanes);
  if (lanes == 1) return stores ? fmt::format("(void)(*({}) = ({}))", address, value) : fmt::format("(*({}))", address);
  return stores ? fmt::format("vstore{}({}, 0, {})", lanes, value, address)
                : fmt::format("vload{}(0, {})", lanes, address);
}

/// Pixels and coordinates stay floats.
std::string Widener::image_access(const Node& node) {
  const std::string arguments = join(node.parts, ", ", [&](const Node& part) {
    return is_real(part) ? fmt::format("convert_float{}({})", lanes_of(*part.type), expression(part))
                         : expression(part);
  });
  std::string name = node.name;
  if (name.ends_with('h')) name.back() = 'f';
  const std::string text = fmt::format("{}({})", name, arguments);
  return is_real(node) ? fmt::format("convert_double{}({})", lanes_of(*node.type), text) : text;
}

}  // namespace clrun::widened
