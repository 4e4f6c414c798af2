#include "support.hpp"

namespace clrun::test {
namespace {

using Cases = std::initializer_list<std::pair<const char*, const char*>>;

const Host& host() {
  static const Host shared(
      R"json(
      "x": {"type": "int", "shape": [2, 3], "range": {"start": 1}},
      "u": {"type": "uint", "values": [4294967295, 1]},
      "c": {"type": "uchar", "values": [200, 129]},
      "big": {"type": "ulong", "values": ["0xffffffffffffffff", 2]},
      "v": {"type": "float4", "shape": 2, "range": true},
      "b": {"type": "Body", "shape": 2, "expr": {"pos": [1, 2, "i"], "near": "10 * i + 1"}})json",
      R"json("params": {"N": 7, "F": 4.0, "pi": 3}, "structs": {"Body": {"pos": "float3", "mass": "float", "near": "int[3]"}},
      "functions": {"at(r, c)": "x[clamp(r, 0, 1), clamp(c, 0, 2)]", "first(of)": "of[0]", "again(n)": "again(n)", "N(a)": "a + 1"})json");
  return shared;
}

void check_values(Cases cases) {
  for (const auto& [expression, value] : cases) {
    CAPTURE(expression);
    CHECK(host().value(expression) == value);
  }
}

}  // namespace

TEST_CASE("operators and literals are C's") {
  check_values({{"1 + 2 * 3 << 1 | 1", "15"},
                {"7 / 2", "3"},
                {"-7 / 2", "-3"},
                {"-7 % 3", "-1"},
                {"7 / 2.0", "3.5"},
                {"010 + 0x10 + 0b10", "26"},
                {"1 << 40", "1099511627776"},
                {"0.1f", "0.10000000149011612"},
                {"!3 + ~0", "-1"},
                {"1 ? 2 : 3 ? 4 : 5", "2"},
                {"2147483647 + 1", "2147483648"},
                {"0xffffffff + 1", "0"},
                {"-9223372036854775808", "-9223372036854775808"},
                {"(int)2.9 + (float)(1) / 2", "2.5"},
                {"pi", "3"},
                {"N(N)", "8"},
                {"N / 2 * 1.0", "3"},
                {"let a = 2, b = a * a; a + b", "6"},
                {"round_up(F * 25, 64)", "128"},
                {"ceil_div(-7, 2)", "-3"},
                {"x[F / 2]", "3"}});
}

TEST_CASE("unsigned values wrap, and integer functions use the declared width") {
  check_values({{"u[0] + 1", "0"},
                {"u[0] * u[0]", "1"},
                {"u[1] << 33", "2"},
                {"-u[1]", "4294967295"},
                {"u[0] > -1", "0"},
                {"c[0] + c[1]", "329"},
                {"uchar(c[0] + c[1])", "73"},
                {"big[0] / big[1]", "9223372036854775807"},
                {"big[0] > big[1]", "1"},
                {"big[0] >> 63", "1"},
                {"max(big)", "18446744073709551615"},
                {"sum(u)", "4294967296"},
                {"rotate(c[1], 1)", "3"},
                {"rotate(u[1], -1)", "2147483648"},
                {"clz(c[0])", "0"},
                {"clz(u[1])", "31"},
                {"popcount(char(-1))", "8"},
                {"add_sat(c[0], 100)", "255"},
                {"sub_sat(u[1], 2)", "0"},
                {"mul_hi(u[0], u[0])", "4294967294"},
                {"mul_hi(big[0], big[0])", "18446744073709551614"},
                {"mad_sat(big[0], big[0], 1)", "18446744073709551615"},
                {"mad_hi(u[0], 4, 1)", "4"},
                {"hadd(u[0], u[0])", "4294967295"},
                {"rhadd(c[0], c[1])", "165"},
                {"abs_diff(u[1], u[0])", "4294967294"},
                {"upsample(c[1], c[0])", "33224"},
                {"mad24(2, 3, 4)", "10"},
                {"as_uint(1.0)", "1065353216"},
                {"as_float(0x40000000)", "2"},
                {"as_int(u[0])", "-1"},
                {"half(2049)", "2048"},
                {"int(-2.7)", "-2"},
                {"convert_uchar_sat(300.0)", "255"},
                {"convert_int_rte(2.5)", "2"},
                {"bitselect(12, 3, 5)", "9"}});
}

