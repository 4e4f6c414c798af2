"""Building, arguments, ranges, steps, workers and the cache."""

import json
import os
import pty
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import CLRUN, IS_SANITIZED, ROOT, clrun, copy_job, eventually, keep_binary, results

HANG = "while (((volatile __global const float*)x)[0] < 5) ((volatile __global float*)y)[0] = 1;"
CRASH = "y[i + 1000000] = 1;"


def test_devices(save):
    name = json.loads(clrun("--list-devices", "--json"))["devices"][0]["name"]
    clrun("--list-devices", "-v", says=[name, "local memory"])
    job = save(copy_job())
    for selector in ("0", "CPU", name[1:6].upper(), "all"):
        assert results(job, "--device", selector)[0]["device"] == name
    clrun(job, "--device", "no such thing", code=5, says=name)
    clrun(job, code=5, says="apt install pocl", env={"OCL_ICD_VENDORS": str(job.parent), "OCL_ICD_FILENAMES": ""})
    clrun(save(copy_job(requires=["cl_no_such"])), code=5, says="lacks cl_no_such")


def test_all_devices_stand_side_by_side(save):
    clrun(save(copy_job()), "--device", "all", env={"POCL_DEVICES": "basic pthread"}, says=["0: basic", "1: pthread"])


@pytest.mark.parametrize("words, says", [
    (["--set", "m=1"], "no job that was selected has such a param"), (["--set", "n"], "NAME=VALUE"),
    (["--valdate"], "did you mean '--validate'"), (["--timeout", "0"], "above 0"), (["--print", "z"], "such a buffer"),
    (["--shard", "3/2"], "from 3 up"), (["--fuzz", "--tune"], "together"), (["--report", "x.pdf"], "end its name in"),
    (["--view", "y"], "no display"), (["--filter", "nothing"], "nothing matches"),
])
def test_a_bad_command_line(save, words, says):
    clrun(save(copy_job()), *words, code=2, says=says)


def test_finding_jobs(save, tmp_path):
    clrun(cwd=tmp_path, code=2, says="--self-test")
    folder = save(copy_job(), "jobs/a.json").parent
    save("not a job", "jobs/_draft.json")
    clrun(folder, "--report", folder / "report.json")
    assert [result["job"] for result in results(cwd=folder)] == ["a.json"]
    clrun(folder, "--report", folder / "a.json", code=2, says="never written over")


def test_colour_only_on_a_terminal(save):
    def on_terminal(**env):
        ours, theirs = pty.openpty()
        subprocess.run([CLRUN, save(copy_job())], stdout=theirs, env=os.environ | {"TERM": "xterm"} | env, check=True)
        return os.read(ours, 4096)
    assert b"\033[" in on_terminal(NO_COLOR="")
    assert b"\033[" not in on_terminal(NO_COLOR="1")
    assert "\033[" not in clrun(save(copy_job()))


def test_windows_files_a_changed_header_and_a_log_in_the_users_terms(save):
    save("\ufeff#include \"scale.h\"\r\n" + "\r\n".join(copy_job("y[i] = SCALE * x[i];")["code"]), "k.cl")
    text = json.dumps(copy_job(code=None, source="k.cl", include="in c"), indent=1)
    job = save("\ufeff" + text.replace("\n", "\r\n"))
    save("#define SCALE 1\r\n", "in c/scale.h")
    clrun(job)
    save("#define SCALE 2\r\n", "in c/scale.h")
    clrun(job, code=1, says="2 times")
    save("#define SCALE 1\nint f() { return oops; }", "in c/scale.h")
    clrun(job, code=3, says=["in c/scale.h:2:18: error: use of undeclared", "    int f() { return oops; }"])


