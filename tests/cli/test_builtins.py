"""Every built-in function of the references against the driver's, over edge values."""

import itertools

import pytest
from conftest import UNSANITIZED, results

pytestmark = UNSANITIZED
REALS = ["0.0", "-0.0", 1, -1, 0.5, -0.5, 1.5, 2, -2, 2.5, 3, -3, 0.1, -0.9, 7.25, 100, -100, 1e-10, -1e-10, 1e-30,
         8388607.5, 16777216, 1e10, -1e10, 1e30, "FLT_MAX", "-FLT_MAX", "FLT_MIN", "inf", "-inf", "nan"]
OF_ONE = """acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi degrees erf erfc exp exp10
    exp2 expm1 fabs floor lgamma log log10 log1p log2 logb radians rint round rsqrt sign sin sinh sinpi sqrt tan tanh
    tanpi tgamma trunc isfinite isinf isnan isnormal signbit ilogb convert_uchar_sat convert_short_sat_rte
    convert_int_sat_rtp convert_uint_sat_rtn convert_long_sat convert_ulong_sat""".split()
OF_TWO = """atan2 atan2pi copysign fdim fmax fmin fmod hypot maxmag minmag nextafter pow powr remainder step isequal
    isnotequal isgreater isgreaterequal isless islessequal islessgreater isordered isunordered""".split()
FINITE = "isfinite(a) && isfinite(b) && fabs(a) < 1e15 && fabs(b) < 1e15"
# What the reference says, what the kernel says if that differs, and where the specification defines the result.
REAL_CALLS = [(f"{name}(a)", None, None) for name in OF_ONE] + [(f"{name}(a, b)", None, None) for name in OF_TWO] + [
    ("fract(a)", "fract(a, &whole)", None),
    ("modf(a)", "modf(a, &whole)", None),
    ("frexp(a)", "frexp(a, &part)", None),
    ("sincos(a)", "sincos(a, &whole)", None),
    ("remquo(a, b)", "remquo(a, b, &part)", None),
    ("ldexp(a, n)", None, None),
    ("pown(a, n)", None, None),
    ("rootn(a, n)", None, None),
    ("fma(a, b, a)", None, None),
    ("bitselect(a, b, float(-0.0))", "bitselect(a, b, -0.0f)", None),
    ("mad(a, b, a)", None, FINITE),
    ("max(a, b)", None, FINITE),
    ("min(a, b)", None, FINITE),
    ("clamp(a, -1, 2)", "clamp(a, -1.0f, 2.0f)", None),
    ("mix(a, b, 0.25)", "mix(a, b, 0.25f)", FINITE),
    ("smoothstep(-1, 3, a)", "smoothstep(-1.0f, 3.0f, a)", FINITE),
    ("dot(float2(a, b), float2(b, 3))", "dot((float2)(a, b), (float2)(b, 3))", FINITE),
    ("cross(float3(a, b, 1), float3(2, a, b)).y", "cross((float3)(a, b, 1), (float3)(2, a, b)).y", FINITE),
    ("length(float2(a, b))", "length((float2)(a, b))", "a == a && b == b"),
    ("distance(float2(a, 1), float2(2, b))", "distance((float2)(a, 1), (float2)(2, b))", "a == a && b == b"),
    ("normalize(float2(a, b)).x", "normalize((float2)(a, b)).x", None),
    ("as_ushort2(a).y", None, "a == a"),
    *((f"{prefix}_{name}(a)", None, "a >= 0.1 && a <= 3") for prefix in ("half", "native")
      for name in "cos exp exp10 exp2 log log10 log2 recip rsqrt sin sqrt tan".split()),
]
INTEGER_CALLS = [
    *(f"{name}(a)" for name in "abs clz popcount convert_float convert_float_rtz convert_float_rtp".split()),
    *(f"convert_{name}_sat(a)" for name in "char uchar short ushort int uint long ulong".split()),
    *(f"{name}(a, b)" for name in "abs_diff add_sat sub_sat hadd rhadd max min mul_hi rotate".split()),
    *(f"{name}(a, b, a)" for name in "mad_hi mad_sat bitselect select".split()),
]


def failures(save, inputs, declarations, calls, result_types):
    """Runs each call on every combination of the inputs' values, and returns those that the reference contradicts."""
    columns = list(zip(*itertools.product(*(values for _, values in inputs.values()))))
    buffers = {f"{name}s": {"type": kind, "values": list(column)}
               for (name, (kind, _)), column in zip(inputs.items(), columns)}
    buffers |= {f"{kind}s": {"type": kind, "shape": [len(calls), len(columns[0])]} for kind in set(result_types)}
    lets = ", ".join(f"{name} = {name}s[i]" for name in inputs)
    job = {
        "code": ["kernel void k(" + ", ".join(f"global {each['type']}* {name}" for name, each in buffers.items()) + ")",
                 "{ int i = get_global_id(0), count = get_global_size(0);", declarations,
                 *(f"{kind} {name} = {name}s[i];" for name, (kind, _) in inputs.items()),
                 *(f"{kind}s[{row} * count + i] = {code or call};"
                   for row, ((call, code, _), kind) in enumerate(zip(calls, result_types))), "}"],
        "buffers": buffers,
        "global": len(columns[0]),
        "expect": [{"that": f"{kind}s[{row}, i] = let {lets}; {call}", "where": f"let {lets}; {where or 1}"}
                   for row, ((call, _, where), kind) in enumerate(zip(calls, result_types))]}
    checks = results(save(job), code=None)[0]["checks"]
    assert len(checks) == len(calls)
    return {call: check["mismatches"] for (call, _, _), check in zip(calls, checks) if not check["passed"]}


def test_functions_of_floats(save):
    types = ["ulong" if call.startswith(("convert", "is", "signbit", "ilogb", "as_")) else "float"
             for call, _, _ in REAL_CALLS]
    inputs = {"a": ("float", REALS), "b": ("float", REALS), "n": ("int", [-3, -2, 0, 1, 2, 200])}
    assert failures(save, inputs, "float whole; int part;", REAL_CALLS, types) == {}


@pytest.mark.parametrize("kind", ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"])
def test_functions_of_integers(save, kind):
    bits = {"char": 8, "short": 16, "int": 32, "long": 64}[kind.removeprefix("u")]
    low = 0 if kind.startswith("u") else -2**(bits - 1)
    high = low + 2**bits - 1
    values = [str(value) for value in sorted({low, low + 1, low // 2, max(low, -1), 0, 1, 2, 7, bits, high // 2,
                                              high // 2 + 1, high - 1, high})]
    values = [f"{value}ul" if kind == "ulong" else value for value in values]
    calls = [(call, None, None) for call in INTEGER_CALLS]
    calls += [(f"select({kind}2(1, 2), {kind}2(3, 4), {kind}2(a, b)).y",
               f"select(({kind}2)(1, 2), ({kind}2)(3, 4), ({kind}2)(a, b)).y", None)]
    if bits < 64:
        unsigned = "u" + kind.removeprefix("u")
        calls += [(f"upsample(a, {unsigned}(b))", f"upsample(a, ({unsigned})b)", None),
                  (f"as_uchar{bits // 4}({kind}2(a, b)).s1", f"as_uchar{bits // 4}(({kind}2)(a, b)).s1", None)]
    types = ["float" if call.startswith("convert_float") else "ulong" for call, _, _ in calls]
    assert failures(save, {"a": (kind, values), "b": (kind, values)}, "", calls, types) == {}