TEST_CASE("math functions have OpenCL's meanings") {
  check_values({{"sinpi(1e15)", "0"},
                {"cospi(3)", "-1"},
                {"rootn(-8, 3)", "-2"},
                {"fract(-0.25)", "0.75"},
                {"round(2.5) + rint(2.5)", "5"},
                {"fmax(nan, 1)", "1"},
                {"maxmag(-3, 2)", "-3"},
                {"mix(2, 4, 0.25)", "2.5"},
                {"smoothstep(0, 2, 1)", "0.5"},
                {"step(1, 0.5)", "0"},
                {"sign(-4)", "-1"},
                {"ldexp(3, 2)", "12"},
                {"ilogb(9)", "3"},
                {"frexp(12)", "0.75"},
                {"nextafter(1.0, 2) - 1", "1.1920928955078125e-07"},
                {"remainder(7, 4)", "-1"},
                {"native_sqrt(9)", "3"},
                {"pown(2, -2)", "0.25"},
                {"abs(-1.5)", "1.5"},
                {"isnan(nan(0))", "1"}});
  for (const char* name :
       {"acos",  "acosh", "acospi", "asin",    "asinh", "asinpi", "atan",  "atanh",     "atanpi", "cbrt",
        "ceil",  "cos",   "cosh",   "degrees", "erf",   "erfc",   "exp",   "exp2",      "exp10",  "expm1",
        "fabs",  "floor", "lgamma", "log",     "log2",  "log10",  "log1p", "logb",      "modf",   "radians",
        "rsqrt", "sinh",  "tan",    "tanh",    "tanpi", "tgamma", "trunc", "half_recip"}) {
    CAPTURE(name);
    CHECK(host().value(fmt::format("isfinite({0}(0.25)) || isfinite({0}(1.25))", name)) == "1");
  }
}

TEST_CASE("subscripts, lanes, fields, reductions and loops") {
  check_values({{"x[1, 2] + x[1][0] + x[1]", "12"},
                {"at(-1, 9)", "3"},
                {"first(x)", "1"},
                {"len(x) * 10 + len(x, 1)", "63"},
                {"len(x, -1) * 10 + len(x, -2)", "32"},
                {"stride(x, 0) * 10 + stride(x, -1)", "31"},
                {"byte_stride(x, 0)", "12"},
                {"v[1].y + v[0].s3", "8"},
                {"v[1].wx * 2", "14 8"},
                {"dot(v[0], v[1])", "38"},
                {"b[1].pos.z + b[1].near[2] + b[0].mass", "12"},
                {"sum(k in 0..3, b[1].near[k])", "33"},
                {"sum(v)", "28"},
                {"product(x)", "720"},
                {"sum(r in 0..2, c in 0..r + 1, x[r, c])", "10"},
                {"count(k in 0..6, x[k] % 2)", "3"},
                {"any(k in 0..0, 1) + 2 * all(k in 0..0, 0)", "2"},
                {"min(k in 2..6, x[k])", "3"},
                {"nth(1, k in 0..6, -x[k])", "-5"},
                {"nth(4, r in 0..2, c in 0..3, x[r, c])", "5"},
                {"nth(0, k in 0..2, big[k])", "2"},
                {"loop(n = 27, s = 0; n != 1; n = n & 1 ? 3 * n + 1 : n / 2, s = s + 1; s)", "111"},
                {"loop(a = 0, b = 1, t = 0; t < 10; a = b, b = a + b, t = t + 1; a)", "55"},
                {"loop(s = 0, t = 0; t < 3; s = s + v[1] / 2, t = t + 1; s)", "6 7.5 9 10.5"}});
}

TEST_CASE("the branch that is not taken does not fault") {
  check_values({{"x[0] > 1 && x[99]", "0"},
                {"x[0] || 1 / (x[0] - 1)", "1"},
                {"x[0] > 1 ? x[-1] : 5", "5"},
                {"sum(k in 0..6, k > 0 ? x[k] - x[k - 1] : 0)", "5"},
                {"sum(k in 0..x[0] - 1, x[99])", "0"},
                {"x[0] ? 1 : loop(n = 0; 1; n = n; n)", "1"},
                {"x[0] ? 1 : sum(k in 0..1 << 50, x[k])", "1"},
                {"long(1ul << 63) / -x[0]", "-9223372036854775808"}});
}

