"""A capture as the regression suite of a repository: whose files it runs, which launches it keeps, how it judges
them, and how it is changed."""

import os
import shutil
import subprocess

import numpy as np
import pytest
from capturing import capture, host, job_of, jobs_in, only, spoil, statuses
from conftest import clrun, results

STEP = """#include "gain.h"
// One step in time.
kernel void advance(global float* x, global float* v, int pass) {
  int i = get_global_id(0);
  float old = v[i], now = old - GAIN * x[i];
  v[i] = now;
  x[i] += 0.001f * now;
}
"""
LAUNCH_STEP = """
    x, v = (buffer(np.random.default_rng(seed).uniform(-1, 1, 64).astype("f")) for seed in (1, 2))
    for count in range(int(os.environ.get("FIRST", 0)), 2):
        program.advance(queue, [64], None, *((x, v) if count >= 0 else (buffer(), buffer())), np.int32(count))
    queue.finish()
"""
FROM_FILE = host("""
    program = build(open("src/step.cl").read(), "-Isrc")""" + LAUNCH_STEP)


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "my project"
    (folder / "src").mkdir(parents=True)
    (folder / "src/step.cl").write_text(STEP)
    (folder / "src/gain.h").write_text("#define GAIN 0.002f\n")
    (folder / ".gitignore").write_text("made/\n")
    subprocess.run(["git", "init", "-q", folder], check=True)
    return folder


@pytest.fixture
def trace(project):
    return project / "trace"


