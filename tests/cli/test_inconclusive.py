"""A job passes only if it shows that its kernels are right."""

import json
from xml.etree import ElementTree

import pytest
from conftest import UNSANITIZED, clrun, copy_job, results

pytestmark = UNSANITIZED
KERNELS = """
kernel void add(global int* from, global int* to) { int i = get_global_id(0); to[i] = from[i] + 1; }
kernel void both(global int* from, global int* to, global int* more) {
  int i = get_global_id(0); to[i] = from[i] + 1; more[i] = 7;
}
kernel void only(global int* from, global int* to, global int* more) { int i = get_global_id(0); to[i] = from[i] + 1; }
kernel void idle(global int* from, global int* to) {}
"""


def steps_job(*steps, expect="y[i] = x[i] + 1", t=None, **members):
    """A launch is written as a kernel's name and its buffers."""
    def step(words):
        if not isinstance(words, str):
            return words | {"steps": [step(each) for each in words["steps"]]} if "steps" in words else words
        kernel, *buffers = words.split()
        return {"kernel": kernel, "args": buffers, "global": 8}
    output = {"type": "int", "shape": 8}
    job = {"code": KERNELS, "buffers": {"x": output | {"range": True}, "y": output, "t": output | (t or {})},
           "steps": [step(each) for each in steps], "expect": expect} | members
    return {key: value for key, value in job.items() if value is not None}


def test_a_job_with_no_check(save, tmp_path):
    job = save(copy_job(expect=None))
    assert "passed" not in clrun(job, code=6, says=["inconclusive", 'add "expect"'])
    clrun(job, "--validate", code=1)
    clrun(job, "--fuzz-cases", 2, code=6)
    for words in (["--print", "y"], ["--save", f"y={tmp_path}/y.npy"], ["--bench", "--budget", "0.01s"],
                  ["--tune", "--budget", 2]):
        assert "passed" not in clrun(job, *words, says="ran")
        assert results(job, *words)[0]["status"] == "ran"


def test_no_report_shows_it_as_green(save, tmp_path):
    reports = {ending: tmp_path / f"r.{ending}" for ending in ("json", "xml", "md", "html")}
    job = save(copy_job(expect={"that": "y[i] = x[i]", "abs": 1}, sweep={"n": [8, 16]}))
    output = clrun(job, *(word for path in reports.values() for word in ("--report", path)), code=6,
                   says=["0 passed, 0 failed, 2 inconclusive", "::error"], env={"GITHUB_ACTIONS": "true"})
    assert "\npassed" not in output
    assert {result["status"] for result in json.loads(reports["json"].read_text())["results"]} == {"inconclusive"}
    assert ElementTree.parse(reports["xml"]).getroot().get("failures") == "2"
    assert "**inconclusive**" in reports["md"].read_text() and 'class="passed"' not in reports["html"].read_text()
    clrun(job, save(copy_job("y[i] = 2;"), "wrong.json"), code=1)


@pytest.mark.parametrize("job", [
    steps_job("both x y t"),
    steps_job("only x y t"),
    steps_job("both x y t", t={"fill": 0}),
    steps_job("only x y t", t={"fill": 0, "access": "write"}),
    steps_job({"for": "turn in 0..len(t)", "steps": ["both x y t"]}),
    steps_job("add x t", "both x y t"),
    steps_job("both x y t", expect=["y[i] = x[i] + 1 + 0 * len(t)"]),
])
def test_a_result_that_no_check_reads(save, job):
    clrun(save(job), code=6, says=["t is an unchecked buffer", '"scratch": true'])
    job["buffers"]["t"]["scratch"] = True
    clrun(save(job), "--validate")


@pytest.mark.parametrize("job", [
    steps_job("only x y t", t={"fill": 0}),
    steps_job("add x t", "add t y", expect="y[i] = x[i] + 2"),
    steps_job({"for": "turn in 0..3", "steps": ["add x t", {"swap": ["x", "t"]}]}, expect="x[i] = x[i] + 3"),
    steps_job({"while": "t[0] == 0", "steps": ["both x y t"]}, t={"fill": 0}),
    steps_job("both x y t", {"expect": "t[i] = 7"}),
])
def test_what_is_read_later_or_left_alone_needs_no_check(save, job):
    clrun(save(job), "--validate")


