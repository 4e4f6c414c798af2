"""A default run finds each kind of fault inside a kernel, and says where it is."""

import json
import os
import re

import pytest
from conftest import clrun, copy_job, results
from sanitizing import is_clean, job_for, run_each

HELPERS = """typedef struct { int a[3]; int b; global int* p; } S; typedef struct { float3 at; float m; } Dot;
int at(global const int* p, int k) { return p[k]; } int half_done(int k) { if (k) return 1; }
void fill(int* w, int count) { for (int k = 0; k < count; ++k) w[k] = k; }
void meet(void) { barrier(CLK_LOCAL_MEM_FENCE); } constant int table[4] = {1, 2, 3, 4};""".replace("\n", " ")
BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);"

FAULTS = {
    "bounds": [
        ("y[i] = 0 * at(x + 1, i);", "work-item 15 reads x[16], where x has 16 elements"),
        ("y[i] = vload4(0, x + i).x;", "reads x[13] to x[16]"),
        ("y[i] = v[i + 1].y > 0 && 0;", "reads v[4, 0].y, where v has 4 x 4 elements"),
        ("local int t[4][8]; t[3][i % 8] = 0; if (i == 1) t[2][17] = 1;", "writes t[2][17], where t has 4 x 8"),
        ("int w[4]; fill(w, 5); y[i] = w[0];", "writes w[4], where w has 4 elements"),
        ("S s = {{0}}; y[i] = s.a[i % 4];", "reads s.a[3], outside that array"),
        ("y[i] = table[i % 5];", "reads table[4]"),
        # An access stays with the object that its pointer came from.
        ("S s; s.p = y; S t = s; global int *a = t.p, *b = 0, *c = a; a = b; b = c; y[i] = 0 * b[-1];", "reads y[-1]"),
        ("y[i] = 0 * *(global int*)((size_t)(x + n));", "in no buffer"),
        ("y[i] = ((global const int2*)(x + 1))[0].x;", "multiple of 8, and has byte 4 of x"),
        ("if (n) { meet(); if (i) y[i] = 0 * x[i + 1]; }", "reads x[16]"),
        ("if (i >= 12) return; if (n < 0) meet(); y[i] = 0 * x[i == 9 ? 99 : 0];", "reads x[99]"),
    ],
    "races": [
        ("y[i / 2] = i;", "data race on y[0]: work-item"),
        (f"local int t[8]; t[i % 8] = i; {BARRIER} y[i] = t[0]; t[i % 8] = 1;", "with no barrier for local memory"),
        (f"y[i] = 1; {BARRIER} v[i].x = y[i ^ 1];", "with no barrier for global memory"),
        ("y[i] = 1; barrier(CLK_GLOBAL_MEM_FENCE); v[i].x = y[i ^ 8];", "in different work-groups"),
        ("if (i == 0) y[0] = 0; atomic_add(y, i > 0);", "updates it atomically"),
        ("atomic_inc(y); v[i].x = *y;", "updates it atomically"),
        ("((global char*)y)[i] = 1; if (i == 9) y[0] = 2;", "data race on y[0]"),
        ("local int s; if (i % 8 < 2) s = x[0]; y[i] = s;", "data race on s"),
        ("if (i < 13) vstore4((int4)(1, 2, 3, 4), 0, y + i);", "data race on y["),
        ("barrier(CLK_GLOBAL_MEM_FENCE); int t = atomic_inc(y); y[1 + i / 8] += t + 1;", "data race on y[1]"),
        # A lock needs a fence.
        ("if (i % 8 == 0) { while (atomic_cmpxchg(y, 0, 1)); y[1] += 1; atomic_xchg(y, 0); }", "data race on y[1]"),
    ],
    "unset": [
        ("int s; if (i < 15) s = 1; y[i] = s + 1;", "work-item 15 makes y[15] from s, which nothing has set"),
        ("int w[4]; fill(w, 3); if (w[i % 4] > 1) y[i] = 1;", "branches on w[3]"),
        ("int k; y[i] = x[k * 0];", "makes an address from k"),
        ("float4 t; t.xyz = 1; v[i] = t;", "makes v[0, 0].w from t"),
        ("Dot d; d.at = 1; if (i < 8) ((global Dot*)v)[i] = d;", "makes v[0, 1].x from a value"),
        ("y[i] = half_done(i);", "work-item 0 makes y[0]"),
        ("if (v[i].x > 0) y[i] = 1;", "branches on v[0, 0].x"),
        ("int h; y[i] = x[h & (n - 1)];", "makes an address from h"),
        ("uint w[1]; *(uchar*)w = i; y[i] = w[0] ^ 5;", "makes y[0] from w[0]"),
        ("local int t; atomic_inc(&t);", "uses t in an atomic"),
    ],
    "barriers": [
        ("switch (i % 3) { case 0: break; case 1: y[i] = 1; default: meet(); }", "as work-item 0 does not"),
        ("again: meet(); if (++y[i] < i % 2 + 1) goto again;", "barrier divergence"),
        ("if (i % 2) meet();", "not every work-item of the group gets here"),
        (f"for (int k = i; k < 12; k += 8) {BARRIER}", "barrier divergence"),
        (f"for (int k = 0; k < 4; ++k) {{ if (x[i] == 3) break; {BARRIER} }}", "as work-item 3 does not"),
        (f"for (int k = 0; k < 4; ++k) if (k == i) return; {BARRIER}", "barrier divergence"),
    ],
    "arithmetic": [
        ("y[i] = INT_MAX - 14 + i;", "work-item 15 computes 2147483633 + 15"),
        ("const int w = 65536; y[i] = w * w;", "computes 65536 * 65536"),
        ("int a = i; a *= 2e8f; y[i] = a;", "work-item 11 converts"),
        ("long l = (long)i << 60; l *= 4; y[i] = l;", "signed overflow"),
        ("y[i] = (-(int2)(i, INT_MIN + i)).x;", "computes 0 - -2147483648"),
        ("y[i] = (uchar)(i * 17.5f);", "converts 262.5 to an integer"),
        ("y[i] = convert_char2_rte((float2)(0, 112.6f + i)).y;", "work-item 15 converts 128"),
        ("y[i] = mad24(1, i << 20, 0);", "work-item 8 gives one 8388608"),
    ],
}


