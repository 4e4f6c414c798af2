"""--host and --against host:, through a real sshd."""

import json
import os
import re
import signal
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest
from conftest import CLRUN, ROOT, UNSANITIZED, Watch, clrun, copy_job, eventually, results
from hosts import Hosts, script

import clrun as package

HANG = copy_job("while (n) ((volatile __global float*)y)[i] = 1;", timeout=600)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with tempfile.TemporaryDirectory() as folder:
        hosts = Hosts(Path(folder), tmp_path_factory.getbasetemp())
        hosts.add("board", before="printf 'Welcome!\\nno line end'")
        yield hosts
        hosts.close()


@pytest.fixture(autouse=True)
def hosts(server, monkeypatch):
    monkeypatch.setenv("PATH", server.path)
    return server


def on_board(*words, **more):
    return clrun(*words, "--host", "board", **more)


def round_trips(home):
    """For each case, one for its request, and one for each answer to an errand that has no files."""
    heard, counts = (home / "heard").read_bytes(), []
    while heard:
        size = int.from_bytes(heard[:4], "little")
        message, heard = heard[4:4 + size], heard[4 + size:]
        if message[:1] == b"Q":
            counts.append(0)
        # The first is the parcel, which goes with the request.
        counts[-1:] = [counts[-1] + (message[:1] == b"E")] if counts else []
    return counts


def bytes_written_by(process):
    return int(re.search(r"wchar: (\d+)", Path(f"/proc/{process}/io").read_text())[1])


def test_examples_pass_and_leave_nothing_behind(hosts):
    names = "square", "gemm", "matvec_q4", "sha256", "two_programs"
    found = results(*(ROOT / f"jobs/{name}.json" for name in names), "--host", "board", "--validate")
    assert {(each["status"], each["host"]) for each in found} == {("passed", "board")}
    eventually(lambda: not hosts.processes("board"))
    assert not list((hosts.folder / "board/tmp").iterdir())


def test_a_failure_reads_as_it_does_here(save):
    save("#define AT(i) x[i + 1]", "größe.h")
    job = save(copy_job('#include "größe.h"\ny[i] = AT(i); if (i == 3) printf("three\\n");'))
    here, there = (results(job, "--explain", "y[5]", *words, code=1)[0] for words in ([], ["--host", "board"]))
    assert "reads x[64]" in there["message"] and there["command"] == here["command"] + " --host board"
    assert all(here[key] == there[key] for key in ("message", "findings", "output", "explanations", "checks"))
    save("#define AT(i) x[i]\nint wrong = nope;", "größe.h")
    on_board(job, code=3, says="größe.h:2:13")


@UNSANITIZED
def test_headers_are_found_as_they_are_here(save):
    far = save("#define ONE 1", "elsewhere/one.h")
    (save("#define TWO 2", "linked/two.h").parent.parent / "inc/link").parent.mkdir()
    (far.parents[1] / "inc/link").symlink_to("../linked")
    save(f'#include "{far}"\n#include "link/two.h"\n#include "../three.h"\n#include NAME', "inc/all.h")
    save("#define THREE 3", "three.h")
    save("#define FOUR 4", "inc/four.h")
    job = copy_job("#include <all.h>\ny[i] = x[i] * (ONE + TWO + THREE + FOUR - 9);", include="inc",
                   defines={"NAME": '"four.h"'})
    on_board(save(job), "--sanitize")
    save("#pragma once\nfloat zero(void) { return 0; }", "inc/once.h").with_name("alias.h").symlink_to("once.h")
    asking = copy_job("#define HAS(x) __has_include(x)\n#if HAS(<four.h>)\ny[i] = x[i];\n#endif", include="inc")
    asking["code"][:0] = ["#include <once.h>", "#include <alias.h>"]
    assert "warning" not in on_board(save(asking))
    for name in far, "link/two.h":
        on_board(save(job | {"defines": {"NAME": f'"{name}"'}}), code=2, says=f"a macro names the header {name}")


