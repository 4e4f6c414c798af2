"""Seeded kernels that may have races and bad reads, for comparing the sanitizer with Oclgrind."""

import json
import os
import random
import subprocess
import tempfile
from pathlib import Path
from typing import Any

PLACES = {"t": ["l", "l", "l", "7 - l", "l ^ 1", "l / 2", "8 + l"], "y": ["i", "i", "i", "i ^ 1", "i ^ 8", "16 + i"]}


def statement(chance: random.Random, number: int) -> str:
    array = chance.choice("tty")
    element = f"{array}[{chance.choice(PLACES[array])}]"
    guard = chance.choice(["", "", "if (l < 4) ", "if (l == 3) ", "for (int k = 0; k < 2; ++k) "])
    # No two stores have the same value.
    return chance.choice(["barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"] * 3 + [
        f"{guard}{element} = {100 * number} + i;", f"{guard}sum += {element};", f"{guard}atomic_inc(&{element});",
        f"{guard}sum += x[i + {chance.choice([0, 0, 0, 1, -1])}];"])


def job(seed: int) -> dict[str, Any]:
    chance = random.Random(seed)
    code = ["kernel void k(global const int* x, global int* y, global int* z) {",
            "local int t[16]; int l = get_local_id(0), i = get_global_id(0); uint sum = 0;",
            "t[l] = t[8 + l] = -1 - l; barrier(CLK_LOCAL_MEM_FENCE);",
            *(statement(chance, number) for number in range(1, 8)), "z[i] = sum; }"]
    return {"code": code, "global": 16, "local": 8,
            "buffers": {"x": {"type": "int", "shape": 16, "range": True}, "y": {"type": "int", "shape": 32, "fill": 0},
                        "z": {"type": "int", "shape": 16, "save": os.devnull}}}


def opinions(clrun: Path, seeds: range) -> list[tuple[set[str], set[str]]]:
    """For each seed, the kinds of fault that the sanitizer finds and those that Oclgrind does."""
    with tempfile.TemporaryDirectory() as name:
        jobs = [Path(name) / f"{seed:05}.json" for seed in seeds]
        for seed, path in zip(seeds, jobs, strict=True):
            path.write_text(json.dumps(job(seed), indent=1))
        report = json.loads(subprocess.run([clrun, "--json", *jobs], check=False, stdout=subprocess.PIPE).stdout)
        both = []
        for path, result in zip(jobs, report["results"], strict=True):
            log = path.with_suffix(".log")
            subprocess.run([clrun, path, "--device", "oclgrind", "--no-guards"], check=True, stdout=subprocess.PIPE,
                           env=os.environ | {"OCLGRIND_DATA_RACES": "1", "OCLGRIND_LOG": str(log)})
            ours, theirs = result.get("message", ""), log.read_text()
            kinds = (("race", "data race", "data race"), ("read", "out of bounds", "Invalid read"))
            both.append(({kind for kind, words, _ in kinds if words in ours},
                         {kind for kind, _, words in kinds if words in theirs}))
        return both
