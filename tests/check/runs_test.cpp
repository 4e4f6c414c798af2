// What noisy runs decide: loops, repeats, exact arithmetic, precision and rough functions.
#include <algorithm>
#include <numeric>

#include "check/kernels.hpp"

namespace clrun::test {
namespace {

float iterated(float start, int turns, const std::function<float(float)>& step) {
  for (; turns > 0; --turns) start = step(start);
  return start;
}

float in_half(float value) { return static_cast<float>(round_to(value, Scalar::f16)); }

/// Checks y against `reference` applied `turns` times, where the kernel applies `step`.
CheckResult repeated(const char* reference, int turns, const std::function<float(float)>& step,
                     const char* type = "float") {
  Host host(fmt::format(R"("y": {{"type": "{}", "shape": 600, "random": [0.5, 1]}})", type));
  const std::vector<double> start = host.values("y");
  host.compute("y", [&](size_t i) { return iterated(static_cast<float>(start[i]), turns, step); });
  return host.check(fmt::format("y[i] = {}", reference), fmt::format(R"("repeat": {})", turns));
}

}  // namespace

TEST_CASE("an error that a loop shrinks does not widen its tolerance") {
  const char* root = "let v = x[i]; loop(r = 1.0, n = 0; n < 30; r = r - (r * r - v) / (2 * r), n = n + 1; r)";
  const char* inputs = R"("random": [1, 100])";
  CHECK(each(
            root, [](float x) { return std::sqrt(x); }, "", inputs)
            .passed);
  CHECK(each(
            root, [](float x) { return std::sqrt(x * 1.00001F); }, "", inputs)
            .wrong == 4000);
}

TEST_CASE("a loop that runs until it has converged ends in every run") {
  const char* root = "let v = x[i]; loop(r = v; abs(r * r - v) > 1e-12; r = (r + v / r) / 2; r)";
  const char* inputs = R"("random": [1, 100])";
  CHECK(each(
            root, [](float x) { return std::sqrt(x); }, "", inputs)
            .passed);
  CHECK_FALSE(each(
                  root, [](float x) { return std::sqrt(x) * 1.0001F; }, "", inputs)
                  .passed);
}

TEST_CASE("equal additions may lean one way, but not by a whole term") {
  const char* total = "loop(s = 0.0, n = 0; n < 10000; s = s + x[i], n = n + 1; s)";
  Host host(buffers(R"("random": [0.5, 1])", 64));
  const std::vector<double> x = host.values("x");
  for (const int turns : {10000, 9999}) {
    host.compute("y",
                 [&](size_t i) { return iterated(0, turns, [&](float s) { return s + static_cast<float>(x[i]); }); });
    CHECK(host.check(fmt::format("y[i] = {}", total)).passed == (turns == 10000));
  }
}

TEST_CASE("a loop's count may be either at a boundary, and no other") {
  for (const double count : {9, 10, 11, 12}) {
    CHECK(each(
              "loop(t = 0.0, n = 0; t < 1; t = t + 0.1, n = n + 1; n)", [&](float) { return count; }, "",
              R"("fill": 0)", "int")
              .passed == (count == 10 || count == 11));
  }
}

TEST_CASE("chaos is undecided, but what lies far outside it is wrong") {
  const char* logistic = "loop(s = x[i], n = 0; n < 100; s = 3.9 * s * (1 - s), n = n + 1; s)";
  const char* inputs = R"("random": [0.1, 0.9])";
  const CheckResult right = each(
      logistic, [](float x) { return iterated(x, 100, [](float s) { return 3.9F * (s - s * s); }); }, "", inputs);
  CHECK((right.passed && right.undecided == 4000));
  CHECK_SAYS(right.weakness, "take fewer steps");
  CHECK(each(
            logistic, [](float) { return 7; }, "", inputs)
            .wrong == 4000);
}

TEST_CASE("a repeat is judged element by element") {
  CHECK(repeated("y[i] * 1.1", 200, [](float y) { return y * 1.1F; }).passed);
  CHECK(repeated("y[i] * 1.1", 200, [](float y) { return y * 1.100001F; }).wrong == 600);
  CHECK(repeated("y[i] * 0.5", 30, [](float y) { return y * 0.3F; }).wrong == 600);
  CHECK(repeated(
            "y[i] * 0.9 + 0.01", 20, [](float y) { return in_half(y * 0.9F + 0.01F); }, "half")
            .passed);
  CHECK_FALSE(repeated(
                  "y[i] * 0.9 + 0.01", 20, [](float y) { return in_half(y * 0.9F + 0.011F); }, "half")
                  .passed);
  CHECK_FALSE(repeated(
                  "y[i] * 0.99 + 0.01", 20, [](float y) { return in_half(y * 0.988F + 0.01F); }, "half")
                  .passed);
  const auto wrapping = [](float y) { return y > 0.9F ? y - 0.5F : y + 0.03F; };
  CHECK(repeated("y[i] > 0.9 ? y[i] - 0.5 : y[i] + 0.03", 40, wrapping).passed);
  CHECK_FALSE(repeated("y[i] > 0.9 ? y[i] - 0.5 : y[i] + 0.0301", 40, wrapping).passed);
  CHECK_SAYS(repeated("y[i] * 0.5", 3, [](float y) { return y; }).mismatches.at(0).inputs.at(0), "y[0] = 0.");
}

TEST_CASE("exact arithmetic is judged exactly") {
  const char* quarters = R"("expr": "i % 64 * 0.25")";
  for (const char* reference :
       {"floor(x[i] * 3 + 0.25)", "floor((x[i] * 12 + 1) / 4)", "floor(sum(k in 0..3, x[i]) + 0.25)"}) {
    CAPTURE(reference);
    const CheckResult right = each(
        reference, [](float x) { return std::floor(x * 3 + 0.25F); }, "", quarters);
    CHECK((right.passed && right.largest_tolerance == 0));
    CHECK(each(
              reference, [](float x) { return std::ceil(x * 3 + 0.25F) - 1; }, "", quarters)
              .wrong == 1000);
  }
  CHECK(each(
            "1", [](float x) { return x > 1; }, R"("where": "x[i] * 3 >= 3")", quarters)
            .wrong > 0);
  CHECK_FALSE(each("x[i] / 8", [](float x) { return std::nextafter(x / 8, 1.0F); }).passed);
}

TEST_CASE("arithmetic on random data that is exact by chance may be done another way") {
  Host host(buffers(R"("random": [1, 2])", 60002, "float", 60000));
  const std::vector<double> x = host.values("x");
  const auto at = [&](size_t i) { return static_cast<float>(x[i]); };
  host.compute("y", [&](size_t i) { return (at(i) * 3 + at(i + 1) * 3) - at(i + 2) * 6; });
  CHECK(host.check("y[i] = (x[i] + x[i + 1]) * 3 - x[i + 2] * 6").passed);
}

TEST_CASE("a function that wraps around passes on either side of its jump, and not between") {
  for (const auto& [got, passes] : {std::pair{0.0F, true}, {0.99999994F, true}, {0.5F, false}})
    CHECK(each(
              "fract(x[i] * 10)", [value = got](float) { return value; }, "", R"("fill": 0.1)")
              .passed == passes);
}

TEST_CASE("a comparison in a condition gets the benefit of rounding") {
  Host host(buffers(R"("random": [1, 2])", 3000));
  const std::vector<double> x = host.values("x");
  for (const float factor : {1.0F, 1.00001F}) {
    host.compute("y", [&](size_t i) { return static_cast<float>(x[i]) * (1 / 3.0F) * factor; });
    for (const char* that :
         {"all(k in 0..3000, y[k] == x[k] / 3)", "y[i] <= x[i] / 3", "count(k in 0..3000, y[k] != x[k] / 3) = 0",
          "max(k in 0..3000, abs(y[k] - x[k] / 3)) <= 0"}) {
      CAPTURE(that, factor);
      CHECK(host.check(that).passed == (factor == 1));
    }
  }
}

TEST_CASE("precision follows the operands, unless the check states it") {
  const std::string data =
      R"("d": {"type": "double", "shape": 999, "random": [1, 2]}, "f": {"type": "float", "shape": 999, "random": [1, 2]},
      "y": {"type": "double", "shape": 999, "fill": 0})";
  Host host(data);
  const std::vector<double> d = host.values("d");
  const std::vector<double> f = host.values("f");
  host.compute("y", [&](size_t i) { return d[i] + static_cast<float>(f[i] / 3); });
  CHECK(host.check("y[i] = d[i] + f[i] / 3").passed);
  CHECK_FALSE(host.check("y[i] = d[i] + double(f[i]) / 3").passed);
  CHECK_FALSE(host.check("y[i] = d[i] + f[i] / 3", R"("precision": "double")").passed);
  host.compute("y", [&](size_t i) { return d[i] * (1 / 3.0F); });
  CHECK_FALSE(host.check("y[i] = d[i] * (1.0 / 3)").passed);
  CHECK(host.check("y[i] = d[i] * (1.0 / 3)", R"("precision": "float")").passed);
  CHECK_SAYS(error_of([&] { (void)host.check("y[i] = d[i]", R"("precision": "int")"); }), "\"half\", \"float\" or");
}

