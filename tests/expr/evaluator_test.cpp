// The block evaluator and its planner against plain scalar code.
#include <algorithm>
#include <cmath>
#include <random>

#include "expr/evaluator.hpp"
#include "expr/ir/random.hpp"
#include "support.hpp"

namespace clrun::test {
namespace {

using Variables = std::vector<int64_t>;

/// An expression as text, and as code that walks it for one element. Values stay small, so a double holds them exactly.
struct Term {
  std::string text;
  std::function<double(Variables&)> value;
};

constexpr int64_t data_size = 700;

class Generator {
 public:
  Generator(uint32_t seed, std::vector<double> data) : random_(seed), data_(std::move(data)) {}

  Term integer(int depth) {
    switch (depth == 0 ? pick(2) : 2 + pick(8)) {
      case 0: return constant();
      case 1: return variable();
      case 2: return binary("({} + {})", depth, std::plus());
      case 3: return binary("({} - {})", depth, std::minus());
      case 4:
        return pick(2) == 0 ? binary("min({}, {})", depth, [](double a, double b) { return std::min(a, b); })
                            : binary("({} % 50 * ({} % 50))", depth,
                                     [](double a, double b) { return std::fmod(a, 50) * std::fmod(b, 50); });
      case 5:
        return pick(2) == 0 ? binary("({} < {})", depth, std::less()) : binary("({} == {})", depth, std::equal_to());
      case 6:
        return binary("({1} != 0 ? {0} / {1} : 1)", depth,
                      [](double a, double b) { return b == 0 ? 1 : std::trunc(a / b); });
      case 7:
        return binary("({0} >= 0 && {0} < 700 ? x[{0}] : {1})", depth, [this](double a, double b) {
          return a >= 0 && a < data_size ? data_[static_cast<size_t>(a)] : b;
        });
      case 8:
        return binary("int(floor({} * 0.25 + x[clamp({}, 0, 699)]))", depth, [this](double a, double b) {
          return std::floor(a / 4 + data_[static_cast<size_t>(std::clamp<double>(b, 0, data_size - 1))]);
        });
      default: return bound_ < 4 ? reduction(depth) : variable();
    }
  }

 private:
  size_t pick(size_t count) { return random_() % count; }

  Term constant() {
    const auto value = static_cast<int>(pick(40)) - 8;
    return {fmt::format("({})", value), [value](Variables&) { return value; }};
  }

  Term variable() {
    const size_t which = pick(bound_);
    return {std::string(1, "ijpq"[which]), [which](Variables& at) { return static_cast<double>(at[which]); }};
  }

  template <class Operation>
  Term binary(const char* format, int depth, Operation operation) {
    const Term a = integer(depth - 1);
    const Term b = integer(depth - 1);
    return {fmt::format(fmt::runtime(format), a.text, b.text),
            [=](Variables& at) { return static_cast<double>(operation(a.value(at), b.value(at))); }};
  }

  Term reduction(int depth) {
    const Term first = integer(0);
    const Term end = integer(std::min(depth - 1, 1));
    const size_t which = bound_++;
    const Term body = integer(depth - 1);
    --bound_;
    const bool sums = pick(3) > 0;
    const std::string range = fmt::format("{} in {} % 9..{} % 40, {}", "ijpq"[which], first.text, end.text, body.text);
    return {sums ? fmt::format("sum({})", range) : fmt::format("max(max({}), -99)", range), [=](Variables& at) {
              const auto from = static_cast<int64_t>(first.value(at)) % 9;
              const auto to = static_cast<int64_t>(end.value(at)) % 40;
              double total = sums ? 0 : -99;
              for (int64_t k = from; k < to; ++k) {
                at[which] = k;
                total = sums ? total + body.value(at) : std::max(total, body.value(at));
              }
              return total;
            }};
  }

