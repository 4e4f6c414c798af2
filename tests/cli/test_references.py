"""A job's "reference", in each of its forms."""

import json
import subprocess

import numpy as np
import pytest
from conftest import CLRUN, UNSANITIZED, clrun, copy_job, eventually, results

pytestmark = UNSANITIZED
KERNELS = """
#define EACH size_t i = get_global_id(0);
#define ARGS global const float* x, global float* y, uint n
kernel void plain(ARGS) { EACH y[i] = x[i] / 3; }
kernel void fast(ARGS, local float* spare) { EACH y[i] = x[i] * 0.3333334f; }
kernel void wrong(ARGS) { EACH y[i] = x[i] * 0.3336f; }
kernel void most(ARGS) { EACH if (i < n - 2) y[i] = x[i] / 3; }
kernel void beyond(ARGS) { EACH y[i + 1] = x[i] / 3; }
kernel void spoils(global float* x, global float* y, uint n) { EACH y[i] = x[i] / 3; x[i] = 0; }
kernel void racy(ARGS) { EACH local float last; last = x[i]; y[i] = x[i] / 3 + 0 * last; }
kernel void hangs(ARGS) { while (((volatile global float*)x)[0] < 2); }
"""
THIRD_IN_C = "void third(const float* x, float* y, unsigned n) { for (unsigned i = 0; i < n; i++) y[i] = x[i] / 3; }"


def job_with(reference, kernel="plain", **members):
    return copy_job(**{"code": KERNELS, "kernel": kernel, "expect": None, "reference": reference} | members)


@pytest.fixture
def python(save):
    def make(text, **members):
        save("import numpy as np\n" + text, "ref.py")
        return save(job_with({"python": "ref.py:third"}, **members))
    return make


@pytest.fixture
def c(save):
    def make(text, file="ref.c", name="third", keys=None, **members):
        save(text, file)
        return save(job_with({"c": f"{file}:{name}"} | (keys or {}), **members))
    return make


@pytest.mark.parametrize("reference", [{"kernel": "plain"}, {"steps": [{"kernel": "plain", "global": "n"}]},
                                       {"c": "ref.c:third"}, {"python": "ref.py:third"}, {"files": {"y": "y.npy"}}])
def test_each_form_passes_a_right_kernel_and_fails_a_wrong_one(save, reference):
    save(THIRD_IN_C, "ref.c")
    stored = save("def third(x): return x.astype(float) / 3", "ref.py").with_name("y.npy")
    clrun(save(job_with(None)), "--save", f"y={stored}")
    for args in [{"spare": {"local": 4}}, ["x", "y", "n", {"local": 4}]]:
        check = results(save(job_with(reference, "fast", args=args, local=8)), "--validate")[0]["checks"][0]
        assert check["estimated"] and check["compared"] == 64 and 0 < check["largest_allowance"] < 2e-5
    clrun(save(job_with(reference, "wrong")), code=1, says=["y[i] = reference.y[i]", "estimate", "1.0008"])
    clrun(save(job_with(reference, "most")), code=1, says="2 never written")


def test_checks_can_read_it(save):
    def run(expect, **more):
        return clrun(save(job_with({"kernel": "plain"}, "wrong", expect=expect)), **more)
    assert "estimate" not in run({"that": "y[i] = reference.y[i]", "rel": 1e-3})
    run({"that": "y[i] = reference.y[i]", "precision": "half"}, code=1, says="another formula")
    run("y[i] = 1.0008 * reference.y[i]")
    run("sum(y) = sum(reference.y)", code=1)
    run("y[i] >= 0", code=1, says="y[i] = reference.y[i]")
    run("y[i] = reference.z[i]", code=2, says="there is no buffer 'z'")


@pytest.mark.parametrize("members, says", [
    ({"reference": None, "expect": "y[i] = reference.y[i]"}, 'the job has no "reference"'),
    ({"global": "len(reference.y)"}, "only a check can read"),
    ({"reference": {}}, "a reference needs"),
    ({"reference": {"pyhton": "a.py:f"}}, "did you mean 'python'"),
    ({"reference": {"python": "ref.py"}}, "a file and a function"),
    ({"reference": {"c": "none.c:f"}}, "there is no file"),
    ({"reference": {"files": {"z": "z.npy"}}}, "there is no buffer 'z'"),
    ({"reference": {"steps": [{"kernel": "plain", "global": "m"}]}}, "unknown name 'm'"),
])
def test_mistakes_are_found_without_a_device(save, members, says):
    clrun("--dry-run", save(job_with(**{"reference": {"kernel": "plain"}} | members)), code=2, says=["job.json:", says])


