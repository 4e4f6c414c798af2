"""What passes is what the OpenCL specification allows."""

import json

import numpy
import pytest
from conftest import BUILD, IS_SANITIZED, UNSANITIZED, clrun, results

pytestmark = UNSANITIZED


def map_job(value, reference, kind="float", x=None, out=None, **members):
    """The kernel computes `value` from `a`, an element of x."""
    out = out or kind
    return {"code": f"kernel void k(global const {kind}* x, global {out}* y) {{"
                    f" int i = get_global_id(0); {kind} a = x[i]; y[i] = {value}; }}",
            "buffers": {"x": {"type": kind, "shape": 256} | (x or {"random": [1, 9]}),
                        "y": {"type": out, "shape": 256}},
            "global": 256, "expect": f"y[i] = {reference}"} | members


def off_by(ulps, value, kind="float"):
    return f"as_{kind}(as_{'int' if kind == 'float' else 'long'}({value}) + {ulps})"


@pytest.mark.parametrize("value, reference", [("a / 3", "x[i] / 3"), ("sqrt(a)", "sqrt(x[i])")])
def test_division_and_root_round_correctly_in_double_and_when_asked(save, value, reference):
    rounded = {"options": "-cl-fp32-correctly-rounded-divide-sqrt"}
    clrun(save(map_job(value, reference, "double")))
    clrun(save(map_job(off_by(12, value, "double"), reference, "double")), code=1)
    clrun(save(map_job(value, reference, **rounded)))
    clrun(save(map_job(off_by(4, value), reference)))
    clrun(save(map_job(off_by(4, value), reference, **rounded)), code=1)


def test_a_double_quotient_that_comes_out_even_is_exact(save):
    x = {"expr": "49 * (i + 1)"}
    clrun(save(map_job("(int)(a / 49)", "int(x[i] / 49)", "double", x, "int")), says="256/256 correct")
    clrun(save(map_job("(int)(a * (1.0 / 49))", "int(x[i] / 49)", "double", x, "int")), code=1)


@pytest.mark.parametrize("kind", ["long", "ulong"])
@pytest.mark.parametrize("reference", ["x[i]", "float(x[i])", "convert_float(x[i])"])
def test_a_long_is_rounded_to_a_float_once(save, kind, reference):
    # Just above a tie between two floats, by less than a double can hold.
    job = map_job("a", reference, kind, {"expr": "(1 << 60) + (1 << 36) + (i << 38) + 1"}, "float")
    job["expect"] = {"that": job["expect"], "ulp": 0}
    clrun(save(job))
    clrun(save(json.dumps(job).replace("y[i] = a;", "y[i] = as_double(as_long((double)a) | (i >> 20));")), code=1)


@pytest.mark.parametrize("function, code", [("hypot({}, 2)", 1), ("erf({} / 9)", 1), ("cbrt({})", 0), ("atan({})", 0)])
def test_relaxed_math_loosens_only_what_the_table_lists(save, function, code):
    value = off_by(1000, function.format("a"))
    clrun(save(map_job(value, function.format("x[i]"), options="-cl-fast-relaxed-math")), code=code)


def test_subnormal_inputs_may_count_as_zero_only_when_asked(save):
    job = map_job("as_int(a) < 0x800000 ? INFINITY : 1e-10f / a", "1e-10 / x[i]", x={"expr": "i % 8 ? 1 + i : 1e-40"})
    clrun(save(job), code=1)
    clrun(save(job | {"options": "-cl-denorms-are-zero"}))


@pytest.mark.skipif(IS_SANITIZED, reason="the sanitizer's runtime must be loaded first")
def test_the_embedded_profile(save):
    embedded = {"LD_PRELOAD": str(BUILD / "tests/libembedded_layer.so")}
    # The sum is cut, not rounded: each step loses what the kernel finds that rounding has added.
    code = """typedef float real;
    kernel void k(global const real* x, global real* y) {
      float sum = 0;
      for (int i = 0; i < 4096; i++) {
        float next = sum + x[i];
        sum = next - sum > x[i] ? nextafter(next, 0) : next;
      }
      y[0] = sum;
    }"""
    job = {"code": code, "global": 1, "expect": "y[0] = sum(x)",
           "buffers": {"x": {"type": "float", "shape": 4096, "random": True}, "y": {"type": "float", "shape": 1}}}
    clrun(save(job), code=1)
    clrun(save(job), "--no-cache", env=embedded)
    clrun(save(job | {"code": code.replace("= sum;", "= sum * 0.99f;")}), "--no-cache", env=embedded, code=1)


def test_an_image_is_as_large_as_its_stored_pixels(save):
    # Seen as float4, it would be more than the 256 MiB that one buffer may have.
    job = {"code": "kernel void k(read_only image2d_t a, global float* y) { y[0] = read_imagef(a, (int2)(5, 7)).x; }",
           "buffers": {"a": {"type": "float4", "shape": [4100, 4100], "fill": 1,
                             "image": {"order": "RGBA", "format": "unorm_int8"}},
                       "y": {"type": "float", "shape": 1}},
           "global": 1, "expect": "y[0] = 1"}
    clrun(save(job), env={"POCL_MEMORY_LIMIT": "1"})


PACKED = """typedef struct __attribute__((packed)) { uchar tag; float value; } Inner;
typedef struct __attribute__((packed)) { ushort id; Inner inner[2]; uchar last; } Outer;
kernel void k(global const Outer* x, global Outer* y, Inner by) {
  int i = get_global_id(0); y[i] = x[i]; y[i].inner[1].value += by.value + x[i].last;
}"""


def packed_job(outer):
    return {"code": PACKED, "structs": {"Inner": {"tag": "uchar", "value": "float"}, "Outer": outer},
            "buffers": {"x": {"type": "Outer", "shape": 9, "random": True}, "y": {"type": "Outer", "shape": 9}},
            "args": {"by": {"type": "Inner", "value": {"value": 2}}}, "global": 9,
            "expect": {"that": "y[i].inner[1].value = x[i].inner[1].value + 2 + x[i].last", "partial": True}}


def test_a_packed_struct_has_the_devices_layout(save, tmp_path):
    clrun(save(packed_job({"id": "ushort", "inner": "Inner[2]", "last": "uchar"})), "--save", f"y={tmp_path}/y.bin")
    assert (tmp_path / "y.bin").stat().st_size == 9 * 13
    clrun(save(packed_job({"inner": "Inner[2]", "id": "ushort", "last": "uchar"})), code=2, says="Outer")


@pytest.mark.parametrize("data", [{"random": [-1, 1]}, {"random": True}, {"random": {"from": [0.1, 0.3]}},
                                  {"random": {"mean": 0, "stddev": 1}}])
def test_the_same_bytes_get_the_same_tolerance(save, tmp_path, data):
    def check(x, *words):
        job = {"code": "kernel void k(global const float* x, global float* y) { int r = get_global_id(0); float s = 0;"
                       " for (int c = 0; c < 500; c++) s += x[r * 500 + c]; y[r] = s; }",
               "buffers": {"x": {"type": "float", "shape": [16, 500]} | x, "y": {"type": "float", "shape": 16}},
               "global": 16, "expect": "y[r] = sum(c in 0..500, x[r, c])"}
        return results(save(job), *words)[0]["checks"][0]["largest_allowance"]
    drawn = check(data, "--save", f"x={tmp_path}/x.npy")
    assert numpy.load(tmp_path / "x.npy").shape == (16, 500)
    assert check({"file": str(tmp_path / "x.npy")}) == drawn
