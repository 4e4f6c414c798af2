#include "source/text/defines.hpp"

#include <algorithm>
#include <cmath>

#include "expr/evaluate.hpp"
#include "job/cases.hpp"

namespace clrun {
namespace {

bool is_over_params(const Syntax& expression, const Scope& scope) {
  // M_PI and FLT_MAX are the kernel's own names too, and mean more there.
  if (expression.kind == Syntax::Kind::name && !contains({"pi", "inf", "nan"}, expression.text))
    return scope.constants.contains(expression.text);
  try {
    outline(expression, scope);
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// A double literal breaks float vectors and overloads, and a float literal spoils double arithmetic.
std::string kernel_literal(const Number& number, bool doubles) {
  const double value = number.as_real();
  if (std::isnan(value)) return "NAN";
  if (std::isinf(value)) return value > 0 ? "INFINITY" : "(-INFINITY)";
  return number.literal() + (is_float(number.type) && !doubles ? "f" : "");
}

bool has_scalar(const Job& job, Scalar scalar) {
  return std::ranges::any_of(job.buffers, [&](const BufferSpec& buffer) {
    return buffer.type && std::ranges::count(buffer.type->leaves(), scalar, &Leaf::scalar) > 0;
  });
}

bool has_float_literal(const Syntax& syntax) {
  return syntax.number.type == Scalar::f32 || std::ranges::any_of(syntax.children, has_float_literal);
}

}  // namespace

std::string define_lines(const Job& job, const BuildSpec& program, const Constants& constants) {
  const Scope scope = scope_of(job, constants);
  const bool doubles = has_scalar(job, Scalar::f64) && !has_scalar(job, Scalar::f32);
  std::string lines;
  for (const Define& define : program.defines) {
    const bool computed = define.expression && is_over_params(*define.expression, scope);
    lines += fmt::format("#define {} {}\n", define.name,
                         computed ? kernel_literal(evaluate(*define.expression, scope),
                                                   doubles && !has_float_literal(*define.expression))
                                  : define.spelling);
  }
  return lines;
}

}  // namespace clrun
