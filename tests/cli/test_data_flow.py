"""Which buffers of a job with several launches are results, and which only lead to them."""

import pytest
from conftest import UNSANITIZED, clrun

pytestmark = UNSANITIZED
KERNELS = """
#define AT [get_global_id(0)]
kernel void start(global int* y, global int* z) { y AT = 1; z AT = 0; }
kernel void late(global int* y, global int* z, int t) { y AT += 1 + z AT * 0; if (t == 2) z AT = -7; }
kernel void reads(global int* y, global int* z, int t) { y AT += 1 + z AT; }
kernel void ignores(global int* y, global int* z, int t) { y AT += 1; }
kernel void first_only(global int* y, int t) { y AT = t == 0 ? 5 : -7; }
kernel void pairs(global const int* a, global int* b, global const int* u, global int* v) {
  b AT = 2 * a AT; v AT = u AT + STEP;
}
kernel void damages(global const int* a, global int* b) { b AT = 2 * a AT; ((global int*)a) AT = 0; }
"""
OUTPUT = {"type": "int", "shape": 8}
INPUT = OUTPUT | {"range": True}


def launch(kernel):
    return {"kernel": kernel, "global": 8}


def job(steps, outputs, inputs="", **members):
    return {"code": KERNELS, "defines": {"STEP": 1}, "steps": steps,
            "buffers": {name: OUTPUT for name in outputs} | {name: INPUT for name in inputs}} | members


def turns(*steps):
    return {"for": "t in 0..3", "steps": list(steps)}


@pytest.mark.parametrize("kernel, code", [("reads", 0), ("late", 6), ("ignores", 6)])
def test_a_pointer_that_is_not_const(save, kernel, code):
    clrun(save(job([launch("start"), turns(launch(kernel))], "yz", expect="y[i] = 4")), code=code,
          says="z is an unchecked buffer" if code else ())


def test_a_check_in_an_early_turn_does_not_cover_the_last(save):
    steps = [turns(launch("first_only"), {"if": "t == 0", "expect": "y[i] = 5"})]
    clrun(save(job(steps, "y")), code=6, says="y is an unchecked buffer")


PING_PONG = [turns(launch("pairs"), {"swap": ["a", "b"]}, {"swap": ["u", "v"]})]


@pytest.mark.parametrize("reference", [{"python": "ref.py:f"}, {"defines": {"STEP": 2}}])
def test_one_written_check_leaves_the_end_state_of_a_loop_compared(save, reference):
    save("def f(a, u):\n    return {'a': 8 * a, 'u': u + 6}\n", "ref.py")
    clrun(save(job(PING_PONG, "bv", "au", reference=reference, expect="a[i] = reference.a[i]")), code=1,
          says="u[0]: got 3, wanted 6")


def test_against_does_not_excuse_the_end_state_of_a_loop(save):
    path = save(job(PING_PONG, "bv", "au", expect="a[i] = 8 * a[i]"))
    clrun(path, "--against", "options:-DSTEP=2", code=1, says="u[0]: got 3, wanted 6")


def test_an_input_that_is_damaged_and_then_written_over(save):
    steps = [turns(launch("damages"), {"swap": ["a", "b"]})]
    clrun(save(job(steps, "b", "a", expect="a[i] = 8 * a[i]")), code=1, says="const, but it has changed")


@pytest.mark.parametrize("expect, code", [
    ("y[i] = i < 1000 ? 1 : after.z[i]", 6), ({"that": "y[i] = 1", "where": "x[i] >= 0 || after.z[i] > 0"}, 6),
    ("y[i] == 1 && (x[i] < 1000 || z[i] == 0)", 6), ("y[i] == 1 && z[i] == 0", 0),
    ("y[i] = x[i] < 1000 ? 1 : after.z[i]", 6), ("y[i] = x[i] < 4 ? 1 : 1 + after.z[i]", 0)])
def test_a_check_that_only_names_a_result_has_not_read_it(save, expect, code):
    clrun(save(job([launch("start")], "yz", "x", expect=expect)), code=code,
          says="z is an unchecked buffer" if code else ())


def test_a_pair_of_buffers_that_only_feed_each_other_is_a_result(save):
    pair = [launch("start"), *PING_PONG]
    checks = ["y[i] = 1", "z[i] = 0"]
    clrun(save(job(pair, "yzbv", "au", expect=checks)), code=6, says="a is an unchecked buffer")
    # What the same launch leaves in u may be its working state, as the frontier of a search is.
    clrun(save(job(pair, "yzbv", "au", expect=[*checks, "a[i] = 8 * a[i]"])))


def test_a_spare_that_is_scratch_does_not_excuse_the_result(save):
    written = job([launch("start"), *PING_PONG], "yzbv", "au", expect=["y[i] = 1", "z[i] = 0"])
    written["buffers"]["b"] = OUTPUT | {"scratch": True}
    clrun(save(written), code=6, says="a is an unchecked buffer")


def test_a_check_of_values_that_are_written_again_does_not_cover_them(save):
    halves = {"that": "y[i] = 5", "for": "i in 0..4"}
    rest = {"that": "y[i] = -7", "for": "i in 4..8"}
    clrun(save(job([turns(launch("first_only"), {"if": "t == 0", "expect": halves})], "y", expect=rest)), code=6,
          says="the checks read only part of y")
    late = {"that": "y[i] = -7", "for": "i in 0..4"}
    clrun(save(job([turns(launch("first_only"), {"if": "t == 1", "expect": late})], "y", expect=rest)))


def test_the_end_state_of_a_loop_is_checked_whole(save):
    checks = [{"that": "a[i] = 8 * i", "for": "i in 0..4"}, "u[i] = i + 3"]
    clrun(save(job(PING_PONG, "bv", "au", expect=checks)), code=6, says="the checks read only part of a")


def test_a_buffer_that_is_set_from_a_result_needs_the_kernel(save):
    steps = [launch("start"), {"set": "w", "expr": "y[i] + z[i]"}]
    clrun(save(job(steps, "yzw", expect="all(i in 0..8, w[i] == 1)")))


def test_values_of_an_early_turn_that_are_written_again_are_not_covered(save):
    half = {"that": "y[i] = 1", "for": "i in 4 * t..4 * t + 4"}
    steps = [{"for": "t in 0..2", "steps": [launch("start"), {"expect": half}]},
             {"kernel": "first_only", "global": 4, "args": {"t": 1}}]
    clrun(save(job(steps, "y", expect="y[7] == 1") | {"buffers": {"y": OUTPUT, "z": OUTPUT | {"scratch": True}}}),
          code=6, says="the checks read only part of y")


def test_a_copy_of_a_buffer_that_no_kernel_changed_proves_nothing(save):
    clrun(save({"code": "kernel void k(global int* y) {}", "buffers": {"y": OUTPUT | {"fill": 1}, "w": OUTPUT},
                "steps": [launch("k"), {"set": "w", "expr": "y[i]"}], "expect": "all(i in 0..8, w[i] == 1)"}),
          code=6, says="vacuous")
