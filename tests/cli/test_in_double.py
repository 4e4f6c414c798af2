"""What the copy in double says: whether a kernel has the formula of its reference, and is accurate enough."""

import json

import numpy as np
import pytest
from conftest import BUILD, IS_SANITIZED, UNSANITIZED, clrun, copy_job, on_devices, results

pytestmark = UNSANITIZED
SAME, ANOTHER = "the same formula", "another formula: it still differs"
HEAT = "y[i] = x[i] + 0.1f * (x[(i + 1) % n] + x[(i + n - 1) % n] - 2 * x[i]) + 1e-3f * p[i];"
HEAT_IN_NUMPY = "def f(x, p): return x + 0.1 * (np.roll(x, 1) + np.roll(x, -1) - 2 * x) + 1e-3 * p"


def job_of(body, expect=None, x=(0, 1), y="float", n=1024, **members):
    """x is drawn from a range, and p from 0 to 1."""
    code = [f"kernel void k(global const float* x, global const float* p, global {y}* y, int n) {{",
            "  int i = get_global_id(0);", f"  {body}", "}"]
    buffers = {"x": {"type": "float", "shape": "n", "random": x}, "p": {"type": "float", "shape": "n", "random": True},
               "y": {"type": y, "shape": "n"}}
    return copy_job(**{"code": code, "params": {"n": n}, "buffers": buffers, "expect": expect} | members)


@pytest.fixture
def run(save):
    def run_job(job, *options, python=None, **more):
        if python:
            save(f"import numpy as np\n{python}", "ref.py")
            job = job | {"reference": {"python": "ref.py:f"}}
        return clrun(save(job), *options, **more)
    return run_job


def test_another_way_to_round_passes(run):
    job = job_of("y[i] = 0.3f * x[i] - 0.3f * x[(i + 1) % n];", "y[i] = 0.3 * (x[i] - x[(i + 1) % n])", (100, 101))
    run(job, says=f"{SAME}; rounding costs 2 of 7 digits")
    run(job | {"expect": {"that": job["expect"], "ulp": 4}}, code=1)


def test_a_running_sum_passes_unless_it_loses_a_term(run):
    body = """if (i > 0) return; float s = x[0] + x[1];
    for (int k = 0; k < n; k++) { y[k] = s; s += x[(k + 2) % n]; s -= x[k]; }"""
    expect = "y[i] = x[i] + x[(i + 1) % n]"
    assert "undecided" not in run(job_of(body, expect), says=SAME)
    run(job_of(body.replace("s -=", "if (x[k] > 2e-3f) s -="), expect), code=1, says=ANOTHER)


def test_a_term_dropped_from_a_long_sum_fails(run):
    def job(first):
        body = f"float s = 0; for (int k = {first}; k < 200000; k++) s += x[k]; y[0] = s;"
        return job_of(body, {"that": "y[0] = sum(x)", "partial": True}, n=200000, **{"global": 1})
    run(job(0), says=SAME)
    run(job(1), code=1, says=[f"{ANOTHER} by 0.031 in double", "these are the values in double"])


def test_a_stated_tolerance_decides_alone(run):
    job = job_of(HEAT.replace("1e-3f", "0"), {"that": "y[i] = reference.y[i]", "abs": 2e-3}, (300, 310))
    assert "in double" not in run(job, python=HEAT_IN_NUMPY)


def test_it_runs_only_where_it_can_change_the_verdict(save):
    def stages(body, expect):
        (result,) = results(save(job_of(body, expect)), code=None)
        return [stage["name"] for stage in result["stages"]], result["checks"][0].get("in_double")
    for body, expect in [("y[i] = x[i] * x[i];", "y[i] = x[i] * x[i]"), ("y[i] = 2 * x[i];", "y[i] = x[i]")]:
        names, words = stages(body, expect)
        assert "double" not in names and words is None
    names, words = stages("y[i] = (x[i] + 99) - 99;", "y[i] = x[i]")
    assert "double" in names and words.startswith(SAME)


