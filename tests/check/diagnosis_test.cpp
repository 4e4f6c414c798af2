#include <cmath>
#include <numeric>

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
  CHECK_SAYS(wrong_at([](size_t i) { return i % 32 >= 16; }, "256", "float", {32}),
             "only the items whose get_local_id(0) is 16 to 31 are wrong");
  CHECK_SAYS(wrong_at([](size_t i) { return i % 2 == 1; }, "256", "float", {32}), "get_local_id(0) is odd");
  CHECK_SAYS(wrong_at([](size_t i) { return i % 32 == 5 || i % 32 == 9; }, "256", "float", {32}),
             "get_local_id(0) is 5, 9");
  CHECK(wrong_at([](size_t i) { return i % 33 == 5; }, "256", "float", {32}).empty());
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
  CHECK(result.mismatches[0].inputs == Strings{"x[1, 1] = " + result.mismatches[0].wanted});
  CHECK(Strings(result.map.begin() + 1, result.map.end()) == Strings{"....", ".#.."});
  CHECK(result.map[0] == "each mark is an element: . right, # wrong");
}

TEST_CASE("a map marks a vector of which one lane is wrong") {
  const CheckResult result = copy_check([](const auto& x, size_t i) { return i == 21 ? -1 : x[i]; }, "[2, 4]", "int4");
  CHECK_SAYS(result.map.at(0), "an element is wrong if any of its lanes is");
  CHECK(Strings(result.map.begin() + 1, result.map.end()) == Strings{"....", ".#.."});
}

TEST_CASE("what is missing is named") {
  CHECK_SAYS(wrong_at([](size_t i) { return i >= 16; }, "[16, 16]"), "only the first row is right");
  Host host(
      R"("x": {"type": "float", "shape": [64, 8], "random": true}, "b": {"type": "float", "shape": 64, "random": true},
               "y": {"type": "float", "shape": 64, "random": true})");
  const std::vector<double> x = host.values("x");
  const std::vector<double> b = host.values("b");
  const std::vector<double> y = host.values("y");
  const auto diagnosis = [&](const std::function<double(size_t)>& kernel) {
    host.compute("y", kernel);
    return host.check("y[i] = b[i] + sum(k in 0..8, x[i, k])").diagnosis;
  };
  const auto row = [&](size_t i, size_t first) { return std::accumulate(&x[8 * i + first], &x[8 * i + 7] + 1, 0.0); };
  CHECK_SAYS(diagnosis([&](size_t i) { return row(i, 0); }), "a term with b is left out");
  CHECK_SAYS(diagnosis([&](size_t i) { return b[i] + row(i, 1); }), "the first term of the sum over k");
  CHECK_SAYS(diagnosis([&](size_t i) { return y[i]; }), "y is unchanged");
  CHECK_SAYS(diagnosis([&](size_t) { return 0; }), "all zeros");
}

TEST_CASE("a near miss is said only of what looks like rounding, and its advice holds") {
  const auto off = [](size_t i, double by) { return by * std::sin(i * i); };
  CHECK(copy_check([&](const auto& x, size_t i) { return x[i] + (i % 7 == 3 ? off(i, 5e-4) : 0); }).diagnosis.empty());
  CHECK(copy_check([&](const auto& x, size_t i) { return x[i] * (1 + off(i, 0.01)); }).diagnosis.empty());
  for (uint64_t seed = 0; seed < 5; ++seed) {
    Host host(
        R"("x": {"type": "float", "shape": 999, "random": [-1, 1]}, "y": {"type": "float", "shape": 999, "fill": 0})",
        "", seed);
    const std::vector<double> x = host.values("x");
    host.compute("y", [&](size_t i) { return static_cast<float>(x[i] + 3) - 3; });
    CHECK_SAYS(host.check("y[i] = x[i]").diagnosis, R"("abs": 4e-07 would pass)");
    CHECK(host.check("y[i] = x[i]", R"("abs": 4e-07)").passed);
  }
}

TEST_CASE("a failed comparison shows both sides") {
  const Host host(R"("y": {"type": "float", "values": [0.5, 3]})");
  CHECK_SAYS(host.check("y[i] > 0 && y[i] < 2").mismatches.at(0).allowed, "3 < 2 does not hold");
  CHECK_SAYS(host.check("y[i] >= 1").mismatches.at(0).allowed, "0.5 >= 1 does not hold");
}

}  // namespace clrun::test
