"""The zip for Windows under Wine, on Intel's driver for Windows and on this machine's PoCL. .ci/ports runs this."""

import json
import os
import pty
import re
import shutil
import signal
import subprocess
import zipfile

import numpy as np
import pytest
from conftest import ROOT, clrun, copy_job, eventually

PORTS = ROOT / "build-ports"
HANG = copy_job("while (n) ((volatile __global float*)y)[i] = 1;")


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


DRIVER = PORTS / "windows/intel/Library/bin"
WINE = {"WINEPREFIX": str(PORTS / "wine"), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml=;opencl=b",
        "LC_ALL": "C.UTF-8", "CLRUN_PYTHON": ""}
INTEL = WINE | {"WINEPATH": windows_path(DRIVER), "WINEDLLOVERRIDES": "mscoree,mshtml=;opencl=n"}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("zip")
    with zipfile.ZipFile(max((ROOT / "build-windows").glob("clrun-*.zip"), key=os.path.getmtime)) as archive:
        archive.extractall(folder)
    # Wine's own loader, which leads to this machine's drivers, would be found first.
    shutil.copy(DRIVER / "OpenCL.dll", next(folder.glob("*/bin")))
    driver = windows_path(DRIVER / "intelocl64.dll")
    # The server would otherwise start and end with each command, and hold its output open.
    quietly = {"env": os.environ | WINE, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    (PORTS / "wine").mkdir(exist_ok=True)
    subprocess.run(["wineserver", "--persistent"], **quietly)
    subprocess.run(["wine", "winecfg", "-v", "win10"], check=True, **quietly)
    subprocess.run(["wine", "reg", "add", r"HKLM\SOFTWARE\Khronos\OpenCL\Vendors", "/v", driver, "/t", "REG_DWORD",
                    "/d", "0", "/f"], check=True, **quietly)
    yield next(folder.glob("*/bin/clrun.exe"))
    subprocess.run(["wineserver", "--kill"], **quietly)


@pytest.fixture
def windows(program):
    def run(*words, env=INTEL, through=program, **more):
        return clrun(*words, program=("wine", through), env=env, stdin=subprocess.DEVNULL, **more)
    return run


def start(program, *words, **streams):
    streams.setdefault("stdin", subprocess.DEVNULL)
    return subprocess.Popen(["wine", program, *words], env=os.environ | INTEL, **streams)


def workers():
    return subprocess.run(["pgrep", "-f", r"clrun\.exe --worker"], capture_output=True).stdout.split()


@pytest.mark.parametrize("env, platform", [(INTEL, "Intel"), (WINE, "Portable")], ids=["intel", "pocl"])
def test_the_examples_pass(windows, env, platform, tmp_path):
    windows("--list-devices", env=env, says=platform)
    windows("--self-test", "--report", tmp_path / "all.json", env=env)
    found = json.loads((tmp_path / "all.json").read_text())["results"]
    others = {os.path.basename(each["job"]) for each in found if each["status"] != "passed"}
    # That one needs Python.
    assert others == {"sha256.json"} and len(found) > 20
    assert all(each.get("sanitized") for each in found if each["status"] == "passed" and each.get("launches"))


def test_the_checked_copy_and_other_alphabets(windows, save, tmp_path):
    save("#define AT(i) x[i]\nfloat next(__global const float* x, int i) { return x[i + 1]; }", "ядра 核/é.h")
    job = save(copy_job("y[i] = AT(i) + 0 * next(x, i);"), "ядра 核/задание.json")
    text = json.loads(job.read_text())
    text["code"].insert(0, '#include "é.h"')
    job.write_text(json.dumps(text))
    windows(windows_path(job), code=1, says=["ядра 核/é.h:2:53: out of bounds", "reads x[64]"])
    save("#define AT(i) x[i]\nfloat next(__global const float* x, int i) { return nope; }", "ядра 核/é.h")
    windows(job.name, cwd=job.parent, code=3, says="é.h:2:53")
    save("#define AT(i) x[i]\nfloat next(__global const float* x, int i) { return 0; }", "ядра 核/é.h")
    for _ in range(2):
        windows(job.name, "--save", "y=итог.npy", "--report", "отчёт.json", "--explain", "y[3]", cwd=job.parent)
    assert json.loads(job.with_name("отчёт.json").read_text())["results"][0]["job"] == "задание.json"
    clrun(job, "--save", f"y={tmp_path / 'y.npy'}")
    assert np.array_equal(np.load(job.with_name("итог.npy")), np.load(tmp_path / "y.npy"))


def test_a_drive_of_its_own(windows, program, save):
    folder = PORTS / "wine/drive_c/my jobs"
    (folder / "inc").mkdir(parents=True, exist_ok=True)
    (folder / "inc/body.h").write_bytes(b"y[i] = x[i];\r\n")
    np.save(folder / "x.npy", np.arange(64, dtype="f4"))
    job = copy_job("#include <body.h>", include="inc")
    job["buffers"]["x"] = {"file": "C:\\my jobs\\x.npy"}
    (folder / "job.json").write_text(json.dumps(job))
    windows(r"C:\my jobs", "--sanitize", says="passed")
    source = save("\n".join(copy_job()["code"]), "k.cl")
    windows("/c", windows_path(program), "--init", windows_path(source), ">", r"C:\draft.json", through="cmd")
    assert '/k.cl"' in (PORTS / "wine/drive_c/draft.json").read_text()


def test_a_crash_and_a_hang_cost_one_case_each(windows, save):
    folder = save(copy_job("*(volatile __global int*)(size_t)n = 1;"), "a.json").parent
    save(HANG | {"timeout": 5}, "b.json")
    save(copy_job('if (i == 3) printf("three\\n");\ny[i] = x[i];'), "c.json")
    crashed, hung, passed = json.loads(windows(folder, "--json", "--no-sanitize", "--bench", code=4))["results"]
    assert "an access violation" in crashed["message"] and hung["status"] == "timeout"
    assert passed["status"] == "passed" and passed["output"] == "three\n"
    eventually(lambda: not workers())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_ctrl_c_writes_the_report_and_no_worker_is_left(program, save, number):
    folder = save(copy_job(), "a.json").parent
    save(HANG, "b.json")
    with start(program, folder, "--no-sanitize", "--report", folder / "out.xml", stdout=subprocess.PIPE) as run:
        next(line for line in run.stdout if b"a.json" in line)
        run.send_signal(number)
    eventually(lambda: not workers())
    assert number == signal.SIGKILL or (run.returncode == 130 and "a.json" in (folder / "out.xml").read_text())


def test_watch(program, save, tmp_path):
    save("y[i] = x[i];", "value.inc")
    log = tmp_path / "log"
    job = save(copy_job('#include "value.inc"'))
    with open(log, "w") as output, start(program, job, "--watch", stdout=output) as run:
        try:
            eventually(lambda: "watching for" in log.read_text())
            save("y[i] = 5;", "value.inc")
            eventually(lambda: log.read_text().count("watching for") == 2)
        finally:
            run.send_signal(signal.SIGINT)
    assert re.search(r"(?s)\npassed.*\nfailed", log.read_text())


def test_colours_are_for_a_console(program, windows, save):
    ours, theirs = pty.openpty()
    with start(program, save(copy_job()), stdin=theirs, stdout=theirs, stderr=theirs):
        os.close(theirs)
        shown = b""
        while b"passed" not in re.sub(rb"\033\[[\d?;]*\w", b"", shown):
            shown += os.read(ours, 1 << 16)
    assert b"[32m" in shown and "\033" not in windows(save(copy_job()))


def test_wildcards_stand_for_files_only_in_a_path(windows, save):
    folder = [save(copy_job(), f"jobs/{name}.json") for name in ("a1", "a2", "b")][0].parent
    windows(r"jobs\A*.json", "--no-sanitize", cwd=folder.parent, says="2 passed")
    windows("jobs", "--filter", "j*", "--dry-run", cwd=folder.parent, says="b.json")
    windows("--no-sanitize", cwd=folder, says="3 passed")


def test_searches(windows, save):
    job = save(copy_job(local="group", params={"n": 64, "group": 8}, tune={"group": [8, 16]}))
    windows(job, "--tune", "--budget", "2", "--filter", "j?b", says="group")
    windows(job, "--fuzz-cases", "4", says="4 fuzzed cases passed")
    windows(job, "--mutate", says="caught")


def test_what_is_not_ported_says_so(windows, save):
    for words in ["--capture", "out", "--", "cmd"], ["--host", "board"], ["--against", "git:HEAD"]:
        windows(*words, code=2, says="is not available on Windows")
    windows(save(copy_job(expect=None, reference={"c": "ref.c:f"})), code=2, says="in C is not available on Windows")
    windows("--list-devices", env=WINE | {"WINEDLLOVERRIDES": "opencl="}, code=5, says="OpenCL is not installed")