@pytest.mark.parametrize("body, expect, x, line", [
    ("float e = exp(x[i]), all = e + exp(x[0]);\ny[i] = e / all;", "y[i] = 1 / (1 + exp(x[0] - x[i]))", (90, 95),
     "float e = exp"),
    ("float a = x[i] * x[i], b = (x[i] - 1) * (x[i] + 1);\ny[i] = (a - b) * p[i];", "y[i] = p[i]", (1e4, 2e4),
     "y[i] = (a - b)"),
    ("float s = 1e8f;\nfor (int k = 0; k < 99; k++) s += x[i];\ny[i] = s - 1e8f;", "y[i] = 99 * x[i]", (0, 1),
     "- 1e8f"),
])
def test_lost_digits_fail_and_have_a_line(run, body, expect, x, line):
    output = run(job_of(body, expect, x), code=1, says="the right formula, but it loses every digit in float")
    assert line in output.split("the digits go at")[1].splitlines()[0]


def test_whoever_asks_for_rough_functions_may_lose_more(run):
    body = "y[i] = (exp(x[i]) + 1e5f) - 1e5f;"
    run(job_of(body, "y[i] = exp(x[i])"), code=1, says="loses 4 of 7 digits")
    run(job_of(body.replace("exp", "native_exp"), "y[i] = exp(x[i])"), says="costs 4 of 7 digits")


def test_a_double_result_is_not_excused(run):
    job = job_of("y[i] = x[i] / 3;", "y[i] = double(x[i]) / 3", y="double")
    run(job, code=1, says="a double result needs more digits than float has")


@pytest.mark.parametrize("right, wrong, expect", [
    ("y[i] = x[i] * 0.70710678f;", "y[i] = x[i] * 0.7071f;", "y[i] = x[i] / sqrt(2)"),
    ("y[i] = (x[i] + 9) * 0.33333334f - 3;", "y[i] = (x[i] + 9) * 0.33333f - 3;", "y[i] = x[i] / 3"),
    ("y[i] = half_exp(x[i] + 99 - 99);", "y[i] = half_exp2(1.4426f * x[i]);", "y[i] = exp(x[i])"),
])
def test_a_constant_needs_the_digits_of_a_float(run, right, wrong, expect):
    run(job_of(right, expect))
    run(job_of(wrong, expect), code=1)


@pytest.mark.parametrize("python", [HEAT_IN_NUMPY, HEAT_IN_NUMPY.replace("return ", "return np.float32(") + ")",
                                    HEAT_IN_NUMPY.replace("return", "x = np.float32(x); p = np.float32(p); return")])
def test_a_small_change_against_python(run, python):
    collected = "y[i] = 0.8f * x[i] + 0.1f * (x[(i + 1) % n] + x[(i + n - 1) % n]) + 1e-3f * p[i];"
    run(job_of(collected, x=(100, 101)), python=python)
    run(job_of(HEAT.replace("1e-3f", "0"), x=(100, 101)), python=python, code=1, says=ANOTHER)


def test_a_small_change_against_c_files_and_a_kernel(run, save):
    right, wrong = job_of(HEAT, x=(100, 101)), job_of(HEAT.replace("1e-3f", "0"), x=(100, 101))
    path = save(f"void f(float* x, float* p, float* y, int n) {{ for (int i = 0; i < n; i++) {HEAT} }}", "ref.c")
    run(right, "--save", f"y={path.with_name('y.npy')}")
    other = save("\n".join(right["code"]).replace("1e-3f * p[i]", "p[i] / 1000"), "other.cl")
    for reference in [{"c": "ref.c:f"}, {"files": {"y": "y.npy"}}, {"source": other.name, "code": []}]:
        run(right | {"reference": reference})
        run(wrong | {"reference": reference}, code=1, says=ANOTHER)


def test_against_other_options(run):
    job = job_of("y[i] = x[i] * rsqrt(x[i] * x[i] + p[i] + 1 + EPS);", defines={"EPS": "0"})
    run(job, "--against", "options:-D EPS=1e-5f", code=1, says=ANOTHER)


def test_python_that_rounds_cannot_fail_a_better_kernel(run):
    job = job_of("y[i] = x[i] * p[i];")
    run(job, python="def f(x, p): return (np.float32(x * p) + np.float32(40)).astype(float) - 40",
        says="not compared in double, so the estimated tolerance decides: the reference itself rounds")


