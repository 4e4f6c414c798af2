"""How much the sanitizer checks, what it says of that, and how the other modes use it."""

import json

import pytest
from conftest import clrun, copy_job, results
from sanitizing import job_for


def large_job(body, n=1 << 25):
    return {"code": ["kernel void k(global const uchar* x, global uchar* y, int n) {",
                     f"int i = get_global_id(0); {body} }}"],
            "params": {"n": n}, "global": "n", "expect": "y[i] = x[i]",
            "buffers": {"x": {"type": "uchar", "shape": "n", "random": [0, 99]}, "y": {"type": "uchar", "shape": "n"}}}


def test_a_large_launch_is_sampled_unless_all_is_asked_for(save):
    job = save(large_job("y[i] = x[i] + 0 * x[i == 12345678 ? n : 0];"))
    clrun(job, says="checked on a sample: 1.6% of the work-items")
    clrun(job, "--sanitize", code=1, says="work-item 12345678 reads x[33554432]")


def test_two_to_the_24_accesses_are_checked_whole(save):
    clrun(save(large_job("y[i] = x[i]; if (i == 1234567) y[7654321] = x[7654321] + 1;", 1 << 23)), code=1,
          says="data race on y[7654321]")


def test_a_sample_has_the_corners(save):
    job = large_job("int r = get_global_id(1); i += r * 8192; y[i] = x[i] + 0 * x[i == 8191 ? -1 : 0];")
    clrun(save(job | {"global": [8192, 4096]}), code=1, says="work-item (8191, 0) reads x[-1]")


def test_one_busy_item_gets_the_fuel_that_it_needs(save):
    job = large_job("if (i == 777) for (int k = 0; k <= n; ++k) y[k % n] = x[k % n] + 0 * x[k];", 1 << 20)
    clrun(save(job), code=1, says="work-item 777 reads x[1048576]")


def test_a_long_run_of_steps_is_sampled_with_its_last_turn(save):
    steps = [{"for": "t in 0..1000", "steps": [{"kernel": "k", "global": 64, "args": {"n": "t"}}]}]
    job = copy_job("y[i] = x[i]; if (n == LAST) y[0] = i;", steps=steps, defines={"LAST": 1000}, **{"global": None})
    clrun(save(job), says="checked on a sample: 258 of 1000 launches")
    clrun(save(job | {"defines": {"LAST": 999}}), code=1, says="(launch 1000 of k, t = 999)")


def test_a_job_that_accepts_races_and_unset_values_still_has_its_bounds_checked(save):
    job = copy_job("local float t[4][16]; for (int k = 0; k < 4; ++k) t[k + LOW][i / 4] = i; y[i] = x[i];", local=64,
                   sanitize={"allow": [{"kind": "race"}, {"kind": "uninitialised"}]}, defines={"LOW": 0})
    clrun(save(job), says="sanitize bounds, barriers and arithmetic checked in full")
    clrun(save(job | {"defines": {"LOW": 1}}), code=1, says="writes t[4][0], where t has 4 x 16 elements")


def test_it_can_be_turned_off(save):
    job = save(copy_job("y[i] = x[i]; int unused = INT_MAX - 9 + (int)i;"))
    clrun(job, code=1, says="signed overflow")
    assert "sanitize" not in clrun(job, "--no-sanitize").replace(str(job), "")


@pytest.mark.parametrize("more, env, why", [
    ({}, {"CLRUN_CLANG": "/nowhere"}, "/nowhere"),
    ({"code": "kernel void k(global const float* x, global float* y, uint n) { size_t i = get_global_id(0);"
              "y[i] = x[i] + 0 * __OPENCL_VERSION__ * _Generic(n, default: 1); }"}, {}, "Clang")])
def test_what_cannot_be_checked_is_said(save, more, env, why):
    job = save(copy_job(**more))
    clrun(job, "--no-cache", env=env, says=["memory was not checked in k", why, "passed"])
    clrun(job, "--no-cache", "--sanitize", env=env, code=4, says="memory was not checked")


def test_turns_of_a_loop_count_for_less_than_accesses(save):
    body = "uint s = i; for (uint k = 0; k < 70000; ++k) s = s * 3 + k; y[i] = s + 0 * x[i + 1];"
    clrun(save(job_for(body, params={"n": 1024}, local=256)), code=1, says="reads x[1024]")


def test_a_case_whose_copy_crashes_is_run_without_it(save):
    # Only in the copy has a work-item that name for its state.
    job = copy_job("{ y[i] = x[i]; } if (sizeof(clrun) > 1) __builtin_trap();")
    job["code"].insert(0, "constant char clrun = 0;")
    clrun(save(job), says=["memory was not checked in k: the checked copy could not run (crashed", "passed"])


def test_unset_values_are_not_claimed_beside_assembly(save):
    clrun(save(copy_job('__asm__(""); y[i] = x[i];')), says="bounds, races, barriers and arithmetic checked")


def test_tuning_never_picks_a_variant_with_a_finding(save):
    body = "local float t[64]; t[i] = x[i]; if (SAFE) barrier(CLK_LOCAL_MEM_FENCE);"
    body += "for (volatile int k = 0; k < 9999 * SAFE; ++k);"
    job = copy_job(body + "y[i] = t[i] + 0 * t[0];", local=64, params={"n": 64, "SAFE": 1}, defines={"SAFE": "SAFE"},
                   tune={"SAFE": [0, 1]})
    (tuning,) = json.loads(clrun(save(job), "--tune", "--no-cache", "--json"))["best"]
    (racy,) = [variant for variant in tuning["variants"] if variant["params"]["SAFE"] == 0]
    assert tuning["params"]["SAFE"] == 1 and "data race" in racy["reason"]


def test_the_copy_is_dumped_and_leaves_no_trace_in_the_results(save, tmp_path):
    job = copy_job("y[i] += x[i]; if (i == 0) printf(\"once\");", expect="y[i] = y[i] + x[i]")
    job["buffers"]["y"]["random"] = True
    (result,) = results(save(job), "--dump", tmp_path)
    assert result["output"] == "once" and "clrun_load(" in next(tmp_path.glob("*.k.checked")).read_text()
