"""clrun.check() and clrun.run(): verdicts, references, and what else a call can ask for."""

import functools
import operator
import pickle
import shlex
import unittest

import numpy as np
import pytest
from conftest import ROOT, clrun as command, copy_job

import clrun

SQUARE = """
kernel void square(global const float* x, global float* y, int n) {
  int i = get_global_id(0);
  if (i < n) y[i] = x[i] * x[i];
}
"""
WRONG = SQUARE.replace("x[i] * x[i]", "x[i] * x[i] * (i == 700 ? 1.001f : 1)")
PRODUCT = """
kernel void product(global const float* a, global const float* b, global float* c, int n, float fault) {
  int row = get_global_id(1), column = get_global_id(0);
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum + (row == 3 ? fault : 0);
}
"""
X = np.random.default_rng(0).random(1000, np.float32)
A, B = np.random.default_rng(1).standard_normal((2, 96, 96), np.float32)


def square(source=SQUARE, call=clrun.run, **keys):
    return call(source, {"x": X, "y": clrun.Output(np.float32, 1000), "n": 1000},
                **{"global_size": 1024, "local_size": 64} | keys)


def test_a_right_kernel_passes_and_its_buffers_come_back():
    result = square(call=clrun.check, expect="y[i] = x[i] * x[i]")
    assert result and result.status == "passed" and "1000/1000 correct" in result.text
    assert np.array_equal(result["y"], X * X) and np.array_equal(result["x"], X)
    assert result.report["results"][0]["launches"][0]["kernel"] == "square"
    result["x"][0] = 9
    assert result["x"][0] == X[0] and list(result) == ["x", "y"]
    with pytest.raises(KeyError, match="the buffers are x, y"):
        result["z"]


def test_a_wrong_kernel_raises_with_the_diagnosis():
    with pytest.raises(AssertionError, match=r"(?s)999/1000 correct.*y\[700\]") as caught:
        square(WRONG, clrun.check, expect="y[i] = x[i] * x[i]")
    assert isinstance(caught.value, clrun.CheckFailed) and not caught.value.result
    assert caught.value.result["y"][700] != X[700] ** 2
    assert "to repeat" not in str(caught.value) and "explain='y[700]'" in str(caught.value)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@pytest.mark.parametrize("keys, status, says", [
    ({}, "inconclusive", r"calls.py:\d+:\d+: nothing was checked"),
    ({"bench": True, "budget": "0.01s"}, "ran", "bench"),
    ({"expect": "y[i] = z[i]"}, "invalid", "unknown name 'z'"),
    ({"expct": "y[i] = 0"}, "invalid", "expect"),
    ({"flags": ["--fuz"]}, "invalid", "--fuzz"),
    ({"flags": ["--watch"]}, "invalid", "a call only runs jobs"),
    ({"expect": "y[i] = x[i] * x[i]", "device": "no such"}, "no_device", "no device matches"),
    ({"expect": "y[i] = x[i] * x[i]", "requires": "cl_no_such"}, "skipped", "lacks cl_no_such"),
    ({"expect": [{"that": "y[i] = x[i] * x[i]", "where": where} for where in ("n > 0", "n < 0")]}, "failed", "nothing"),
])
def test_only_a_pass_gets_through_check(keys, status, says):
    assert square(**keys).status == status
    with pytest.raises(clrun.CheckFailed, match=says) as caught:
        square(call=clrun.check, **keys)
    assert isinstance(caught.value, unittest.SkipTest) == (status == "skipped")


def test_the_checked_copy_runs():
    result = square(SQUARE.replace("if (i < n) y[i] = x[i] * x[i]", "float v = x[i]; if (i < n) y[i] = v * v"),
                    expect="y[i] = x[i] * x[i]")
    assert result.status == "failed" and "x[1000]" in result.text


class Multiplier:
    def __call__(self, a, b):
        return a @ b


REFERENCES = {
    "lambda": lambda a, b: a @ b,
    "other order": lambda b, a: a @ b,
    "other names": lambda left, right: left @ right,
    "closure": lambda a: a @ B,
    "closure of all": lambda: A @ B,
    "in place": lambda a, b, c: np.copyto(c, a @ b),
    "ufunc": np.matmul,
    "library": np.dot,
    "partial": functools.partial(np.einsum, "ik,kj"),
    "object": Multiplier(),
    "array": A @ B,
    "array of doubles": A.astype(float) @ B,
    "dict": {"c": A @ B},
    "list": (A @ B).tolist(),
}