def test_a_fault_that_changes_with_the_data_is_not_taken_for_rounding(run):
    job = job_of("float d = x[i] - 1000; y[i] = p[i] + 1e-6f * d * d;", x=(999, 1001))
    run(job, python="def f(x, p): return p + 0 * x", code=1, says=ANOTHER)


def test_integers_from_floats_against_python(run):
    python = "def f(x): return np.rint(np.floor(x) * 0.7)"
    run(job_of("y[i] = rint(floor(x[i]) * 0.9f - floor(x[i]) * 0.2f);", x=(0, 255), y="uchar"),
        python=python, says="off by a rounding")
    run(job_of("y[i] = rint(floor(x[i]) * 0.701f);", x=(0, 255), y="uchar"), python=python, code=1, says=ANOTHER)


def test_an_exact_tie_is_not_excused(run):
    job = job_of("y[i] = ceil(floor(x[i]) / 3) - 1;", "y[i] = int(floor(x[i]) / 3)", (1, 99), y="int",
                 options="-cl-fp32-correctly-rounded-divide-sqrt")
    run(job, code=1, says="on the other side of a tie")


@pytest.mark.parametrize("body", [
    "float4 v = (float4)(a, -a, 0, 1); y[i] = select(v, -v, v < 0).y;",
    "float2 v = (float2)(a, -a); int2 less = isless(v, (float2)0); y[i] = (less ? -v : v).y;",
    "y[i] = shuffle((float4)(0, a, 0, 0), (uint2)(1, 0)).x;",
    "typedef float real; struct { char c; real r[2]; } s = {1, {0, a}}, *to = &s; y[i] = to->r[s.c];",
    "local float kept[64]; kept[i % 64] = a; barrier(CLK_LOCAL_MEM_FENCE); y[i] = kept[i % 64];",
    "float whole, part = fract(a, &whole); y[i] = clamp(whole + part, -FLT_MAX, INFINITY);",
    "float two[2]; vstore2(convert_float2((int2)(1, 2)) * a, 0, two); y[i] = native_divide(two[1], 2);",
    "y[i] = ldexp(a, 1) * M_PI_4_F / M_PI_2_F + 0x0p0f;",
])
def test_the_language_is_widened(run, body):
    run(job_of(f"float a = (x[i] + 99) - 99; {body}", "y[i] = x[i]", local=64), says=SAME)


def test_structs_and_halves_in_buffers(run):
    code = """typedef struct { char tag; float3 at; } Body;
    kernel void k(global const Body* b, global const half* h, global float* y, Body by) {
      int i = get_global_id(0);
      y[i] = (b[i].at.z + 99) - 99 + vload_half2(i, h).y * b[i].tag + by.at.y; }"""
    job = {"code": code, "structs": {"Body": {"tag": "char", "at": "float3"}}, "global": 256,
           "buffers": {"b": {"type": "Body", "shape": 256, "expr": {"tag": "i % 3", "at": "rand(0, 1)"}},
                       "h": {"type": "half2", "shape": 256, "random": True}, "y": {"type": "float", "shape": 256}},
           "args": {"by": {"type": "Body", "value": {"at": [0, 0.1, 0]}}},
           "expect": "y[i] = b[i].at.z + h[i].y * b[i].tag + 0.1"}
    run(job, says=SAME)


@on_devices("cl_khr_fp16")
def test_half_arithmetic_needs_no_key(run, device):
    def job(terms):
        made = job_of(f"half s = 0; for (int k = 0; k < {terms}; k++) s += (half)x[(i + k) % n]; y[i] = s;",
                      "y[i] = sum(k in 0..16, x[(i + k) % n])")
        return made | {"code": ["#pragma OPENCL EXTENSION cl_khr_fp16 : enable", *made["code"]]}
    run(job(16), "--device", device, says="of 3 digits")
    run(job(15), "--device", device, code=1)


@pytest.mark.parametrize("body, reason", [
    ("y[i] = as_float(as_int(x[i] / 3) ^ 15);", "the kernel looks at the bits of a float"),
    ("y[i] = ((x[i] + 0x1p23f) - 0x1p23f) / 3 + 256 - 256;", "the kernel is nearer to the reference in float"),
])
def test_a_pass_without_the_copy_says_why(run, body, reason):
    python = "def f(x): return x / 3" if "as_int" in body else "def f(x): return np.rint(x) / 3"
    run(job_of(body, x=(0, 99)), python=python, says=["so the estimated tolerance decides", reason])