TEST_CASE("a precision of half widens the derived tolerance") {
  Host host(buffers(R"("random": [-1, 1])", 64 * 500 + 64, "half", 500, "half"));
  const std::vector<double> x = host.values("x");
  const char* that = "y[i] = sum(k in 0..64, x[64 * i + 64 + k] * x[k])";
  for (const size_t terms : {size_t{64}, size_t{63}}) {
    host.compute("y", [&](size_t i) {
      float total = 0;
      for (size_t k = 0; k < terms; ++k)
        total = in_half(total + in_half(static_cast<float>(x[64 * i + 64 + k] * x[k])));
      return total;
    });
    const CheckResult result = host.check(that, R"("precision": "half")");
    CHECK((result.passed == (terms == 64) && result.weakness.empty()));
  }
}

TEST_CASE("a native function gets a native tolerance") {
  const auto rough = [](float x) { return std::exp(x) * 1.0004F - 1; };
  CHECK(each("native_exp(x[i]) - 1", rough).passed);
  CHECK_FALSE(each("exp(x[i]) - 1", rough).passed);
  CHECK_FALSE(each("half_exp(x[i])", [](float x) { return std::exp(x) * 1.01F; }).passed);
}

TEST_CASE("the tighter rule is kept from sums whose signs follow their index") {
  Host host(buffers(R"("random": [10, 11])", 4096 + 200, "float", 200));
  const std::vector<double> x = host.values("x");
  host.compute("y", [&](size_t i) {
    float total = 0;
    for (size_t k = 0; k < 4096; ++k) total += static_cast<float>(x[i + k]) * (k < 2048 ? 1.0F : -1.0F);
    return total;
  });
  CHECK(host.check("y[i] = sum(k in 0..4096, x[i + k] * (k < 2048 ? 1 : -1))").passed);
}