@pytest.mark.parametrize("kind", REFERENCES)
@pytest.mark.parametrize("fault, status", [(0.0, "passed"), (0.01, "failed")])
def test_a_reference_is_any_callable_or_arrays(kind, fault, status):
    result = clrun.run(PRODUCT, {"a": A, "b": B, "c": clrun.Output(np.float32, A.shape), "n": 96, "fault": fault},
                       global_size=(96, 96), reference=REFERENCES[kind])
    assert result.status == status, result


SUBTRACT = """kernel void k(global const float* x, global const float* w, global float* y) {
  int i = get_global_id(0);
  y[i] = x[i] - w[i];
}"""


def subtract(reference, source=SUBTRACT, **more):
    return clrun.run(source, {"x": A[0], "w": B[0], "y": clrun.Output(np.float32, 96)} | more, global_size=96,
                     reference=reference)


@pytest.mark.parametrize("reference", [np.subtract, operator.sub, lambda left, right: left - right,
                                       lambda *both: both[0] - both[1], lambda w, x: x - w,
                                       functools.partial(lambda x, w, y: y * (x - w), y=1)])
def test_arrays_go_by_name_or_else_in_the_order_of_args(reference):
    assert subtract(reference)
    assert subtract(reference, SUBTRACT.replace("x[i] - w[i]", "w[i] - x[i]")).status == "failed"


@pytest.mark.parametrize("reference, says", [(np.negative, "it takes 1 of the arrays x, w"),
                                             (lambda other, x: other - x, "it takes 'other'"),
                                             (lambda x, size: x, "it takes size, which only the kernel gets")])
def test_a_reference_is_not_given_arrays_at_a_guess(reference, says):
    source = SUBTRACT.replace("* y)", "* y, int size)")
    result = subtract(reference, source, size="len(x)")
    assert result.status == "invalid" and says in result.text


def test_a_reference_gets_vectors_too():
    source = SUBTRACT.replace("* y)", "* y, float2 v)").replace("w[i]", "v.y")
    assert subtract(lambda x, v: x - v[1], source, v=(1, 2))


@pytest.mark.parametrize("y", [np.zeros(96, np.float32), clrun.Output(np.float32, 96, fill=0)])
def test_a_kernel_that_writes_the_wrong_buffer_does_not_pass(y):
    source = SUBTRACT.replace("const ", "")
    assert subtract(lambda x, w: x - w, source, y=y)
    assert not subtract(lambda x, w: x - w, source.replace("y[i] =", "x[i] ="), y=y)


def test_an_unsigned_number_wraps_in_expressions():
    assert clrun.check("kernel void k(global uint* y, uint seed) { y[0] = seed * 2654435761u >> 8; }",
                       {"y": clrun.Output(np.uint32, 1), "seed": np.uint32(4000000000)}, global_size=1,
                       expect="y[0] = seed * 2654435761u >> 8")


@pytest.mark.parametrize("keys, says", [({"params": {"n": 5}}, "n is in both args and params"),
                                        ({"expect": lambda x: x}, "goes in reference"),
                                        ({"reference": "y[i] = 0"}, "goes in expect"),
                                        ({"flags": "--seed 4"}, "a list of words"),
                                        ({"global_size": None}, "needs global_size")])
def test_a_call_that_is_no_job_raises(keys, says):
    with pytest.raises(TypeError, match=says):
        square(**keys)


def test_a_reference_is_never_one_of_an_earlier_call():
    for power, status in (2, "passed"), (3, "failed"), (2, "passed"):
        assert square(reference=lambda x: x ** power, sweep={"copy": [1, 2]}).status == status


def test_a_reference_that_raises_shows_its_own_frames():
    result = square(reference=lambda x: x[5000])
    assert result.status == "error" and "IndexError" in result.text
    assert __file__ in result.text and "_callable.py" not in result.text
    assert "it takes 'z'" in square(reference=lambda x, z: x).text


