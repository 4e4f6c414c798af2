"""--sanitize finds what is there, and nothing else."""

import json
import os
import re

import pytest
from conftest import clrun, copy_job, results


@pytest.mark.parametrize("body, says", [
    ("y[i] = x[i] + 0 * x[i + 1];", "out of bounds: invalid read of size 4 at x[64]"),
    ("float t[2]; t[0] = x[i]; y[i] = t[i == 9];", "uninitialized value"),
    ("y[i] = x[i]; if (i % 2) barrier(CLK_LOCAL_MEM_FENCE);", "divergence"),
    ("y[i] = x[i]; y[0] = x[i];", "data race at y[0]"),
])
def test_the_sanitizer_names_the_line(save, body, says):
    clrun(save(copy_job(body, local=8)), "--sanitize", code=1, says=[says, "job.json:5:"])


def test_without_oclgrind_nothing_passes(save):
    job = save(copy_job())
    clrun(job, "--sanitize", env={"PATH": "/nowhere"}, code=4, says="apt install oclgrind")
    save('#!/bin/sh\nexec "$@"', "oclgrind").chmod(0o755)
    clrun(job, "--sanitize", env={"PATH": f"{job.parent}:/usr/bin"}, code=4, says="nothing was sanitized")


def test_a_finding_in_a_header_is_placed_there(save):
    save("float at(global const float* x, int i) {\n  return x[i]; }", "my headers/at.h")
    job = copy_job("y[i] = x[i] + 0 * at(x, i + 1);", include="my headers")
    job["code"].insert(0, '#include "at.h"')
    for folder in ("/", save("", "elsewhere/file").parent):
        clrun(save(job), "--sanitize", code=1, cwd=folder,
              says=["my headers/at.h:2:10: out of bounds", "    return x[i]; }"])


def job_for(body, element="float4", **members):
    image = {"shape": [4, 4], "image": {"order": "RGBA", "format": "float"}, "fill": 1}
    return {"code": ["typedef struct { float3 place; float mass; } Dot;",
                     f"kernel void k(read_only image2d_t m, global {element}* y) {{ int i = get_global_id(0);",
                     body, "}"],
            "structs": {"Dot": {"place": "float3", "mass": "float"}}, "kernel": "k", "global": 4,
            "buffers": {"m": image, "y": {"type": element, "shape": 4, "save": os.devnull}}} | members


TEXELS = ("float4 a = 0; for (int k = 0; k < get_image_width(m) && k < get_image_dim(m).y; ++k) {"
          "float4 t = read_imagef(m, (int2)(k, i)); a = mad(t.x, read_imagef(m, (int2)(i, k)), a); }")


@pytest.mark.parametrize("harmless, harmful, element", [
    ("Dot t; t.place = i; t.mass = 1; y[i] = t;", "Dot t; t.place = i; y[i] = t;", "Dot"),
    ("y[i].x = 1; y[i].yz = 2;", "float4 t; t.x = 1; y[i] = t;", "float4"),
    ("y[i] = 1; y[i + 0] = y[i];", "y[i + 0] = y[i];", "float4"),
    ("y[i] = 0; y[i] += 1;", "y[i] += 1;", "float4"),
    ("y[i] = 1;", "y[i] = y[i] > 0 ? 1 : 2;", "int"),
    (TEXELS + "y[i] = a;", TEXELS + "float4 b[2]; b[0] = a; y[i] = 2 * b[i == 1];", "float4")])
def test_only_true_uninitialised_values_are_found(save, harmless, harmful, element):
    assert "warning" not in clrun(save(job_for(harmless, element)), "--sanitize")
    clrun(save(job_for(harmful, element)), "--sanitize", code=1, says="uninitialized value")


def test_a_plug_in_that_gives_up_is_left_out(save):
    body = "float c; y[{}] = sincos((float)i, &c);"
    clrun(save(job_for(body.format("i"))), "--sanitize", says="uninitialised values were not looked for")
    clrun(save(job_for(body.format("0"))), "--sanitize", code=1, says="data race")