  std::mt19937 random_;
  std::vector<double> data_;
  size_t bound_ = 2;
};

constexpr const char* data = R"("x": {"type": "int", "shape": 700, "random": [-20, 20]})";

std::vector<double> evaluated(const std::string& expression, const Shape& shape, const std::string& inputs = data) {
  return Host(fmt::format(R"({}, "y": {{"type": "double", "shape": [{}, {}], "expr": "{}"}})", inputs, shape[0],
                          shape[1], expression))
      .values("y");
}

}  // namespace

TEST_CASE("blocks give what a scalar walk gives, on random expressions") {
  const std::vector<double> x = Host(data).values("x");
  for (uint32_t seed = 0; seed < 240; ++seed) {
    // Long rows, short rows and a few elements take different paths.
    const Shape shape = std::array<Shape, 3>{{{2, 530}, {90, 7}, {1, 3}}}[seed % 3];
    Generator generator(seed, x);
    const Term term = generator.integer(3);
    std::vector<double> wanted;
    for (size_t at = 0; at < shape[0] * shape[1]; ++at) {
      Variables variables{static_cast<int64_t>(at / shape[1]), static_cast<int64_t>(at % shape[1]), 0, 0};
      wanted.push_back(term.value(variables));
    }
    CAPTURE(seed, term.text);
    CHECK((evaluated(fmt::format("int(0) + {}", term.text), shape) == wanted));
  }
}

TEST_CASE("each rewrite of a reduction gives what the loop as written gives") {
  // A loop(...) is never rewritten, and its variable has no known range.
  const auto as_loop = [](const char* first, const char* end, const char* term) {
    return fmt::format("loop(k = {}, s = 0; k < ({}); k = k + 1, s = s + ({}); s)", first, end, term);
  };
  const std::initializer_list<std::array<const char*, 3>> sums{{"0", "j + 1", "x[k]"},
                                                               {"j", "600", "x[k] * (i + 1)"},
                                                               {"j / 50 * 50", "j", "x[k] * 0.5"},
                                                               {"j - j % 100", "j - j % 100 + 100", "x[k]"},
                                                               {"0", "700", "x[k] == j - 20"},
                                                               {"0", "700", "x[k] >= j - 30 && x[k] < j - 30"},
                                                               {"0", "700", "x[k] * 0.5 < j - 9"},
                                                               {"0", "700", "x[k] == j ? k * 0.5 : 0"},
                                                               {"0", "700", "(floor(x[k] * 0.25) == j) * x[k]"},
                                                               {"0", "700", "x[k] * i"},
                                                               {"0", "j", "k > 0 ? x[k - 1] : 0"},
                                                               {"0", "j < 500 ? j : 0", "x[k + 200]"}};
  for (const auto& [first, end, term] : sums) {
    CAPTURE(first, end, term);
    CHECK((evaluated(fmt::format("sum(k in {}..{}, {})", first, end, term), {2, 600}) ==
           evaluated(as_loop(first, end, term), {2, 600})));
  }
  const std::string matrices =
      R"("a": {"type": "float", "shape": [260, 270], "random": {"from": [-2, 1, 3]}}, "b": {"type": "float", "shape": [250, 270], "random": {"from": [-1, 2]}})";
  CHECK((evaluated("sum(k in 0..270, 2 * a[i, k] * b[j, k])", {260, 250}, matrices) ==
         evaluated(as_loop("0", "270", "2 * a[i, k] * b[j, k]"), {260, 250}, matrices)));
}

TEST_CASE("nth sorts, and a long sum is shared out") {
  const std::string input = R"("x": {"type": "float", "shape": 200000, "random": [-1, 1]})";
  std::vector<double> sorted = Host(input).values("x");
  std::ranges::sort(sorted);
  CHECK((evaluated("nth(j, k in 0..200000, x[k])", {1, 200000}, input) == sorted));
  CHECK(Host(input).value("sum(k in 0..200000, k + (x[k] > 5))") == "19999900000");
}

TEST_CASE("planned and unplanned evaluation agree on NaN, infinities and signed zeros") {
  const std::initializer_list<std::array<const char*, 4>> reductions{
      {"sum", "0", "700", "s[k] == j ? x[k] : 0"},
      {"sum", "0", "700", "s[k] == j && x[k] > 0 ? log(x[k]) * 0 + 1 : 0"},
      {"sum", "0", "700", "isfinite(x[k]) ? (s[k] == j) * x[k] : 0"},
      {"sum", "0", "700", "(s[k] == j) * x[k]"},
      {"sum", "0", "700", "(s[k] < j ? 2.0 : 0) * x[k]"},
      {"sum", "0", "700", "x[k] <= j ? 0.5 : 0"},
      {"sum", "0", "700", "x[k] == j ? x[k] : 0"},
      {"min", "0", "700", "s[k] == j ? x[k] : 2"},
      {"max", "0", "700", "s[k] != j ? x[j] : x[k]"},
      {"product", "0", "700", "s[k] == j ? x[k] : 1"},
      {"sum", "0", "j + 1", "s[k] / 9 == s[j] / 9 ? x[k] : 0"},
      {"max", "j / 2", "j", "x[k] == x[j] ? s[k] * 0.5 : -1"},
      {"sum", "0", "700", "x[k] < x[j] || (x[k] == x[j] && k < j) ? 1.0 : 0"},
      {"sum", "0", "700", "!(x[k] >= x[j]) ? s[k] * 0.5 : 0"},
      {"sum", "0", "700", "x[k] == j % 7 - 3 && s[k] / 8 == j / 7 ? k * 0.5 : 0"},
      {"sum", "0", "700", "s[k] > j && s[k] <= j + 50 && x[k] != x[j] ? 1.0 : 0"},
      {"sum", "0", "700", "s[k] < j && x[k] < x[j] ? 1.0 : 0"},
      {"sum", "j", "j + j % 90", "x[k]"},
      {"sum", "0", "j", "x[k]"},
      {"product", "j / 2", "j", "sign(x[k]) + x[k] * 0"},
      {"min", "j / 2", "j", "x[k]"},
      {"max", "0", "j", "-abs(x[k])"},
      {"max", "0", "j", "x[k] * nan"}};
  const std::map<std::string, std::pair<const char*, const char*>> steps{{"sum", {"0.0", "t + ({})"}},
                                                                         {"product", {"1.0", "t * ({})"}},
                                                                         {"min", {"inf", "fmin(t, {})"}},
                                                                         {"max", {"-inf", "fmax(t, {})"}}};
  const auto bits = [](const std::vector<double>& values) {
    std::vector<Cell> cells;
    cells.reserve(values.size());
    for (const double value : values) cells.push_back(std::isnan(value) ? -1 : cell_of(value));
    return cells;
  };
  for (const char* special : {"nan", "inf", "-inf", "-0.0"}) {
    for (const int rarity : {2, 150}) {
      const std::string inputs = fmt::format(
          R"json("s": {{"type": "int", "shape": 700, "random": [0, 600]}},
          "x": {{"type": "float", "shape": 700, "expr": "i == 0 || randint(1, {}) == 1 ? {} : randint(-3, 3)"}})json",
          rarity, special);
      for (const auto& [name, first, end, term] : reductions) {
        CAPTURE(special, rarity, name, first, end, term);
        const auto [start, step] = steps.at(name);
        const std::string as_written = fmt::format("loop(k = {}, t = {}; k < ({}); k = k + 1, t = {}; t)", first, start,
                                                   end, fmt::format(fmt::runtime(step), term));
        CHECK((bits(evaluated(fmt::format("{}(k in {}..{}, {})", name, first, end, term), {1, 600}, inputs)) ==
               bits(evaluated(as_written, {1, 600}, inputs))));
      }
    }
  }
}