@pytest.mark.parametrize("family", FAULTS)
def test_each_fault_is_found_at_its_line(save, family):
    found = run_each(save, [body for body, _ in FAULTS[family]], before=HELPERS)
    for (body, words), result in zip(FAULTS[family], found, strict=True):
        assert result["status"] == "failed" and words in result["message"], (body, result)
        assert re.search(r"\.json:[34]:\d+$", result["findings"][0]["place"])


def test_a_finding_stands_beside_the_diagnosis_and_a_crash(save):
    clrun(save(copy_job("y[i] = x[i + 1];")), code=1, says=["reads x[64]", "64 wrong", "pattern:"])
    clrun(save(job_for("y[(long)i << 40] = 1;")), code=1, says=["writes y[1099511627776]", "then it crashed"])


def test_a_hang_names_its_loop(save):
    body = "for (int k = 0; k < 2; ++k)\nwhile (i == 9 && ((volatile global int*)y)[i] != 7) y[i] ^= 2;"
    clrun(save(job_for(body, timeout=3)), code=4, says=["timed out", "job.json:5:", "work-item 9 was still in"])


def test_what_an_earlier_launch_has_left_unset(save):
    job = job_for("if (n) y[i % 15] = 0; else if (y[i] > 0) v[i] = 1;", steps=[
        {"kernel": "k", "global": 15, "local": 5}, {"kernel": "k", "global": 16, "args": {"n": 0}}])
    del job["kernel"], job["global"], job["local"], job["buffers"]["y"]["fill"]
    clrun(save(job), code=1, says="work-item 15 branches on y[15]")


@pytest.mark.parametrize("needs, body, says", [
    ("__opencl_c_atomic_order_seq_cst", "int t = atomic_fetch_add((global atomic_int*)y, 1); y[1] += t + 1;", "race"),
    ("__opencl_c_subgroups", "local int t[8]; t[i % 8] = i; y[i] = t[i % 8 ^ 1];", "race"),
    ("__opencl_c_subgroups",
     "local int t[8]; t[i % 8] = i; sub_group_barrier(CLK_LOCAL_MEM_FENCE); y[i] = t[i % 8 ^ 1];", None),
    ("__opencl_c_work_group_collective_functions", "if (i % 2) y[i] = work_group_reduce_add(i);", "divergence")])