@pytest.mark.parametrize("condition, code", [
    ("abs(y[i] - x[i] / 100) < 1", 6), ("y[i] >= 0 && y[i] < 1", 6), ("all(k in 0..n, y[k] <= x[k])", 6),
    ("abs(y[i] - x[i]) < 1e-6", 0), ("y[i] >= x[i]", 0)])
def test_a_condition_that_zeros_would_meet_is_weak(save, condition, code):
    clrun(save(copy_job(expect=condition)), code=code, says="all zeros would pass" if code else "passed")


def test_a_condition_may_ask_for_zeros(save):
    clrun(save(copy_job("y[i] = 0;", expect="abs(y[i]) < 1e-6")))
    clrun(save(copy_job("y[i] = 0;", expect="y[i] >= 0")), code=6)


def test_checks_that_hold_without_the_kernel(save):
    job = steps_job("idle x y", expect="x[i] = before.x[i]")
    job["buffers"]["y"]["fill"] = 0
    clrun(save(job), code=6, says="without the kernel")
    clrun(save(job | {"expect": {"that": job["expect"], "weak": True}}))


@pytest.mark.parametrize("reference, code", [
    ({"kernel": "k"}, 6), ({"defines": {"UNUSED": 1}}, 6), ({"local": 1}, 6), ({"source": "copy.cl"}, 6),
    ({"defines": {"PLAIN": 1}}, 0), ({"args": {"plain": 1}}, 0)])
def test_a_reference_that_is_the_kernel_itself(save, reference, code):
    source = """#ifndef PLAIN
                #define PLAIN plain
                #endif
                kernel void k(global const float* x, global float* y, int plain) {
                  int i = get_global_id(0); y[i] = PLAIN ? x[i] + x[i] : 2 * x[i];
                }"""
    save(source, "k.cl")
    save("// The same.\n" + source, "copy.cl")
    job = copy_job(code=None, source="k.cl", args={"plain": 0}, expect=None, reference=reference)
    clrun(save(job), code=code, says="the very kernel under test" if code else "passed")


def test_python_that_forgets_to_return(save):
    save("def ref(x):\n  x = x + 1", "ref.py")
    for kernel in ("add x x", "idle x x"):
        job = steps_job(kernel, expect=None, reference={"python": "ref.py:ref"})
        job["buffers"] = {"x": job["buffers"]["x"]}
        clrun(save(job), code=6)


def test_python_sees_what_is_set_before_the_first_launch_and_is_not_believed_after(save):
    save("def ref(x): return {'y': x + 1}", "ref.py")
    members = {"expect": None, "reference": {"python": "ref.py:ref"}}
    clrun(save(steps_job({"set": "x", "random": True}, "add x y", **members)))
    clrun(save(steps_job("add x y", {"set": "x", "random": True}, "add x y", **members)), code=2, says="sets x")


def test_one_stated_tolerance_leaves_the_other_outputs_checked(save):
    job = steps_job("both x y t", expect={"that": "y[i] = reference.y[i]", "abs": 0}, reference={"python": "r.py:f"})
    for value, code in ((7, 0), (8, 1)):
        save(f"def f(x): return {{'y': x + 1, 't': 0 * x + {value}}}", "r.py")
        clrun(save(job), code=code, says="t[i] = reference.t[i]")


def test_an_integer_that_passes_by_a_rounding_is_not_called_correct(save):
    job = steps_job("add x y", expect="y[i] = ceil(x[i] / 7.0)",
                    code="kernel void add(global int* x, global int* y) {"
                         " y[get_global_id(0)] = x[get_global_id(0)] / 7 + 1; }")
    job["buffers"]["x"]["range"] = {"start": 700}
    clrun(save(job), says="6/8 correct, 2 off by a rounding")


@pytest.mark.parametrize("reference, says", [
    ("max(x[i], 0)", "no element takes the second operand of max"),
    ("x[i] > 2 ? 2 : x[i]", "no element takes the first branch of ?:"),
    ("clamp(x[i], 0, 2)", "no element is above the upper bound of clamp"),
    ("sum(k in 0..2, k == 0 ? abs(x[i + k]) : 0)", "no element is negative in abs")])
