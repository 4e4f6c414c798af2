"""--against, and the question whether a failure is the compiler's."""

import re
import subprocess

import pytest
from conftest import CLRUN, UNSANITIZED, clrun, copy_job, results

pytestmark = UNSANITIZED
SOURCE = """#include "inc/step.h"
kernel void first(global const int* x, global int* t) { int i = get_global_id(0); t[i] = x[i] + 1; }
kernel void second(global const int* t, global int* y, int turn) { int i = get_global_id(0); y[i] = STEP(t[i]); }
"""
JOB = {"source": "../k.cl", "buffers": {"x": {"type": "int", "shape": 16, "range": True},
                                        "t": {"type": "int", "shape": 16}, "y": {"type": "int", "shape": 16}},
       "steps": [{"kernel": "first", "global": 16},
                 {"for": "turn in 0..3", "steps": [{"kernel": "second", "global": 16}]}]}
RETRIES = {"CLRUN_RETRY_SECONDS": "60"}


def git(folder, *words):
    return subprocess.check_output(["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *words], cwd=folder)


@pytest.fixture
def repository(save):
    save('#include "../old.h"\n#include "made.h"', "inc/step.h")
    save("#define STEP(v) (TWO * (v))", "old.h")
    save("#define TWO 2", "inc/made.h")
    save("made.h", ".gitignore")
    save(JOB, "jobs/job.json")
    save(copy_job(expect=None), "jobs/inline.json")
    folder = save(SOURCE, "k.cl").parent
    for words in ["init", "-q"], ["add", "."], ["commit", "-qm", "First"]:
        git(folder, *words)
    return folder


def test_a_revision_has_its_own_sources_and_headers(repository, save):
    def run(job="job", **more):
        return clrun(f"jobs/{job}.json", "--against", "git:HEAD", cwd=repository, **more)
    run(says="compared with itself")
    (repository / "old.h").unlink()
    save("#define STEP(v) ((v) + (v))", "inc/step.h")
    assert "itself" not in run()
    save("#define STEP(v) ((v) + (v) + (turn > 0))", "inc/step.h")
    before = git(repository, "status", "--porcelain", "--ignored")
    run(code=1, says=["y[0]: got 3, wanted 2", "first differ at launch 3, of second with turn = 1, in y"])
    assert git(repository, "status", "--porcelain", "--ignored") == before
    save(copy_job("y[i] = 2 * x[i];", expect=None), "jobs/inline.json")
    run("inline", code=1)
    save(JOB | {"defines": {"NEW": 1}}, "jobs/job.json")
    run(code=1, says="both sides have today's")
    save(SOURCE, "new.cl")
    save(JOB | {"source": "../new.cl"}, "jobs/new.json")
    run("new", code=2, says="new.cl is not in that revision")
    clrun(repository / "jobs/job.json", "--against", "git:nope", code=2, says="no revision 'nope'")


def test_what_is_no_rival(save):
    job = save(copy_job())
    clrun(job, "--against", "HEAD", code=2, says="git:REV")
    clrun(job, "--against", "git:HEAD", code=2, says="not a git repository", env={"LC_ALL": "C"})
    clrun(job, "--against", "device:no such", code=5, says="no device matches")


def test_the_jobs_own_checks_know_better_only_where_they_say_all(save):
    def run(expect, **more):
        job = copy_job("y[i] = x[i] * GAIN;", defines={"GAIN": 1}, expect=expect)
        clrun(save(job), "--against", "options:-D GAIN=1.01f", **more)
    run(None, code=1, says="first differ at launch 1, of k")
    run("y[i] = x[i]", code=1)
    run("y[i] >= 0", code=1, says="both may be right")
    run({"that": "y[i] = x[i]", "rel": 0.02, "for": "i in 0..8"}, code=1)
    run({"that": "y[i] = x[i]", "rel": 0.02}, says="64 values differ")


def test_a_check_that_reads_other_results_excuses_nothing(save):
    code = SOURCE.replace('#include "inc/step.h"', "#define STEP(v) (v)").replace("+ 1", "+ ADD")
    job = JOB | {"source": [], "code": code, "defines": {"ADD": 1}, "expect": "y[i] = after.t[i]"}
    clrun(save(job), "--against", "options:-DADD=2", code=1)


def test_both_sides_get_the_same_flags_but_the_added(save):
    job = save(copy_job("y[i] = get_local_size(0);\n#ifdef __FAST_RELAXED_MATH__\ny[i] = 0;\n#endif", expect=None))
    clrun(job, "--local", 8, "--against", "options:-w")
    clrun(job, "--no-fast-math", "--against", "options:-cl-fast-relaxed-math", code=1)


def test_another_device(save):
    job = save(copy_job("y[i] = exp(x[i]);", expect=None))
    assert "Oclgrind" in results(job, "--against", "device:oclgrind", "--validate")[0]["against"]
    clrun(job, "--against", "device:cpu", says="compared with itself")
    clrun(save(copy_job("y[i] = x[i] + (__OPENCL_VERSION__ > 120);", expect=None)),
          "--against", "device:oclgrind", code=1)


def test_timing_in_turns(save):
    body = "volatile float v = x[i]; for (int t = 0; t < TURNS; t++) v = v; y[i] = v;"
    job = save(copy_job(body, defines={"TURNS": 1}))
    result = results(job, "--against", "options:-DTURNS=200000", "--bench", "--budget", "0.1s")[0]
    ratio = result["bench"]["against"]
    assert ratio["rounds"] >= 6 and ratio["low"] <= ratio["value"] <= ratio["high"]
    shown = re.search(r": (\S+) (.?s) against (\S+) (.?s)$", ratio["words"])
    own, other = (float(shown[at]) * {"us": 1e-6, "ms": 1e-3, "s": 1}[shown[at + 1]] for at in (1, 3))
    assert own / other == pytest.approx(ratio["value"], rel=0.02)


def test_each_device_saves_a_file_of_its_own(save, tmp_path):
    clrun(save(copy_job()), "--device", "all", "--save", f"y={tmp_path}/y.npy", env={"POCL_DEVICES": "basic pthread"})
    assert {"y.0.npy", "y.1.npy"} <= {file.name for file in tmp_path.glob("y*")} and not (tmp_path / "y.npy").exists()


def test_a_failure_that_is_the_compilers_doing(save):
    body = "#ifdef {}\ny[i] = 7;\n#else\ny[i] = x[i];\n#endif"
    fast = save(copy_job(body.format("__FAST_RELAXED_MATH__"), options="-cl-fast-relaxed-math"))
    clrun(fast, env=RETRIES, code=1, says=["passes without -cl-fast-relaxed-math", "undefined behaviour"])
    clrun(fast, "--fuzz-cases", 2, env=RETRIES, code=1, says="passes without -cl-fast-relaxed-math")
    clrun(fast, "--no-fast-math")
    optimised = save(copy_job(body.format("__OPTIMIZE__")))
    clrun(optimised, env=RETRIES, code=1, says=["without optimisation", "-cl-opt-disable", "undefined behaviour"])
    assert "compiler" not in clrun(save(copy_job("y[i] = 7;")), env=RETRIES, code=1)


def test_a_slow_failure_gets_the_command(save):
    save("import time\ndef slow(x): time.sleep(1.1); return {'y': x}", "ref.py")
    job = copy_job("y[i] = 7;", expect={"that": "y[i] = reference.y[i]", "ulp": 0}, reference={"python": "ref.py:slow"})
    clrun(save(job), env={"CLRUN_RETRY_SECONDS": "1"}, code=1, says="--no-sanitize --options=-cl-opt-disable")


def test_in_a_hook_of_a_linked_worktree(repository, tmp_path):
    hook = repository / ".git/hooks/pre-commit"
    hook.write_text(f"#!/bin/sh\nexec '{CLRUN}' jobs/inline.json --against git:HEAD >hook.log 2>&1\n")
    hook.chmod(0o755)
    git(repository, "worktree", "add", "-q", tmp_path / "linked")
    job = tmp_path / "linked/jobs/inline.json"
    job.write_text(job.read_text().replace("= x[i]", "= -x[i]"))
    with pytest.raises(subprocess.CalledProcessError):
        git(tmp_path / "linked", "commit", "-qam", "Wrong")
    assert "64 wrong" in (tmp_path / "linked/hook.log").read_text()


def test_links_and_filters_are_as_they_were(repository, save):
    def run(**more):
        return clrun("jobs/job.json", "--against", "git:HEAD", cwd=repository, **more)

    def link(name, target):
        (repository / name).unlink(missing_ok=True)
        (repository / name).symlink_to(target)
    for key in ("clean", "smudge"):
        git(repository, "config", f"filter.flip.{key}", "tr a-z n-za-m")
    save("v1/*.cl filter=flip", ".gitattributes")
    save(SOURCE, "v1/k.cl")
    save(SOURCE.replace("+ 1", "+ 2"), "v2/k.cl")
    link("current", "v1")
    link("k.cl", "current/k.cl")
    git(repository, "add", ".")
    git(repository, "commit", "-qm", "Links")
    run(says="unchanged")
    link("current", "v2")
    run(code=1)
    (repository / "k.cl").unlink()
    save(SOURCE, "k.cl")
    run(says="unchanged")


def test_no_copy_of_a_revision_is_left(repository, tmp_path):
    (tmp_path / "tmp").mkdir()
    clrun("jobs/job.json", "--against", "git:HEAD", "--no-cache", cwd=repository,
          env={"TMPDIR": str(tmp_path / "tmp"), "XDG_CACHE_HOME": str(tmp_path / "tmp"), "CLRUN_CACHE_DIR": ""})
    assert not list((tmp_path / "tmp").iterdir())


def test_a_job_whose_build_has_changed_is_not_called_unchanged(repository, save):
    save(JOB | {"options": "-DOTHER"}, "jobs/job.json")
    output = clrun("jobs/job.json", "--against", "git:HEAD", cwd=repository, code=6, says="only the job has changed")
    assert "unchanged" not in output


@pytest.mark.parametrize("change", [{"params": {"S": 2}}, {"args": {"n": 3}}, {"offset": 0}])
def test_what_else_of_a_job_makes_another_kernel(repository, save, change):
    job = copy_job("y[i] = STEP * x[i];", expect=None, params={"S": 1}, defines={"STEP": "S"}, args={"n": 64},
                   buffers={"x": {"type": "float", "shape": 64, "random": True}, "y": {"type": "float", "shape": 64}})
    save(job | {"global": 64}, "jobs/inline.json")
    git(repository, "commit", "-qam", "A param")
    save(job | {"global": 64} | change, "jobs/inline.json")
    clrun("jobs/inline.json", "--against", "git:HEAD", cwd=repository, code=6, says="only the job has changed")


def test_a_tuning_says_that_the_kernel_is_unchanged(repository):
    clrun("jobs/inline.json", "--against", "git:HEAD", "--tune", "--budget", 2, cwd=repository, says="unchanged")


def test_a_revision_whose_links_lead_in_a_circle(repository, save):
    (repository / "k.cl").unlink()
    (repository / "k.cl").symlink_to("other.cl")
    (repository / "other.cl").symlink_to("k.cl")
    git(repository, "add", ".")
    git(repository, "commit", "-qm", "A circle")
    (repository / "k.cl").unlink()
    save(SOURCE, "k.cl")
    clrun("jobs/job.json", "--against", "git:HEAD", cwd=repository, code=2, says="leads in a circle")


def test_a_comparison_with_the_same_sources_checks_no_buffer(repository, save):
    check = {"that": "y[i] < 1000", "for": "i in 0..2", "weak": True}
    save(JOB | {"options": "-DOTHER", "expect": check}, "jobs/job.json")
    clrun("jobs/job.json", "--against", "git:HEAD", cwd=repository, code=6, says="the checks read only part of y")


def test_a_tuning_sees_that_only_a_header_has_changed(repository, save):
    save("#define STEP(v) ((v) + (v))", "inc/step.h")
    assert "unchanged" not in clrun("jobs/job.json", "--against", "git:HEAD", "--tune", "--budget", 2, cwd=repository)


@pytest.mark.parametrize("name", ["linked/a.h", "linked/../two.h", "through.h"])
def test_a_header_in_a_linked_folder_goes_up_from_where_it_lies(repository, save, name):
    save('#include "../two.h"', "lib/inc/a.h")
    save('#include "linked/a.h"', "through.h")
    save("#define STEP(v) (2 * (v))", "lib/two.h")
    save("#define STEP(v) (3 * (v))", "two.h")
    (repository / "linked").symlink_to("lib/inc")
    save(SOURCE.replace("inc/step.h", name), "k.cl")
    git(repository, "add", ".")
    git(repository, "commit", "-qm", "A link")
    clrun("jobs/job.json", "--against", "git:HEAD", cwd=repository, says="unchanged")
    save("#define STEP(v) (3 * (v))", "lib/two.h")
    clrun("jobs/job.json", "--against", "git:HEAD", cwd=repository, code=1)
