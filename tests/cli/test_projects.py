"""What a project of many jobs needs: bases, text params, and flags for every program."""

import json
import shlex

import pytest
from conftest import clrun, copy_job, results


def test_paths_start_at_the_file_that_wrote_them(save):
    save('#include "gain.h"\n' + "\n".join(copy_job("y[i] = GAIN * x[i] + BIAS;")["code"]), "common/k.cl")
    save("#define GAIN 2", "common/inc/gain.h")
    save("1\n2\n3\n", "common/x.csv")
    save({"source": "k.cl", "include": "inc", "defines": {"BIAS": 0}}, "common/_program.json")
    save(copy_job(code=None, extends="_program.json", params={"n": 3},
                  buffers={"x": {"type": "float", "file": "x.csv"}, "y": {"type": "float", "shape": "n"}}),
         "common/_base.json")
    save({"defines": {"BIAS": 5}, "expect": "y[i] = 0"}, "jobs/_bias.json")
    save({"extends": ["../common/_base.json", "_bias.json"], "expect": "y[i] = 2 * (i + 1) + 5"}, "jobs/a.json")
    job = save({"extends": "a.json", "params": {"n": 8, "m": "n"}, "buffers": {"x": {"shape": "m", "range": True}},
                "expect": "y[i] = 2 * i + 5"}, "jobs/b.json")
    assert [result["checks"][0]["compared"] for result in results(job.parent, "--validate")] == [3, 8]


def test_another_distribution_replaces_the_bases(save):
    base = copy_job()
    base["buffers"]["x"]["random"] = {"min": 5, "max": 6}
    save(base, "_base.json")
    for random, holds in [({"max": 5}, "y[i] == 5"), ({"mean": 9, "stddev": 0}, "y[i] == 9")]:
        clrun(save({"extends": "_base.json", "buffers": {"x": {"random": random}}, "expect": holds}))


@pytest.mark.parametrize("base, says", [
    ({"extends": "job.json"}, ["_base.json:2:13", "cannot extend itself"]),
    ({"extends": "gone.json"}, ["_base.json:2:13", "cannot read", "gone.json"]),
    ({"version": 2}, ["_base.json:2:13", "format version 2"]),
    ({"bufers": {}}, ["_base.json:2:2", "did you mean 'buffers'"]),
    ([], ["_base.json:1:1", "a JSON object"])])
def test_a_bad_base_is_blamed(save, base, says):
    save(base, "_base.json")
    clrun(save(copy_job(extends="_base.json")), code=2, says=says)


def typed_job(**members):
    return {"code": ["kernel void half_of(global const T* x, global T* y) { y[0] = x[0] / 2; }",
                     "kernel void all_of(global const T* x, global T* y) { y[0] = x[0]; }"],
            "params": {"T": {"text": "int"}, "V": {"text": "${T}2"}, "K": {"text": "half"}, "n": 1},
            "defines": {"T": "${V}"}, "kernel": "${K}_of", "global": 1,
            "buffers": {"x": {"type": "${V}", "file": "${T}.csv"}, "y": {"type": "${V}", "shape": "n"}},
            "expect": "y[i] = x[i] / ${T}(2)"} | members


def test_text_params_stand_anywhere(save):
    save("7, 9", "int.csv")
    save("0.5, 3", "float.csv")
    job = save(typed_job(sweep={"T": ["int", "float"]}))
    assert [result["params"] for result in results(job)] == [
        {"T": name, "V": name + "2", "K": "half", "n": 1} for name in ("int", "float")]
    (wrong,) = results(job, "--set", "K=all", "--set", "T=float", code=1)
    assert wrong["varied"] == {"T": "float", "K": "all"}
    clrun(*shlex.split(wrong["command"])[1:], code=1, says="wanted 0.25")
    clrun(job, "--fuzz-cases", 2, says="2 fuzzed cases passed")
    clrun(job, "--set", "T=uint", code=2, says="uint.csv")


def test_a_text_param_is_tuned(save):
    save("7, 9", "int.csv")
    job = save(typed_job(tune={"K": ["all", "half"]}))
    (best,) = json.loads(clrun(job, "--tune", "--json", "--set", "n=1"))["best"]
    assert best["params"] == {"K": "half"}
    assert [variant["status"] for variant in best["variants"]] == ["failed", "passed"]


def test_a_tuning_is_not_resumed_past_a_changed_file(save):
    for name in "ab":
        save("\n".join(copy_job()["code"]), f"{name}.cl")
    job = save(copy_job(code=None, source="${V}.cl", params={"n": 64, "V": {"text": "a"}}, tune={"V": ["a", "b"]}))
    clrun(job, "--tune", "-j", 1)
    save("\n".join(copy_job("y[i] = 0;")["code"]), "b.cl")
    clrun(job, "--tune", "-j", 1, says=["1 resumed", "1 failed, such as V=b"])


def test_a_baseline_tells_texts_apart(save):
    job = save(copy_job("y[i] = x[i] * USE_A;", params={"n": 64, "V": {"text": "A"}, "W": {"text": "a"}},
                        defines={"USE_${V}": 1}))
    timed = [job, "--bench", "--budget", "10ms"]
    clrun(*timed, "--set", "W=b", "--report", job.parent / "_then.json")
    clrun(*timed, "--set", "W=c", "--baseline", job.parent / "_then.json", says="no timing of this case")