def test_a_check_among_steps(run):
    def job(last):
        steps = [{"global": "n"}, {"expect": "y[i] = x[i] * p[i] + (t == 2) * 1e-5"}]
        made = job_of(f"y[i] = (x[i] * p[i] + 999) - 999 + (t == {last}) * 1e-5f;", **{"global": None})
        made["code"][0] = made["code"][0].replace("int n", "int n, int t")
        return made | {"steps": [{"for": "t in 0..4", "steps": steps}]}
    run(job(2), says=SAME)
    run(job(4), code=1, says=[ANOTHER, "t = 2"])


@pytest.mark.skipif(IS_SANITIZED, reason="the sanitizer's runtime must be loaded first")
def test_a_device_without_doubles_borrows_another(run):
    layer = {"LD_PRELOAD": str(BUILD / "tests/libno_doubles_layer.so")}
    job = job_of(HEAT.replace("1e-3f", "0"), x=(100, 101))
    run(job, python=HEAT_IN_NUMPY, env=layer, says="tolerance decides: no device has doubles")
    run(job, "--device", 0, python=HEAT_IN_NUMPY, env=layer | {"POCL_DEVICES": "basic pthread", "DOUBLES_ON": "pth"},
        code=1, says=["basic", ANOTHER])


def test_the_winner_of_a_tuning_is_compared_in_double(run):
    job = job_of(HEAT.replace("1e-3f", "(1e-3f * POWER)"), x=(100, 101), params={"n": 1024, "POWER": 1},
                 defines={"POWER": "POWER"}, tune={"POWER": [0, 1, 2]})
    (best,) = json.loads(run(job, "--tune", "--json", python=HEAT_IN_NUMPY, code=None))["best"]
    assert best["params"]["POWER"] == 1


def test_rounding_is_excused_against_a_file(run, save):
    job = job_of("y[i] = (x[i] + 999) - 999;", reference={"files": {"y": "y.npy"}})
    x = np.random.default_rng(0).random(1024, np.float32)
    job["buffers"]["x"] = {"file": "y.npy"}
    np.save(save(job).with_name("y.npy"), x)
    run(job, says=f"{SAME} within the tolerance")


@pytest.mark.parametrize("body, python", [
    ("float s = 0; for (float t = 0; t < 1; t += 0.02f) s += x[i]; y[i] = s;", "def f(x): return 50 * x"),
    ("y[i] = x[(int)(i * (1.0f / (n - 983)))];", "def f(x): return x[np.arange(len(x)) // 41]"),
])
def test_a_float_that_counts_or_indexes_is_held_to_its_ties(run, body, python):
    run(job_of(body), python=python, code=1, says="other side of a tie")


def test_integer_work_in_floats_must_be_exact(run):
    job = {"code": "kernel void k(global int* y, int w) { y[get_global_id(0)] = get_global_id(0) * (1.0f / w); }",
           "params": {"w": 41}, "buffers": {"y": {"type": "int", "shape": 1024}}, "global": 1024}
    run(job, python="def f(w): return np.arange(1024) // w", code=1, says="other side of a tie")
    job["code"] = job["code"].replace("get_global_id(0) * (1.0f / w)", "(float)(get_global_id(0) + (1 << 25)) - w")
    run(job, python="def f(w): return np.arange(1024) + 2**25 - w", code=1, says="too few digits for these integers")


def test_a_table_of_floats_in_python_is_no_fault_of_the_kernel(run):
    job = job_of("y[i] = x[i] * cospi(i / 16.0f);")
    run(job, python="def f(x):\n  turn = np.arange(len(x), dtype=np.float32) / 16 * np.pi\n  return x * np.cos(turn)",
        says=f"{SAME} within the tolerance")


def test_a_table_of_floats_in_c_is_no_fault_of_the_kernel(run, save):
    save("#include <math.h>\nvoid f(float* x, float* p, float* y, int n) {\n"
         "  for (int i = 0; i < n; i++) y[i] = x[i] * cosf(i / 16.0f * (float)M_PI); }", "ref.c")
    run(job_of("y[i] = x[i] * cospi(i / 16.0f);", reference={"c": "ref.c:f"}), says=f"{SAME} within the tolerance")