def test_a_reference_may_call_clrun_and_cannot_change_the_callers_arrays():
    def inner(x):
        x[:] = 0
        return square(expect="y[i] = x[i] * x[i]")["y"]
    before = X.copy()
    assert square(reference=inner).passed and np.array_equal(X, before)


def test_several_launches_and_a_jobs_own_buffers():
    result = clrun.check("kernel void add(global int* a, global const int* b) { a[get_global_id(0)] += b[0]; }",
                         {"a": np.arange(8, dtype=np.int32)}, buffers={"b": {"type": "int", "shape": 1, "fill": 1}},
                         steps=[{"global": "len(a)"}, {"set": "b", "values": np.int32([10])}, {"global": "len(a)"}],
                         expect="a[i] = a[i] + 11")
    assert result["a"].tolist() == list(range(11, 19)) and result["b"].tolist() == [10]


def test_arguments_in_order_and_of_every_kind():
    source = """typedef struct { int times; float plus; } Line;
    kernel void k(global float* y, local float* room, float2 v, Line line, float most, int on, global float* none) {
      room[0] = v.y * line.times + line.plus;
      y[0] = isinf(most) && on && !none ? room[0] : 0;
    }"""
    line = np.array((3, 0.5), [("times", "i4"), ("plus", "f4")])
    args = [clrun.Output(np.float32, ()), {"local": 1}, (1, np.float32(2)), line[()], np.inf, True, None]
    result = clrun.check(source, args, global_size=np.int64(1), expect="arg0[0] = 6.5")
    assert result["arg0"].tolist() == 6.5


def test_bench_tune_explain_and_profile():
    check = functools.partial(square, call=clrun.check, expect="y[i] = x[i] * x[i]")
    timed = check(bench=True, budget="0.05s", explain="y[3]", profile=True)
    assert timed.seconds > 0 and "y[3] = " in timed.text and "profile" in timed.report["results"][0]
    assert "i &lt; n" in timed._repr_html_() and "\033" not in timed._repr_html_() + timed.text
    tuned = check(tune={"group": [32, 64]}, local_size="group", budget="2s")
    assert tuned.best["group"] in (32, 64) and tuned.seconds > 0 and np.array_equal(tuned["y"], X * X)
    assert not square(WRONG, reference=lambda x: x * x, tune={"group": [32, 64]}, local_size="group")


def test_a_source_is_a_path_or_a_job_too(save, monkeypatch):
    path = save(SQUARE, "square.cl")
    assert square(path, expect="y[i] = x[i] * x[i]")
    monkeypatch.chdir(path.parent)
    assert square("square.cl", expect="y[i] = x[i] * x[i]")
    path.write_text(WRONG)
    assert square("square.cl", expect="y[i] = x[i] * x[i]").status == "failed"
    assert "no file none.cl" in square("none.cl").text
    assert clrun.check(save(copy_job()), {"x": X[:64]})["y"].tolist() == X[:64].tolist()
    assert clrun.check(ROOT / "jobs/square.json")


@pytest.mark.parametrize("keys", [{"expect": "y[i] = x[i] * x[i]"}, {"reference": lambda x: x * x}])
def test_a_call_is_written_out_as_a_job(keys, save, tmp_path, monkeypatch):
    monkeypatch.chdir(save("#define ONE 1", "one.h").parent)
    save("// nothing", "first.cl")
    for name, source, code in ("right", SQUARE, 0), ("wrong", WRONG, 1):
        result = square(["first.cl", '#include "one.h"' + source], validate=True, **keys)
        words = shlex.split(result.write_job(tmp_path / "out" / f"{name}.json"))
        assert words[0] == "clrun" and words[2:] == ["--validate"]
        command(*words[1:], code=code, says=f"{1000 - code}/1000 correct", cwd="/")
    with pytest.raises(FileExistsError):
        result.write_job(tmp_path / "out/wrong.json")


def test_no_job_is_written_whose_stored_results_fit_only_one_case(tmp_path):
    result = square(reference=lambda x, power: x ** power, sweep={"power": [2, 3]})
    with pytest.raises(ValueError, match="differ from case to case"):
        result.write_job(tmp_path / "job.json")
    assert not (tmp_path / "job.json").exists()
