"""Guards, poison, --validate and --fuzz."""

import shlex

import pytest
from conftest import clrun, copy_job, results


@pytest.mark.parametrize("memory", ["device", "mapped"])
def test_one_byte_outside_fails(save, memory):
    job = copy_job("y[i] = x[i]; ((__global char*)y)[4 * n] = 0;")
    job["buffers"]["y"]["memory"] = memory
    clrun(save(job), "--no-sanitize", code=1, says=["launch 1 of k wrote past the end of y", "byte offset 256"])
    clrun(save(job), "--no-sanitize", "--no-guards", "--set", "n=63")


def test_a_copy_from_one_guard_zone_to_another_shows(save):
    clrun(save(copy_job(**{"global": "n + 1"})), code=1, says="y[64]")


@pytest.mark.parametrize("type_", ["uchar", "short", "uint", "long"])
def test_an_integer_that_equals_the_poison_is_told_from_one_never_written(save, type_):
    job = save({"code": f"__kernel void k(__global {type_}* y) {{ y[get_global_id(0)] = 0xA5C396E1B4D287A7; }}",
                "params": {"items": 8}, "buffers": {"y": {"type": type_, "shape": 8}}, "global": "items",
                "expect": [f"y[i] = {type_}(0xA5C396E1B4D287A7)", "count(k in 0..8, y[k] != 0) = 8"]})
    clrun(job)
    direct, summed = results(job, "--set", "items=5", code=1)[0]["checks"]
    assert (direct["unwritten"], summed["passed"]) == (3, False)


@pytest.mark.parametrize("expect", [{"that": "y[i] = x[i]", "outliers": 0.5}, "max(y) < 2", "y[i] != 7"])
def test_poison_fails_any_check(save, expect):
    clrun(save(copy_job(expect=expect, **{"global": "n - 1"})), code=1, says="never written")


def test_damaged_inputs_and_checks_of_a_part(save):
    writes_input = save(copy_job("y[i] = x[i]; if (i == 3) ((__global float*)x)[3] = 9;"))
    clrun(writes_input, code=1, says=["passed only as const", "x[3] was"])
    half = {"that": "y[i] = x[i]", "where": "i % 2"}
    clrun(save(copy_job(expect=half)), code=6, says="leave out 32 values that a kernel wrote, such as y[0]")
    clrun(save(copy_job("if (i % 2) y[i] = x[i];", expect=half)))
    clrun(save(copy_job(expect=half)), "--validate", code=1, says="32 of its 64 values")
    clrun(save(copy_job(expect=half | {"partial": True})), "--validate")
    clrun(save(copy_job(expect=[half, half | {"where": "i % 2 == 0"}])), "--validate")
    clrun(save(copy_job(expect="x[i] < 1")), "--validate", code=1, says="y is an unchecked buffer")


def test_a_changed_input_is_mentioned(save):
    clrun(save(copy_job("y[i] = ((__global float*)x)[i] = 0;")), code=1, says="write after.x")


def test_a_result_that_differs_between_runs_is_called_a_race(save):
    # PoCL's local memory keeps what the last launch left in it.
    job = copy_job("__local volatile uint runs; y[i] = 2 + ++runs % 1000;", params={"n": 1})
    clrun(save(job), code=1, says="differs from run to run")


def test_fuzzing_shrinks_and_gives_a_command_that_fails(save):
    job = save(copy_job("if (i < 300) y[i] = x[i];", fuzz={"n": {"min": 1, "max": 5000}}, local=1))
    (result,) = results(job, "--fuzz", code=1)
    assert result["params"] == {"n": 301}
    clrun(*shlex.split(result["command"])[1:], code=1, says="y[300]")


def test_fuzzing_plants_edge_values(save):
    job = save(copy_job("y[i] = x[i] * x[i] / x[i];", expect={"that": "y[i] = x[i]", "ulp": 4}))
    clrun(job)
    clrun(job, "--fuzz", code=1, says=["--edges", "got nan"])


def test_a_read_past_the_end_is_not_called_a_race(save):
    job = copy_job("y[i] = x[i + 1];", expect="y[i] = x[min(i + 1, n - 1)]")
    assert "run to run" not in clrun(save(job), code=1, says="only the tail")
