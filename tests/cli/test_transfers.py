"""The staged transfers that a GPU gets, forced on the CPU."""

import pytest
from conftest import ROOT, clrun, copy_job, results

SMALL_PIECES = {"CLRUN_STAGING_BYTES": "4096"}


@pytest.mark.parametrize("example", ["heat", "nbody", "spmv", "norm1"])
def test_examples_pass_in_small_pieces(example):
    clrun(ROOT / f"jobs/{example}.json", "--validate", env=SMALL_PIECES)


@pytest.mark.parametrize("piece, n", [(4096, 1), (4096, 511), (4096, 1024), (4096, 1025), (4100, 9999),
                                      (16 << 20, (3 << 21) + 5)])
def test_the_last_element_of_the_last_piece_is_seen(save, piece, n):
    env = {"CLRUN_STAGING_BYTES": str(piece)}
    clrun(save(copy_job(params={"n": n})), env=env, says=f"{n}/{n} correct")
    (result,) = results(save(copy_job("if (i + 1 < n) y[i] = x[i];", params={"n": n})), env=env, code=1)
    (check,) = result["checks"]
    assert (check["unwritten"], check["mismatches"][0]["element"]) == (1, f"y[{n - 1}]")


def test_nothing_that_was_read_ahead_outlives_a_launch(save):
    steps = [{"for": "t in 0..3", "steps": [{"global": "n"}, {"expect": "y[i] = before.y[i] + x[i]"}]}]
    job = copy_job("y[i] += x[i];", params={"n": 5000}, expect=None, **{"global": None}, steps=steps)
    job["buffers"]["y"]["fill"] = 1
    clrun(save(job), "--validate", "--bench", env=SMALL_PIECES)


def test_structs_get_their_poison_from_the_host(save):
    job = {"code": "typedef struct { char a; float b[2]; } S;"
                   "kernel void k(global S* s) { s[get_global_id(0)].a = 1; }",
           "structs": {"S": {"a": "char", "b": "float[2]"}}, "buffers": {"s": {"type": "S", "shape": 1000}},
           "global": 1000, "expect": ["s[i].a = 1", "s[i].b[1] = 0"]}
    clrun(save(job), env=SMALL_PIECES, code=1, says=["1000/1000 correct", "1000 never written"])


def test_the_setting_is_read(save):
    clrun(save(copy_job()), env={"CLRUN_STAGING_BYTES": "4k"}, code=2, says="must be a whole number")