def test_what_only_one_side_writes(save):
    clrun(save(job_with({"kernel": "most"}, "most")), code=6,
          says=["62/62 correct", "neither side wrote 2 values of y"])
    clrun(save(job_with({"kernel": "most"})), code=1, says=["y[62]", "the reference never wrote 2 values"])
    job = save(job_with({"kernel": "plain"}, "spoils"))
    clrun(job, code=6, says="x is an unchecked buffer")
    clrun(job, "--validate", code=1, says="x is an unchecked buffer")
    clrun(save(job_with({"kernel": "spoils"})), code=1, says="x[i] = reference.x[i]")


def test_bytes_that_equal_the_marker_are_results(c):
    code = "kernel void k(global uchar* y, int n, int m) { int i = get_global_id(0); if (i < m) y[i] = i; }"
    job = c("void third(unsigned char* y, int n, int m) { for (int i = 0; i < n; i++) y[i] = i; }", code=code,
            kernel="k", params={"n": 256, "m": 256}, buffers={"y": {"type": "uchar", "shape": 256}}, **{"global": 256})
    clrun(job, says="256/256 correct")
    clrun(job, "--set", "n=167", "--set", "m=167", says="neither side wrote 89")
    clrun(job, "--set", "n=168", "--set", "m=167", code=1, says="y[167]: never written")


def test_a_faulty_kernel_is_blamed_as_the_reference(save):
    clrun(save(job_with({"kernel": "beyond"})), code=4, says=["the reference beyond failed", "past the end of y"])
    clrun(save(job_with({"kernel": "hangs"})), "--timeout", 3, code=4, says="kernel hangs, for the reference")
    clrun(save(job_with({"code": "kernel void k() { oops; }"})), code=3, says=["the reference", "oops"])
    clrun(save(job_with({"kernel": "racy"}, local=8)), "--sanitize")
    clrun(save(job_with({"kernel": "plain"}, "racy", local=8)), "--sanitize", code=1, says="data race")


def test_a_kernel_takes_the_place_of_the_one_launch_among_steps(save):
    code = "kernel void k(global const int* a, global int* b) { b[get_global_id(0)] = a[get_global_id(0)] * F; }"
    job = {"code": code, "params": {"f": 2}, "defines": {"F": "f"}, "reference": {"defines": {"F": "0x2"}},
           "buffers": {"a": {"type": "int", "shape": 8, "range": True}, "b": {"type": "int", "shape": 8}},
           "steps": [{"for": "t in 0..3", "steps": [{"global": 8}, {"swap": ["a", "b"]}]}]}
    assert [check["compared"] for check in results(save(job), "--validate")[0]["checks"]] == [8, 8]
    clrun(save(job), "--set", "f=3", code=1, says="a[1]: got 27, wanted 8")


def test_c_and_cpp_as_people_write_them(c, save):
    save("#define BY 3", "by.h")
    job = c('#include "by.h"\nvoid missing(void);\nint main() { missing(); }\n'
            "static int read(int n, double more, const float x[n][8], float y[][8]) {"
            "for (int i = 0; i < 64; i++) y[i / 8][i % 8] = x[i / 8][i % 8] / BY + more; return 1; }",
            name="read", keys={"args": [8, 0, "x", "y"]})
    clrun(job)
    save("#define BY 4", "by.h")
    clrun(job, code=1)
    clrun(job, "--no-cache", env={"CC": "no-such-cc"}, code=4, says=["no-such-cc", "CC"])
    template = "namespace a { template <class T> void f(const T* x, T* y, int n) { while (n--) y[n] = x[n] / BY; } }"
    clrun(c(template, "ref.cpp", "a::f", {"options": "-D BY=3"}))
    pairs = ("struct P { float a, b; }; struct By { float by; };\n"
             "void third(const struct P* x, struct P* y, struct By by) {"
             "for (int i = 0; i < 32; i++) { y[i].a = x[i].a / by.by; y[i].b = x[i].b / by.by; } }")
    for file in "ref.c", "ref.cpp":
        clrun(c(pairs, file, keys={"args": ["x", "y", {"type": "By", "value": {"by": 3}}]},
                structs={"By": {"by": "float"}}))


