"""What clrun writes replaces nothing else, stays as private as it was, and leaves nothing behind."""

import json
import os
import stat
import subprocess

import numpy
import pytest
from conftest import CLRUN, clrun, copy_job, eventually
from PIL import Image

HANG = "for (volatile int spin = 1; spin;) {}"


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("option, name, text", [
    ("--report=", "package.json", '{"name": "mine"}'), ("--report=", "other.json", '{"extends": "job.json"}'),
    ("--report=", "README.md", "# Mine"), ("--report=", "pom.xml", "<project/>"), ("--report=", "index.html", "<p>"),
    ("--save=y=", "notes.txt", "To do"), ("--save=y=", "other.cl", "kernel void k() {}"),
    ("--save=y=", "table.csv", "a,b\n1,2\n"), ("--save=y=", "photo.png", "no picture")])
def test_an_unrelated_file_is_not_replaced(save, option, name, text):
    file = save(text, name)
    clrun(save(copy_job()), f"{option}{file}", code=2, says=name)
    assert file.read_text() == text


def test_its_own_files_are_replaced_and_keep_their_mode(save, tmp_path):
    files = [tmp_path / name for name in ("r.json", "r.xml", "r.md", "r.html", "y.npy", "y.csv", "y.bin", "y.out")]
    words = [f"--report={file}" if file.stem == "r" else f"--save=y={file}" for file in files]
    clrun(save(copy_job()), *words)
    for file in files:
        file.chmod(0o600)
    clrun(save(copy_job()), *words, "--set", "n=8")
    assert {mode_of(file) for file in files} == {0o600}
    assert files[-1].stat().st_size == 32


def test_what_the_run_reads_is_not_replaced(save, tmp_path):
    job, baseline = save(copy_job()), tmp_path / "base.json"
    clrun(job, "--bench", "--budget", "0.01s", "--report", baseline)
    stored = save("1\n" * 64, "gold.csv")
    other = save(copy_job(expect=None, reference={"files": {"y": "gold.csv"}}), "other.json")
    before = baseline.read_text(), stored.read_text()
    clrun(job, "--baseline", baseline, "--report", baseline, code=2)
    clrun("--merge", baseline, "--report", baseline, code=2)
    clrun(job, other, "--save", f"y={stored}", code=2, says="other.json reads")
    assert (baseline.read_text(), stored.read_text()) == before


def test_several_cases_do_not_share_a_saved_file_in_silence(save, tmp_path):
    job = save(copy_job(sweep={"n": [16, 4]}))
    clrun(job, "-j", 2, "--save", f"y={tmp_path}/y.bin", says="of this case alone, the last of 2")
    assert (tmp_path / "y.bin").stat().st_size == 16
    clrun(job, save(copy_job(), "other.json"), "--save", f"y={tmp_path}/y.bin", code=2, says="would both be saved")


def test_a_png_never_clips_in_silence(save):
    def saved(values, **more):
        job = copy_job()
        job["buffers"]["a"] = {"type": "int", "values": values, "save": "a.png"}
        output = clrun(path := save(job), **more)
        return Image.open(path.parent / "a.png").getpixel((1, 1)), "clipped" in output
    assert saved([[0, 1], [2, 4095]]) == (4095, False)
    assert saved([[0, -1], [2, 255]], says="1 value is clipped") == (255, True)


def test_a_recording_is_not_mixed_with_an_earlier_one(save, tmp_path):
    job = copy_job()
    job["buffers"]["y"]["shape"] = [8, 8]
    words = [save(job), "--view", "y", "--record", tmp_path / "film"]
    assert "passed" not in clrun(*words, "--frames", 3)
    clrun(*words, "--frames", 1, code=2, says="numbered pictures")
    clrun(save(job, "other.json"), *words, code=2, says="one job")