def test_a_damaged_or_unwritable_cache_is_harmless(save, tmp_path):
    job, cache = save(copy_job()), tmp_path / "cache"
    clrun(job, "--no-cache", env={"CLRUN_CACHE_DIR": str(cache)})
    assert not cache.exists()
    both = [subprocess.Popen([CLRUN, job], env=os.environ | {"CLRUN_CACHE_DIR": str(cache)}) for _ in range(2)]
    assert [process.wait() for process in both] == [0, 0]
    keep_binary(job, {"CLRUN_CACHE_DIR": str(cache)})
    for entry in (cache / "programs").iterdir():
        entry.write_bytes(entry.read_bytes()[:-1000])
    clrun(job, env={"CLRUN_CACHE_DIR": str(cache)})
    clrun(job, env={"CLRUN_CACHE_DIR": "/dev/null/cache"})


def test_the_cache_drops_what_has_gone_unused_for_longest(save, tmp_path):
    programs = tmp_path / "cache/programs"
    env = {"CLRUN_CACHE_DIR": str(programs.parent), "CLRUN_CACHE_MEGABYTES": "1"}
    job = save(copy_job())
    keep_binary(job, env)
    (used,) = programs.iterdir()
    os.utime(used, (0, 0))
    for age, name in enumerate(["notes.txt", "0" * 16, "1" * 16, "2" * 16]):
        (programs / name).write_bytes(bytes(400_000))
        os.utime(programs / name, (age + 1, age + 1))
    keep_binary(job, env)
    keep_binary(save(copy_job("y[i] = +x[i];")), env)
    left = {entry.name for entry in programs.iterdir()}
    assert len(left) == 4 and left > {used.name, "notes.txt", "2" * 16}


@pytest.mark.parametrize("members, code, says", [
    ({"args": ["x", "y", -1]}, 2, "does not fit in uint"), ({"args": ["x", "y", "x"]}, 2, "x is a buffer"),
    ({"args": {"m": 1}}, 2, "no parameter 'm'"), ({"args": {"x": {"local": 4}}}, 2, "given local memory"),
    ({"args": {"n": {"type": "float", "value": 1}}}, 2, "given as float"),
    ({"params": {"n": 1 << 16}, "local": 1 << 16}, 4, "CL_DEVICE_MAX_WORK_ITEM_SIZES"),
    ({"params": {"n": 1 << 36}, "args": ["x", "y", 1], "expect": None}, 4, "CL_DEVICE_MAX_MEM_ALLOC_SIZE"),
    ({"options": "-no-such-option"}, 3, "CL_INVALID_BUILD_OPTIONS"),
    ({"expect": "y[i] = y[i]"}, 2, "write after.y"),
    ({"expect": {"that": "y[i] = x[i]", "where": "i < 0"}}, 1, "compares nothing"),
    ({"expect": "y[i] = sum(a in 0..1e9, b in 0..a, a ^ b ^ i)", "timeout": 3}, 4, "the reference is too slow"),
    ({"global": None, "steps": [{"while": 1, "limit": 3, "steps": [{"global": 1}]}]}, 1, "after 3 turns"),
    ({"global": 32, "offset": 32}, 1, "32 never written"),
])
def test_what_is_wrong_is_named(save, members, code, says):
    clrun(save(copy_job(**members)), code=code, says=says)


def test_arguments_of_every_kind(save):
    job = {
        "code": "typedef ushort2 pair; __kernel void k(pair p, long l, float3 v, __global int* none, "
                "__global uint* bits, __local pair* room) { room[0] = p; printf(\"hello\\n\"); "
                "bits[0] = as_uint(room[0].y + (l >> 62) + v.z + (none == 0)); }",
        "buffers": {"y": {"type": "float", "shape": 1}},
        "args": [[1, 2], "1 << 62", [0, 0, 0.5], None, {"buffer": "y", "cast": True}, {"local": 1}],
        "global": 1,
        "expect": "y[0] = 4.5",
    }
    assert results(save(job))[0]["output"] == "hello\n"
    clrun(save(job), "--print", "y", says="[0] 4.5")
    job["args"][5] = {"local": 1 << 30}
    clrun(save(job), code=4, says="CL_DEVICE_LOCAL_MEM_SIZE")