@pytest.mark.parametrize("fault", ["1e-5f * (2 * p[i] - 1)", "1e-5f * (p[i] - p[(i + 1) % n])"])
def test_a_fault_of_both_signs_is_not_taken_for_a_table(run, save, fault):
    job = job_of(f"y[i] = x[i] * x[i] + {fault};", x=(1, 2))
    save("void f(float* x, float* p, float* y, int n) { while (n--) y[n] = (double)x[n] * x[n]; }", "ref.c")
    run(job | {"reference": {"c": "ref.c:f"}}, code=1, says=ANOTHER)
    run(job, python="def f(x):\n  y = np.zeros(len(x), np.float32)\n  y[:] = x * x\n  return y", code=1, says=ANOTHER)


def test_words_in_python_that_are_no_types_change_nothing(run):
    python = """def f(x, n):
      "A single turn, and not in float32."
      half = np.arange(n) / 256  # finfo, dtype
      return (x * np.cos(np.pi * half) + np.finfo(np.float32).tiny).astype(x.dtype).astype(np.float32)"""
    run(job_of("y[i] = x[i] * cos(M_PI_F * i / 256);"), python=python)
    run(job_of("y[i] = x[i] * cos(3.14159f * i / 256);"), python=python, code=1, says=ANOTHER)


def test_an_epsilon_that_follows_the_type_in_python(run):
    job = job_of("y[i] = p[i] / (x[i] + FLT_EPSILON);", x=(0.01, 0.1))
    run(job, python="def f(x, p): return p / (x + np.finfo(x.dtype).eps)")


def test_a_half_elsewhere_excuses_no_float(run):
    job = job_of("y[i] = (x[i] + 2e5f) - 2e5f; vstore_half(x[i], i, h);", ["y[i] = x[i]", "h[i] = x[i]"])
    job["code"][0] = job["code"][0].replace("int n", "int n, global half* h")
    job["buffers"]["h"] = {"type": "half", "shape": "n"}
    run(job, code=1, says="loses 5 of 7 digits in float")


def test_one_tiny_fault_among_many_roundings(run):
    job = job_of("y[i] = i == 777 ? 0 : (x[i] + 99) - 99;", "y[i] = i == 777 ? 1e-8 : x[i]", n=65536)
    run(job, code=1, says=f"{ANOTHER} by 1e-8")


def test_small_values_that_lose_all_are_counted(run):
    job = job_of("y[i] = exp(exp(x[i])) - 1;", "y[i] = expm1(exp(x[i]))", (-25, 0))
    run(job | {"expect": {"that": job["expect"], "precision": "double"}}, code=1, says='"precision" is "double"')
    run(job_of("y[i] = (x[i] * (i % 8 ? 1 : 1e-9f) + 1) - 1;", "y[i] = x[i] * (i % 8 ? 1 : 1e-9)"),
        says="and all in 128 small values")


def test_sizeof_keeps_its_value(run):
    run(job_of("y[i] = (x[i * 4 / sizeof(float)] + 99) - 99;", "y[i] = x[i]"), says=SAME)
    run(job_of("float a[8 / sizeof(float)]; a[1] = x[i] + 99; y[i] = a[1] - 99;", "y[i] = x[i]"), code=1,
        says="the kernel has sizeof in a type")


def test_only_a_loop_that_ends_on_its_own_results_is_rough(run):
    def job(exit):
        body = f"float s = 0; for (int k = 0; k < n; k++) {{ if ({exit}) break; s += x[k]; }} y[i] = s * p[i];"
        return job_of(body, "y[i] = (sum(x) + 1e-3) * p[i]")
    run(job("x[k] < 0"), code=1, says=ANOTHER)
    run(job("s < 0"), says="a loop of the kernel ends at a threshold")


def test_a_copy_that_never_ends_is_left_out(run):
    body = "float s = 0x1p23f, old; do old = s, s += 2.5e-7f * n; while (s != old); y[0] = x[0] + s / 1e5f - s / 1e5f;"
    run(job_of(body, "y[0] = x[0]", n=1), code=1, says="the copy took too long")