@pytest.mark.parametrize("version", ["1.1", "2.0", "3.0"])
def test_the_program_sees_its_own_version(save, version):
    job = job_for("y[i] = __OPENCL_C_VERSION__;", options=f"-cl-std=CL{version}", expect=f"y[i] = 100 * {version}")
    clrun(save(job | {"expect": {"that": job["expect"], "abs": 0.5}}), "--sanitize")


def test_a_write_beside_a_sub_buffer_fails(save):
    job = job_for("y[i] = 1;", args={"y": {"buffer": "y", "count": 3}})
    clrun(save(job), "--sanitize", code=1, says="outside the part")


def test_writes_that_oclgrind_does_not_follow(save):
    clrun(save(job_for("atomic_xchg(y + i, 1); y[i] += 1;", "int", expect="y[i] = 2")), "--sanitize")
    clrun(save({"code": ["kernel void put(write_only image1d_buffer_t m) { write_imagef(m, 0, (float4)1); }",
                         "kernel void add(global float4* y) { *y += 1; }"],
                "buffers": {"y": {"type": "float4", "shape": 1},
                            "m": {"image": {"buffer": "y", "order": "RGBA", "format": "float"}}},
                "steps": [{"kernel": "put", "global": 1}, {"kernel": "add", "global": 1}], "expect": "y[i] = 2"}),
          "--sanitize")


def test_files_of_one_name_are_told_apart(save):
    for folder in "ab":
        save(f"void {folder}(local int* l) {{ *l = get_local_id(0); }}", f"{folder}/u.h")
    job = job_for("local int l[2]; a(l); b(l + 1);", local=4, sanitize={"allow": {"kind": "race", "line": "a/u.h:1"}})
    job["code"][:0] = ['#include "a/u.h"', '#include "b/u.h"']
    clrun(save(job), "--sanitize", code=1, says=["found 1 problem", '"line": "b/u.h:1"'])


def test_modern_and_large_kernels_run(save):
    body = "local int t[40000]; t[i] = get_global_linear_id(); float c = 0; y[i] = at(&c) + t[i];"
    job = job_for(body, options="-cl-std=CL2.0", expect="y[i] = i")
    job["code"][0] += "float at(float* p) { return *p; } kernel void other(global int* y) { *y = get_sub_group_id(); }"
    job["code"][1] = job["code"][1].replace("* y)", "* y, constant uchar* large)")
    job["buffers"]["large"] = {"type": "uchar", "shape": 100_000, "fill": 0}
    clrun(save(job), "--sanitize")


@pytest.mark.parametrize("body, says", [
    ("y[i] = sub_group_reduce_add(i);", "Oclgrind lacks the function sub_group_reduce_add, which k uses"),
    ("float4* p = y; p[i] = 1;", "Oclgrind lacks the generic address space"),
    ("\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nhalf h = i; y[i] = h;", "Oclgrind lacks half arithmetic")])
def test_one_line_names_what_is_lacking(save, body, says):
    (result,) = results(save(job_for(body, options="-cl-std=CL2.0")), "--sanitize", code=4)
    assert says in result["message"] and "\n" not in result["message"]


@pytest.mark.parametrize("body", ["y[0] = i;", "float t[2]; t[0] = 1; if (t[i == 1] > 0) y[i] = 1;"])
def test_the_key_that_is_shown_accepts_the_finding(save, body):
    job = job_for(body)
    key = re.search("if it is meant: (.*)", clrun(save(job), "--sanitize", code=1))[1]
    job |= json.loads("{" + key + "}")
    (result,) = results(save(job), "--sanitize")
    assert result["accepted_findings"] > 0 and "accepted" in result["warnings"][0]
    job["code"][-1] = "local int l; l = i; }"
    clrun(save(job | {"local": 4}), "--sanitize", code=1, says="found 1 problem")


@pytest.mark.parametrize("allow, code", [
    ({"kind": "uninitialised", "buffer": "y"}, 1), ({"kind": "race", "line": 1}, 1),
    ({"kind": "race", "line": "job.json:5"}, 0), ({"kind": "bounds"}, 2)])
def test_only_what_is_named_is_accepted(save, allow, code):
    clrun(save(job_for("y[0] = i;", sanitize={"allow": [allow]})), "--sanitize", code=code)