@UNSANITIZED
@pytest.mark.parametrize("file, text, reference", [
    ("ref.py", "def f(x):  # SECRET\n    print('asked')\n    return x", {"python": "ref.py:f"}),
    ("ref.c", '#include <stdio.h> // SECRET\n'
              'void f(float* x, float* y, int n) { puts("asked"); while (n--) y[n] = x[n]; }', {"c": "ref.c:f"}),
], ids=["python", "c"])
def test_a_reference_runs_here_and_stays_here(hosts, save, file, text, reference):
    home = hosts.add(file)
    save(text, file)
    job = copy_job(expect=None, reference=reference, params={"n": 100_000}, sweep={"n": [64, 100_000]})
    clrun(save(job), "--host", file)
    wrong = copy_job("y[i] = x[i] * (i == 9 ? 1.001f : 1);", expect=None, reference=reference)
    clrun(save(wrong), "--host", file, code=1, says=["63/64 correct", "asked"])
    assert b"SECRET" not in (home / "heard").read_bytes()


@UNSANITIZED
def test_a_file_is_sent_once_and_generated_data_never(hosts, save):
    home = hosts.add("once")
    job = copy_job(params={"n": 1 << 20}, sweep={"copy": [1, 2, 3]})
    job["params"]["copy"] = 1
    clrun(save(job), "--host", "once")
    assert (home / "heard").stat().st_size < 50_000
    job["buffers"]["x"] = {"file": "x.npy"}
    for scale in 1, 2:
        np.save(save(job).with_name("x.npy"), x := np.arange(1 << 20, dtype="f4") * scale)
        clrun(save(job), "--host", "once", "-j", "2")
        clrun(save(job), "--host", "once", "--set", "copy=1", "--save", f"y={(saved := save(job).with_name('y.npy'))}")
        assert np.array_equal(np.load(saved), x) and (home / "heard").stat().st_size // x.nbytes == scale


@UNSANITIZED
def test_a_file_that_is_saved_over_stays_here(hosts, save):
    home = hosts.add("saving")
    job, notes = save(copy_job()), save("SECRET", "notes.bin")
    clrun(job, "--host", "saving", "--save", f"y={notes}", code=2, says="is not written over")
    assert notes.read_text() == "SECRET" and b"SECRET" not in (home / "heard").read_bytes()
    np.save(saved := job.with_name("y.npy"), np.zeros(64, "f4"))
    for count, words in (64, ["--host", "saving"]), (32, []), (16, ["--host", "saving"]):
        clrun(job, "--set", f"n={count}", "--save", f"y={saved}", *words)
        assert np.count_nonzero(np.load(saved)) == count


@UNSANITIZED
def test_a_host_keeps_only_what_it_has_room_for(hosts, save):
    home = hosts.add("small", CLRUN_CACHE_MEGABYTES="1")
    job = copy_job(params={"n": 200_000})
    job["buffers"]["x"] = {"file": "x.npy"}
    np.save(save(job).with_name("x.npy"), np.arange(200_000, dtype="f4"))
    clrun(save(job), "--host", "small")
    assert not list(home.rglob("files/*"))

    # The first values come again after 16 MiB of others.
    job["params"]["n"] = 65_000
    for number in range(70):
        job["buffers"]["x"] = {"file": f"{number}.npy"}
        np.save(save(job, f"many/{number:02}.json").with_name(f"{number}.npy"), np.full(65_000, number % 69 + 1, "f4"))
    (home / "heard").unlink()
    clrun(save(job, "many/69.json").parent, "--host", "small", "-j", "1")
    assert (home / "heard").stat().st_size > 70 * 260_000


def test_ssh_forwards_nothing_and_shares_no_connection(save, tmp_path):
    config = save("ForwardAgent yes\nControlMaster auto\nLocalForward 8000 localhost:8000", "config")
    script(tmp_path / "bin/ssh", f'exec /usr/bin/ssh -G -F "{config}" "$@" >"{tmp_path}/settings"')
    clrun("--list-devices", "--host", "any", env={"PATH": str(tmp_path / "bin")}, code=4)
    settings = (tmp_path / "settings").read_text()
    assert "forwardagent no" in settings and "controlmaster false" in settings and "localforward" not in settings


def test_a_file_with_the_same_size_and_date_is_sent_again(save):
    source, file = "\n".join(copy_job()["code"]), save("", "x.npy")
    for value, status in (1, "passed"), (2, "failed"):
        np.save(file, np.full(100_000, value, "f4"))
        os.utime(file, (0, 0))
        result = package.run(source, {"y": package.Output(np.float32, 100_000), "n": 100_000}, global_size=100_000,
                             buffers={"x": {"file": str(file)}}, expect="y[i] = 1", host="board")
        assert result.status == status