def test_a_tail_that_is_lost_in_double_too_is_no_fault(run):
    run(job_of("y[i] = 1 + erf(x[i]);", "y[i] = erfc(-x[i])", (-7, 1)), says=SAME)


def test_no_value_at_a_boundary_is_left_over_among_many(run):
    job = job_of("y[i] = sqrt(x[i]) * 65535.0f;", y="ushort", n=1 << 19)
    run(job, python="def f(x): return np.floor(np.sqrt(x.astype(float)) * 65535)", says="rounding decides")


@pytest.mark.parametrize("body, python", [
    ("y[i] = log(i + 1.0f) * w * 5;", "return np.floor(np.log(i + 1.0) * w * 5)"),
    ("""float cx = -2.0f + 3.0f * (i % w) / w, cy = -1.0f + 2.0f * (i / w) / w, a = 0, b = 0; int k = 0;
     for (; k < 100 && a * a + b * b <= 4.0f; k++) { float t = a * a - b * b + cx; b = 2.0f * a * b + cy; a = t; }
     y[i] = k;""", """c = -2 + 3 * (i % w) / w + 1j * (-1 + 2 * (i // w) / w); z = 0 * c; k = 0 * i; on = k == 0
  for _ in range(100): on &= z.real**2 + z.imag**2 <= 4; k += on; z[on] = z[on]**2 + c[on]
  return k"""),
])
def test_reals_that_are_made_from_integers_may_round(run, body, python):
    job = {"code": f"kernel void k(global int* y, int w) {{ int i = get_global_id(0); {body} }}",
           "params": {"w": 200}, "buffers": {"y": {"type": "int", "shape": "w * w"}}, "global": "w * w"}
    run(job, python=f"def f(w):\n  i = np.arange(w * w)\n  {python}", says="rounding decides")


@pytest.mark.parametrize("factor, in_numpy", [("(x[i] - x[(i + 1) % n])", "(x - np.roll(x, -1))"),
                                              ("pown(1 - x[i], 3)", "(1 - x)**3")])
def test_a_table_of_floats_with_any_factor(run, factor, in_numpy):
    python = f"""def turns(n): return np.arange(n).astype(np.float32)
def f(x): return {in_numpy} * np.cos(turns(len(x)) / 16 * np.pi)"""
    run(job_of(f"y[i] = {factor} * cospi(i / 16.0f);", n=512), python=python, says="the reference itself rounds")


def test_c_that_adds_a_small_float_to_one_cannot_fail_a_better_kernel(run, save):
    save("#include <math.h>\nvoid f(float* x, float* p, float* y, int n) {\n"
         "  while (n--) y[n] = p[n] * powf(1 + x[n] / 365, 365); }", "ref.c")
    job = job_of("y[i] = p[i] * exp(365 * log1p(x[i] / 365));", x=(0.01, 0.08), reference={"c": "ref.c:f"})
    run(job, says="the reference itself rounds")


def test_a_pass_against_floats_says_that_it_has_their_digits(run, save):
    save("void f(float* x, float* p, float* y, int n) { while (n--) y[n] = x[n]; }", "ref.c")
    run(job_of("y[i] = (x[i] + 99) - 99;", reference={"c": "ref.c:f"}), says="to the digits that the reference has")


def test_whole_numbers_in_floats_get_the_doubt_at_a_tie_unless_most_are_off(run):
    run(job_of("y[i] = rint(floor(x[i]) * 0.7f);", x=(0, 255)), python="def f(x): return np.rint(np.floor(x) * 0.7)")
    run(job_of("int k = 0; for (float t = 0; t < 1; t += 0.02f) k++; y[i] = k + (int)x[i];", x=(0, 9), y="int"),
        python="def f(x): return 50 + np.floor(x)", code=1, says="other side of a tie")