def test_before_in_a_step_is_before_the_latest_launch(save):
    job = copy_job("y[i] += x[i];", expect="y[i] = 3 * x[i] + 1", **{"global": None}, steps=[
        {"set": "y", "fill": 1},
        {"for": "t in 0..4",
         "steps": [{"if": "t != 2", "steps": [{"global": "n"}, {"expect": "y[i] = y[i] + x[i]"}]}]}])
    assert [check["compared"] for check in results(save(job), "--validate")[0]["checks"]] == [192, 64]


def test_a_crash_or_a_hang_costs_one_job(save):
    jobs = [save(copy_job(CRASH), "a.json"), save(copy_job(HANG, timeout=4), "b.json"), save(copy_job(), "c.json")]
    outcomes = results(*jobs, "--no-sanitize", code=4)
    assert [result["status"] for result in outcomes] == ["crashed", "timeout", "passed"]
    assert "buffer y, at about y[1000" in outcomes[0]["message"]
    assert len(results(*jobs, "--fail-fast", code=1)) == 1


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_its_parent(save, tmp_path, ending):
    words = [CLRUN, save(copy_job(), "a.json"), save(copy_job(HANG), "b.json"), "--report", tmp_path / "r.json"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as parent:
        next(line for line in parent.stdout if line.startswith("passed"))
        (worker,) = subprocess.check_output(["pgrep", "-P", str(parent.pid)], text=True).split()
        parent.send_signal(ending)
    state = Path(f"/proc/{worker}/stat")
    eventually(lambda: not state.exists() or state.read_text().split()[2] == "Z")
    if ending == signal.SIGINT:
        report = json.loads((tmp_path / "r.json").read_text())
        assert (parent.returncode, report["interrupted"], len(report["results"])) == (130, True, 1)


@pytest.mark.skipif(IS_SANITIZED, reason="it would take minutes")
def test_a_buffer_over_4_gib(save):
    if json.loads(clrun("--list-devices", "--json"))["devices"][0]["largest_buffer"] < 5 << 30:
        pytest.skip("the device allows no such buffer")
    job = {"code": "__kernel void k(__global ulong* y) { y[get_global_id(0)] = get_global_id(0); }",
           "params": {"n": "(1 << 29) + 1024"}, "buffers": {"y": {"type": "ulong", "shape": "n"}},
           "global": "n", "expect": "y[i] = i"}
    clrun(save(job), says="536871936/536871936 correct")


def test_help_and_its_kin():
    clrun("--help", says=["Examples:", "--validate"])
    clrun("--version", says="clrun 2.")
    clrun("--man", says="\\-\\-sanitize")
    script = clrun("--completion", "bash") + "COMP_WORDS=(clrun --vali); COMP_CWORD=1; _clrun; echo $COMPREPLY"
    assert subprocess.check_output(["bash", "-c", script], text=True) == "--validate\n"
    clrun("--dry-run", cwd=ROOT, env={"OCL_ICD_VENDORS": "/nowhere"}, says="jobs/reduce.json n=1023")


def test_a_job_on_standard_input(save):
    folder = save("#define VALUE x[i]", "value.h").parent
    job = copy_job("y[i] = VALUE;")
    job["code"].insert(0, '#include "value.h"')
    clrun("-", input="\ufeff" + json.dumps(job, indent=1).replace("\n", "\r\n"), cwd=folder, says="64/64 correct")
    clrun("-", input=json.dumps(copy_job("y[i] = 0;")), code=1, says="to repeat: clrun - ")
    clrun("-", input='{\n"cod": 1}', code=2, says="<stdin>:2:1: ")
    clrun("-", input="", code=2, says="holds no job")
    clrun("-", "--watch", input="", code=2, says="only once")