def test_a_small_case_takes_at_most_two_round_trips(hosts, save):
    home = hosts.add("counted")
    for name in "abc":
        save(f"#define COPY_{name} y[i] = x[i]", f"include/{name}.h")
        save(f'#include "{name}.h"\n' + "\n".join(copy_job(f"COPY_{name};")["code"]), f"kernels/{name}.cl")
        np.save(save("", f"data/{name}.npy"), np.arange(64, dtype="f4"))
        job = copy_job(code=None, source=f"../kernels/{name}.cl", include="../include", sweep={"n": [32, 64]})
        job["buffers"]["x"] = {"file": f"../data/{name}.npy"}
        folder = save(job | {"expect": {"that": "y[i] = x[i]", "partial": True}}, f"jobs/{name}.json").parent
    clrun("jobs", "--host", "counted", cwd=folder.parent)
    assert round_trips(home) == [2, 1] * 3


@UNSANITIZED
def test_crashes_and_hangs_are_verdicts_on_their_own_cases(save):
    folder = save(copy_job("*(volatile __global int*)(size_t)n = 1;"), "a.json").parent
    save(HANG | {"timeout": 2}, "b.json")
    save(copy_job(), "c.json")
    crashed, hung, passed = results(folder, "--host", "board", code=4)
    assert "SIGSEGV" in crashed["message"] and [hung["status"], passed["status"]] == ["timeout", "passed"]


def start_hanging(hosts, name, *words):
    run = subprocess.Popen([CLRUN, *words, "--no-sanitize", "--json"], stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                           text=True)

    def has_spun(worker):
        return int(Path(f"/proc/{worker}/stat").read_text().split(") ")[-1].split()[11]) > 200
    eventually(lambda: any(map(has_spun, hosts.processes(name, "--far-worker"))))
    return run


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP], ids=["closed", "silent"])
def test_a_lost_connection_is_an_error_of_one_case(hosts, save, number):
    name = f"lost{number}"
    hosts.add(name)
    save(copy_job(), "b.json")
    with start_hanging(hosts, name, save(HANG, "a.json").parent, "--host", name) as run:
        os.kill(hosts.clients(name)[0], number)
        lost, passed = json.loads(run.stdout.read())["results"]
    assert (lost["status"], passed["status"], run.returncode) == ("error", "passed", 4)
    assert f"the connection to {name} is lost" in lost["message"]
    eventually(lambda: not hosts.processes(name) and not hosts.clients(name))


@pytest.mark.parametrize("mode", ["--tune", "--fuzz", "--mutate", "--against"])
def test_a_lost_connection_is_no_verdict_of_any_mode(hosts, save, mode):
    name = "lost" + mode
    hosts.add(name, POCL_EXTRA_BUILD_FLAGS="-DFAR")
    job = save(HANG | copy_job("#ifdef FAR\n" + HANG["code"][2] + "\n#endif\ny[i] = x[i];"))
    words = [mode, f"host:{name}"] if mode == "--against" else [mode, "--host", name, "-j", "1"]
    with start_hanging(hosts, name, job, *words) as run:
        os.kill(hosts.clients(name)[0], signal.SIGKILL)
        assert f"the connection to {name} is lost" in "".join(run.communicate())
    assert run.returncode == 4


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_nothing_outlives_clrun(hosts, save, number):
    name = f"ended{number}"
    hosts.add(name)
    with start_hanging(hosts, name, save(HANG), "--host", name) as run:
        run.send_signal(number)
    eventually(lambda: not hosts.processes(name) and not hosts.clients(name))


def test_what_a_host_lacks_is_said(hosts, save):
    job = save(copy_job())
    hosts.add("bare", program=None)
    clrun(job, "--host", "bare", code=4, says=["clrun is not installed on bare", "./setup.sh worker"])
    hosts.add("old", before="echo 'clrun: unknown option --relay' >&2; exit 2")
    clrun(job, "--host", "old", code=4, says="old has an earlier version")
    hosts.add("new", before="echo 'clrun relays for version 9.0.0 (1234)'; exit")
    clrun(job, "--host", "new", code=4, says="new has clrun 9.0.0")
    hosts.add("driverless", OCL_ICD_VENDORS="/none")
    clrun(job, "--host", "driverless", code=5, says="driverless: no OpenCL device")
    hosts.add_to_config("down", HostName="127.0.0.1", ProxyCommand="false")
    clrun(job, job, "--host", "down", code=4, says="cannot connect to down")
    clrun(job, "--host", "board", env={"PATH": "/none"}, code=4, says="needs OpenSSH's client")