def files_in(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def add_rule(trace, rule):
    spoil(trace / "rules.jsonc", '"rules": [', f'"rules": [{rule}')


def test_it_runs_the_repositorys_files_and_tells_rounding_from_a_small_fault(project, trace, tmp_path):
    capture(trace, FROM_FILE, says="the jobs run your own src/step.cl, src/gain.h")
    assert "copy" not in clrun(trace, "--validate", says="128/128 correct")
    spoil(project / "src/step.cl", "x[i] += 0.001f * now", "x[i] = (1000 * x[i] + now) / 1000")
    clrun(trace, "--validate")
    add_rule(trace, '{"kernel": "adv*", "buffer": "x", "compare": "exact"}')
    clrun(trace, code=1)
    spoil(trace / "rules.jsonc", '"adv*"', '"other"')
    spoil(project / "src/step.cl", "+ now", "+ old")
    clrun(trace, code=1, says="another formula")
    spoil(project / "src/step.cl", "+ old", "+ 1.0001f * now")
    clrun(trace, code=1, says=["another formula", "as it was captured"])

    moved = shutil.copytree(trace, tmp_path / "far/away")
    captured = only(moved, "data/*/main.src")
    captured.write_bytes(captured.read_bytes().replace(b"\n", b" \r\n"))
    clrun(moved, says="so it runs a copy of them")
    spoil(captured, "0.001f", "0.0010001f")
    clrun(moved, code=2, says="must stay as it was captured")
    shutil.rmtree(project / "src")
    clrun(trace, code=2, says="src/step.cl")


def test_files_are_found_by_their_contents(project, trace):
    """The build has copied the header and stripped the kernel, and the program puts a line of its own first."""
    (project / "made").mkdir()
    shutil.copy(project / "src/gain.h", project / "made")
    (project / "made/step.cl").write_text(STEP.replace("// One step in time.", "").replace("\n  ", "\r\n"))
    (project / "src/common.cl").write_text("float first_of(float2 pair) { return pair.x; }\n")
    program = host("""
    program = build("#define PASSES 2\\n" + open("src/common.cl").read() + open("made/step.cl").read(), "-Imade")"""
                   + LAUNCH_STEP)
    capture(trace, program, says="2 jobs run a copy")
    shutil.rmtree(project / "made")
    glue, *own = next(iter(jobs_in(trace).values()))["source"]
    assert (trace / glue).read_text().strip() == "#define PASSES 2" and own == ["../src/common.cl", "../src/step.cl"]
    clrun(trace, says="it runs a copy")
    spoil(project / "src/gain.h", "0.002f", "0.003f")
    clrun(trace, code=1)


def test_it_suits_git_and_is_as_private_as_other_files(project, trace):
    capture(trace, FROM_FILE, umask=0o077)
    assert all(file.stat().st_mode & 0o077 == 0 for file in [trace, *trace.rglob("*")])
    capture(project / "again", FROM_FILE)
    assert files_in(project / "again") == files_in(trace)
    capture(project / "longer", FROM_FILE, env=os.environ | {"FIRST": "-1"})
    assert files_in(project / "longer").items() > files_in(trace).items()


def test_large_buffers_are_compressed(trace):
    capture(trace, host('build(TWICE).twice(queue, [64], None, buffer(np.ones(1 << 22, "f"))).wait()'))
    assert sum(map(len, files_in(trace).values())) < 100_000
    clrun(trace, says="64/64 correct")


def test_launches_are_chosen_by_what_they_do(trace):
    capture(trace, host("""
        program = build(
            "kernel void count(global float* x, int pass) { int i = get_global_id(0); x[i] += pass + 1;"
            "                                               if (pass == 57) x[i] = -1; }"
            "kernel void find(global float* x, int pass) { if (pass == 33) x[0] = -1; }"
            "kernel void never(global float* x, int pass) { if (pass < 0) x[0] = -1; }"
            "kernel void flagged(global float* x, int is_last) { x[get_global_id(0)] += is_last ? 0.5f : 1; }")
        x, large = buffer(), buffer(np.zeros(1 << 21, "f"))
        for name in "count", "find", "never":
            for number in range(100):
                getattr(program, name)(queue, [64], None, x, np.int32(number))
        for number in range(51):
            program.flagged(queue, [64], None, large, np.int32(number == 50))
        queue.finish()
    """), says=["launches that changed nothing", "launches unseen", "it changed no buffer"])

    def passes(kernel, name="pass"):
        return sorted(job["args"][name]["value"] for job in jobs_in(trace).values() if job["kernel"] == kernel)
    assert passes("count") == [*range(8), 57, 99]
    assert passes("find") == [33]
    assert passes("flagged", "is_last") == [0, 1]
    assert "incomplete" in job_of(trace, "never")


def test_another_drivers_rounding_hides_no_edit(trace):
    capture(trace, host("build(TWICE).twice(queue, [64], None, buffer()).wait()"))
    stored = trace / job_of(trace, "twice")["reference"]["files"]["x"]
    np.save(stored, np.load(stored) * np.float32(1.0002))
    clrun(trace, says="rounds otherwise here")
    clrun(trace, "--mutate", "--min-score", "100%")
    spoil(only(trace, "kernels/*.cl"), "*= 2", "*= 2.00001f")
    clrun(trace, code=1)
    spoil(only(trace, "kernels/*.cl"), "*= 2.00001f", "*= 2")
    np.save(stored, np.load(stored) * np.float32(1.01))
    clrun(trace, code=1)


def test_fixed_point_needs_a_rule_only_without_a_copy_in_double(trace):
    capture(trace, host("""
        build("kernel void k(global const float* x, global ulong* f) { int i = get_global_id(0);"
              "float a = sin(x[i]), b = cos(x[i]); f[i] += (long)(a * b * b * 0x100000000); }"
              ).k(queue, [64], None, buffer(), buffer(np.zeros(64, "u8"))).wait()
    """))
    source = only(trace, "kernels/*.cl")
    spoil(source, "a * b * b", "a * (b * b)")
    assert "largest error 0," not in clrun(trace, "--validate", says="63/63 correct")
    spoil(source, "a * (b", "1.00001f * a * (b")
    clrun(trace, code=1, says="another formula")
    spoil(source, "1.00001f * a", "as_float(as_int(a))")
    clrun(trace, code=1, says='{ "kernel": "k", "buffer": "f", "compare": "fixed_point" }')
    add_rule(trace, '{"buffer": "f", "compare": "fixed_point"}')
    clrun(trace)
    spoil(source, "(b * b)", "(b * b) * 1.01f")
    clrun(trace, code=1)


def test_large_integers_are_not_taken_for_fixed_point(trace):
    capture(trace, host("""
        build("kernel void k(global const float* x, global long* n) { int i = get_global_id(0);"
              "n[i] = (1L << 40) + (x[i] * 0.3f > 5 ? 100 : 200); }"
              ).k(queue, [64], None, buffer(), buffer(np.zeros(64, "i8"))).wait()
    """))
    spoil(only(trace, "kernels/*.cl"), "100", "102")
    clrun(trace, code=1)


def test_what_does_not_repeat_gets_its_rule(trace):
    """The order of atomics may repeat by chance. What a job's source is called differs for certain."""
    capture(trace, host("""
        program = build(
            "#define IS_JOB (sizeof(__FILE__) == sizeof(\\"clrun-line-1\\"))\\n"
            "kernel void list(global float* y) { int i = get_global_id(0); y[IS_JOB ? 63 - i : i] = i + 100; }"
            "kernel void luck(global float* x, global float* y) { x[1] = IS_JOB ? 5 : 6; y[1] = 9; }")
        program.list(queue, [64], None, buffer())
        program.luck(queue, [1], None, buffer(), buffer()).wait()
    """), says=['has the rule { "kernel": "list", "buffer": "y", "compare": "unordered" }',
                'add the rule { "kernel": "luck", "buffer": "x", "compare": "ignored" }'])
    assert statuses(trace) == ["passed", "skipped"]
    add_rule(trace, '{ "kernel": "luck", "buffer": "x", "compare": "ignored" },')
    clrun(trace, "--validate", says=["2 passed", "the rules ignore x"])
    spoil(only(trace, "kernels/*.cl"), "i + 100", "i + 101")
    spoil(only(trace, "kernels/*.cl"), "y[1] = 9", "y[1] = 9.5f")
    assert statuses(trace, code=1) == ["failed", "failed"]
    add_rule(trace, '{ "abs": 0.6, "kernel": "luck" },')
    assert statuses(trace, code=1) == ["failed", "passed"]
    add_rule(trace, '{ "kernel": "list" },')
    clrun(trace, code=2, says=["rules.jsonc:7:", 'a rule needs "compare"'])


def test_a_list_that_atomics_fill_gets_its_rule_even_if_it_repeats(trace):
    capture(trace, host("""
        build("kernel void k(global const float* x, global int* list, global int* n) {"
              "int i = get_global_id(0); if (x[i] > 9) list[atomic_inc(n)] = i; }"
              ).k(queue, [64], [64], buffer(), buffer(np.zeros(64, "i")), buffer(np.zeros(1, "i"))).wait()
    """), says="list is filled through atomics")
    spoil(only(trace, "kernels/*.cl"), "i = get", "i = 63 - get")
    clrun(trace, "--validate")


def test_only_findings_that_were_captured_are_accepted(trace):
    capture(trace, host("""
        build("kernel void k(global float* x, global float* y) { int i = get_global_id(0);"
              "y[i] = x[i] + 1 + 0 * (int)(x[i] * 1e30f); }").k(queue, [64], None, buffer(), buffer()).wait()
    """), says=["the sanitizer finds", '"allow": "conversion"', "--accept"])
    clrun(trace, code=1)
    clrun(trace, "--accept", says="accepted")
    clrun(trace, "--validate")
    spoil(only(trace, "kernels/*.cl"), "y[i] =", "x[0] = i; y[i] =")
    before = files_in(trace)
    clrun(trace, "--accept", code=1, says=["data race", "not accepted"])
    assert files_in(trace) == before


def test_accepting_a_change_harms_no_input(project, trace):
    capture(trace, FROM_FILE)
    inputs = {name: job["buffers"] for name, job in jobs_in(trace).items()}
    first = next(trace.glob("*.json"))
    spoil(first, '"global"', '"seed": 3, "global"')
    clrun(trace, "--accept", says="nothing to accept")
    spoil(project / "src/gain.h", "0.002f", "0.004f")
    clrun(trace, "--accept", says=["v changes in 64 of 64 values", "2 passed, 0 failed"])
    assert {name: job["buffers"] for name, job in jobs_in(trace).items()} == inputs and '"seed"' in first.read_text()
    named = "".join(job.read_text() for job in trace.glob("*.json"))
    assert all(entry.name in named for entry in (trace / "data").iterdir())
    clrun(trace, "--validate")
    spoil(project / "src/step.cl", "0.001f * now", "0.001f * old")
    clrun(trace, code=1, says="another formula")
    spoil(project / "src/step.cl", "* old", "* nothing")
    clrun(trace, "--accept", code=3, says="not accepted")


def test_a_job_of_the_users_own_keeps_its_comments_and_its_old_file(save):
    save("1 2", "y.txt")
    job = save("""{ // Mine.
      "code": "kernel void k(global int* y) { y[get_global_id(0)] = 7; }", "global": 2,
      "buffers": {"y": {"type": "int", "shape": 2}}, "reference": {"files": {"y": /* here */ "y.txt"}} }""")
    clrun(job, "--accept", says="y changes in 2 of 2 values")
    assert "// Mine." in job.read_text() and '/* here */ "data/' in job.read_text()
    assert (job.parent / "y.txt").read_text() == "1 2"
    clrun(job, "--accept", "--fuzz", code=2, says="cannot be used together")
    clrun(job, "--", "true", code=2, says="that --capture has made")
    clrun(job, "--dry-run", "--", "true", code=2, says="for a plain run")
    clrun("--", job.rename(job.with_suffix(".job")), says="passed")


def made_at_run_time(body, more="", arguments="", kernels=("float", "int")):
    return host(f"""
        for kind in {kernels}:
            build("kernel void k(global %s* x{more}) {{ int i = get_global_id(0); {body} }}" % kind
                  ).k(queue, [64], None, buffer(ramp.astype(kind[0])){arguments}).wait()
    """)


def test_source_that_is_made_at_run_time(project, trace):
    capture(trace, made_at_run_time("x[i] *= 2;"), says="2 jobs run a copy")
    add_rule(trace, '{"kernel": "none", "abs": 1}')
    before = files_in(trace)
    assert "copy" not in clrun(trace, "--", *made_at_run_time("x[i] += x[i];"), says="2 passed")
    clrun(trace, "--", *made_at_run_time("x[i] *= 3;"), code=1, says=["0 passed, 2 failed", "'x[1]' -- "])
    clrun(trace, "--", *made_at_run_time("x[i] *= 2;", kernels=["int"]), code=2, says="no longer launches k")
    clrun(trace, "--accept", "--", "false", code=4)

    with_factor = made_at_run_time("x[i] *= by;", ", int by", ", np.int32(2)")
    clrun(trace, "--", *with_factor, says="2 passed")
    assert files_in(trace) == before
    clrun(trace, "--accept", "--", *made_at_run_time("x[i] *= by;", ", int by", ", np.int32(5)"),
          says=["0 passed, 2 failed", "accepted", "2 passed, 0 failed"])
    assert [job["args"]["by"]["value"] for job in jobs_in(trace).values()] == [5, 5]
    assert '"none"' in (trace / "rules.jsonc").read_text() and len(list(trace.glob("kernels/*"))) == 2
    capture(trace, with_factor, code=2, says="--accept -- PROGRAM")


def test_a_new_parameter_in_the_repositorys_file(project, trace):
    capture(trace, FROM_FILE)
    spoil(project / "src/step.cl", "int pass", "int pass, float dt")
    spoil(project / "src/step.cl", "0.001f", "dt")
    clrun(trace, code=2, says=["nothing is given for 'dt'", "--accept -- PROGRAM"])
    program = [word.replace("np.int32(count)", "np.int32(count), np.float32(0.001)") for word in FROM_FILE]
    clrun(trace, "--", *program, cwd=project, says="2 passed")
    clrun(trace, "--accept", "--", *program, cwd=project)
    assert "copy" not in clrun(trace, "--validate", says="2 passed")


def test_renewing_takes_nothing_of_the_users(trace):
    capture(trace, made_at_run_time("x[i] *= 2;", kernels=["float"]))
    job = only(trace, "*.json")
    start = job_of(trace, "k")["buffers"]["x"]["file"]
    (trace / "data/lab").mkdir()
    shutil.copy(trace / start, trace / "data/lab/x.npy")
    shutil.copy(job, trace / "mine.json")
    spoil(job, start, "data/lab/x.npy")
    before = files_in(trace)
    changed = made_at_run_time("x[i] *= 3;", kernels=["float"])
    clrun(trace, "--accept", "--filter", job.stem, "--", *changed, code=2, says="launched no kernel whose name")
    tidy_end = "import signal; signal.signal(2, lambda *_: os._exit(0)); os.kill(os.getppid(), 2); signal.pause()"
    clrun(trace, "--accept", "--", *changed[:2], changed[2] + tidy_end, code=4, says="was interrupted")
    assert files_in(trace) == before
    clrun(trace, "--accept", "--", *changed)
    assert {name for name, held in before.items() - files_in(trace).items()} == {job.relative_to(trace)}


def test_each_job_gets_the_variant_that_its_launch_now_has(trace):
    def unrolled(*turns):
        return host(f"""
            for size, count in zip([32, 64], {turns}):
                build("kernel void k(global float* x) {{ %s }}" % ("x[get_global_id(0)] += 1; " * count)
                      ).k(queue, [size], None, buffer()).wait()
        """)
    capture(trace, unrolled(2, 3))
    clrun(trace, "--", *unrolled(2, 3), says="2 passed")
    clrun(trace, "--", *unrolled(3, 2), code=1, says="2 failed")


def test_an_output_does_not_start_as_zeros_that_the_program_never_wrote(trace):
    capture(trace, host("""
        program = build(
            "kernel void scale(global const float* x, global float* y) { int i = get_global_id(0); y[i] = 2 * x[i]; }"
            "kernel void flag(global const float* x, global int* y) { int i = get_global_id(0); y[i] = x[i] > 9; }"
            "kernel void wipe(global const float* x, global int* y) { y[get_global_id(0)] = 0; }"
            "kernel void count(global const float* x, global int* y) { atomic_inc(y); }"
            "kernel void zeroed(global const float* x, global float* y) { int i = get_global_id(0); y[i] = x[i]; }")
        for name in "scale", "flag", "wipe", "count", "zeroed":
            y = cl.Buffer(context, flags.READ_WRITE, 1024)
            if name == "zeroed":
                cl.enqueue_fill_buffer(queue, y, np.float32(0), 0, y.size)
            getattr(program, name)(queue, [64], None, buffer(), y).wait()
    """))
    clrun(trace, "--validate", says="5 passed")
    for old, new in ("y[i] = 2", "y[i] += 2"), ("y[i] = x[i] > 9", "if (x[i] > 9) y[i] = 1"), ("= x[i];", "+= x[i];"):
        spoil(only(trace, "kernels/*.cl"), old, new)
    assert [result["status"] for result in results(trace, code=1)] == ["passed", "failed", "failed", "passed", "passed"]


def test_parameters_in_another_order_and_files_under_other_names(project, trace):
    capture(trace, FROM_FILE)
    spoil(project / "src/step.cl", "float* x, global float* v", "float* v, global float* x")
    clrun(trace, code=2, says="the kernel now has another")
    clrun(trace, "--", *FROM_FILE, cwd=project, code=1, says="2 failed")
    follows = [word.replace("*((x, v)", "*((v, x)") for word in FROM_FILE]
    clrun(trace, "--", *follows, cwd=project, says="2 passed")

    (project / "made").mkdir()
    (project / "made/step.cl").write_text(STEP)
    stale = [word.replace("src/step.cl", "made/step.cl") for word in FROM_FILE]
    clrun(trace, "--accept", "--", *stale, cwd=project, code=2, says="build it again")
    (project / "src/step.cl").rename(project / "src/time.cl")
    clrun(trace, code=2, says="--accept -- PROGRAM")
    clrun(trace, "--accept", "--", *[word.replace("step.cl", "time.cl") for word in follows], cwd=project)
    assert {job["source"] for job in jobs_in(trace).values()} == {"../src/time.cl"}