TEST_CASE("mistakes are named") {
  const Cases cases{{"1 / 3 * 1.0", "integer division"},
                    {"1 / N + 0.5", "integer division"},
                    {"2.0 ^ 2", "pow"},
                    {"2 ** 3", "pow"},
                    {"1.5 % 2", "fmod"},
                    {"0 <= N <= 9", "do not chain"},
                    {"sqr(2)", "did you mean 'sqrt'"},
                    {"bigg[0]", "did you mean 'big'"},
                    {"b[0].mas", "did you mean 'mass'"},
                    {"v[0].s4", "no '.s4'"},
                    {"x[0, 0, 0]", "2 dimensions"},
                    {"x + 1", "whole buffer"},
                    {"x(1)", "x is a buffer"},
                    {"x[v[0].x]", "int(...)"},
                    {"sum(k in 0..7, x[k])", "index 6 is out of range: x has 6 elements, at k = 6"},
                    {"0 * (7 / (x[0] - 1))", "division by zero"},
                    {"again(1)", "calls itself"},
                    {"pow(2)", "takes 2 arguments"},
                    {"1 << 63", "does not fit"},
                    {"99999999999999999999", "64 bits"},
                    {"09", "octal"},
                    {"(1 + 2", "ends where ')'"},
                    {"rand(0, 1)", "only in a buffer's"},
                    {"nth(6, k in 0..6, x[k])", "out of range"},
                    {"v[0] + v[0].xy", "4 lanes and another 2"}};
  for (const auto& [expression, says] : cases) CHECK_SAYS(host().value(expression), says);
  CHECK_SAYS(host().value("1 + $"), "    1 + $\n        ^");
  CHECK_SAYS(host().value(std::string(100'000, '(')), "nests deeper");
  CHECK_SAYS(host().value(join(Strings(100'000, "1"), "+")), "nests deeper");
  CHECK_SAYS(host().value("loop(n = 0; 1; n = n + 1; n)"), "has not ended");
}

TEST_CASE("functions follow OpenCL C at their edges") {
  check_values({{"convert_ulong_sat(-5.0)", "0"},
                {"convert_ulong_sat(1e30)", "18446744073709551615"},
                {"convert_float_rtz(16777219) - 16777216", "2"},
                {"convert_float_rtp(16777217) - 16777216", "2"},
                {"convert_half_rtn(-1e-9)", "-5.960464477539063e-08"},
                {"select(int2(1, 2), int2(3, 4), int2(1, -1))", "1 4"},
                {"select(int2(1, 2), int2(3, 4), uchar2(127, 128))", "1 4"},
                {"select(v[0], v[1], v[0] > 1 && !isnan(v[0]))", "0 1 6 7"},
                {"select(1, 2, 1)", "2"},
                {"as_uchar4(0x04030201)", "1 2 3 4"},
                {"as_short2(u[0])", "-1 -1"},
                {"as_uint(uchar4(1, 2, 3, 4))", "67305985"},
                {"as_float2(as_ulong(v[1].xy))", "4 5"},
                {"as_uint(v[0].xy)", "0 1065353216"},
                {"bitselect(1.5, -1.0, -0.0)", "-1.5"},
                {"fract(-1e-10) < 1 && float(fract(-1e-10)) < 1", "1"},
                {"isnan(powr(-2, 2)) && isnan(powr(0, 0)) && isnan(powr(1, inf))", "1"},
                {"isnan(rootn(-inf, 2))", "1"},
                {"length(double2(3e200, 4e200)) / 1e200", "5"},
                {"normalize(float3(inf, 2, 0))", "1 0 0"},
                {"cross(float4(1, 0, 0, 9), float4(0, 1, 0, 9))", "0 0 1"},
                {"abs_diff(long(-1ul << 63), 1l << 62) > 0", "1"},
                {"clz(abs(char(c[0] - 72)))", "0"},
                {"ctz(c[0]) + ctz(u[1] - 1)", "35"},
                {"1 / sinpi(1.0) + 1 / sinpi(2.0)", "inf"},
                {"1 / sign(-0.0) + 1 / modf(-2.0)", "-inf"},
                {"isunordered(1, nan) + islessgreater(1, nan)", "1"}});
}

TEST_CASE("a failed check says where the language is not OpenCL C") {
  const auto note = [](const char* that) { return join(host().check(that).notes); };
  CHECK_SAYS(note("v[i] = v[i] < 3"), "gives 1 in a reference");
  CHECK_SAYS(note("v[i] = convert_uchar4(v[i]) + 250"), "widened");
  CHECK_SAYS(note("v[i] = convert_int4(v[i]) ? 9 : 8"), "top bit");
  CHECK_SAYS(note("x[i] = x[i] << 31"), "shifted as a long");
  CHECK(note("v[i] = v[i] < 3 && v[i] > 0 ? 9 : c[0] << 2").empty());
}

TEST_CASE("a further subscript picks a lane") {
  check_values(
      {{"v[1][2]", "6"}, {"sum(c in 0..4, v[1][c] * c)", "38"}, {"(2 * v[1])[3]", "14"}, {"b[1].pos[2]", "1"}});
  CHECK_SAYS(host().value("v[0][4]"), "float4");
  CHECK_SAYS(host().value("N[0]"), "takes a subscript");
  const Host grid(R"json("in": {"type": "int2", "shape": [2, 3], "range": true}, "y": {"type": "int2", "shape": 3},
      "y_after": {"type": "int2", "values": [[6, 7], [8, 9], [10, 0]]})json");
  CHECK(grid.value("max(-in[1][2][1], -99)") == "-11");
  const CheckResult result = grid.check("y[i][c] = in[1][i][c]");
  CHECK(std::pair(result.compared, result.wrong) == std::pair<uint64_t, uint64_t>(6, 1));
  CHECK(result.mismatches.at(0).element == "y_after[2].y");
}

TEST_CASE("the next free index letters run over a struct's arrays") {
  const std::string structs =
      R"json("structs": {"L": {"id": "int", "w": "int[2]"}, "C": {"near": "L[2]", "m": "int[2][2]"}})json";
  const std::string cells = R"json("c": {"type": "C", "shape": 2,
      "expr": {"near": {"id": "10 * i + j", "w": "10 * j + k"}, "m": ["j", "5 + j"]}})json";
  CHECK(Host(cells, structs).values("c") ==
        std::vector<double>{0, 0, 1, 1, 10, 11, 0, 1, 5, 6, 10, 0, 1, 11, 10, 11, 0, 1, 5, 6});
  CHECK(Host(cells, structs + R"(, "params": {"k": 7})").value("c[0].near[1].w[0]") == "17");
}

}  // namespace clrun::test