def test_a_pass_names_a_branch_that_no_element_took(save, reference, says):
    job = copy_job(expect=f"y[i] = {reference}", params={"n": 64, "low": 0.0})
    job["buffers"]["x"]["random"] = ["low", 1]
    clrun(save(job), says=says)


def test_a_branch_needs_only_one_element_of_one_case(save):
    job = copy_job("y[i] = fabs(x[i]);", expect="y[i] = abs(x[i])", params={"n": 5000, "odd": 0},
                   sweep={"odd": [3001, -1]})
    job["buffers"]["x"] = {"type": "float", "shape": "n", "expr": "i == odd ? -1 : 1"}
    assert "no element" not in clrun(save(job))


def test_a_skipped_case_does_not_end_fuzzing(save):
    job = copy_job("y[i] = n == 9 ? 5 : x[i];", params={"n": 8, "NEEDS": {"text": "images"}}, requires="${NEEDS}",
                   sweep={"NEEDS": ["cl_no_such_extension", "images"], "n": [8, 9]})
    clrun(save(job), "--fuzz-cases", 8, code=1)


@pytest.mark.parametrize("words", [
    "--fuzz --baseline b.json", "--fuzz --bench", "--fuzz --save y=y.npy", "--tune --baseline b.json",
    "--merge --validate", "--watch --shard 1/2", "--list-devices", "--view y --record film --validate",
    "--fuzz-cases 1000000000", "--tune --local 2"])
def test_an_option_that_a_mode_cannot_honour_is_refused(save, tmp_path, words):
    clrun(save(copy_job()), *words.split(), code=2, cwd=tmp_path)


def test_tuning_finds_the_few_valid_variants_of_a_large_space(save):
    names = "ABCDEFGHIJ"
    job = copy_job(params={"n": 8} | dict.fromkeys(names, 1), tune=dict.fromkeys(names, [1, 2, 3, 4, 5, 6]),
                   constraints=" && ".join(f"{a} == {b}" for a, b in zip(names, names[1:])))
    clrun(save(job), "--tune", says="6 of 6 variants")


def test_no_job_is_dropped_from_a_folder(save):
    folder = save(copy_job(), "jobs/good.json").parent
    clrun(folder, "--report", folder / "report.json")
    clrun(folder)
    (folder / "loop").symlink_to(folder)
    (folder / "linked").symlink_to(save(copy_job("y[i] = 2;"), "elsewhere/wrong.json").parent)
    clrun(folder, code=1, says="1 passed, 1 failed")
    save(copy_job(version=1, results=[]), "jobs/typo.json")
    clrun(folder, code=2, says="typo.json")


def test_a_pulse_is_not_weak_for_being_flat_around_it(save):
    def job(factor):
        return save(copy_job(f"y[i] = {factor} * (x[i] + exp(-(i - 32.0f) * (i - 32.0f) / 20)) - x[i];",
                             expect="y[i] = (x[i] + exp(-(i - 32.0) * (i - 32.0) / 20)) - x[i]"))
    clrun(job("1"))
    clrun(job("1.001f"), code=1)


def test_a_change_that_is_lost_in_the_tolerance_is_weak(save):
    code = """kernel void k(global float* v, global float* y) { y[get_global_id(0)] = v[get_global_id(0)]; }
    kernel void right(global float* v, global float* y) { int i = get_global_id(0); y[i] = v[i]; v[i] += 1e-6f; }"""
    job = {"code": code, "kernel": "k", "global": 64, "reference": {"kernel": "right"},
           "buffers": {"v": {"type": "float", "shape": 64, "random": [1, 2]}, "y": {"type": "float", "shape": 64}}}
    clrun(save(job), code=6, says="a kernel that left it alone would pass")


@pytest.mark.parametrize("condition, code", [("!(abs(y[i] - x[i]) > 1e-5)", 6), ("abs(y[i] - x[i]) <= 1e-5", 1)])
def test_a_condition_that_nan_would_meet_is_weak(save, condition, code):
    clrun(save(copy_job("y[i] = NAN;", expect=condition)), code=code, says="all NaN" if code == 6 else ())