TEST_CASE("a long sum of both signs shows a dropped term") {
  constexpr size_t length = 1 << 17;
  Host host(buffers(R"("random": [-1, 1])", 4 * length, "float", 4));
  const std::vector<double> x = host.values("x");
  for (const double lost : {0.0, 0.1}) {
    host.compute("y",
                 [&](size_t i) { return std::accumulate(&x[i * length], &x[i * length] + length, i == 0 ? lost : 0); });
    CHECK(host.check("y[i] = sum(k in 0..131072, x[131072 * i + k])").passed == (lost == 0));
  }
}

TEST_CASE("a weak check says why") {
  const auto same = [](float x) { return x; };
  CHECK_SAYS(each("x[i] + 1e7 - 1e7", same).weakness, "terms cancel");
  CHECK_SAYS(each(
                 "x[i] > 0.1 ? 5 : 9", [](float) { return 5; }, "", R"("fill": 0.1)")
                 .weakness,
             "decision");
  CHECK_SAYS(each("x[i]", same, R"("where": "x[i] * 10 >= 1")", R"("fill": 0.1)").weakness, "\"where\"");
  CHECK_SAYS(each("max(x[i], 5) - 5", [](float) { return 0; }).weakness, "all zeros");
  CHECK(each("x[i]", same).weakness.empty());
  // One value that the sample does not meet is enough to tell, and sentinels are not typical.
  CHECK(each("x[i]", same, "", R"("expr": "i == 1234")").weakness.empty());
  CHECK(each("x[i]", same, R"("abs": 1)", R"("expr": "i % 3 ? rand(0, 1) : FLT_MAX")").undecided == 2666);
}