def test_a_run_that_is_killed_leaves_no_green_report(save, tmp_path):
    words = ["--report", tmp_path / "r.xml", "--report", tmp_path / "r.json"]
    clrun(save(copy_job()), "--bench", "--budget", "0.01s", *words)
    with subprocess.Popen([CLRUN, save(copy_job(HANG)), *words]) as process:
        try:
            eventually(lambda: "interrupted" in (tmp_path / "r.json").read_text())
        finally:
            process.kill()
    assert 'errors="1"' in (tmp_path / "r.xml").read_text()
    assert json.loads((tmp_path / "r.json").read_text())["results"][0]["bench"]["timing"]["samples"] > 0


def test_an_interrupted_build_of_a_reference_leaves_nothing(save, tmp_path):
    (folder := tmp_path / "tmp").mkdir()
    (compiler := tmp_path / "cc").write_text('#!/bin/sh\ntouch "$TMPDIR/object"\nsleep 100\n')
    compiler.chmod(0o755)
    save("void ref() {}", "ref.c")
    job = save(copy_job(expect=None, reference={"c": "ref.c:ref"}))
    with subprocess.Popen([CLRUN, job], env=os.environ | {"TMPDIR": str(folder), "CC": str(compiler)}) as process:
        try:
            eventually(lambda: list(folder.rglob("object")))
        finally:
            process.terminate()
    assert not list(folder.iterdir())


def test_the_cache_is_private_and_no_cache_keeps_nothing(save, tmp_path):
    job, cache = save(copy_job()), tmp_path / "cache"
    clrun(job, "--no-cache", "--bench", "--cold", "--budget", "0.01s", env={"CLRUN_CACHE_DIR": str(cache)})
    assert not cache.exists()
    clrun(job, env={"CLRUN_CACHE_DIR": str(cache)})
    assert {mode_of(path) for path in cache.rglob("*")} == {0o700, 0o600}


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_another_users_jobs_run_only_by_name(save):
    jobs = save(copy_job(), "jobs/job.json").parent
    below = save("", "my/file").parent
    os.chown(jobs, 65534, 65534)
    clrun(cwd=below, code=2, says="belongs to another user")
    clrun(jobs, cwd=below)


def test_a_kernel_cannot_drive_the_terminal(save, tmp_path):
    job = copy_job(r'y[i] = x[i]; if (i == 0) printf("\033[2J\r\xC2\x9Bé\n");')
    job["buffers"]["y"]["shape"] = [8, 8]
    for words in ([], ["--view", "y", "--record", tmp_path / "film"]):
        clrun(save(job), *words, says=r"\x1b[2J\x0d\x9bé")
    assert "\033" not in clrun(save(copy_job("#error \033[2J")), code=3)


@pytest.mark.parametrize("text, code, says", [
    ("value\nabout 12.5\n1\n2\n", 0, "line 2, 'about 12.5', is left out"), ("1\n########\n2\n", 2, "line 2"),
    ("########\n1\n2\n", 0, "line 1"), ("1,2\n####,3\n", 2, "line 2"),
    ("Run 3\nvalue\n1\n2\n", 0, None), ("#####\n# A table\n1,2\n#####\n3,4\n", 0, None)])
def test_no_row_of_a_table_is_dropped_in_silence(save, text, code, says):
    save(text, "a.csv")
    job = copy_job()
    job["buffers"]["a"] = {"type": "float", "file": "a.csv"}
    output = clrun(save(job), code=code, says=says or "passed")
    assert says or "warning" not in output


