"""Warnings, notes and diagnoses say what is known, and nothing that is false."""

import pytest
from conftest import UNSANITIZED, clrun, copy_job, keep_binary, results

pytestmark = UNSANITIZED


def test_the_compilers_warnings_come_from_the_cache_too(save, tmp_path):
    job = save(copy_job("y[i] = x[i]; n == 3;"))
    cache = {"CLRUN_CACHE_DIR": str(tmp_path / "cache")}
    built = results(job, env=cache)[0]["warnings"]
    assert len(built) == 1 and "job.json:5:" in built[0] and "n == 3" in built[0]
    keep_binary(job, cache)
    assert list((tmp_path / "cache/programs").iterdir())
    assert results(job, env=cache)[0]["warnings"] == built
    assert "warnings" not in results(save(copy_job()), env=cache)[0]


@pytest.mark.parametrize("body, literal", [
    ("y[i] = x[i] * 1.0;", "1.0"), ("y[i] = 1e0 * (x[i] + 0);", "1e0"), ("y[i] = x[i]; y[i] += 0.;", "0."),
    ("y[i] = x[i] * M_PI / M_PI;", "M_PI"), ("\n#define ONE 10e-1\ny[i] = fabs(x[i]) / ONE;", "ONE"),
    ("y[i] = x[i] * 1.0f;", None), ("float one = 1.0; y[i] = x[i] * one;", None), ("y[i] = x[i] * (float)1.0;", None),
    ("y[i] = x[i];\n#if 0\ny[i] *= 0.3;\n#endif", None),
    ("double one = 1; y[i] = x[i] * one * 1.0;", None), ("y[i] = x[i] + (0xE - 14); // * 1.0", None)])
def test_a_literal_that_drags_in_doubles(save, body, literal):
    notes = results(save(copy_job(body)))[0].get("notes", [])
    assert [f": {literal} is a double" in note for note in notes] == ([True] if literal else [])


@pytest.mark.parametrize("body", ["y[i] = x[i] + 0 * x[i + 1];", "y[i] = x[i] + 0 * x[(int)i - 1];"])
def test_a_float_that_is_read_beside_a_buffer_is_nan(save, body):
    clrun(save(copy_job(body)), code=1, says="got nan")


@pytest.mark.parametrize("kind", ["float", "double", "float4"])
def test_adding_to_a_guard_zone_is_a_write(save, kind):
    job = {"code": f"kernel void k(global {kind}* y) {{ y[get_global_id(0)] += 1; }}", "global": 9,
           "buffers": {"y": {"type": kind, "shape": 8, "fill": 0}}, "expect": "y[i] = 1"}
    clrun(save(job), code=1, says="wrote past the end of y")


def test_the_first_row_of_each_group_is_not_called_the_first_row(save):
    def output(row):
        return clrun(save({
            "code": "kernel void k(global const float* x, global float* y) {"
                    f" int c = get_global_id(0), r = get_global_id(1); y[r * 16 + c] = x[({row}) * 16 + c]; }}",
            "buffers": {"x": {"type": "float", "shape": [16, 16], "random": True},
                        "y": {"type": "float", "shape": [16, 16]}},
            "global": [16, 16], "local": [4, 4], "expect": "y[r, c] = x[r, c]"}), code=1)
    assert "only the first row is right" in output("0")
    of_groups = output("r - get_local_id(1)")
    assert "only the first row is right" not in of_groups and "of each work-group's 4 rows" in of_groups


@pytest.mark.parametrize("error, offers", [("1e-5f", True), ("5e-4f", False)])
def test_a_hint_offers_no_tolerance_that_would_hide_a_fault(save, error, offers):
    job = copy_job(f"y[i] = x[i] * (1 + {error} * sin(i * 7.0f));")
    assert ("would pass" in clrun(save(job), code=1)) == offers


def test_the_kernel_is_not_blamed_for_a_missing_linker(save):
    output = clrun(save(copy_job()), "--no-cache", env={"PATH": "/nonexistent", "POCL_KERNEL_CACHE": "0"}, code=4)
    assert "linker" in output and "outside a buffer" not in output


def test_init_offers_no_built_in_function_as_a_macro(save):
    source = save("kernel void k(global float* y) { y[0] = work_group_reduce_add(y[1]) * SCALE; }", "k.cl")
    output = clrun("--init", source, code=3, says=["-D SCALE", "OpenCL's own work_group_reduce_add"])
    assert "-D work_group" not in output


def test_init_ends_on_a_kernel_that_hangs(save):
    source = save("kernel void k(global volatile int* y, int n) { while (y[0] != 12345) {} }", "k.cl")
    clrun("--init", source, says=['"source"', "did not"])


def test_many_warnings_are_counted(save):
    clrun(save(copy_job("y[i] = x[i];" + " n == 3;" * 13)), says="and 3 warnings more")
