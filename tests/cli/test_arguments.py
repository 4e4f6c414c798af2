"""Images of every kind, sub-buffers and pointers to bytes."""

import pytest
from conftest import clrun, copy_job

RGBA = {"order": "RGBA", "format": "float"}


def test_a_1d_image_is_of_the_kind_that_each_launch_takes(save):
    clrun(save({
        "code": ["kernel void put(write_only image1d_t a) { int i = get_global_id(0); write_imagef(a, i, (float4)i); }",
                 "kernel void copy(read_only image1d_buffer_t a, write_only image1d_buffer_t b) {",
                 "  int i = get_global_id(0); write_imagef(b, i, read_imagef(a, i % 8)); }"],
        "buffers": {"a": {"shape": 8, "image": RGBA}, "b": {"shape": 65536, "image": RGBA}},
        "steps": [{"kernel": "put", "global": "len(a)"}, {"kernel": "copy", "global": "len(b)"}],
        "expect": ["a[i] = i", "b[i] = i % 8"]}), "--validate")


def test_a_lone_image1d_buffer_does_not_count_as_the_kernels_crash(save):
    job = save({"code": "kernel void k(write_only image1d_buffer_t m) { write_imagef(m, 0, (float4)1); }",
                "buffers": {"m": {"shape": 1, "image": RGBA}}, "global": 1, "expect": "m[i] = 1"})
    if "PoCL 3.1" in clrun("--list-devices", "--json"):
        clrun(job, code=4, says="PoCL 3.1 crashes")
    else:
        clrun(job)


def array_job(layer):
    return {"code": ["kernel void k(read_only image2d_array_t x, write_only image1d_array_t y) {",
                     "  int i = get_global_id(0), l = get_global_id(1);",
                     f"  write_imagef(y, (int2)(i, l), read_imagef(x, (int4)(i, 1, {layer}, 0))); }}"],
            "buffers": {"x": {"shape": [3, 2, 5], "image": RGBA | {"array": True}, "random": True},
                        "y": {"shape": [3, 5], "image": RGBA | {"array": True}}},
            "global": [5, 3], "expect": "y[l, i] = x[l, 1, i]"}


def test_image_arrays(save):
    clrun(save(array_job("l")), "--validate")
    clrun(save(array_job("0")), code=1, says="20/60 correct")
    job = array_job("l")
    job["buffers"]["x"]["image"] = RGBA
    clrun(save(job), code=2, says="x is an image3d_t")


def sharing_job(body, **members):
    return {"code": ["kernel void k(read_only image1d_buffer_t words, write_only image1d_buffer_t out) {",
                     "  int i = get_global_id(0);", body, "}"],
            "buffers": {"w": {"type": "uchar", "shape": 64, "random": [0, 255]},
                        "words": {"image": {"buffer": "w", "order": "RGBA", "format": "unsigned_int8"}},
                        "y": {"type": "float", "shape": 64},
                        "out": {"image": RGBA | {"buffer": "y"}}},
            "global": "len(words)"} | members


@pytest.mark.parametrize("expect", ["y[i] = w[i]", "out[i] = words[i]"])
def test_images_share_a_buffers_memory(save, expect):
    body = "write_imagef(out, i, convert_float4(read_imageui(words, i)));"
    clrun(save(sharing_job(body, expect=expect)), "--validate", says="64/64")
    clrun(save(sharing_job("if (i != 3) " + body, expect=expect)), code=1, says="4 never written")


def test_an_image_follows_its_buffer_through_steps(save):
    job = sharing_job("write_imagef(out, i, convert_float4(read_imageui(words, i)));")
    launch = {"global": job.pop("global")}
    clrun(save(job | {"steps": [launch, {"set": "w", "fill": 7}, launch,
                                {"expect": ["out[i] = words[i]", "before.out[0].x = 1 * before.y[0]"]}],
                      "expect": "y[i] = 7"}))


@pytest.mark.parametrize("change, says", [
    ({"shape": 17}, "words has 17 pixels, but w has room for 16"), ({"fill": 0}, "give them there"),
    ({"image": RGBA | {"buffer": "y"}}, "no buffer 'y' before this image")])
def test_a_bad_shared_image_is_refused(save, change, says):
    job = sharing_job("")
    job["buffers"]["words"] |= change
    clrun(save(job), code=2, says=says)


@pytest.mark.parametrize("order, lane, compared", [("R", 0, 8), ("A", 3, 32)])
def test_lanes_that_an_image_does_not_store_are_not_compared(save, order, lane, compared):
    def job(written):
        return {"code": ["kernel void k(write_only image1d_t y) {",
                         f"write_imagef(y, (int)get_global_id(0), {written}); }}"],
                "buffers": {"y": {"type": "float4", "shape": 8, "image": {"order": order, "format": "float"}}},
                "global": 8, "expect": "y[i] = float4(2, 3, 4, 5)"}

    clrun(save(job("(float4)(2, 3, 4, 5)")), "--validate", says=f"{compared}/{compared}")
    clrun(save(job("(float4)(9)")), code=1, says=f"wanted {2 + lane}")


def part_job(body, **y):
    job = copy_job(body, params={"n": 1024}, expect={"that": "y[512 + i] = x[256 + i]", "for": "i in 0..16"},
                   args={"x": {"buffer": "x", "offset": "n / 4"}, "y": {"buffer": "y", "offset": 512, "count": 16} | y})
    return job | {"global": 16}


def test_sub_buffers(save):
    clrun(save(part_job("y[i] = x[i];")), says="16/16")
    clrun(save(part_job("y[i] = x[i]; if (i == 0) y[16] = 1;")), code=1, says="wrote y[528], outside the part")
    clrun(save(part_job("y[i] = x[i]; if (i == 0) y[-1] = 1;")), code=1, says="y[511]")
    clrun(save(part_job("y[i] = x[i];", offset=1020)), code=2, says="16 elements from 1020 on are no part of y")
    clrun(save(part_job("y[i] = x[i];", offset=1)), code=4, says="CL_DEVICE_MEM_BASE_ADDR_ALIGN")


def test_two_parts_of_one_buffer_are_both_written(save):
    clrun(save({"code": ["kernel void k(global int* a, global int* b) {",
                         "int i = get_global_id(0); a[i] = b[i] = 1; }"],
                "buffers": {"y": {"type": "int", "shape": 512}}, "global": 256, "expect": "y[i] = 1",
                "args": [{"buffer": "y", "count": 256}, {"buffer": "y", "offset": 256}]}), "--validate")


@pytest.mark.parametrize("pointee, code", [("char", 0), ("byte", 0), ("uchar4", 2), ("short", 2)])
def test_a_pointer_to_bytes_takes_any_buffer(save, pointee, code):
    clrun(save(copy_job(code=[f"typedef unsigned char byte; kernel void k(global {pointee}* x, global float* y) {{",
                              "y[get_global_id(0)] = ((global float*)x)[get_global_id(0)]; }"])), code=code)
