#!/usr/bin/env python3
"""Times whole commands, and prints the tables of docs/performance.md.

    tests/bench/run.py [--clrun PATH] [--runs N]
        [peer] [heavy] [checks] [scaling] [python] [suite] [watch] [baseline] [cluster] [tuner] [verdicts] [ordinary]
        [against] [calls] [capture] [mutate] [scores] [sanitizer]

With no name it runs `peer`, `heavy` and `checks`. The first two need NumPy and PyOpenCL, `heavy` on a GPU also CuPy,
and `tuner` Kernel Tuner. The device is clrun's default, a GPU if there is one, and the sizes follow it.
"""

import argparse
import functools
import json
import mmap
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import ordinary_kernels
import random_kernels

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
SIZES = {
    "cpu": [("square", 1024), ("square", 2**26), ("wave", 2**25), ("blur", 4096), ("gemm", 1024)],
    "gpu": [("square", 1024), ("square", 2**28), ("wave", 2**27), ("blur", 8192), ("gemm", 4096)],
}
HEAVY_SIZES = {
    "cpu": [("attention", 1024), ("conv", 128), ("potential", 16384), ("heat", 512)],
    "gpu": [("attention", 4096), ("conv", 512), ("potential", 65536), ("heat", 2048)],
}
EDITS = ("the kernel", "a new kernel", "none")
Command = Sequence[str | Path]


def seconds(command: Command) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.PIPE)
    return time.perf_counter() - start


def medians(commands: Sequence[Command], runs: int, prepare: Callable[[], None] = lambda: None) -> list[float]:
    """Runs the commands in turn, so that they meet the same noise. The first round warms the caches."""
    def timed(command: Command) -> float:
        prepare()
        return seconds(command)

    rounds = [[timed(command) for command in commands] for _ in range(runs + 1)]
    return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]


def report(command: Command) -> Any:
    return json.loads(subprocess.run([*command, "--json"], check=True, stdout=subprocess.PIPE).stdout)


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def has_gpu(clrun: Path) -> bool:
    return any(device["type"] == "gpu" for device in report([clrun, "--list-devices"])["devices"])


def edit(source: Path, how: str) -> None:
    """Gives a copy of one of the sources here a text that no cache holds, or else its own."""
    text = (HERE / source.name).read_text()
    number = 2**29 + time.time_ns() // 1000 % 2**30
    if how == "a new kernel":
        text += f"__kernel void added(__global int* y) {{ y[0] = {number}; }}\n"
    elif how == "the kernel":
        text = re.sub(r"__kernel void .*?\{", rf"\g<0> if (n == {number}) return;", text, flags=re.DOTALL)
    source.write_text(text)


def against_script(clrun: Path, runs: int, script: str, sizes: dict[str, list[tuple[str, int]]]) -> None:
    heading("work", *(f"edit: {how}" for how in EDITS), "clrun's memory")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(shutil.copytree(HERE, name, dirs_exist_ok=True))
        for work, size in sizes["gpu" if has_gpu(clrun) else "cpu"]:
            job = folder / f"{work}.json"
            source = folder / json.loads(job.read_text())["source"]
            sides: list[Command] = [[clrun, job, "--set", f"n={size}"],
                                    [sys.executable, folder / script, work, str(size)]]
            cells = []
            for how in EDITS:
                own, theirs = medians(sides, runs, functools.partial(edit, source, how))
                cells.append(f"{own:.2f} s, {theirs / own:.1f}x")
            shown = size if size < 2**20 else f"2^{size.bit_length() - 1}"
            row(f"{work}, {shown}", *cells, f"{report(sides[0])['results'][0]['peak_memory'] / 1e9:.2f} GB")


def peer(clrun: Path, runs: int) -> None:
    against_script(clrun, runs, "peer.py", SIZES)


def heavy(clrun: Path, runs: int) -> None:
    against_script(clrun, runs, "heavy_peer.py", HEAVY_SIZES)