def test_zeros_do_not_pass_for_subnormal_values(save):
    job = copy_job("y[i] = 0;")
    job["buffers"]["x"]["random"] = [1e-40, 1e-39]
    clrun(save(job), code=6, says="may flush")
    clrun(save(job | {"expect": {"that": job["expect"], "ulp": 0}}), code=1)


def test_a_macro_of_0_does_not_make_another_reference(save):
    body = "\n#if SLOW\ny[i] = x[i];\n#else\ny[i] = 1 * x[i];\n#endif\n"
    clrun(save(copy_job(body, expect=None, reference={"defines": {"SLOW": 0}})), code=6, says="very kernel")
    clrun(save(copy_job(body, expect=None, reference={"defines": {"SLOW": 1}})))


def test_a_variant_that_is_its_own_reference_only_runs(save):
    job = save(copy_job(expect=None, reference={"kernel": "k"}, params={"n": 64, "L": 8}, local="L", tune={"L": [8]}))
    assert results(job, "--tune", "--no-cache")[0]["status"] == "ran"


def test_most_integers_off_by_a_rounding_get_a_warning(save):
    job = {"code": "kernel void k(global const float* x, global int* y) { y[get_global_id(0)] = x[get_global_id(0)]; }",
           "buffers": {"x": {"type": "float", "shape": 64, "range": {"start": 1}}, "y": {"type": "int", "shape": 64}},
           "global": 64, "expect": "y[i] = floor(x[i] * 3.0 / 3.0)"}
    assert "warning" not in clrun(save(job))
    clrun(save(json.dumps(job).replace("(0)]; }", "(0)] - 1; }")), code=1, says="another formula")
    clrun(save(json.dumps(job).replace("(0)]; }", "(0)] * 0.99999994f; }")), says="most values are off by a rounding")


def test_limits_on_options(save):
    clrun(save(copy_job()), "--tune", "--local", 8, code=2, says="which --local would fix")
    clrun(save(copy_job()), "--fuzz-cases", 100001, code=2, says="limit of 100000")


def test_a_link_to_a_folder_above_is_not_followed(save):
    job = save(copy_job(), "jobs/job.json")
    save({"name": "no job"}, "package.json")
    (job.parent / "root").symlink_to("..")
    assert len(results(job.parent)) == 1


@pytest.mark.parametrize("helper, code", [("return v;", 6), ("return 1 * v;", 0)])
def test_a_copy_of_the_kernel_in_another_program_is_no_reference(save, helper, code):
    kernel = ("kernel void k(global const float* x, global float* y, uint n) {"
              "  y[get_global_id(0)] = f(x[get_global_id(0)]); }")
    save("float f(float v) { return v; }\nkernel void other(global int* a) { a[0] = 1; }\n" + kernel, "k.cl")
    save(f"float unused(void) {{ return 2; }}\nfloat f(float v) {{ {helper} }}\n" + kernel, "copy.cl")
    job = copy_job(code=None, source="k.cl", kernel="k", expect=None, reference={"source": "copy.cl"})
    clrun(save(job), code=code, says="very kernel" if code else "passed")


def test_a_costly_branch_is_looked_for_in_a_sample(save):
    reference = "y[i] = sum(k in 0..8000, x[(i + k * k) % n]) > 10000 ? 0 : x[i]"
    clrun(save(copy_job(expect=reference, params={"n": 100000})), says="no element of a sample takes the first branch")


def test_a_macro_before_an_unused_function_is_part_of_the_code(save):
    source = ("#define OP(name, value) float name(float v) { return value; }\nOP(f, %s)\n"
              "kernel void other(global int* a) { a[0] = 1; }\n"
              "kernel void k(global const float* x, global float* y, uint n) {"
              "  y[get_global_id(0)] = f(x[get_global_id(0)]); }")
    save(source % "v + v", "k.cl")
    save(source % "2 * v", "copy.cl")
    clrun(save(copy_job(code=None, source="k.cl", kernel="k", expect=None, reference={"source": "copy.cl"})))
