#include <algorithm>

#include "job/cases.hpp"
#include "job/checked_job.hpp"
#include "job/read/json.hpp"
#include "job/read/reader.hpp"
#include "job/schema.hpp"
#include "source/text/defines.hpp"
#include "support.hpp"

namespace clrun::test {
namespace {

std::string refusal(const std::string& text) {
  return error_of([&] { job_from(text); });
}

std::string launch_refusal(const std::string& members) {
  return refusal(fmt::format(R"({{"code": "", "global": 1, {}}})", members));
}

std::vector<double> contents(const std::string& buffer, uint64_t seed = 0) {
  return Host(fmt::format(R"("x": {{{}}})", buffer), R"("structs": {"P": {"a": "char", "b": "float2"}})", seed)
      .values("x");
}

std::string params_text(const Constants& params) {
  return join(params, " ", [](const Constant& param) { return param.value.literal(); });
}

}  // namespace

TEST_CASE("bad JSON is refused with its place and cause") {
  CHECK_SAYS(refusal("{\n  \"code\": \"\", // é\n  \"seed\": 1, /* */\n}"),
             "job.json:3:12: JSON allows no trailing comma");
  CHECK_SAYS(refusal(R"({"code": ["", ]})"), "job.json:1:13: JSON allows no trailing comma");
  CHECK_SAYS(refusal(R"({"code": "é", "code": ""})"), "job.json:1:15: the key \"code\" is repeated");
  CHECK_SAYS(refusal("{\"seed\": 1\n \"code\": \"\"}"), "job.json:2:2: bad JSON");
  CHECK_SAYS(refusal("{\"seed\": 1\n \"code\": \"\"}"), "is a comma missing");
  CHECK_SAYS(refusal("{'code': ''}"), "straight double quotes");
  CHECK_SAYS(refusal(R"({"code": "")"), "closing bracket is missing");
  for (const char* text : {R"({"source": "C:\Users\k.cl"})", R"({"source": "my\util.cl"})"})
    CHECK_SAYS(refusal(text), "takes a backslash for an escape");
  CHECK_SAYS(refusal(""), "holds no job");
  CHECK_SAYS(refusal(std::string(100'000, '[')), "nests deeper than 64");
}

TEST_CASE("a bad job is refused with its place and a suggestion") {
  CHECK_SAYS(refusal(R"({"version": 2, "new": 1})"), "format version 2");
  CHECK_SAYS(refusal(R"({"Source": "x.cl"})"), "job.json:1:2: unknown key \"Source\"; did you mean 'source'?");
  CHECK_SAYS(refusal(R"({"source": "missing.cl"})"), "job.json:1:12: there is no file missing.cl");
  CHECK_SAYS(refusal(R"({"code": "", "expect": "1 = 1"})"), "needs \"global\"");
  const std::initializer_list<std::pair<const char*, const char*>> cases{
      {R"("buffers": {"x": {"type": "float", "size": 1}})", "did you mean 'shape'"},
      {R"("buffers": {"x": {"type": "flaot", "shape": 1}})", "did you mean 'float'"},
      {R"("buffers": {"x": {"type": "int", "shape": 1.5}})", "whole number"},
      {R"("buffers": {"x": {"type": "int", "shape": ["1 << 40", "1 << 40"]}})", "the limit for one buffer"},
      {R"("buffers": {"x": {"type": "int", "shape": 1, "range": [0, 9]}})", "ambiguous"},
      {R"("buffers": {"x": {"type": "int", "shape": 1, "fill": 1, "random": true}})", "keep one"},
      {R"("buffers": {"x": {"type": "int", "values": [[1, 2], [3]]}})", "not of the same size"},
      {R"("params": {"i": 1}, "buffers": {"x": {"type": "int", "shape": 1, "expr": "i"}})", "both an index"},
      {R"("params": {"a": "b", "b": 1})", "job.json:1:44: unknown name 'b'"},
      {R"("params": {"N": 1}, "sweep": {"n": [1]})", "did you mean 'N'"},
      {R"("buffers": {"x": {"type": "int", "shape": 1, "fill": [[]]}})", "empty list"},
      {R"("buffers": {"x": {"type": "int", "shape": 1, "random": [0, "typo"]}})", "unknown name 'typo'"},
      {R"x("buffers": {"x": {"type": "int", "values": [1, "int2(1, 2)"]}})x", "2 lanes"},
      {R"("local": [1, 1])", "has 2 dimensions"},
      {R"("options": "-w -D")", "bare -D"},
      {R"("requires": "fp64")", "cl_khr_fp64"},
      {R"("steps": [])", "belongs in a step"},
      {R"("expect": {"that": "1 < 2", "ulp": 1})", "two sides"}};
  for (const auto& [members, says] : cases) CHECK_SAYS(launch_refusal(members), says);
  CHECK_SAYS(refusal(R"({"code": "", "steps": [{"if": 0, "global": "typo"}]})"), "unknown name 'typo'");
}

TEST_CASE("a param that would take hours to compute is refused", "[long]") {
  for (const char* value :
       {"sum(k in 0..1 << 40, k * k)", "sum(a in 0..100000, loop(k = 0; k < 900000; k = k + 1; k + a))"})
    CHECK_SAYS(launch_refusal(fmt::format(R"("params": {{"N": "{}"}})", value)), "the limit for a param");
}

TEST_CASE("loops that are sure to take too many turns are refused before the first") {
  const auto loops = [](const char* outer, const char* inner = R"("description": "")") {
    return refusal(fmt::format(R"x({{"code": "", "functions": {{"twice(x)": "2 * x"}},
        "steps": [{{"for": "{}", "steps": [{{{}, "steps": [{{"global": 1}}]}}]}}]}})x",
                               outer, inner));
  };
  CHECK_SAYS(loops("a in 0..100000, b in 0..100000"), "at least 10000100000 turns");
  CHECK_SAYS(loops("a in 0..100000", R"x("for": "b in 0..twice(50000)")x"), "at least 10000100000 turns");
  CHECK_SAYS(loops("a in 0..100000", R"("for": "b in 0..a")"), "the limit is 10000000");
  CHECK_SAYS(loops("a in 0..100000", R"("if": "1 < 2", "for": "b in 10000..a")"), "the limit is 10000000");
  CHECK(loops("a in 0..1000000", R"("for": "b in 0..9")") == "no error");
  CHECK(loops("a in 0..100000", R"x("for": "b in 0..(a == 0 ? 100000 : 1)")x") == "no error");
  CHECK(loops("a in 0..100000", R"("if": "a == 0", "for": "b in 0..100000")") == "no error");
  CHECK(loops("a in 5..0", R"("for": "b in 0..100000000")") == "no error");
}

TEST_CASE("a shape that follows from data is not refused beforehand") {
  CHECK(launch_refusal(R"x("buffers": {"n": {"type": "int", "values": [8]}, "a": {"type": "int", "shape": "n[0]"},
      "b": {"type": "int", "shape": ["sqrt(len(a) * 2)", "1 << (len(a) - 5)"]}})x") == "no error");
}

TEST_CASE("many names are told apart") {
  std::string params = R"("p0": 0)";
  for (int i = 1; i < 40'000; ++i) params += fmt::format(R"(, "p{}": "p{} + 1")", i, i - 1);
  const Job job = job_from(fmt::format(R"({{"code": "", "params": {{{}}}}})", params));
  Constants values = resolve_params(job, {});
  CHECK(values.find("p39999")->value.cell == 39'999);
  values.push_back({"p7", Number::integer(-1)});
  CHECK(values.find("p7")->value.cell == 7);
  values.pop_back();
  values.pop_back();
  CHECK((values.contains("p7") && !values.contains("p39999")));
}

TEST_CASE("the analysis finds which buffers a check among the steps reads as they were") {
  const Job job = job_from(R"({"code": "", "expect": "y[i] = before.z[i]",
      "buffers": {"x": {"type": "int", "values": [1]}, "y": {"type": "int", "shape": 1}, "z": {"type": "int", "values": [1]}},
      "steps": [{"global": 1}, {"if": 0, "expect": "y[i] = x[i] + after.z[i]"}]})");
  CHECK(CheckedJob(job, {}).read_before_launch == Strings{"x"});
}

TEST_CASE("initialisers give the values that they say") {
  using Values = std::vector<double>;
  CHECK(contents(R"("type": "int3", "shape": 2, "fill": [1, 2])") == Values{1, 2, 1, 2, 1, 2});
  CHECK(contents(R"("type": "float2", "shape": 2, "range": {"start": 1, "step": -0.5})") == Values{1, 0.5, 0, -0.5});
  CHECK(contents(R"("type": "int2", "values": [[1, 2], [3, "2 + 2"]])") == Values{1, 2, 3, 4});
  CHECK(contents(R"("type": "P", "values": [{"b": [1, 2]}, {"a": 3, "b": 4}])") == Values{0, 1, 2, 3, 4, 4});
  CHECK(contents(R"("type": "uchar", "shape": [2, 2], "expr": "255 * i + j")") == Values{0, 1, 255, 0});
  CHECK_SAYS(error_of([] { contents(R"("type": "uchar", "shape": 1, "fill": 256)"); }), "does not fit in uchar");
  CHECK_SAYS(error_of([] { contents(R"("type": "int", "shape": 3, "values": [1, 2])"); }), "2 values");
  CHECK_SAYS(error_of([] { contents(R"("type": "int", "shape": 3, "random": [2, 1])"); }), "cannot lie between");
}

TEST_CASE("random data keeps to its range, and depends on the seed and the index alone") {
  const auto integers = contents(R"("type": "char", "shape": 1000, "random": [-2, 2])");
  CHECK((std::ranges::min(integers) == -2 && std::ranges::max(integers) == 2));
  CHECK(std::ranges::max(contents(R"("type": "half", "shape": 100000, "random": true)")) < 1);
  const auto few = contents(R"("type": "int", "shape": 4, "random": true)");
  CHECK(std::ranges::equal(
      few, std::span<const double>(contents(R"("type": "int", "shape": 300000, "random": true)")).first(4)));
  CHECK(few != contents(R"("type": "int", "shape": 4, "random": true)", 1));
  // Users' jobs depend on these very values.
  CHECK(few == std::vector<double>{3, 69, 1, 23});

  const Host normal(R"("x": {"type": "float", "shape": 100000, "random": {"mean": 3, "stddev": 2}})");
  CHECK(normal.value("abs(sum(x) / 1e5 - 3) < 0.03 && abs(sum(k in 0..1e5, pow(x[k] - 3, 2)) / 1e5 - 4) < 0.1") == "1");
}

TEST_CASE("overrides beat a sweep, derived params follow, and constraints choose") {
  const Job job = job_from(
      R"({"code": "", "params": {"N": 1e3, "F": 2.0, "M": "N / F", "K": 1}, "sweep": {"N": [1, 2], "K": [1, 2]}, "constraints": ["K <= N"]})");
  CHECK(params_text(resolve_params(job, {})) == "1000 2.0 500.0 1");
  CHECK(cases_of(job, job.sweep, {}).size() == 3);
  const std::vector<Case> cases = cases_of(job, job.sweep, overrides_from(job, Settings{{"N", "8e0"}, {"F", "4"}}));
  REQUIRE(cases.size() == 2);
  CHECK(params_text(cases[1].params) == "8 4.0 2.0 2");
}

TEST_CASE("a define is evaluated only if it is an expression over params") {
  const Job job = job_from(R"x({"code": "", "params": {"N": 9, "F": 0.5},
      "defines": {"A": "N / 2", "B": "F * 2", "C": "0.5f", "D": "unsigned int", "E": null, "G": "M_PI", "H(x)": "(x * N)", "I": 1.50, "J": "float4"}})x");
  CHECK(define_lines(job, job.program, resolve_params(job, {})) ==
        "#define A 4\n#define B 1.0f\n#define C 0.5f\n#define D unsigned int\n#define E 1\n#define G M_PI\n#define "
        "H(x) (x * N)\n#define I 1.50\n#define J float4\n");
}

TEST_CASE("a computed define is a double only in a job of doubles") {
  const auto defines = [](const char* type) {
    const Job job = job_from(
        fmt::format(R"({{"code": "", "global": 1, "params": {{"N": 4}}, "defines": {{"A": "1.0 / N", "B": "1.0f / N"}},
        "buffers": {{"x": {{"type": "double", "shape": 1}}, "y": {{"type": "{}", "shape": 1}}}}}})",
                    type));
    return define_lines(job, job.program, resolve_params(job, {}));
  };
  CHECK(defines("double") == "#define A 0.25\n#define B 0.25f\n");
  CHECK(defines("float") == "#define A 0.25f\n#define B 0.25f\n");
}

