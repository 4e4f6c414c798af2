#include "expr/lower/vector_functions.hpp"

#include <algorithm>

#include "expr/lower/scalar_functions.hpp"

namespace clrun {
namespace {

const Lane& lane_of(const Lanes& operand, size_t lane) { return operand[lane % operand.size()]; }

Lanes dot(Arithmetic& math, const std::vector<Lanes>& args) {
  Lane total = math.binary("*", args[0][0], args[1][0]);
  for (size_t lane = 1; lane < common_width(args); ++lane)
    total = math.binary("+", total, math.binary("*", lane_of(args[0], lane), lane_of(args[1], lane)));
  return {total};
}

Lanes cross(Arithmetic& math, const std::vector<Lanes>& args) {
  const auto has_three = [](const Lanes& vector) { return vector.size() == 3 || vector.size() == 4; };
  if (!std::ranges::all_of(args, has_three)) refuse("cross takes vectors of 3 or 4 lanes");
  const auto product = [&](size_t a, size_t b) { return math.binary("*", args[0][a % 3], args[1][b % 3]); };
  Lanes lanes;
  for (size_t lane = 0; lane < 3; ++lane)
    lanes.push_back(math.binary("-", product(lane + 1, lane + 2), product(lane + 2, lane + 1)));
  return lanes;
}

Lanes length(Arithmetic& math, const std::vector<Lanes>& args) {
  const Lanes& v = args[0];
  // A length must not overflow or underflow on the way. The squares of floats do not, in double.
  if (v[0].type != Scalar::f64) return {call_function(math, "sqrt", dot(math, {v, v}))};
  Lane total = call_function(math, "fabs", {v[0]});
  for (const Lane& lane : std::span(v).subspan(1)) total = call_function(math, "hypot", {total, lane});
  return {total};
}

}  // namespace

std::span<const VectorFunction> vector_functions() {
  static constexpr std::array<VectorFunction, 3> functions{
      {{"cross", 2, cross}, {"dot", 2, dot}, {"length", 1, length}}};
  return functions;
}

size_t common_width(const std::vector<Lanes>& operands) {
  size_t width = 1;
  for (const Lanes& operand : operands) {
    if (operand.size() != 1 && width != 1 && operand.size() != width)
      refuse("one operand has {} lanes and another {}", width, operand.size());
    width = std::max(width, operand.size());
  }
  return width;
}

}  // namespace clrun