@pytest.mark.parametrize("name, content", [("notes.db", b"SQLite format 3\0" + bytes(999)), ("notes.dat", b"to do\n")])
def test_a_buffer_is_not_saved_over_other_bytes(save, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    clrun(save(copy_job()), "--save", f"y={tmp_path / name}", code=2, says="no saved buffer")
    assert (tmp_path / name).read_bytes() == content


def test_a_buffer_is_not_saved_over_or_into_an_archive_of_several(save, tmp_path):
    numpy.savez(tmp_path / "many.npz", numpy.ones(3), numpy.ones(4))
    clrun(save(copy_job()), "--save", f"y={tmp_path}/many.npz", code=2, says="no saved buffer")
    clrun(save(copy_job()), "--save", f"y={tmp_path}/many.npz:a", code=2, says="into an archive")
    for size in (64, 32):
        clrun(save(copy_job()), "--set", f"n={size}", "--save", f"y={tmp_path}/own.npz")


def test_the_reference_of_a_job_that_is_not_run_is_kept(save):
    job = save(copy_job())
    clrun(job, "--save", f"y={job.parent}/gold.npy")
    other = save(copy_job(expect=None, reference={"files": {"y": "gold.npy"}}), "other.json")
    clrun(job, "--seed", 5, "--save", f"y={job.parent}/gold.npy", code=2, says="other.json reads")
    clrun(other)


def test_a_report_replaces_no_schema_and_no_saved_buffer(save, tmp_path):
    schema = save({"$schema": "x", "title": "mine", "$defs": {}}, "mine.json")
    clrun(save(copy_job()), "--report", schema, code=2, says="no report of clrun's")
    clrun(save(copy_job()), "--report", tmp_path / "r.json", "--save", f"y={tmp_path}/r.json", code=2, says="for both")


@pytest.mark.parametrize("text, warns", [("O.5\n1\n2\n", True), ("x1,2\nname,val\n3,4\n", True), ("x1\n1\n2\n", False)])
def test_a_heading_that_may_be_data_gets_a_warning(save, text, warns):
    save(text, "x.csv")
    job = {"code": "kernel void k(global const float* x) {}", "global": 1,
           "buffers": {"x": {"type": "float", "file": "x.csv"}}}
    assert ("line 1, " in clrun(save(job), "--print", "x")) == warns


@pytest.mark.parametrize("name, write", [
    ("other.npy", numpy.save), ("other.npz", numpy.savez), ("other.csv", lambda path, a: numpy.savetxt(path, a, "%g")),
    ("other.bin", lambda path, a: a.tofile(path))])
def test_an_array_that_clrun_did_not_save_is_replaced_only_if_it_is_as_large(save, tmp_path, name, write):
    write(tmp_path / name, numpy.arange(65, dtype="f4"))
    before = (tmp_path / name).read_bytes()
    clrun(save(copy_job()), "--save", f"y={tmp_path / name}", code=2, says="no saved buffer")
    assert (tmp_path / name).read_bytes() == before
    clrun(save(copy_job()), "--set", "n=65", "--save", f"y={tmp_path / name}")
    assert (tmp_path / name).read_bytes() != before


@pytest.mark.parametrize("name, write", [
    ("other.npy", lambda path: numpy.save(path, numpy.arange(64))),
    ("notes.md", lambda path: path.write_text("a" * 256))])
def test_a_file_that_is_as_large_by_chance_is_not_replaced(save, tmp_path, name, write):
    write(tmp_path / name)
    clrun(save(copy_job()), "--save", f"y={tmp_path / name}", code=2, says="no saved buffer")


def test_the_input_of_a_job_nearby_is_replaced_only_if_clrun_saved_it(save):
    other = {"code": "kernel void k() {}", "global": 1, "buffers": {"x": {"file": "x.npy"}}}
    data = save(other, "other.json").parent / "x.npy"
    numpy.save(data, numpy.arange(64, dtype="f4"))
    clrun(save(copy_job()), "--save", f"y={data}", code=2, says="other.json reads")
    data.unlink()
    for seed in 1, 2:
        clrun(save(copy_job()), "--save", f"y={data}", "--seed", seed)


def test_a_buffer_is_not_saved_over_the_verdict(save, tmp_path):
    clrun(save(copy_job()), "--save", f"y={tmp_path}/log", code=2, says="where standard output goes",
          program=("sh", "-c", 'exec "$@" >"$0"', tmp_path / "log", CLRUN))


def test_a_folder_or_an_empty_archive_is_no_data(save, tmp_path):
    numpy.savez(tmp_path / "empty.npz")
    for path, cause in (tmp_path, "is a folder"), (tmp_path / "empty.npz", "holds no array"):
        clrun(save(copy_job(buffers={"x": {"file": str(path)}, "y": {"type": "float", "shape": 1}})), code=2,
              says=cause)