def test_an_exact_kernel_against_a_reference_that_misses_ties(run, save):
    def job(value, **members):
        return {"code": f"kernel void k(global int* y) {{ int i = get_global_id(0); y[i] = {value}; }}",
                "buffers": {"y": {"type": "int", "shape": 256}}, "global": 256} | members
    reference = {"source": save(job("i * 0.53f + 0.5f")["code"], "other.cl").name, "code": []}
    run(job("(i * 53 + 50) / 100", reference=reference), says="the reference's rounding decides")
    run(job("(i * 53 + 52) / 100", reference=reference), code=1)
    run(job("i * 7 / 10"), python="def f(): return np.floor(np.arange(256) * 0.7)", code=1, says="off by 1 at a tie")


@pytest.mark.parametrize("seed", range(4))
def test_a_few_ties_of_a_long_formula_are_all_found(run, save, seed):
    def code(value):
        return f"kernel void k(global const uchar4* c, global uchar* y) {{ int i = get_global_id(0); y[i] = {value}; }}"
    other = save(code("0.299f * c[i].x + 0.587f * c[i].y + 0.114f * c[i].z + 0.5f"), "other.cl")
    job = {"code": code("(299 * c[i].x + 587 * c[i].y + 114 * c[i].z + 500) / 1000"), "global": 65536,
           "buffers": {"c": {"type": "uchar4", "shape": 65536, "random": [0, 255]},
                       "y": {"type": "uchar", "shape": 65536}}, "reference": {"source": other.name, "code": []}}
    run(job, "--seed", seed, says="the reference's rounding decides")


def test_a_half_that_few_values_pass_through_counts(run):
    body = """float v = x[i] * p[i];
    for (int k = 0; k < 3; k++) { if (p[i] > 0.999f) vstore_half(v, i, h), v = vload_half(i, h); v *= k < 2 ? v : 1; }
    y[i] = v;"""
    job = job_of(body, "y[i] = pow(x[i] * p[i], 4)", (1, 2), n=65536)
    job["code"][0] = job["code"][0].replace("int n", "int n, global half* h")
    job["buffers"]["h"] = {"type": "half", "shape": "n", "scratch": True}
    run(job, says="of 3 digits")


def test_a_loop_may_change_its_floats_through_a_pointer(run):
    job = job_of("float lo = 0, hi = 2; while (hi - lo > 4e-6f) halve(&lo, &hi, x[i]); y[i] = (lo + hi) / 2;", x=(1, 2))
    halve = "void halve(float* lo, float* hi, float v) { float m = (*lo + *hi) / 2; *(m * m < v ? lo : hi) = m; }"
    run(job | {"code": [halve, *job["code"]]}, python="def f(x): return np.sqrt(x)", says="ends at a threshold")


def test_a_kernel_in_double_is_held_to_its_ties(run, save):
    def code(value):
        return f"kernel void k(global int* y, int w) {{ int i = get_global_id(0); y[i] = {value}; }}"
    job = {"code": code("i * (1.0 / w)"), "params": {"w": 49}, "buffers": {"y": {"type": "int", "shape": 1024}},
           "global": 1024, "reference": {"source": save(code("i / w"), "other.cl").name, "code": []}}
    assert "the reference's rounding" not in run(job, code=1)


def test_a_short_constant_in_a_stencil_against_c(run, save):
    stencil = "y[i] = (x[(i + 1) % n] - x[i]) - TWELFTH * (x[(i + 2) % n] - x[(i + n - 1) % n]);"
    loop = f"for (int i = 0; i < n; i++) {stencil.replace('TWELFTH', '1.0 / 12')}"
    save(f"void f(float* x, float* p, float* y, int n) {{ {loop} }}", "ref.c")
    run(job_of(stencil.replace("TWELFTH", "1.0f / 12"), reference={"c": "ref.c:f"}))
    run(job_of(stencil.replace("TWELFTH", "0.08333f"), reference={"c": "ref.c:f"}), code=1, says=ANOTHER)


def test_only_what_the_reference_itself_returns_may_be_rounded(run):
    job = job_of("y[i] = x[i] * cos(3.14159f * i / 256);")
    run(job, python="def f(x): return (x * np.cos(np.pi * np.arange(len(x)) / 256)).astype(np.float32)\ng = f",
        code=1, says=ANOTHER)
    run(job_of("y[i] = x[i] * cospi(i / 16.0f);"), python="""def f(x):
      def turns(): return np.arange(len(x)).astype(np.float32)
      return x * np.cos(turns() / 16 * np.pi)""")