@pytest.mark.parametrize("file, text, code, says", [
    ("ref.c", THIRD_IN_C.replace("y[i] =", "y[i] = ;"), 3, "ref.c:1:"),
    ("ref.c", THIRD_IN_C.replace("third", "other"), 3, "third"),
    ("ref.c", THIRD_IN_C.replace("float* y", "double* y"), 2, "other numbers"),
    ("ref.cpp", THIRD_IN_C.replace("float* y", "int* y"), 3, "other numbers"),
    ("ref.c", THIRD_IN_C.replace("i < n", "i <= n"), 4, "past the end of y"),
    ("ref.c", THIRD_IN_C.replace("y[i] =", "*(volatile float*)0 ="), 4, "SIGSEGV"),
    ("ref.c", THIRD_IN_C.replace("i < n", "(i %= n) < n"), 4, "timed out"),
    ("ref.c", "void exit(int);" + THIRD_IN_C.replace("for", "exit(0); for"), 4, "exited with code 0"),
    ("ref.c", THIRD_IN_C.replace("y[i] =", "y[i] +="), 6, '"fill": 0'),
])
def test_faults_in_c(c, file, text, code, says):
    clrun(c(text, file), "--timeout", 3, code=code, says=["the reference", says])


@pytest.mark.parametrize("text", [
    "def third(x, y): y[:] = x / 3",
    "def third(x, /, *, n, unknown=3): return {'y': list(x[:n] / unknown)}",
    "def third(**all): return (all['x'] / 3).reshape(8, 8)",
    "def third(x_): x_ /= 3; return x_",
])
def test_ways_to_give_a_result_in_python(python, text):
    assert [check["that"] for check in results(python(text))[0]["checks"]] == ["y[i] = reference.y[i]"]


@pytest.mark.parametrize("text, code, says", [
    ("def third(x):\n  return 1 / 0", 4, 'ref.py", line 3, in third'),
    ("def third(x) return", 4, "SyntaxError"),
    ("def third(x): import os; os.abort()", 4, "SIGABRT"),
    ("def third(x):\n  while True: pass", 4, "line 3 in third"),
    ("def third(x): return x[1:]", 2, "the shape (63,) for y, which has the shape (64,)"),
    ("def third(x): return x, x", 2, "a dict"),
    ("def third(x): return {'z': x}", 2, "'z'"),
    ("def third(x): return 'text'", 2, "not numbers"),
    ("def third(x): pass", 6, "gives nothing"),
    ("def third(xx): pass", 2, "did you mean 'x'"),
    ("def thrid(x): pass", 2, "did you mean 'thrid'"),
])
def test_faults_in_python(python, text, code, says):
    clrun(python(text), "--timeout", 3, code=code, says=["the reference", says])


def test_python_may_change_one_buffer_and_return_another(python):
    job = python("import sys\ndef third(x):\n  y = x / 3; x[:] = 0; print('seen', file=sys.stderr); return {'y': y}",
                 kernel="spoils")
    clrun(job, code=6, says=["x[i] = reference.x[i]", "| seen", "x has only weak checks"])


def test_the_command_line_does_not_undo_a_references_defines(save):
    job = save(copy_job("y[i] = x[i] + FAST;", expect=None, defines={"FAST": 0}, reference={"defines": {"FAST": 0}}))
    clrun(job, "-D", "FAST=1", code=1)


def test_a_missing_python(python):
    absent = {"CLRUN_PYTHON": "no-such-python"}
    clrun(python("def third(x): return x / 3"), env=absent, code=4, says="CLRUN_PYTHON")
    clrun(python("def third(x): return x / 3", requires="python"), env=absent, code=5, says="skipped")


def test_types_in_python(python):
    code = """typedef struct { float3 at; int near[2]; } Body;
    kernel void k(global const Body* in, global Body* out, global float3* v, global float2* z, global ushort* b,
                  global ulong* u) { int i = get_global_id(0); out[i] = in[i]; out[i].near[1]++; v[i] = in[i].at;
      z[i] = in[i].at.xy; b[i] ^= 0x8000; u[i] = i - 1; }"""
    buffers = {"in": {"type": "Body", "expr": {"at": "rand(0, 1)", "near": "i + j"}}, "out": {"type": "Body"},
               "v": {"type": "float3"}, "z": {"type": "float2"}, "b": {"type": "bfloat16", "random": True},
               "u": {"type": "ulong"}}
    text = """def third(in_, b, T):
    assert T == "text" and b.dtype == np.float32
    out = in_.copy()
    out["near"][:, 1] += 1
    at = in_["at"]
    return dict(out=out, v=at, z=at[:, 0] + 1j * at[:, 1], b=-b, u=[2**64 - 1, *range(len(b) - 1)])"""
    job = python(text, code=code, kernel="k", structs={"Body": {"at": "float3", "near": "int[2]"}},
                 params={"n": 5, "T": {"text": "text"}}, buffers={k: v | {"shape": "n"} for k, v in buffers.items()})
    checks = results(job, "--validate")[0]["checks"]
    assert [(check["compared"], check["largest_error"]) for check in checks] == [(n, 0) for n in (25, 15, 10, 5, 5)]


