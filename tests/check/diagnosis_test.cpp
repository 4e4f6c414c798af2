#include <cmath>

#include "support.hpp"

namespace clrun::test {
namespace {

using Kernel = std::function<double(const std::vector<double>& x, size_t i)>;

CheckResult copy_check(const Kernel& kernel, const char* shape = "256", const char* type = "float",
                       const Shape& local = {}) {
  Host host(fmt::format(
      R"("x": {{"type": "{0}", "shape": {1}, "random": [1, 9]}}, "y": {{"type": "{0}", "shape": {1}, "fill": 0}})",
      type, shape));
  const std::vector<double> x = host.values("x");
  host.compute("y", [&](size_t i) { return kernel(x, i); });
  return host.check("y[i] = x[i]", "", local);
}

/// The diagnosis of a copy that is wrong, in no pattern of values, where `is_wrong` holds.
std::string wrong_at(const std::function<bool(size_t)>& is_wrong, const char* shape = "256", const char* type = "float",
                     const Shape& local = {}) {
  return copy_check([&](const auto& x, size_t i) { return is_wrong(i) ? 20 + 5 * std::sin(i * i) : x[i]; }, shape, type,
                    local)
      .diagnosis;
}

}  // namespace

TEST_CASE("where the wrong values lie is named") {
  CHECK_SAYS(wrong_at([](size_t i) { return i >= 250; }), "only the tail is wrong, the last 6 elements");
  CHECK_SAYS(wrong_at([](size_t i) { return i < 3; }), "the first 3 elements");
  CHECK_SAYS(wrong_at([](size_t i) { return i % 16 == 0 || i >= 224; }, "[16, 16]"),
             "only the border is wrong: the last 2 rows, the first column");
  CHECK_SAYS(wrong_at([](size_t i) { return i % 4 == 2; }, "64", "float4"), "only one lane is wrong: .z");
  CHECK_SAYS(wrong_at([](size_t i) { return i % 32 == 0; }, "256", "float", {32}),
             "only the first item of each work-group of 32 is wrong");
  CHECK_SAYS(wrong_at([](size_t i) { return i % 32 == 31; }, "256", "float", {32}),
             "only the last item of each work-group of 32 is wrong");
  CHECK_SAYS(wrong_at([](size_t i) { return i % 32 != 0; }, "256", "float", {32}),
             "only the first item of each work-group of 32 is right");
  CHECK_SAYS(wrong_at([](size_t i) { return i >= 32; }, "256", "float", {32}), "only the first work-group is right");
}

TEST_CASE("what the wrong values are is named") {
  CHECK_SAYS(copy_check([](const auto& x, size_t i) { return x[(i + 253) % 256]; }).diagnosis,
             "shifted by 3 elements, a shift towards the end");
  CHECK_SAYS(copy_check([](const auto& x, size_t i) { return x[i % 8 * 32 + i / 8]; }, "[8, 32]").diagnosis,
             "transposed");
  CHECK_SAYS(copy_check([](const auto& x, size_t i) { return x[255 - i]; }).diagnosis, "reverse order");
  CHECK_SAYS(copy_check([](const auto& x, size_t i) { return x[i] / 2; }).diagnosis, "0.5 times");
  CHECK_SAYS(copy_check([](const auto& x, size_t i) { return x[i] + 1; }, "256", "int").diagnosis,
             "off by a constant: +1");
  CHECK_SAYS(copy_check([](const auto& x, size_t i) { return x[i] * (1 + 1e-6 * std::sin(i)); }).diagnosis,
             "near miss");

  Host host(
      R"("x": {"type": "long", "shape": 9, "fill": 100000}, "y": {"type": "long", "shape": 9, "fill": 1410065408})");
  CHECK_SAYS(host.check("y[i] = x[i] * x[i]").diagnosis, "overflow");
}

TEST_CASE("nothing is said where no pattern fits") {
  CHECK(wrong_at([](size_t i) { return i * i % 7 < 2; }).empty());
  CHECK(wrong_at([](size_t) { return true; }).empty());
  CHECK(wrong_at([](size_t i) { return i == 100; }, "256", "float", {32}).empty());
}

TEST_CASE("a failure shows its values, its inputs and a map") {
  const CheckResult result = copy_check([](const auto& x, size_t i) { return i == 5 ? -1 : x[i]; }, "[2, 4]", "int");
  REQUIRE(result.mismatches.size() == 1);
  CHECK(result.mismatches[0].element == "y[1, 1]");
  CHECK(result.mismatches[0].got == "-1");
  CHECK(result.mismatches[0].inputs == Names{"x[1, 1] = " + result.mismatches[0].wanted});
  CHECK(Names(result.map.begin() + 1, result.map.end()) == Names{"....", ".#.."});
}

}  // namespace clrun::test