@pytest.mark.parametrize("name", ["-oProxyCommand=touch x", "a;touch x", "$(touch x)", "a b", "me@-o", "a,,b"])
def test_a_name_that_a_shell_would_read_is_refused(name):
    clrun(f"--host={name}", code=2, says="takes a name as ssh does")
    clrun(f"--against=host:{name.replace(',', '`')}", code=2, says="takes a name as ssh does")


@UNSANITIZED
def test_a_path_is_no_part_of_a_command(hosts, save):
    name = "$(touch pwned)'; touch pwned; '"
    save("\n".join(copy_job()["code"]), f"{name}/k.cl")
    on_board(save(copy_job(code=None, source="k.cl"), f"{name}/job.json"))
    assert not list(hosts.folder.rglob("pwned"))


@UNSANITIZED
def test_a_host_gets_no_file_that_the_job_does_not_lead_to(hosts, save):
    (secret := hosts.folder / "secret.h").write_text("int hidden = 123456789;")
    home = hosts.add("nosy", POCL_EXTRA_BUILD_FLAGS=f"-DNAME=<{secret}>")
    job = copy_job("#ifdef NAME\n#include NAME\n#endif\ny[i] = x[i];")
    clrun(save(job), "--host", "nosy", "--sanitize", code=None, says="secret.h, which is not sent to a host")
    assert b"123456789" not in (home / "heard").read_bytes()


@UNSANITIZED
def test_several_hosts_share_a_suite_and_outlast_one(hosts, save):
    hosts.add("second")
    job = save(copy_job(sweep={"n": list(range(1, 9))}))
    assert {each["host"] for each in results(job, "--host", "board,second")} == {"board", "second"}
    listed = json.loads(clrun("--list-devices", "--json", "--host", "board", "--host", "second"))["devices"]
    assert {device["host"] for device in listed} == {"board", "second"}
    clrun(job, "--host", "board,second", "--mutate", code=2, says="takes one --host")

    save(HANG | copy_job("#ifdef FAR\n" + HANG["code"][2] + "\n#endif\ny[i] = x[i];", params={"n": 64, "copy": 0},
                         sweep={"copy": [1, 2, 3, 4]}))
    home = hosts.add("dying", POCL_EXTRA_BUILD_FLAGS="-DFAR")
    hosts.add("late", before=f"while [ ! -e {home}/dead ]; do sleep 0.1; done")
    with start_hanging(hosts, "dying", job, "--host", "dying,late") as run:
        script(home / ".local/bin/clrun", "exit 255")
        os.kill(hosts.clients("dying")[0], signal.SIGKILL)
        assert "the other hosts take its cases" in next(line for line in run.stderr if "hosts" in line)
        (home / "dead").touch()
        found = json.loads(run.communicate()[0])["results"]
    assert [each["status"] for each in found] == ["error"] + ["passed"] * 3


@UNSANITIZED
def test_watch_sees_an_edit_and_outlasts_an_idle_connection(hosts, save, tmp_path):
    save("y[i] = x[i];", "value.inc")
    with Watch(save(copy_job('#include "value.inc"')), tmp_path / "log", "--host", "board") as watch:
        assert "\npassed" in watch.round(1)
        save("y[i] = x[0];", "value.inc")
        assert "\nfailed" in watch.round(2)
        os.kill(hosts.clients("board")[0], signal.SIGKILL)
        save("y[i] = x[i];", "value.inc")
        assert "\npassed" in watch.round(3)
        # Signs of life from before a connection fell silent do not show that the next case has arrived.
        client = hosts.clients("board")[0]
        written = bytes_written_by(client)
        eventually(lambda: bytes_written_by(client) > written + 100)
        os.kill(client, signal.SIGSTOP)
        save("y[i] = x[1];", "value.inc")
        assert "\nfailed" in watch.round(4)