TEST_CASE("any choice of terms by their keys gives what the loop as written gives") {
  const std::string inputs =
      R"x("a": {"type": "int", "shape": 900, "random": [-9, 9]}, "b": {"type": "long", "shape": 900,
      "expr": "randint(-2, 2) * (1l << 61)"}, "v": {"type": "short", "shape": [900, 2], "random": true})x";
  std::mt19937 random(1);  // NOLINT(cert-*)
  const auto one_of = [&](std::initializer_list<const char*> choices) {
    return choices.begin()[random() % choices.size()];
  };
  const auto test = [&] {
    const std::string key = one_of({"a[k]", "a[k]", "b[k]", "k", "v[k, i]"});
    const std::string query = key == "b[k]" ? "b[j]" : one_of({"a[j]", "a[j]", "j", "j % 5"});
    const char* comparison = one_of({"==", "==", "==", "<", "<=", "!="});
    return random() % 2 == 0 ? key + comparison + query : query + comparison + key;
  };
  for (int round = 0; round < 150; ++round) {
    std::string condition = test();
    for (size_t more = random() % 3; more > 0; --more)
      condition = fmt::format("({}) {} {}", condition, one_of({"&&", "&&", "||"}), test());
    const std::string term =
        fmt::format("{} ? {} : {}", condition, one_of({"1", "v[k, i]", "k"}), one_of({"0", "0", "7", "a[j]", "a[k]"}));
    const std::string first = one_of({"0", "0", "j / 2"});
    const std::string end = one_of({"900", "900", "j + 1"});
    const bool sums = random() % 2 == 0;
    CAPTURE(first, end, term, sums);
    CHECK((evaluated(fmt::format("{}(k in {}..{}, {})", sums ? "sum" : "min", first, end, term), {2, 900}, inputs) ==
           evaluated(fmt::format("loop(k = {}, t = {}; k < {}; k = k + 1, t = {}); t)", first, sums ? 0 : 9999, end,
                                 (sums ? "t + (" : "min(t, ") + term),
                     {2, 900}, inputs)));
  }
}

