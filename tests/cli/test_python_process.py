"""The process beside the interpreter, through crashes, signals, threads and forks."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from conftest import PACKAGE, eventually, python

import clrun

FILL = "kernel void k(global int* y, int value) { y[get_global_id(0)] = value; }"
HANG = "kernel void k(global volatile int* y, int value) { y[0] = 1; while (y[0]) {} }"
CRASH = "kernel void k(global int* y, int value) { *(global volatile int*)(size_t)value = 1; }"
START = f"""import clrun, multiprocessing, os, signal, sys, time
def fill(value, source={FILL!r}, **keys):
    return clrun.run(source, dict(y=clrun.Output("i4", 4), value=value), global_size=4, sanitize=False,
                     **(keys or dict(expect="y[i] = value")))
"""


def fill(value, source=FILL, **keys):
    return clrun.run(source, {"y": clrun.Output(np.int32, 4), "value": value}, global_size=4, sanitize=False,
                     **{"reference": lambda: np.full(4, value)} | keys)


def descendants(process):
    children = [int(child) for task in Path(f"/proc/{process}/task").glob("*")
                for child in (task / "children").read_text().split()]
    return children + [each for child in children for each in descendants(child)]


def state_of(process):
    """The fields of its status line that follow its name."""
    try:
        return Path(f"/proc/{process}/stat").read_text().rsplit(") ")[-1].split()
    except OSError:
        return ["Z"]


def is_running(process):
    return state_of(process)[0] != "Z"


def ticks_used_by(process):
    return int(state_of(process)[11])


def own_processes(word):
    return [each for each in descendants(os.getpid()) if word in Path(f"/proc/{each}/cmdline").read_text()]


def test_calls_share_one_process_and_one_worker():
    assert fill(1)
    processes = descendants(os.getpid())
    assert fill(2) and descendants(os.getpid()) == processes


@pytest.mark.parametrize("source, keys, status", [(HANG, {"timeout": 2}, "timeout"), (CRASH, {}, "crashed")])
def test_a_kernel_that_hangs_or_crashes_costs_one_call(source, keys, status):
    result = fill(8, source, **keys)
    assert result.status == status and "y" not in result
    assert fill(3)


def test_a_process_that_is_killed_costs_at_most_one_call():
    def kill():
        for process in own_processes("--serve-python"):
            os.kill(process, signal.SIGKILL)
        return np.zeros(4)
    result = fill(1, reference=kill)
    assert result.status == "error" and "clrun ended" in result.text and fill(2)


def test_a_worker_that_is_killed_between_calls_costs_none():
    assert fill(1)
    for worker in own_processes("--worker"):
        os.kill(worker, signal.SIGKILL)
        eventually(lambda: not is_running(worker) and len(os.listdir(f"/proc/{worker}/task")) == 1)
    assert not own_processes("--worker") and fill(2)


def test_the_environment_is_that_of_the_call(monkeypatch):
    assert fill(1)
    monkeypatch.setenv("CLRUN_DEVICE", "no such")
    assert fill(1).status == "no_device"


def test_threads_get_their_own_results():
    with ThreadPoolExecutor(8) as threads:
        results = list(threads.map(fill, range(1, 41)))
    assert all(results) and [result["y"][0] for result in results] == list(range(1, 41))
    assert 1 <= len(own_processes("--serve-python")) <= 4


def test_forks_get_their_own_process(save):
    python(save(START + """
def work(value):
    return int(fill(value)["y"][0])
assert fill(9)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(work, [1, 2, 3, 4]))
if os.fork() == 0:
    sys.exit()
os.wait()
print(work(5))
""", "forks.py"), says="[1, 2, 3, 4]\n5\n")


def test_an_interrupt_in_a_reference_comes_through():
    def interrupted():
        raise KeyboardInterrupt
    with pytest.raises(KeyboardInterrupt):
        fill(1, reference=interrupted)
    assert fill(1)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_nothing_outlives_python_or_an_interrupted_call(number, save):
    script = save(START + f"""
signal.signal(signal.SIGINT, signal.default_int_handler)
fill(1)
try:
    print("ready", flush=True)
    fill(1, {HANG!r}, timeout=600, expect="y[i] = 0")
except KeyboardInterrupt:
    print(fill(2).status)
""", "hangs.py")
    with subprocess.Popen([sys.executable, script], env=os.environ | {"PYTHONPATH": str(PACKAGE)}, text=True,
                          stdout=subprocess.PIPE) as run:
        assert run.stdout.readline() == "ready\n"
        processes = descendants(run.pid)
        before = ticks_used_by(processes[-1])
        eventually(lambda: ticks_used_by(processes[-1]) > before + 150)
        run.send_signal(number)
        assert run.stdout.read() == ("passed\n" if number == signal.SIGINT else "")
    assert len(processes) == 2
    eventually(lambda: not any(map(is_running, processes)))


def test_python_waits_for_its_process_as_it_ends(save):
    script = START + "fill(1)\nwith open(f'/proc/self/task/{os.getpid()}/children') as file: print(file.read())"
    assert not is_running(int(python("-W", "error", save(script, "ends.py"))))


def test_importing_the_package_does_not_import_numpy():
    python("-c", "import clrun, sys; print('numpy' in sys.modules)", says="False")