TEST_CASE("a tolerance may be stated for each lane") {
  Host host(buffers(R"("random": [1, 2])", 8, "float2", 8, "float2"));
  const std::vector<double> x = host.values("x");
  host.compute("y", [&](size_t i) { return x[i] + (i % 2 == 0 ? 0 : 0.01); });
  CHECK(host.check("y[i] = x[i]", R"("abs": [0, 0.02])").passed);
  CHECK(host.check("y[i] = x[i]", R"("rel": [0.02, 0])").wrong == 8);
  CHECK_SAYS(error_of([&] { (void)host.check("y[i] = x[i]", R"("ulp": [1, 2, 3])"); }),
             "3 amounts, but the check compares 2 lanes");
}

TEST_CASE("doubles that agree in most digits err apart") {
  Host host(buffers(R"("random": [1, 2])", 20000, "double", 0, "double"));
  const std::vector<double> x = host.values("x");
  host.compute("y", [&](size_t i) { return std::exp(x[i] + 1e-12) - std::nextafter(std::exp(x[i]), i % 2 * 9); });
  CHECK(host.check("y[i] = exp(x[i] + 1e-12) - exp(x[i])").passed);
}

TEST_CASE("a float that an equation reads does not round its doubles") {
  Host host(
      R"("w": {"type": "float", "shape": 9999, "random": true}, "x": {"type": "double", "shape": 9999, "random": true},
               "y": {"type": "double", "shape": 9999, "fill": 0})");
  const std::vector<double> w = host.values("w");
  const std::vector<double> x = host.values("x");
  host.compute("y", [&](size_t i) { return std::fma(-w[i], x[i], 0.25); });
  CHECK(host.check("-y[i] = w[i] * x[i] - 0.25").passed);
  host.compute("y", [&](size_t i) { return static_cast<float>(0.25 - w[i] * x[i]); });
  CHECK(host.check("-y[i] = w[i] * x[i] - 0.25").wrong > 9900);
}

TEST_CASE("what a sample misses still counts") {
  const auto zero = [](float) { return 0; };
  CHECK_SAYS(each("x[i] > 1.98 ? x[i] : 0", zero, R"("outliers": 0.01)").weakness, "all zeros");
  CHECK(each(
            "x[i]", [](float x) { return x * 1.5F; }, R"("rel": 0.6)", R"("expr": "i % 1999 == 1998")")
            .undecided == 2);
  CHECK(each(
            "i % 4 ? x[i] : x[i] + 1e7 - 1e7", [](float x) { return x; }, "", R"("random": [1, 2])")
            .undecided == 1000);
}

TEST_CASE("the ends of a range are not tried with zeros") {
  Host host(
      R"("a": {"type": "long", "shape": 64, "expr": "(1l << 40) + i"}, "y": {"type": "float", "shape": 64, "fill": 0})");
  host.compute("y", [](size_t) { return 4; });
  CHECK(host.check("y[i] = sum(k in a[i]..(1l << 40) + i + 4, k > 0 ? 1.0 : 0.5)").passed);
}

TEST_CASE("a kernel that mixes floats with doubles may take its floats first") {
  Host host(
      R"("d": {"type": "double", "shape": 999, "random": true}, "f": {"type": "float", "shape": 1000, "random": true},
               "y": {"type": "double", "shape": 999, "fill": 0})");
  const std::vector<double> d = host.values("d");
  const std::vector<double> f = host.values("f");
  host.compute("y", [&](size_t i) { return 0.3F * d[i] + f[i]; });
  CHECK(host.check("y[i] = 0.3 * d[i] + f[i]").passed);
  for (const auto& [factor, passes] : {std::pair{0.1, true}, {0.1F, true}, {0.1 + 5e-10, false}}) {
    host.compute("y", [&, by = factor](size_t i) { return by * d[i] * f[i] + 0.7; });
    CHECK(host.check("y[i] = 0.1 * d[i] * f[i] + 0.7").passed == passes);
  }
  host.compute("y", [&](size_t i) { return 0.3F * d[i] + f[i]; });
  CHECK_FALSE(host.check("y[i] = 0.3 * d[i] + double(f[i])").passed);
  host.compute("y", [&](size_t i) { return d[i] * static_cast<float>(f[i] * f[i + 1]); });
  CHECK(host.check("y[i] = d[i] * f[i] * f[i + 1]").passed);
  host.compute("y", [&](size_t i) { return d[i] * static_cast<float>(f[i] + f[i + 1]); });
  CHECK(host.check("y[i] = sum(k in 0..2, d[i] * f[i + k])").passed);
  host.compute("y", [&](size_t i) { return d[i] + static_cast<float>(f[i] - f[i + 1]); });
  CHECK(host.check("y[i] = d[i] + f[i] - f[i + 1]").passed);
}