def test_later_versions(save, needs, body, says):
    (result,) = results(save(job_for(body, requires=needs, options="-cl-std=CL3.0")), code=None)
    if result["status"] == "skipped":
        pytest.skip(f"the device lacks {needs}")
    assert says in result["message"] if says else is_clean(result)


def test_a_finding_in_a_header_is_placed_there(save):
    save("float at(global const float* x, int i) {\n  return x[i]; }", "my headers/at.h")
    job = copy_job("y[i] = x[i] + 0 * at(x, i + 1);", include="my headers")
    job["code"].insert(0, '#include "at.h"')
    clrun(save(job), code=1, cwd="/", says=["my headers/at.h:2:10: out of bounds", "    return x[i]; }"])


def test_the_branch_that_the_driver_takes_is_checked(save):
    body = "#if defined(__IMAGE_SUPPORT__) && !defined(NOBODYS) && FLT_DIG == 6\ny[i] = 0 * x[i + 1];\n#endif"
    clrun(save(job_for(body)), code=1, says="reads x[16]")


def test_parts_null_pointers_and_local_arguments_have_their_sizes(save):
    clrun(save(job_for("y[i] = x[i];", args={"x": {"buffer": "x", "count": 15}})), code=1,
          says="reads x[15], outside the part that it is given, x[0] to x[14]")
    clrun(save(job_for("y[i] = x[i];", args={"x": None})), code=1, says="where x is null")
    job = job_for("t[i % 8] = 1;", args={"t": {"local": 7}})
    job["code"][0] = job["code"][0].replace("int n", "local int* t")
    clrun(save(job), code=1, says="writes t[7], where t has 7 elements")


@pytest.mark.parametrize("body, sampler, says", [
    ("y[i] = read_imagef(m, s, (int2)(i, 0));", {"filter": "linear"}, "the sampler is linear"),
    ("y[i] = read_imagef(m, s, (int2)(i, 0));", {}, None),
    ("y[i] = read_imagef(m, (int2)(i + 1, 0));", {}, "reads, with no sampler, the pixel (4, 0)")])
def test_images(save, body, sampler, says):
    job = {"code": ["kernel void k(read_only image2d_t m, sampler_t s, global float4* y) {",
                    "int i = get_global_id(0);", body, "}"], "global": 4, "args": {"s": {"sampler": sampler}},
           "buffers": {"m": {"shape": [4, 4], "image": {"order": "RGBA", "format": "float"}, "fill": 1},
                       "y": {"type": "float4", "shape": 4, "save": os.devnull}}}
    clrun(save(job), code=1 if says else 0, says=says or "in full")


@pytest.mark.parametrize("body", [
    "y[0] = i;", "int t[2]; t[0] = 1; if (t[i == 1] > 0) y[i] = 1;", "y[i] = 0 * x[i + 1];", "y[i] = i * INT_MAX;"])
def test_the_key_that_is_shown_accepts_the_finding_and_no_other(save, body):
    job = job_for(body)
    key = re.search("if it is meant: (.*)", clrun(save(job), code=1))[1]
    job |= json.loads("{" + key + "}")
    (result,) = results(save(job))
    assert result["accepted_findings"] == 1 and "accepted" in result["warnings"][0]
    job["code"][-1] = "local int l; l = i; }"
    assert len(results(save(job), code=1)[0]["findings"]) == 1


@pytest.mark.parametrize("allow, code", [
    ({"kind": "uninitialised", "buffer": "y"}, 1), ({"kind": "race", "line": 1}, 1),
    ({"kind": "race", "line": "job.json:4"}, 0), ({"kind": "write"}, 2)])
def test_only_what_is_named_is_accepted(save, allow, code):
    clrun(save(job_for("y[0] = i;", sanitize={"allow": [allow]})), code=code)


def test_files_of_one_name_are_told_apart(save):
    for folder in "ab":
        save(f"void {folder}(local int* l) {{ *l = get_local_id(0); }}", f"{folder}/u.h")
    job = job_for("local int l[2]; a(l); b(l + 1);", sanitize={"allow": {"kind": "race", "line": "a/u.h:1"}})
    job["code"][:0] = ['#include "a/u.h"', '#include "b/u.h"']
    assert "a/u.h" not in clrun(save(job), code=1, says='"line": "b/u.h:1"')
