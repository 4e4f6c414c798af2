#include "expr/lower/prelude.hpp"

#include <cfloat>
#include <cmath>
#include <numbers>

namespace clrun {
namespace {

Function define(const std::string& head, const std::string& body) {
  const Syntax call = parse_expression(head, {});
  Strings parameters;
  for (const Syntax& parameter : call.children) parameters.push_back(parameter.text);
  return {call.text, parameters, parse_expression(body, {})};
}

}  // namespace

std::span<const Function> prelude_functions() {
  static const std::vector<Function> functions{
      define("ceil_div(a, b)", "let p = as_integer(a), q = as_integer(b); p / q + (p % q != 0 && (p < 0) == (q < 0))"),
      define("clamp(x, low, high)", "min(max(x, low), high)"),
      define("degrees(x)", "x * 57.29577951308232"),
      define("distance(a, b)", "length(a - b)"),
      define("divide(a, b)", "as_real(a) / b"),
      define("isequal(a, b)", "a == b"),
      define("isgreater(a, b)", "a > b"),
      define("isgreaterequal(a, b)", "a >= b"),
      define("isless(a, b)", "a < b"),
      define("islessequal(a, b)", "a <= b"),
      define("islessgreater(a, b)", "a < b || a > b"),
      define("isnotequal(a, b)", "a != b"),
      define("isordered(a, b)", "a == a && b == b"),
      define("isunordered(a, b)", "a != a || b != b"),
      define("mad(a, b, c)", "a * b + c"),
      define("mad24(a, b, c)", "a * b + c"),
      define("maxmag(a, b)", "fabs(a) > fabs(b) ? a : fabs(b) > fabs(a) ? b : fmax(a, b)"),
      define("minmag(a, b)", "fabs(a) < fabs(b) ? a : fabs(b) < fabs(a) ? b : fmin(a, b)"),
      // Three terms, so that the bound covers both ways in which drivers compute it.
      define("mix(a, b, t)", "a - a * t + b * t"),
      define("mul24(a, b)", "a * b"),
      define("nan(code)", "0.0 / 0.0"),
      define("normalize(v)",
             "let w = dot(isinf(v), 1) == 0 ? v : isinf(v) ? sign(v) : 0 * v; length(w) == 0 ? w : w / length(w)"),
      define("radians(x)", "x * 0.017453292519943295"),
      define("recip(x)", "1.0 / x"),
      define("round_up(a, b)", "ceil_div(a, b) * as_integer(b)"),
      define("smoothstep(low, high, x)", "let t = clamp(as_real(x - low) / (high - low), 0, 1); t * t * (3 - 2 * t)"),
      define("step(edge, x)", "x < edge ? 0.0 : 1.0"),
  };
  return functions;
}

const Constants& prelude_constants() {
  static const Constants constants{
      {"pi", Number::real(std::numbers::pi)},
      {"inf", Number::real(INFINITY)},
      {"nan", Number::real(NAN)},
      {"true", Number::integer(1)},
      {"false", Number::integer(0)},
      {"M_PI", Number::real(std::numbers::pi)},
      {"M_PI_F", Number::real(std::numbers::pi_v<float>)},
      {"INFINITY", Number::real(INFINITY)},
      {"NAN", Number::real(NAN)},
      {"FLT_MAX", Number::real(FLT_MAX)},
      {"FLT_MIN", Number::real(FLT_MIN)},
      {"FLT_EPSILON", Number::real(FLT_EPSILON)},
      {"INT_MAX", Number::integer(INT32_MAX)},
      {"INT_MIN", Number::integer(INT32_MIN)},
      {"UINT_MAX", {Scalar::u32, UINT32_MAX}},
  };
  return constants;
}

}  // namespace clrun
