#include "check/kernels.hpp"

namespace clrun::test {
namespace {

/// Sums of `length` terms in order, leaving out the first `skipped`.
CheckResult sums(const char* input, size_t length, size_t skipped, size_t count = 20) {
  Host host(buffers(input, count * length, "float", count));
  const std::vector<double> x = host.values("x");
  host.compute("y", [&](size_t row) {
    float total = 0;
    for (size_t k = skipped; k < length; ++k) total += static_cast<float>(x[row * length + k]);
    return total;
  });
  return host.check(fmt::format("y[i] = sum(k in 0..{0}, x[i * {0} + k])", length));
}

float ulps_up(float value, int steps) {
  return steps == 0 ? value : ulps_up(std::nextafter(value, INFINITY), steps - 1);
}

}  // namespace

TEST_CASE("a right formula passes in any order, and one wrong in the fifth digit fails") {
  const std::initializer_list<std::pair<const char*, std::function<float(float)>>> kernels{
      {"x[i] * x[i] - 1", [](float x) { return std::fma(x, x, -1.0F); }},
      {"1000 + x[i] - 1000 + 0.1", [](float x) { return (x - 1000.0F) + 0.1F + 1000.0F; }},
      {"sin(20 * x[i]) * exp(-x[i] * x[i])", [](float x) { return std::sin(20 * x) * std::exp(-x * x); }},
      {"1 / (1 + exp(-60 * x[i]))", [](float x) { return 1 / (1 + std::exp(-60 * x)); }},
      {"sqrt(4 - x[i] * x[i])", [](float x) { return std::sqrt(4 - x * x); }},
      {"x[i] / 3 > 0.1 ? log(x[i]) : x[i] * 0.7", [](float x) { return x / 3 > 0.1F ? std::log(x) : x * 0.7F; }},
      {"product(k in 1..6, x[i] + k)", [](float x) { return (x + 5) * (x + 4) * (x + 3) * (x + 2) * (x + 1); }},
      {"loop(s = 1, n = 0; n < 5; s = s * 0.3 + x[i], n = n + 1; s)",
       [](float x) { return ((((0.3F + x) * 0.3F + x) * 0.3F + x) * 0.3F + x) * 0.3F + x; }}};
  for (const auto& kernel : kernels) {
    CAPTURE(kernel.first);
    CHECK(each(kernel.first, kernel.second).passed);
    const float factor = kernel.first[1] == '0' ? 1.01F : 1.00005F;
    CHECK_FALSE(each(kernel.first, [&](float x) { return kernel.second(x) * factor; }).passed);
  }
}

TEST_CASE("a copy must be exact, and half storage rounds once more") {
  CHECK_FALSE(each("x[i]", [](float x) { return ulps_up(x, 1); }).passed);
  CHECK(each(
            "x[i] * 3", [](float x) { return x * 3; }, "", R"("random": [-2, 2])", "half")
            .passed);
  CHECK_FALSE(each(
                  "x[i] * 3", [](float x) { return x * 3.01F; }, "", R"("random": [-2, 2])", "half")
                  .passed);
}

TEST_CASE("sums pass through cancellation and bias, and show a dropped term") {
  for (const char* input :
       {R"("random": [-1, 1])", R"("random": true)", R"("fill": 0.1)", R"("random": {"from": [0.1, 0.3]})"}) {
    CAPTURE(input);
    CHECK(sums(input, 1024, 0).passed);
    CHECK_FALSE(sums(input, 1024, 1).passed);
  }
  CHECK(sums(R"("fill": 1)", 1 << 20, 0, 1).passed);
  CHECK_FALSE(sums(R"("fill": 1)", 1 << 20, 1, 1).passed);
}

TEST_CASE("at a boundary either outcome passes, but no third") {
  const char* edges = R"("expr": "i / 1000.0")";
  for (const char* reference : {"int(x[i] * 1000)", "floor(x[i] * 1000)", "count(k in 1..5000, x[i] * 1000 >= k)"}) {
    CAPTURE(reference);
    CHECK(each(
              reference, [](float x) { return std::floor(x * 1000); }, "", edges, "int")
              .passed);
    CHECK(each(
              reference, [](float x) { return std::floor(x * 1000) + 1; }, "", edges, "int")
              .wrong > 3000);
  }
  Host host(buffers(edges, 4000, "int", 4000));
  std::vector<double> bins(4000);
  for (const double x : host.values("x")) ++bins[static_cast<size_t>(static_cast<float>(x) * 1000)];
  host.compute("y", [&](size_t bin) { return bins[bin]; });
  CHECK(host.check("y[b] = count(k in 0..4000, int(x[k] * 1000) == b)").passed);
  host.compute("y", [&](size_t bin) { return bin == 9 ? 3 : bins[bin]; });
  CHECK(host.check("y[b] = count(k in 0..4000, int(x[k] * 1000) == b)").wrong == 1);
}

TEST_CASE("what lies between the outcomes of a decision does not pass") {
  for (const char* reference : {"x[i] > 0.1 ? 100 : 0", "100 * int(x[i] * 10)", "floor(x[i] * 10) * 100"}) {
    for (const double got : {0, 42, 100}) {
      CAPTURE(reference, got);
      CHECK(each(
                reference, [&](float) { return got; }, "", R"("fill": 0.1)")
                .passed == (got != 42));
    }
  }
}

TEST_CASE("a double kernel is held to double precision") {
  Host host(buffers(R"("random": [-1, 1])", 3000, "double", 0, "double"));
  const std::vector<double> x = host.values("x");
  const auto kernel = [&](size_t i) { return std::fma(x[i], x[i] / 3, -0.1) + std::exp(x[i]); };
  host.compute("y", kernel);
  CHECK(host.check("y[i] = exp(x[i]) - 0.1 + x[i] * x[i] / 3").passed);
  host.compute("y", [&](size_t i) { return kernel(i) * (1 + 1e-13); });
  CHECK_FALSE(host.check("y[i] = exp(x[i]) - 0.1 + x[i] * x[i] / 3").passed);
}

TEST_CASE("stated tolerances are exactly as stated") {
  const auto off_by_three = [](float x) { return ulps_up(x, 3); };
  CHECK(each("x[i]", off_by_three, R"("ulp": 3)").passed);
  CHECK_FALSE(each("x[i]", off_by_three, R"("ulp": 2)").passed);
  CHECK(each("x[i]", off_by_three, R"("ulp": 2, "rel": 1e-6)").passed);
  CHECK(each(
            "x[i]", [](float x) { return x + 0.01; }, R"("abs": 0.011)")
            .passed);
  CHECK_FALSE(each(
                  "x[i]", [](float x) { return x + 0.01; }, R"("abs": 0.009)")
                  .passed);
  CHECK_FALSE(each(
                  "x[i]", [](float x) { return x * 1.01; }, R"("rel": 0.009)")
                  .passed);
  CHECK(each(
            "x[i] * 50", [](float x) { return std::round(x * 50); }, R"("abs": 0.5001)", R"("random": [-2, 2])", "int")
            .passed);
  const auto rarely_wrong = [](float x) { return x > 1.98F ? 0 : x; };
  CHECK(each("x[i]", rarely_wrong, R"("outliers": 0.01)").passed);
  CHECK_FALSE(each("x[i]", rarely_wrong, R"("outliers": 0.001)").passed);
  CHECK(each("x[i]", rarely_wrong, R"("where": "x[i] < 1.9")").passed);
}

TEST_CASE("NaN matches only NaN, an infinity only itself, and -0 matches 0") {
  for (const std::string tolerance : {"", R"("abs": 1e30)", R"("rel": 10)", R"("ulp": 1e9)"}) {
    CAPTURE(tolerance);
    for (const auto& [reference, got, passes] : {std::tuple{"nan", NAN, true},
                                                 {"nan", 1.0F, false},
                                                 {"1.5", NAN, false},
                                                 {"inf", INFINITY, true},
                                                 {"inf", 3e38F, false},
                                                 {"-inf", INFINITY, false},
                                                 {"3e38", INFINITY, false},
                                                 {"1e39", INFINITY, true},
                                                 {"0", -0.0F, true}}) {
      CAPTURE(reference, got);
      CHECK(each(
                reference, [value = got](float) { return value; }, tolerance)
                .passed == passes);
    }
  }
}

TEST_CASE("a reference wraps into an unsigned type and must fit a signed one") {
  CHECK(each(
            "300", [](float) { return 44; }, "", R"("fill": 0)", "uchar")
            .passed);
  CHECK_SAYS(each(
                 "300", [](float) { return 44; }, "", R"("fill": 0)", "char")
                 .mismatches.at(0)
                 .wanted,
             "does not fit in char");
  CHECK_FALSE(each(
                  "0xffffffffffffffff", [](float) { return -1; }, "", R"("fill": 0)", "long")
                  .passed);
}

TEST_CASE("indices are bound by subscripts and ranges") {
  const Host host(
      R"("y": {"type": "int", "shape": [4, 5], "expr": "10 * i + j"}, "v": {"type": "float4", "shape": 3, "range": true})",
      R"("params": {"k": 2})");
  CHECK(host.check("y[r, c] == 10 * r + c").compared == 20);
  CHECK(host.check("y[r, 0] = 10 * r").compared == 4);
  CHECK(host.check("y[(k)] = 2").compared == 1);
  CHECK(host.check("y[r, c] = y[r, c]", R"("for": "r in 0..4, c in 0..r")").compared == 6);
  CHECK(host.check("v[i] >= 4 * i").compared == 12);
  CHECK(host.check("y[i] < 30").wrong == 5);
  CHECK_SAYS(error_of([&] { (void)host.check("y[k] = 2"); }), "would check one element");
  CHECK_SAYS(error_of([&] { (void)host.check("y[i] == k ? 3 : 4"); }), "binds tighter");
  CHECK_SAYS(error_of([&] { (void)host.check("v[i].x * 2"); }), "not a check");
}

TEST_CASE("min and max do not skip a NaN that the kernel wrote") {
  Host host(buffers(R"("expr": "i == 3 ? nan : i")", 9));
  host.compute("y", [](size_t i) { return i == 3 ? NAN : static_cast<double>(i); });
  CHECK_FALSE(host.check("max(k in 0..9, abs(y[k] - k)) < 1e-6").passed);
  CHECK_FALSE(host.check("min(y) = 0").passed);
  CHECK(host.value("loop(k = 0, m = 0.0; k < 9; k = k + 1, m = max(m, y[k]); m)") == "nan");
  CHECK(host.check("fmax(y[i], 8) = max(x)").passed);
}

}  // namespace clrun::test
