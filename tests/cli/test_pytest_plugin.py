"""pytest with clrun's plugin, as a user runs it."""

import re
import shlex

from conftest import clrun, copy_job, python

CALLS = """import clrun, numpy as np, pytest
@pytest.mark.parametrize("value", [1, 2, 3])
def test_fill(value):
    clrun.check("kernel void k(global int* y, int value) { y[0] = min(value, 2); }",
                {"y": clrun.Output(np.int32, 1), "value": value}, global_size=1, reference=lambda value: [value])
def test_lacking():
    clrun.check("kernel void k() {}", global_size=1, requires="cl_no_such")
"""


def pytest(folder, *words, **more):
    return python("-m", "pytest", "-q", "-p", "clrun.pytest_plugin", "-p", "no:cacheprovider", *words,
                  cwd=folder, **more)


def test_job_files_are_tests_and_other_json_is_not(save):
    folder = save(copy_job(), "right.json").parent
    save(copy_job("y[i] = -x[i];"), "deep/wrong.json")
    save(copy_job(requires="cl_no_such"), "lacking.json")
    save(copy_job(expect=None), "unchecked.json")
    save({"extends": "../right.json"}, "jobs/heir.json")
    save(copy_job("broken"), "_base.json")
    save(copy_job("broken"), "_old/job.json")
    save({"extends": "./base", "compilerOptions": {}}, "tsconfig.json")
    save({"rows": [{"source": "web", "params": {}, "global": True}]}, "answers.json")
    save({"code": 404, "params": {}}, "reply.json")
    clrun("right.json", "--profile", "--report", "report.json", cwd=folder)
    pytest(folder, code=1, says=["2 failed, 2 passed, 1 skipped", "deep/wrong.json::wrong", "0/64 correct",
                                 "to repeat: clrun ./deep/wrong.json"])
    pytest(folder, "_base.json", code=1, says="1 failed")


def test_calls_under_parametrize_and_xdist(save):
    folder = save(CALLS, "test_calls.py").parent
    save(copy_job(), "right.json")
    said = pytest(folder, "-n", "2", "--clrun-write-failed", "failed", "--clrun-flags=--seed 4", code=1,
                  says=["1 failed, 3 passed, 1 skipped", "clrun.CheckFailed: test_calls.py:4"])
    assert "_call.py" not in said
    words = shlex.split(re.search(r"to repeat -+\n(.*)", said)[1])
    assert words[2:] == ["--seed", "4"]
    clrun(*words[1:], code=1, says="0/1 correct")


def test_the_device_is_chosen_for_calls_and_jobs(save):
    folder = save(CALLS, "test_calls.py").parent
    save(copy_job(), "right.json")
    pytest(folder, "--clrun-device", "no such", code=1, says=["5 failed", "no device matches 'no such'"])
