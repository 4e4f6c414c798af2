"""A user's tests, which test_pip.py runs on an installed wheel."""

import numpy as np
import pytest

import clrun

SOURCE = """
kernel void square(global const float* x, global float* y, int n) {
  int i = get_global_id(0);
  if (i < n) y[i] = x[i] * x[i];
}
"""


def square(source, n, **keys):
    x = np.random.default_rng(0).random(n, np.float32)
    return clrun.check(source, args={"x": x, "y": clrun.Output(np.float32, n), "n": n}, global_size=1024, local_size=64,
                       **keys)


@pytest.mark.parametrize("n", [63, 1000])
def test_square(n):
    assert square(SOURCE, n, expect="y[i] = x[i] * x[i]")["y"].shape == (n,)


def test_against_numpy():
    square(SOURCE, 1000, reference=lambda x: x * x)


def test_in_shared_virtual_memory():
    x = clrun.Buffer(np.float32([2, 3]), memory="svm")
    clrun.check(SOURCE, {"x": x, "y": clrun.Output(np.float32, 2), "n": 2}, global_size=2, reference=[4, 9])


def test_a_read_out_of_bounds_is_found():
    with pytest.raises(clrun.CheckFailed, match=r"test_kernels.py:38:.*x\[1000\]"):
        square(SOURCE.replace("if (i < n) y[i] = x[i] * x[i]", "float v = x[i]; if (i < n) y[i] = v * v"), 1000,
               expect="y[i] = x[i] * x[i]")