TEST_CASE("a sum in order may lean one way where its terms repeat") {
  Host host(buffers(R"("random": true)", 400));
  const std::vector<double> x = host.values("x");
  for (const int end : {600, 599}) {
    host.compute("y", [&](size_t i) {
      float total = 0;
      for (int k = -600; k < end; ++k)
        total += static_cast<float>(x[static_cast<size_t>(std::clamp(static_cast<int>(i) + k, 0, 399))]);
      return total;
    });
    CHECK(host.check("y[i] = sum(k in -600..600, x[clamp(i + k, 0, 399)])").passed == (end == 600));
  }
}

TEST_CASE("a loop that may take one more turn has two outcomes") {
  const char* growth = "loop(t = 0.0, s = x[i]; t < 1; t = t + 0.1, s = s * 1.01; s)";
  for (const auto& [turns, passes] : {std::pair{10.0, true}, {10.5, false}, {11.0, true}, {12.0, false}}) {
    CAPTURE(turns);
    CHECK(each(growth, [power = turns](float x) { return x * std::pow(1.01, power); }).passed == passes);
  }
}

TEST_CASE("an overflow excuses what it leaves, and nothing on the way to it") {
  const char* huge = R"("random": [1e20, 1e21])";
  CHECK(each(
            "x[i] / sqrt(1 + x[i] * x[i])", [](float x) { return x / std::sqrt(1 + x * x); }, "", huge)
            .undecided == 4000);
  CHECK(each(
            "x[i] / sqrt(1 + x[i] * x[i])", [](float) { return 0.5; }, "", huge)
            .wrong == 4000);
}

TEST_CASE("a condition gets no slack between equal values, nor from huge results") {
  Host host(buffers(R"("random": [1, 2])", 1000));
  const std::vector<double> x = host.values("x");
  host.compute("y", [&](size_t i) { return x[i]; });
  CHECK(host.check("y[i] * y[i] < x[i] * x[i]").wrong == 1000);
  host.compute("y", [](size_t i) { return i % 2 == 0 ? 1e30 : -1e30; });
  CHECK_FALSE(host.check("abs(sum(y) - sum(x)) < 0.001").passed);
  CHECK_SAYS(host.check("sum(y) > 1").weakness, "false as written");
}

TEST_CASE("a function that saturates may tell its arguments apart") {
  Host host(buffers(R"("random": [20, 30])", 4000, "int", 500));
  const std::vector<double> x = host.values("x");
  host.compute("y", [&](size_t i) { return std::max_element(&x[8 * i], &x[8 * i + 7] + 1) - &x[8 * i]; });
  CHECK(host.check("y[i] = min(k in 0..8, tanh(x[8 * i + k]) == max(j in 0..8, tanh(x[8 * i + j])) ? k : 8)").passed);
}

TEST_CASE("a kernel may scale the terms of an exact sum one by one, but not drop one") {
  Host host(buffers(R"("random": {"from": [-2, -1, 1, 2]})", 2999, "float", 2000));
  const std::vector<double> x = host.values("x");
  for (const size_t terms : {size_t{1000}, size_t{999}}) {
    host.compute("y", [&](size_t i) {
      float total = 0;
      for (size_t k = 0; k < terms; ++k) total += 0.3F * static_cast<float>(x[i + k]);
      return total;
    });
    CHECK(host.check("y[i] = 0.3 * sum(k in 0..1000, x[i + k])").wrong == (terms == 1000 ? 0 : 2000));
  }
}

}  // namespace clrun::test
