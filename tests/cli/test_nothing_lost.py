"""Interruptions, reports that cannot be written, and users' text in odd places."""

import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import CLRUN, clrun, copy_job, eventually

HANG = "for (volatile int spin = 1; spin;) {}"


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP])
def test_every_format_shows_an_interruption(save, tmp_path, ending):
    jobs = [save(copy_job(), "a.json"), save(copy_job(HANG, sweep={"n": [8, 16]}), "b.json")]
    reports = {name: tmp_path / f"r.{name}" for name in ("json", "xml", "md", "html")}
    words = [CLRUN, *jobs, *(word for path in reports.values() for word in ("--report", path))]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True,
                          preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)) as process:
        next(line for line in process.stdout if line.startswith("passed"))
        for _ in range(50):
            process.send_signal(ending)
        console = process.stdout.read()
    assert process.returncode == 128 + ending
    for text in (console, reports["md"].read_text(), reports["html"].read_text()):
        assert "interrupted, with 2 cases unfinished" in text
    assert json.loads(reports["json"].read_text())["unfinished"] == [f"{jobs[1]} n=8", f"{jobs[1]} n=16"]
    junit = ElementTree.parse(reports["xml"]).getroot()
    assert (junit.get("tests"), junit.get("errors"), len(junit.findall(".//error"))) == ("3", "2", 2)


def test_one_report_that_cannot_be_written_stops_no_other(save, tmp_path):
    (tmp_path / "full.xml").symlink_to("/dev/full")
    clrun(save(copy_job()), "--report", tmp_path / "full.xml", "--report", tmp_path / "r.md", code=4,
          says="cannot write")
    assert "1 passed" in (tmp_path / "r.md").read_text()