TEST_CASE("convolutions and triangles as matrix products leave out what is written as left out") {
  for (const char* odd : {"1", "inf"}) {
    const std::string inputs =
        fmt::format(R"x("x": {{"type": "float", "shape": [60, 1500], "random": {{"from": [-2, 1, 3]}}}},
        "w": {{"type": "float", "shape": [64, 60, 3], "expr": "i + j + k == 0 ? {} : randint(1, 4)"}})x",
                    odd);
    const auto same = [&](const std::string& ranges, const std::string& term, const std::string& as_loop) {
      CAPTURE(odd, ranges, term);
      CHECK((evaluated(fmt::format("sum({}, {})", ranges, term), {64, 1500}, inputs) ==
             evaluated(
                 fmt::format("loop(m = 0, t = 0.0; m < 180; m = m + 1, t = t + (let c = m / 3; let r = m % 3; {}); t)",
                             as_loop.empty() ? term : as_loop),
                 {64, 1500}, inputs)));
    };
    same("c in 0..60, r in 0..3", "j + r > 0 && j + r <= 1500 ? x[c, j + r - 1] * w[i, c, r] : 0", "");
    same("c in 59 - j / 26..60, r in 0..3", "x[c, j] * w[i, c, r]", "c >= 59 - j / 26 ? x[c, j] * w[i, c, r] : 0");
  }
}

TEST_CASE("the quick way to a random float gives the same bits") {
  for (const auto& [low, high] :
       {std::pair{0.0, 1.0}, {-1.0, 0.0}, {-3.3, -3.2999997}, {5.0, 5.0}, {0.0, 3e-45}, {-3e38, 3e38}}) {
    Graph graph;
    const Ref index = graph.counter("", 3000);
    const Ref quick = uniform_real_at(graph, 9, index, graph.real(low), graph.real(high), Scalar::f32);
    const Ref plain = uniform_real(graph, random_bits(graph, 9, index), graph.real(low), graph.real(high), Scalar::f32);
    const Ref differ =
        graph.apply("!=", {graph.apply("$bits", {quick}, Scalar::f64), graph.apply("$bits", {plain}, Scalar::f64)});
    CAPTURE(low, high);
    CHECK_FALSE(Evaluator(graph).compile({{index}}, {differ}, Faults::stop).total_exceeds(0));
  }
}

TEST_CASE("the interior and the edges of a step make up the whole") {
  for (const char* index : {"(j + 129) % 131", "j + 3 & 127", "clamp(j - 2, 0, 130)"}) {
    Host host(R"("y": {"type": "int", "shape": [130, 131], "expr": "1000 * i + j"})");
    const std::vector<double> moved =
        evaluated(fmt::format("1000 * i + (let m = {0}; let j = m; {0})", index), {130, 131});
    host.compute("y", [&](size_t at) { return moved[at]; });
    CAPTURE(index);
    CHECK(host.check(fmt::format("y[i, j] = y[i, {}]", index), R"("repeat": 2)").passed);
  }
}

TEST_CASE("factors are not regrouped where that would overflow") {
  const std::vector<double> product = evaluated("sum(k in 0..270, a[i, k] * b[j, k] * a[i, k])", {260, 250},
                                                R"("a": {"type": "double", "shape": [260, 270], "fill": 1e200},
                                                   "b": {"type": "double", "shape": [250, 270], "fill": 1e-200})");
  CHECK(std::fabs(product[0] / 270e200 - 1) < 1e-12);
}

TEST_CASE("no simplification or plan hides a fault") {
  const Host host(data);
  CHECK_SAYS(host.value("sum(k in 0..min(x[700], 0), 1.0)"), "out of range");
  CHECK_SAYS(host.value("nth(0, k in 0..0, x[k])"), "out of range");
  CHECK_SAYS(error_of([] { evaluated("sum(k in 0..700, x[k + 1] == j)", {2, 600}); }), "index 700");
  CHECK_SAYS(error_of([] { evaluated("sum(k in x[j + 200]..x[j + 200] + 9, 0.5)", {2, 600}); }), "index 700");
  CHECK(evaluated("j < 500 ? count(k in 0..700, k == c[j + 200]) : 1", {2, 600},
                  R"("c": {"type": "uchar", "shape": 700, "random": true})") == std::vector<double>(1200, 1));
}

TEST_CASE("a value that is computed twice equals itself") {
  const std::string points = R"("p": {"type": "float", "shape": [301, 40], "random": true})";
  const auto distance = [](const char* k) { return fmt::format("sum(e in 0..40, exp(p[j, e] * p[e, {}]))", k); };
  const std::string nearest = fmt::format("count(k in 0..7, {} == min(m in 0..7, {}))", distance("k"), distance("m"));
  CHECK((evaluated(nearest, {1, 301}, points) == std::vector<double>(301, 1)));
}

}  // namespace clrun::test