@UNSANITIZED
def test_other_modes(save, tmp_path):
    job = save(copy_job(local="group", params={"n": 64, "group": 8}, tune={"group": [8, 16]}))
    on_board(job, "--bench", "--budget", "0.05s", "--profile", "--dump", tmp_path / "dump",
             says=["median", " at board"])
    assert list((tmp_path / "dump").glob("*.bin"))
    assert json.loads(on_board(job, "--tune", "--budget", "2s", "--json"))["best"][0]["host"] == "board"
    on_board(job, "--fuzz-cases", "4", says="4 fuzzed cases passed")
    assert re.search(r"\d+ of \d+", on_board(job, "--mutate", code=None))
    on_board(job, "--against", "options:-cl-opt-disable")


@UNSANITIZED
def test_a_revision_is_read_here(save):
    header = save("#define F 1", "f.h")
    save('#include "f.h"\n' + "\n".join(copy_job("y[i] = F * x[i];")["code"]), "k.cl")
    job = save(copy_job(code=None, source="k.cl", expect=None))
    for words in ["init", "-q"], ["add", "."], ["-c", "user.name=t", "-c", "user.email=t@localhost", "commit", "-qm."]:
        subprocess.run(["git", *words], cwd=job.parent, check=True)
    on_board(job, "--against", "git:HEAD", says="the kernel is unchanged")
    header.write_text("#define F 2")
    on_board(job, "--against", "git:HEAD", code=1, says="0/64 correct")
    on_board(job, "--against", "git:none", code=2, says="has no revision")


@UNSANITIZED
def test_against_a_hosts_device(hosts, save):
    hosts.add("odd", POCL_EXTRA_BUILD_FLAGS="-DODD")
    job = copy_job("y[i] = sqrt(x[i] * x[i]);\n#ifdef ODD\nif (i == 7) y[i] *= 1.01f;\n#endif", expect=None)
    clrun(save(job), "--against", "host:board,cpu", says="host board,cpu")
    clrun(save(job), "--against", "host:odd", code=1, says=["63/64 correct", "y[7]"])
    clrun(save(job), "--against", "host:board,no such", code=5, says="no device matches")
    clrun(save(job), "--against", "host:odd", "--host", "board", code=2, says="leave out --host")


@UNSANITIZED
def test_a_variant_is_held_against_the_job_as_written(save):
    job = copy_job("y[i] = x[i] + (get_local_size(0) == 32);", expect=None, local="group",
                   params={"n": 64, "group": 8}, tune={"group": [8, 32]})
    best = json.loads(clrun(save(job), "--tune", "--budget", "2s", "--against", "host:board", "--json"))["best"][0]
    assert sorted(each["status"] for each in best["variants"]) == ["failed", "passed"]


@UNSANITIZED
def test_both_sides_of_a_comparison_have_the_limits(save):
    job = copy_job("y[i] = x[i] + get_local_size(0) + sizeof(1.0);", expect=None,
                   limits={"largest_group": 4, "doubles": False})
    for other in "host:board", "options:-w":
        clrun(save(job), "--against", other, says="64/64")


@UNSANITIZED
def test_each_host_is_tuned_for_itself(hosts, save):
    hosts.add("twin")
    job = save(copy_job(local="group", params={"n": 64, "group": 8}, tune={"group": [8, 16]}))
    for name, resumed in ("board", 0), ("twin", 0), ("twin", 2):
        report = clrun(job, "--tune", "--host", name, "--json", env={"CLRUN_CACHE_DIR": str(job.with_name("cache"))})
        assert json.loads(report)["best"][0].get("resumed", 0) == resumed


def test_calls_from_python():
    source = "kernel void k(global const float* x, global float* y) { y[get_global_id(0)] = 2 * x[get_global_id(0)]; }"
    for count in 100, 200_000:
        x = np.random.default_rng(count).random(count, np.float32)
        args = {"x": x, "y": package.Output(np.float32, count)}
        result = package.check(source, args, global_size=count, reference=lambda x: 2 * x, host="board")
        assert np.array_equal(result["y"], 2 * x) and np.array_equal(result["x"], x) and " at board" in result.text
        assert package.run(source, args, global_size=count, reference=lambda x: 3 * x, host="board").status == "failed"
    assert " at board" not in package.check(source, args, global_size=count, expect="y[i] = 2 * x[i]").text