def test_a_report_that_nobody_reads_yields_to_a_signal(save, tmp_path):
    os.mkfifo(tmp_path / "fifo.xml")
    words = [CLRUN, save(copy_job()), "--report", tmp_path / "fifo.xml", "--report", tmp_path / "r.md"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        next(line for line in process.stdout if line.startswith("passed"))
        process.terminate()
        assert process.wait(60) == 128 + signal.SIGTERM
    assert "1 passed" in (tmp_path / "r.md").read_text()


def test_closed_standard_streams_change_no_verdict(save, tmp_path):
    command = shlex.join([str(CLRUN), str(save(copy_job())), "--report", str(tmp_path / "r.json")])
    for closing in (">&-", "<&- >&- 2>&-"):
        assert subprocess.run(f"{command} {closing}", shell=True).returncode == 0
        assert json.loads((tmp_path / "r.json").read_text())["results"][0]["status"] == "passed"


def test_any_output_makes_well_formed_xml(save, tmp_path):
    job = copy_job(r'y[i] = x[i]; if (i == 0) printf("a\xEF\xBF\xBE-\xEF\xBF\xBF-\x01z\n");')
    clrun(save(job), "--report", tmp_path / "r.xml")
    assert ElementTree.parse(tmp_path / "r.xml").find(".//system-out").text.strip() == "a?-?-?z"


def test_the_repeat_command_runs_for_a_name_like_an_option(save):
    folder = save(copy_job("y[i] = 0;"), "-a.json").parent
    repeat = clrun(".", cwd=folder, code=1).split("to repeat: clrun ")[1].splitlines()[0]
    clrun(*shlex.split(repeat), cwd=folder, code=1, says="64 wrong")


def test_names_start_no_workflow_command(save):
    folder = save(copy_job("y[i] = 0;"), "a\n::notice::b##[group].json").parent
    output = clrun(".", cwd=folder, code=1, env={"GITHUB_ACTIONS": "true"})
    commands = [line for line in output.splitlines() if line.lstrip().startswith("::") or "##[" in line]
    assert commands and all(line.startswith("::error ") for line in commands)


def test_the_paths_of_annotations_start_at_the_checkout(save, tmp_path):
    folder = save(copy_job("y[i] = 0;"), "a.json").parent
    clrun(".", cwd=folder, code=1, env={"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(tmp_path)},
          says="::error file=my café/a.json")


def test_annotations_take_no_place_from_a_name(save):
    folder = save(copy_job("y[i] = z;"), "a:7:9.json").parent
    clrun(".", cwd=folder, code=3, env={"GITHUB_ACTIONS": "true"}, says="::error file=a%3A7%3A9.json,line=5,")


def test_a_verdict_on_a_whole_job_is_repeated_with_all_its_cases(save):
    job = save(copy_job(params={"n": 64, "least": 0}, sweep={"n": [8, 16]},
                        expect={"that": "y[i] = x[i]", "where": "x[i] > least"}))
    for mode in ([], ["--fuzz-cases", "3"]):
        repeat = clrun(job, "--set", "least=2", *mode, code=1).split("to repeat: clrun ")[1].splitlines()[0]
        clrun(*shlex.split(repeat), code=1, says="compares nothing in every case")


def test_tuning_crowns_no_variant_that_compares_nothing(save):
    job = copy_job(params={"n": 64, "A": 1}, tune={"A": [1, 2]}, expect={"that": "y[i] = x[i]", "where": "x[i] > 2"})
    clrun(save(job), "--tune", "--no-cache", code=1, says=["compares nothing", "no variant passed"])


def test_a_tuning_is_not_resumed_in_another_space(save, tmp_path):
    job = save(copy_job(params={"n": 64, "A": 1, "B": 1}, tune={"A": [1, 2, 3], "B": [1, 2]}))
    env = {"CLRUN_CACHE_DIR": str(tmp_path / "cache")}
    clrun(job, "--tune", env=env, says="6 of 6 variants")
    assert "resumed from" not in clrun(job, "--tune", "--set", "A=1", env=env, says="2 of 2 variants")


def test_a_tuning_is_not_resumed_when_its_files_are_unknown(save, tmp_path):
    def kernel(body):
        save("kernel void k(global const float* x, global float* y) { int i = get_global_id(0);"
             f"y[A == 1 ? i + 10000000 : i] = {body}; }}", "k.cl")
    job = save(copy_job(code=None, source="k.cl", params={"n": 64, "A": 1}, defines={"A": "A"}, tune={"A": [1, 2]}))
    env = {"CLRUN_CACHE_DIR": str(tmp_path / "cache")}
    kernel("0")
    clrun(job, "--tune", env=env, code=None, says="no variant passed")
    kernel("x[i]")
    clrun(job, "--tune", env=env, says="--set A=2")


def test_a_slow_param_yields_to_a_signal(save):
    slow = "sum(a in 0..500, loop(k = 0; k < 900000; k = k + 1; k + a)) + n"
    job = save(copy_job(params={"n": 64, "slow": slow}, sweep={"n": list(range(1, 5000))}))
    with subprocess.Popen([CLRUN, job], stdout=subprocess.PIPE, text=True) as process:
        eventually(lambda: int(Path(f"/proc/{process.pid}/stat").read_text().split()[13]) > 10)
        process.terminate()
        assert process.wait(60) == 128 + signal.SIGTERM


def test_too_many_turns_are_refused_before_the_build(save):
    steps = [{"for": "a in 0..100000, b in 0..100000", "steps": [{"global": 1}]}]
    job = copy_job("no C", **{"global": None}, steps=steps)
    for flags in ([], ["--dry-run"]):
        clrun(save(job), *flags, code=2, says="at least 10000100000 turns")


def workers_of(process):
    return [int(child) for child in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()]


def test_a_variant_whose_worker_was_killed_is_tried_again(save, tmp_path):
    job = save(copy_job(f"y[i] = x[i]; if (A == 2) {{ {HANG} }}", params={"n": 64, "A": 1}, defines={"A": "A"},
                        tune={"A": [1, 2]}))
    env = {"CLRUN_CACHE_DIR": str(tmp_path / "cache")}
    words = [CLRUN, job, "--tune", "--json", "-j", "1"]

    def reason(output):
        return next(v["reason"] for v in json.loads(output)["best"][0]["variants"] if v["params"]["A"] == 2)

    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, env=os.environ | env) as process:
        eventually(lambda: any((tmp_path / "cache").glob("tuning/*")))
        os.kill(workers_of(process)[0], signal.SIGKILL)
        assert "SIGKILL" in reason(process.stdout.read())
    assert "SIGKILL" not in reason(clrun(*words[1:], env=env))


def test_no_worker_is_left_for_another_process_to_reap(save):
    script = ("import ctypes, os, subprocess, sys; ctypes.CDLL(None).prctl(36, 1);"  # PR_SET_CHILD_SUBREAPER
              "subprocess.run(sys.argv[1:], check=True); os.waitpid(-1, os.WNOHANG)")
    clrun(save(copy_job(sweep={"n": [8, 16, 24]})), "-j", 2, program=[sys.executable, "-c", script, CLRUN], code=1,
          says=["3 passed", "ChildProcessError"])


def test_a_tuning_that_is_refused_midway_leaves_no_reply_to_the_next(save):
    jobs = [save(copy_job("y[i] = 0;", params={"n": 64, "T": 50}, timeout="T", tune={"T": [60, 0]}), "a.json"),
            save(copy_job(params={"n": 8, "A": 1}, tune={"A": [1, 2]}), "b.json")]
    report = json.loads(clrun(*jobs, "--tune", "-j", 2, "--no-cache", "--json", code=2))
    assert [variant["status"] for variant in report["best"][-1]["variants"]] == ["passed"] * 2


def test_a_merged_verdict_on_a_whole_job_can_be_repeated(save, tmp_path):
    job = save(copy_job(sweep={"n": [8, 16]}, expect={"that": "y[i] = x[i]", "where": "x[i] > 2"}))
    for shard in "12":
        clrun(job, "--shard", f"{shard}/2", "--report", tmp_path / f"{shard}.json")
    clrun("--merge", tmp_path / "1.json", tmp_path / "2.json", code=1, says=["compares nothing", "to repeat: clrun"])


def test_fuzzing_reaches_every_case_of_a_long_sweep(save):
    clrun(save(copy_job("y[i] = n == 30 ? 0 : x[i];", sweep={"n": list(range(1, 31))})), "--fuzz", code=1, says="n=30")


def test_a_variant_need_not_reach_the_checks_of_other_cases(save):
    checks = [{"that": "y[i] = x[i]", "where": f"A == {value}"} for value in (1, 2)]
    job = copy_job(params={"n": 64, "A": 1}, sweep={"A": [1, 2]}, tune={"A": [1, 2, 3]}, expect=checks)
    (best,) = json.loads(clrun(save(job), "--tune", "--no-cache", "--json"))["best"]
    assert {v["params"]["A"]: v["status"] for v in best["variants"]} == {1: "passed", 2: "passed", 3: "failed"}


def test_a_buffer_is_saved_as_often_as_asked(save, tmp_path):
    clrun(save(copy_job()), "--save", f"y={tmp_path}/y.npy", "--save", f"y={tmp_path}/y.csv")
    assert {path.name for path in tmp_path.glob("y.*")} == {"y.npy", "y.csv"}