TEST_CASE("the schema has the keys that the parser has") {
  const Json schema = parse_json(std::make_shared<const TextFile>("schema", std::string(job_schema())));
  const auto same = [](const Json& object, const Strings& keys) {
    return std::ranges::is_permutation(names_of(object.at("properties").items), keys);
  };
  const Json& parts = schema.at("$defs");
  CHECK(same(schema, joined({keys::job, keys::program, keys::launch})));
  CHECK(same(parts.at("buffer"), joined({keys::buffer, keys::initialiser})));
  CHECK(same(parts.at("check"), keys::check));
  CHECK(same(parts.at("rule"), keys::rule));
  CHECK(same(parts.at("captured"), joined({keys::captured, keys::program})));
  CHECK(same(parts.at("reference"), joined({keys::reference, keys::launch, keys::program})));
  CHECK(same(parts.at("step"), joined({keys::step, keys::launch, keys::program, keys::initialiser})));
  const Json& image = parts.at("buffer").at("properties").at("image").at("properties");
  CHECK(std::ranges::equal(image.at("order").at("enum").items, channel_orders(), {}, &Json::text, &ChannelOrder::name));
  CHECK(std::ranges::equal(image.at("format").at("enum").items, channel_formats(), {}, &Json::text,
                           &ChannelFormat::name));
}

}  // namespace clrun::test
