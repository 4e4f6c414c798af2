"""--init writes a job that runs."""

import json
import re
import subprocess

import pytest
from conftest import CLRUN, ROOT, clrun


def draft(folder, *words, **more):
    """Saves a draft in a folder, sees that it runs, and returns it."""
    with open(folder / "job.json", "w") as job:
        subprocess.run([CLRUN, "--init", *words], stdout=job, check=True, **more)
    clrun(folder / "job.json", code=6, says='add "expect"')
    return json.loads(re.sub(r"//.*|/\*.*?\*/", "", (folder / "job.json").read_text()))


@pytest.mark.parametrize("kernel", ["square", "norm1", "spmv", "nbody", "blur", "heat"])
def test_a_first_job_runs_as_it_is(kernel, tmp_path):
    assert draft(tmp_path, f"kernels/{kernel}.cl", cwd=ROOT)["source"].endswith(f"{kernel}.cl")


def test_init_asks_which_kernel():
    clrun("--init", ROOT / "kernels/balls.cl", code=2, says="move, draw")
    clrun("--init", ROOT / "kernels/balls.cl", "--kernel", "draw", says='"kernel": "draw"')


def test_from_a_kernel_to_a_checked_job(tmp_path):
    """The steps of the manual."""
    source = ROOT / "kernels/matvec_q4.cl"
    assert len(clrun("--init", source, code=3, says="-D GROUP=VALUE").splitlines()) < 10
    job = draft(tmp_path, source, "-D", "GROUP=8")
    example = json.loads(re.sub(r"(?m)^\s*//.*", "", (ROOT / "jobs/matvec_q4.json").read_text()))
    assert job["structs"] == example["structs"] and job["local"] == 8
    assert [buffer["type"] for buffer in job["buffers"].values()] == ["block_q4", "float", "float"]
    job["buffers"]["w"]["shape"], job["buffers"]["y"]["shape"] = [8, "columns / 32"], 8
    job |= {"functions": example["functions"], "expect": "y[r] = sum(c in 0..columns, weight(r, c) * x[c])"}
    (tmp_path / "job.json").write_text(json.dumps(job))
    clrun(tmp_path / "job.json", "--validate", says="8/8 correct")


KERNEL = """typedef struct { const REAL a[2][3]; struct { short3 s; } in; enum { on } mode; volatile bool b; } Inner;
struct Outer { Inner parts[2]; }; typedef union { int i; float f; } Either; typedef struct { int width; } Settings;
typedef read_only image2d_array_t Layers;
kernel __attribute__((reqd_work_group_size(6, 2, 1)))
void k(global const struct Outer* o, global const Either* e, Settings s, Layers m, float step, global uint* y) {
  y[get_global_id(0)] = o->parts[1].a[1][2] + e->i + s.width + read_imageui(m, (int4)0).x + FIRST + SECOND; }"""


@pytest.fixture
def several_files(save):
    header = save("#define SECOND 2", "my headers/second.h")
    return [save('R"(#include "second.h"\n#define FIRST 1\n)"', "a.cl"), "-I", header.parent, save(KERNEL, "b.cl"),
            "-DREAL=float", "--options", "-cl-mad-enable"]


def test_what_the_source_says_goes_into_the_job(several_files):
    job = draft(several_files[0].parent, *several_files)
    assert [job[key] for key in ("source", "include", "defines", "options", "local")] == [
        ["a.cl", "b.cl"], "my headers", {"REAL": "float"}, "-cl-mad-enable", [6, 2]]
    assert job["structs"] == {
        "Inner_in": {"s": "short3"}, "Inner": {"a": "float[2][3]", "in": "Inner_in", "mode": "uint", "b": "uchar"},
        "Outer": {"parts": "Inner[2]"}, "Settings": {"width": "int"}}
    assert job["args"] == {"e": {"buffer": "e", "cast": True}, "s": {"type": "Settings", "value": {"width": "n"}}}
    assert job["buffers"]["m"]["image"] == {"order": "RGBA", "format": "unsigned_int32", "array": True}
    assert "step" in job["params"]


@pytest.mark.parametrize("body, outputs", [("a[i] = c[i];", ["a"]), ("a[i] += 1; float t = c[i];", [])])
def test_only_what_is_written_and_not_read_is_an_output(save, body, outputs):
    source = save(f"kernel void k(global float* a, global float* c) {{ int i = get_global_id(0); {body} }}", "k.cl")
    assert [name for name, buffer in draft(source.parent, source)["buffers"].items() if len(buffer) == 2] == outputs


def test_without_clang_structs_are_bytes(several_files, monkeypatch):
    monkeypatch.setenv("CLRUN_CLANG", "/nowhere")
    assert draft(several_files[0].parent, *several_files)["buffers"]["o"]["type"] == "uchar"


@pytest.mark.parametrize("text, code, says", [
    ("kernel void k(global real* y) { real v = 1; int t = TILE; }", 3, ["-D real=TYPE", "-D TILE=VALUE"]),
    ("#include TO_TEXT(FOLDER/a.h)", 3, ["-D TO_TEXT(x)=TEXT", "-D FOLDER=TEXT"]),
    ("#ifdef ROUTINE_GEMM\nkernel void k() {}\n#endif", 2, ["no kernel", "-D can give: ROUTINE_GEMM"]),
    ("kernel void k() {" + "1 +;\n" * 50 + "}", 3, ["expected expression", "-v shows its whole log"])])
def test_a_failure_is_short_and_names_the_flag(save, text, code, says):
    assert len(clrun("--init", save(text, "k.cl"), code=code, says=says).splitlines()) < 12


@pytest.mark.parametrize("words, says", [(["--set", "n=1"], "no use for --set"), (["--bench"], "no use for --bench"),
                                         (["out.json"], "write > out.json")])
def test_what_cannot_be_used_is_refused(words, says):
    clrun("--init", ROOT / "kernels/square.cl", *words, code=2, says=says)