def test_it_runs_once_for_the_same_data_and_is_not_tuned(python, save):
    text = "import os\ndef third(x):\n  print(os.getpid(), file=open('calls', 'a'))\n  return x / 3"
    job = python(text, params={"n": 64, "group": 1}, local="group", sweep={"n": [8, 16], "group": [1, 2]},
                 tune={"group": [1, 2, 4, 8]})
    clrun(job, says="4 passed")
    calls = job.with_name("calls")
    assert len(calls.read_text().split()) == 2 and len(set(calls.read_text().split())) == 1
    calls.unlink()
    clrun(job, "--tune", "--set", "n=64", says="4 of 4")
    assert len(calls.read_text().split()) == 1

    job = copy_job("y[i] = x[i] + (T == 4);", expect=None, params={"n": 8, "T": 1}, defines={"T": "T"},
                   tune={"T": [1, 4]}, reference={"kernel": "k"})
    clrun(save(job), "--tune", says="1 failed, such as T=4")


def test_watching_follows_the_modules_and_the_data_of_a_reference(python, save):
    save("by = 3", "helper.py")
    save("1", "gain.txt")
    job = python("import helper\ndef third(x): return x / helper.by * np.loadtxt('gain.txt')")
    report = job.with_name("_report.json")

    def status_is(wanted):
        return lambda: report.exists() and json.loads(report.read_text())["results"][0]["status"] == wanted
    with subprocess.Popen([CLRUN, job, "--watch", "--report", report], stdout=subprocess.DEVNULL) as watcher:
        try:
            eventually(status_is("passed"))
            save("by = 4", "helper.py")
            eventually(status_is("failed"))
            save(repr(4 / 3), "gain.txt")
            eventually(status_is("passed"))
        finally:
            watcher.terminate()


def test_stored_results_keep_their_data(save):
    stored = save(job_with(None)).with_name("y.npy")
    clrun(stored.with_name("job.json"), "--save", f"y={stored}")
    job = save(job_with({"files": {"y": "y.npy"}}))
    clrun(job, "--fuzz-cases", 3, says="nothing varied")
    clrun(job, "--seed", 1, code=1, says="the seed that they were made with")


def test_hints_at_a_job_that_proves_little_or_misleads(python, c):
    in_place = {"code": "kernel void k(global float* x) { x[get_global_id(0)] += 1e-6f; }", "kernel": "k",
                "buffers": {"x": {"type": "float", "shape": 64, "random": True}}}
    clrun(python("def third(x): return x - 1e-6", **in_place), code=1, says="another formula")
    clrun(python("def third(x): return x + 1e-6", **in_place))
    unwidened = in_place | {"code": in_place["code"].replace("1e-6f", "nextafter(1e-6f, 0)")}
    clrun(python("def third(x): return x - 1e-6", **unwidened), code=6, says="hold without the kernel")
    clrun(c("void third(float* y, float* x, int n) { while (n--) y[n] = x[n]; }"), code=1, says='order of its "args"')


def test_a_few_values_of_different_sizes(python):
    code = "kernel void k(global const float* x, global float* y) { y[0] = 1e6f * x[0]; y[1] = y[0] + 1; y[2] = x[1]; }"
    members = {"code": code, "kernel": "k", "global": 1,
               "buffers": {"x": {"type": "float", "shape": 2, "random": True}, "y": {"type": "float", "shape": 3}}}
    clrun(python("def third(x): return [1e6 * x[0], 1e6 * x[0] + 1, x[1]]", **members))
    clrun(python("def third(x): return [1e6 * x[0], 1e6 * x[0] + 1, x[1] * 0.9]", **members), code=1)


def test_a_file_of_another_shape(save):
    job = save(job_with({"files": {"y": "y.npy"}}))
    np.save(job.with_name("y.npy"), np.zeros(3))
    clrun(job, code=2, says=["the reference", "float[64]"])