def checks(clrun: Path, runs: int) -> None:
    jobs = {name: ROOT / f"jobs/{name}.json" for name in ("sort", "scan", "histogram", "softmax")}
    jobs |= {"bins": HERE / "bins.json"} | {job.stem: job for job in sorted(ROOT.glob("tests/cli/cases/scale/*"))}

    def check_seconds(name: str, size: int) -> float:
        sizes = [f"rows={size // 2048}", "--set", "columns=2048"] if name == "softmax" else [f"n={size}"]
        command: Command = [clrun, jobs[name], "--set", *sizes]
        results = [report(command)["results"][-1] for _ in range(runs)]
        return float(statistics.median(s["seconds"] for r in results for s in r["stages"] if s["name"] == "check"))

    heading("check", "a tenth", "2^22 elements", "ratio")
    for name in jobs:
        small, large = (check_seconds(name, size) for size in (2**22 // 10, 2**22))
        row(name, f"{small:.3f} s", f"{large:.3f} s", f"{large / small:.1f}x")


def scaling(clrun: Path, runs: int) -> None:
    small, large = medians([[clrun, HERE / "square.json", "--set", f"n={n}"] for n in (2**28 // 10, 2**28)], runs)
    print(f"\nsquare at 2^28 takes {large:.2f} s, {large / small:.1f} times as long as at a tenth of that")


def python(clrun: Path, runs: int) -> None:
    """What it costs to hand 2^26 floats to a Python reference and back."""
    code = "kernel void k(global const float* x, global float* y) { y[get_global_id(0)] = x[get_global_id(0)]; }"
    job = {"code": code,
           "params": {"n": 1 << 26}, "global": "n",
           "buffers": {"x": {"type": "float", "shape": "n", "random": True}, "y": {"type": "float", "shape": "n"}}}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "same.py").write_text("def same(x): return x")
        (folder / "a.json").write_text(json.dumps(job | {"expect": "y[i] = x[i]"}))
        (folder / "b.json").write_text(json.dumps(job | {"reference": {"python": "same.py:same"}}))
        plain, through = medians([[clrun, folder / "a.json"], [clrun, folder / "b.json"]], runs)
    heading("by an expression", "by Python", "added")
    row(f"{plain:.2f} s", f"{through:.2f} s", f"{through - plain:.2f} s")


def calls(clrun: Path, runs: int) -> None:
    """Whole runs of pytest on 100 small tests, and one call with an array of 1 GiB."""
    os.environ |= {"PYTHONPATH": str(clrun.parent / "python"), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    tests = ("own_expect", "own_reference", "peer_builds_each", "peer_builds_once")
    times = medians([[sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider",
                      f"{HERE}/small_tests.py::test_{test}"] for test in tests], runs)
    heading("clrun, `expect`", "clrun, `reference`", "PyOpenCL, a build in each test", "PyOpenCL, one build")
    row(*(f"{each:.2f} s" for each in times))
    script = """import clrun, numpy as np, time
x = np.arange(1 << 28, dtype=np.int32)
for _ in range(3):
    start = time.perf_counter()
    result = clrun.check("kernel void k(global const int* x, global int* y) { y[0] = x[12345]; }",
                         {"x": x, "y": clrun.Output(np.int32, 1)}, global_size=1, expect="y[0] = x[12345]")
    took, memory = time.perf_counter() - start, result.report["results"][0]["peak_memory"]
    del result
print(f"\\na call with 1 GiB: {took:.2f} s, and {memory / 2**30:.2f} GiB in the worker")"""
    subprocess.run([sys.executable, "-c", script], check=True)


def small_jobs(folder: Path, count: int) -> None:
    shutil.copy(HERE / "workloads.cl", folder)
    for number in range(count):
        shutil.copy(HERE / "square.json", folder / f"{number}.json")


def suite(clrun: Path, runs: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        small_jobs(Path(folder), 200)
        one, two = medians([[clrun, folder], [clrun, folder, "-j", "2"]], runs)
    print(f"\n200 small jobs: {one:.2f} s, and {two:.2f} s with -j 2")


def watch(clrun: Path, runs: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        small_jobs(Path(folder), 1)
        source = Path(folder) / "workloads.cl"
        times = []
        job = Path(folder) / "0.json"
        with subprocess.Popen([clrun, "--watch", job], stdout=subprocess.PIPE, text=True) as process:
            edits = [how for how in EDITS for _ in range(runs + 1)]
            start = time.perf_counter()
            for line in process.stdout or []:
                if line.startswith("passed"):
                    times.append(time.perf_counter() - start)
                if line.startswith("watching") and len(times) > len(edits):
                    process.terminate()
                elif line.startswith("watching"):
                    start = time.perf_counter()
                    edit(source, edits[len(times) - 1])
    heading(*(f"--watch, edit: {how}" for how in EDITS))
    row(*(f"{statistics.median(times[first:first + runs]):.3f} s" for first in range(2, len(times), runs + 1)))


def baseline(clrun: Path, _runs: int) -> None:
    job = HERE / "busy.json"
    accused = {1: 0, 2: 0}
    with tempfile.TemporaryDirectory() as folder:
        earlier = Path(folder) / "baseline.json"
        for _ in range(20):
            seconds([clrun, job, "--bench", "--report", earlier])
            # The case must look the same to be compared, so the baseline is given the new param.
            for work in accused:
                stored = json.loads(earlier.read_text())
                stored["results"][0]["params"]["work"] = work
                earlier.write_text(json.dumps(stored))
                command: Command = [clrun, job, "--baseline", earlier, "--set", f"work={work}"]
                accused[work] += subprocess.run(command, check=False, stdout=subprocess.PIPE).returncode == 1
    print(f"\n--baseline, of 20 runs: unchanged code accused in {accused[1]}, twice the work in {accused[2]}")


def against(clrun: Path, _runs: int) -> None:
    """The same code on both sides."""
    def differs() -> bool:
        command: Command = [clrun, HERE / "busy.json", "--bench", "--against", "options:-D UNUSED"]
        words = report(command)["results"][0]["bench"]["against"]["words"]
        return "no difference" not in words

    print(f"\n--against --bench, of 42 runs: the same code called different in {sum(differs() for _ in range(42))}")


def cluster(clrun: Path, runs: int) -> None:
    """Cases that are skipped at once cost little but their handing out and reporting."""
    launcher: Command = ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", "3", clrun.with_name("clrun-mpi")]
    with tempfile.TemporaryDirectory() as folder:
        job = json.loads((HERE / "square.json").read_text())
        job |= {"requires": "cl_no_such_extension", "params": dict.fromkeys("nabc", 1)}
        shutil.copy(HERE / "workloads.cl", folder)
        jobs = [Path(folder) / "few.json", Path(folder) / "many.json"]
        jobs[0].write_text(json.dumps(job))
        jobs[1].write_text(json.dumps(job | {"sweep": dict.fromkeys("nabc", list(range(1, 11)))}))
        few, many = medians([[*launcher, skipped, HERE / "square.json"] for skipped in jobs], runs)
    print(f"\nclrun-mpi, 3 ranks: {1e6 * (many - few) / 9999:.0f} us for each case")


def tuner(clrun: Path, _runs: int) -> None:
    """Both tuners search the space of jobs/gemm.json in full and verify each variant, with every cache empty."""
    size = 2048 if has_gpu(clrun) else 128
    job = json.loads(re.sub(r"(?m)^ *//.*", "", (ROOT / "jobs/gemm.json").read_text()))
    job["source"] = str(ROOT / "kernels/gemm.cl")
    if not has_gpu(clrun):
        job["tune"]["BK"].pop()  # PoCL takes seconds to compile each of the deepest variants.
    sizes = [word for name in "MNK" for word in ("--set", f"{name}={size}")]

    def cold(command: Command) -> tuple[float, str]:
        with tempfile.TemporaryDirectory() as empty:
            caches = dict.fromkeys(["XDG_CACHE_HOME", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"], empty)
            (Path(empty) / "job.json").write_text(json.dumps(job))
            start = time.perf_counter()
            output = subprocess.check_output([*command, Path(empty) / "job.json"], env=os.environ | caches, text=True)
            return time.perf_counter() - start, output

    own, output = cold([clrun, "--tune", "--json", *sizes])
    variants = len(json.loads(output)["best"][0]["variants"])
    theirs, output = cold([sys.executable, HERE / "peer_tuner.py", str(size)])
    heading("GEMM", "clrun", "Kernel Tuner", "ratio of variants a second")
    their_variants = int(output.split()[-1])
    ratio = variants / own / (their_variants / theirs)
    row(size, f"{variants} variants in {own:.0f} s", f"{their_variants} variants in {theirs:.0f} s", f"{ratio:.2f}x")


def checks_of(clrun: Path, job: dict[str, Any]) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "job.json").write_text(json.dumps(job, indent=1))
        done = subprocess.run([clrun, Path(folder) / "job.json", "--json"], check=False, stdout=subprocess.PIPE)
    result = json.loads(done.stdout)["results"][0]
    if len(result["checks"]) != len(job["expect"]):
        sys.exit(f"the job of seed {job['seed']} did not run: {result.get('message')}")
    return list(result["checks"])


def verdicts(clrun: Path, _runs: int) -> None:
    """Right kernels on 10^9 values, then wrong ones on 4096 values each."""
    batches = [range(first, first + 12) for first in range(1000, 1480, 12)]
    right = [check for seeds in batches for check in checks_of(clrun, random_kernels.job(seeds, 2**19))]
    for check in right:
        if not check["passed"]:
            print(check["that"], check["mismatches"][0], file=sys.stderr)
    wrong = [check for seeds in batches for check in checks_of(clrun, random_kernels.job(seeds, 4096, wrong=True))]
    rows = 1 + len(random_kernels.SCALES)

    def missed(number: int) -> int:
        return sum(c["passed"] and not c.get("undecided") and not c.get("weakness") for c in wrong[number::rows])

    heading("references", "values of right kernels", "wrong", "undecided", "wrong kernels called correct")
    totals = [sum(check.get(key, 0) for check in right) for key in ("compared", "wrong", "undecided")]
    row(len(right) // 4, *(f"{total:,}" for total in totals), missed(0))
    heading("relative error", *(f"{scale:g}" for scale in random_kernels.SCALES))
    caught = [statistics.mean(not check["passed"] for check in wrong[number::rows]) for number in range(1, rows)]
    row("caught", *(f"{part:.1%}" for part in caught))


def ordinary(clrun: Path, _runs: int) -> None:
    """Names each variant that gets a false verdict, and then counts them."""
    with tempfile.TemporaryDirectory() as folder:
        variants = ordinary_kernels.write_all(Path(folder))
        done = subprocess.run([clrun, folder, "--json", "-j", "2"], check=False, stdout=subprocess.PIPE)
    statuses = {Path(result["job"]).name: result["status"] for result in json.loads(done.stdout)["results"]}

    def rate(reference: str, is_right: bool) -> str:
        chosen = [each for each in variants if (each.reference, each.is_right) == (reference, is_right)]
        misjudged = [each for each in chosen if statuses[each.job.name] != ("passed" if is_right else "failed")]
        for each in misjudged:
            print(f"{each.kernel}, {each.name}, against {reference}: {statuses[each.job.name]}", file=sys.stderr)
        return f"{len(misjudged)} of {len(chosen)}"

    rows = [(reference, rate(reference, True), rate(reference, False)) for reference in ordinary_kernels.REFERENCES]
    heading("reference", "right kernels not passed", "wrong kernels not failed")
    for cells in rows:
        row(*cells)


def touch_free_memory() -> None:
    """A virtual machine may get its pages from its host only when they are first written, which is slow."""
    with mmap.mmap(-1, 1 << 30, flags=mmap.MAP_PRIVATE) as memory:
        memory.madvise(mmap.MADV_HUGEPAGE)
        memory[::mmap.PAGESIZE] = bytes(len(memory) // mmap.PAGESIZE)


def capture(clrun: Path, runs: int) -> None:
    """What a launch costs a program under --capture, by its own clock. It needs a build with the tests."""
    def times(count: int, floats: int, *options: str) -> list[float]:
        with tempfile.TemporaryDirectory() as folder:
            command: Command = [clrun.parent / "tests/bench_launches", str(count), str(floats)]
            if options:
                command = [clrun, "--capture", f"{folder}/trace", *options, "--", *command]
            return [float(word) for word in subprocess.run(command, check=True, capture_output=True).stdout.split()]

    def one_round() -> list[float]:
        ways: list[list[str]] = [[], ["--filter", "none"], ["--no-cache"]]
        tiny = [times(100_000, 64, *options)[0] for options in ways]
        untouched = times(3, 1 << 24, "--launches", "1..")[0]
        touch_free_memory()
        return [*tiny, untouched, times(3, 1 << 24, "--launches", "1..")[0], times(3, 1 << 24)[1]]

    columns = zip(*(one_round() for _ in range(runs)), strict=True)
    plain, unwanted, repeated, *large = (float(statistics.median(column)) for column in columns)
    heading("a launch", "added if filtered out", "added by default", "copied, with 64 MiB",
            "the same after touching free memory", "one copy of 64 MiB")
    row(*(f"{each * 1e6:.2f} us" for each in (plain, unwanted - plain, repeated - plain)),
        *(f"{each * 1e3:.1f} ms" for each in large))


def mutate(clrun: Path, _runs: int) -> None:
    """200 mutants of the matrix product, with every cache empty."""
    heading("200 mutants", "builds", "time")
    ways = {"sharing builds": ["--budget=200"], "one build for each": ["--budget=200", "--build-each"]}
    for name, options in ways.items():
        with tempfile.TemporaryDirectory() as empty:
            command: Command = ["env", f"XDG_CACHE_HOME={empty}", clrun, ROOT / "jobs/gemm.json", "--mutate", *options]
            start = time.perf_counter()
            (result,) = report(command)["results"]
            row(name, result["mutation"]["batches"], f"{time.perf_counter() - start:.0f} s")


def scores(clrun: Path, _runs: int) -> None:
    heading("example", "mutants")
    for result in report([clrun, ROOT / "jobs", "--mutate", "--min-score", "95%"])["results"]:
        row(Path(result["job"]).stem, result["message"])


def sanitizer(clrun: Path, runs: int) -> None:
    kind = "gpu" if has_gpu(clrun) else "cpu"

    def cost(job: Path, size: int, *options: str) -> tuple[float, bool]:
        """The seconds that the sanitizer takes, and whether it has checked all."""
        results = [report([clrun, job, "--set", f"n={size}", *options])["results"][0] for _ in range(runs + 1)]
        times = [stage["seconds"] for each in results[1:] for stage in each["stages"] if stage["name"] == "sanitize"]
        return statistics.median(times), results[0]["sanitized"].endswith("in full")

    def cost_of_all(job: Path, size: int) -> float:
        """Without that of loading the copy, and of the sample that comes first."""
        default, is_whole = cost(job, size)
        return cost(job, size, "--sanitize")[0] - (cost(job, 16, "--sanitize")[0] if is_whole else default)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        size = 1024 if kind == "gpu" else 512
        shutil.copy(HERE / "workloads.cl", folder)
        whole = HERE / "gemm.json"
        allow = [{"kind": "race"}, {"kind": "uninitialised"}]
        (folder / "bounds.json").write_text(json.dumps(json.loads(whole.read_text()) | {"sanitize": {"allow": allow}}))
        timed = report([clrun, whole, "--set", f"n={size}", "--bench"])["results"][0]["bench"]["timing"]["median"]
        heading("tiled product", "plain", "bounds", "all checks")
        costs = [f"{cost_of_all(job, size) / timed:.1f}x" for job in (folder / "bounds.json", whole)]
        row(size, f"{timed * 1e3:.2f} ms", *costs)


PARTS: dict[str, Callable[[Path, int], None]] = {
    part.__name__: part
    for part in (peer, heavy, checks, scaling, python, calls, suite, watch, baseline, against, cluster, tuner, verdicts,
                 ordinary, capture, mutate, scores, sanitizer)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["peer", "heavy", "checks"], metavar="part")
    parser.add_argument("--clrun", type=Path, default=ROOT / "build" / "clrun")
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    for name in arguments.parts:
        if name not in PARTS:
            parser.error(f"there is no part '{name}'")
        PARTS[name](arguments.clrun.resolve(), arguments.runs)


if __name__ == "__main__":
    main()
