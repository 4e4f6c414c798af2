"""The arrays that a call from Python takes and gives."""

import array
import os
import re

import numpy as np
import pytest
from pyopencl import cltypes

import clrun

RANDOM = np.random.default_rng(0)


def copy(x, kind, prelude="", **keys):
    source = prelude + f"""
    kernel void k(global const {kind}* x, global {kind}* y) {{ y[get_global_id(0)] = x[get_global_id(0)]; }}"""
    like = np.from_dlpack(x) if isinstance(x, Tensor) else np.asarray(x)
    return clrun.check(source, {"x": x, "y": clrun.Output(like.dtype, like.shape)}, global_size=like.size,
                       sanitize=False, **(keys or {"reference": lambda x: x}))


class Tensor:
    """Has nothing but DLPack."""

    def __init__(self, values):
        self.values = values

    def __dlpack__(self, **keys):
        return self.values.__dlpack__(**keys)


class Table:
    def __array__(self, dtype=None, copy=None):
        return np.float32([[1, 2], [3, 4]])


TABLE = RANDOM.random((6, 10), np.float32)


@pytest.mark.parametrize("x", [
    TABLE.T, TABLE[::-2, 1::3], np.broadcast_to(TABLE[0], (3, 10)), TABLE.astype(">f4"), TABLE.reshape(2, 1, 3, 2, 5),
    np.frombuffer(TABLE.tobytes(), np.float32), Table(), Tensor(TABLE), array.array("f", [1, 2, 3]),
], ids="transposed strided broadcast big-endian 5-d read-only protocol dlpack buffer".split())
def test_a_kernel_gets_the_values_in_row_major_order(x):
    result = copy(x, "float")
    values = np.from_dlpack(x) if isinstance(x, Tensor) else np.asarray(x)
    assert np.array_equal(result["y"], values) and np.array_equal(result["x"], values)


def test_more_dimensions_than_a_job_has_are_flat_to_expressions():
    x = RANDOM.random((2,) * 9, np.float32)
    result = clrun.check("kernel void k(global float* x) { x[get_global_id(0)] *= 2; }", {"x": x}, global_size=512,
                         expect="x[i] = 2 * x[i]")
    assert np.array_equal(result["x"], 2 * x) and np.array_equal(copy(x, "float")["y"], x)


@pytest.mark.parametrize("dtype, kind", [(bool, "uchar"), (np.int8, "char"), (np.uint64, "ulong"),
                                         (np.float64, "double"), (np.complex64, "float2")])
def test_types_come_back_as_they_went(dtype, kind):
    x = RANDOM.integers(0, 3, (4, 5)).astype(dtype) * dtype(1j if dtype is np.complex64 else 1)
    seen = []
    result = copy(x, kind, reference=lambda x: seen.append((x.dtype, x.shape)) or x)
    assert result["y"].dtype == dtype and np.array_equal(result["y"], x) and seen[0] == (dtype, (4, 5))


def test_half():
    source = "kernel void k(global half* x) { int i = get_global_id(0); vstore_half(3 * vload_half(i, x), i, x); }"
    x = RANDOM.random(100).astype(np.float16)
    before = x.copy()
    result = clrun.check(source, {"x": x}, global_size=100, reference=lambda x: 3 * x)
    assert np.array_equal(result["x"], 3 * before) and np.array_equal(x, before)


BODY = [("id", "u1"), ("pos", "f4", 4), ("near", "i4", 3), ("in", [("mass", "f8"), ("grid", "i2", (2, 2))], 2)]


@pytest.mark.parametrize("position", ["float4 pos", "float pos[4]"])
@pytest.mark.parametrize("align", [False, True])
def test_records_take_the_kernels_layout(position, align):
    x = np.zeros(5, np.dtype(BODY, align=align))
    for field in x["id"], x["pos"], x["near"], x["in"]["mass"], x["in"]["grid"]:
        field[...] = RANDOM.integers(1, 100, field.shape)
    struct = f"""typedef struct {{ uchar id; {position}; int near[3];
                                  struct {{ double mass; short grid[2][2]; }} in[2]; }} B;"""
    result = copy(x, "B", struct)
    assert result["y"].dtype == x.dtype and np.array_equal(result["y"], x)
    copy(x, "B", struct, expect={"that": "y[i].pos[j] = x[i].pos[j]", "for": "j in 0..4", "partial": True})
    with pytest.raises(clrun.CheckFailed, match="pos is float4 in the job, but (int|of another)"):
        copy(x, "B", struct.replace(position, position.replace("float", "int")))


@pytest.mark.parametrize("kind", ["float3", "float4"])
def test_pyopencls_vectors(kind):
    x = np.zeros(6, getattr(cltypes, kind))
    x["x"], x["z"] = np.arange(6), 7
    assert np.array_equal(copy(x, kind, expect="y[i] = x[i]")["y"], x)


def test_a_buffer_takes_a_jobs_keys():
    source = """kernel void k(read_only image2d_t photo, global float* y) {
      y[get_global_id(0)] = read_imagef(photo, (int2)(get_global_id(0), 1)).y; }"""
    photo = RANDOM.random((2, 8, 4), np.float32)
    result = clrun.check(source, {"photo": clrun.Buffer(photo, image={"order": "RGBA", "format": "float"}),
                                  "y": clrun.Output(np.float32, "len(photo, 1)", memory="mapped")},
                         global_size=8, reference=lambda photo: photo[1, :, 1])
    assert np.array_equal(result["y"], photo[1, :, 1])


def test_arguments_from_shapes_and_strides():
    source = """kernel void rows(global const char* x, global float* y, int ne0, ulong nb0, ulong nb1) {
      int row = get_global_id(0); y[row] = 0;
      for (int i = 0; i < ne0; i++) y[row] += *(global const float*)(x + row * nb1 + i * nb0); }"""
    sizes = {"ne0": "len(x, -1)", "nb0": "byte_stride(x, -1)", "nb1": "4 * stride(x, 0)"}
    assert clrun.check(source, {"x": TABLE.T, "y": clrun.Output(np.float32, 10)} | sizes, global_size="len(x, 0)",
                       reference=lambda x: x.sum(1))


@pytest.mark.parametrize("value, says", [(np.array(["a"]), "x holds <U1"), (np.array([None]), "x holds object"),
                                         (np.ones(2, np.longdouble), "x holds float128"), ({1, 2}, "x is given set")])
def test_what_no_kernel_can_take_is_refused_by_name(value, says):
    with pytest.raises(TypeError, match=says):
        clrun.run("kernel void k(global float* x) {}", {"x": value}, global_size=1)


def test_a_worker_uses_a_large_array_where_it_lies():
    source = "kernel void k(global const int* x, global int* y) { y[0] = x[12345]; }"

    def peak(count):
        x = np.arange(count, dtype=np.int32)
        result = clrun.check(source, {"x": x, "y": clrun.Output(np.int32, 1)}, global_size=1, expect="y[0] = x[12345]",
                             sanitize=False, flags=["--verbose"])
        x[12345] = 0
        assert result["x"][12345] == 12345
        return float(re.search(r"memory +([\d.]+) MiB", result.text)[1])
    small = peak(1 << 16)
    # It has the array and the device's buffer.
    assert peak(1 << 25) - small < 2.3 * 128


def test_results_hold_no_files_open():
    copy(TABLE, "float")
    before = len(os.listdir("/proc/self/fd"))
    kept = [copy(TABLE, "float") for _ in range(5)]
    assert len(os.listdir("/proc/self/fd")) == before and all(kept)