def test_a_struct_may_be_called_bfloat16(save):
    code = "typedef struct { ushort bits; } bfloat16; kernel void k(global bfloat16* y) { y->bits = 7; }"
    clrun(save({"code": code, "structs": {"bfloat16": {"bits": "ushort"}}, "global": 1,
                "buffers": {"y": {"type": "bfloat16", "shape": 1}}, "expect": "y[i].bits = 7"}))


@pytest.mark.parametrize("members, says", [
    ({"kernel": "${k}_of"}, "there is no text param 'k'"),
    ({"sweep": {"T": ["int", "flaot"]}}, 'unknown type "flaot2"'),
    ({"sweep": {"T": [None]}}, "must be a string"),
    ({"fuzz": {"T": {"min": 1, "max": 2}}}, "'T' is text")])
def test_bad_text_is_refused(save, members, says):
    save("7, 9", "int.csv")
    clrun(save(typed_job(**members)), code=2, says=says)


def test_flags_reach_every_program(save):
    header = save("#define THIRD 1", "my headers/third.h")
    job = copy_job('\n#include "third.h"\ny[i] = x[i] * FIRST * SECOND(1) * THIRD * __FAST_RELAXED_MATH__;',
                   defines={"FIRST": 0}, expect=None)
    job["steps"] = [{"global": job.pop("global"), "defines": {"FIRST": 2}}, {"expect": "y[i] = x[i]"}]
    flags = ["-I", header.parent, "--options", "-cl-fast-relaxed-math -D SECOND(a)=a"]
    clrun(save(job), "-D", "FIRST", *flags)
    (wrong,) = results(save(job), "-DFIRST=(1 + 2)", *flags, code=1)
    clrun(*shlex.split(wrong["command"])[1:], code=1, says="0/64 correct")


@pytest.mark.parametrize("flags, says", [(["-D", "1x"], "-D takes NAME"), (["-I", "gone"], "no such folder"),
                                         (["--options", "-w -D"], "a bare -D")])
def test_bad_flags_are_refused(save, flags, says):
    clrun(save(copy_job()), *flags, code=2, says=says)


def middle_job(body, contents, **members):
    """Its kernel should write y[16] to y[47], and nothing else."""
    job = copy_job(f"if (i >= 16 && i < 48) y[i] = x[i]; {body}", **members)
    job["buffers"]["y"] |= contents
    return job | {"expect": [{"that": "y[i] = x[i]", "for": "i in 16..32", "partial": "untouched"},
                             {"that": "y[i] = x[i]", "for": "i in 32..48"}]}


@pytest.mark.parametrize("contents, wanted", [({}, "no write"), ({"fill": 0}, "0 as before")])
def test_the_rest_must_be_untouched(save, contents, wanted):
    clrun(save(middle_job("", contents)), "--validate")
    clrun(save(middle_job("if (i == 48) y[i] = -0.0f;", contents)), code=1, says=f"y[48]: got -0, wanted {wanted}")


@pytest.mark.parametrize("slip, says", [("", []), ("if (n == 2 && i == 0) y[i] = 7;", ["y[0]: got 7", "at t = 2"])])
def test_untouched_in_a_step_means_since_before_the_launch(save, slip, says):
    job = copy_job(f"if (i == n) y[i] = x[i]; {slip}", expect=None)
    turn = [{"global": job.pop("global"), "args": {"n": "t"}},
            {"expect": {"that": "y[(t)] = x[t]", "partial": "untouched"}}]
    clrun(save(job | {"steps": [{"for": "t in 0..3", "steps": turn}]}), code=int(bool(slip)), says=says)


ROUNDED = "uint b = as_uint(v); y[i] = (b + 0x7FFF + (b >> 16 & 1)) >> 16;"


@pytest.mark.parametrize("where", ["host", "device"])
@pytest.mark.parametrize("store, expect, code", [
    (ROUNDED, "y[i] = 3 * x[i]", 0),
    ("y[i] = as_uint(v) >> 16;", "y[i] = 3 * x[i]", 0),
    ("y[i] = (as_uint(v) >> 16) + 2;", "y[i] = 3 * x[i]", 1),
    (ROUNDED, {"that": "y[i] = bfloat16(3 * x[i])", "ulp": 0}, 0),
    ("y[i] = as_uint(v) >> 16;", {"that": "y[i] = bfloat16(3 * x[i])", "ulp": 0}, 1),
    ("if (i) y[i] = 0;", "y[i] = 0", 1)])
def test_bfloat16(save, where, store, expect, code):
    clrun(save({"code": ["typedef ushort bfloat16; kernel void k(global const bfloat16* x, global ushort* y) {",
                         "int i = get_global_id(0); float v = 3 * as_float((uint)x[i] << 16);", store, "}"],
                "buffers": {"x": {"type": "bfloat16", "shape": 999, "random": [-1e30, 1e30]},
                            "y": {"type": "bfloat16", "shape": 999}},
                "global": 999, "expect": expect}), "--check-on", where, "--validate", code=code)


@pytest.mark.parametrize("rate, code", [(0.9, 0), (0.8, 1)])
def test_a_repeated_bfloat16(save, rate, code):
    clrun(save({"code": ["kernel void k(global ushort* y) { int i = get_global_id(0);",
                         f"float v = {rate}f * as_float((uint)y[i] << 16);", ROUNDED, "}"],
                "buffers": {"y": {"type": "bfloat16", "shape": 999, "random": [1, 2]}},
                "steps": [{"for": "t in 0..5", "steps": [{"global": 999}]}],
                "expect": {"that": "y[i] = 0.9 * y[i]", "repeat": 5}}), code=code)
