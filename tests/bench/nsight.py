#!/usr/bin/env python3
"""Sets what --profile counts beside the hardware's counters, for the table in docs/profiling.md.

    tests/bench/nsight.py [CLRUN]

It needs an NVIDIA GPU, Nsight Compute and CuPy. Nsight Compute sees only CUDA, so the PTX that the OpenCL driver has
made of each example is launched through that, on the same data.
"""

import csv
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
METRICS = {
    "global_load_requests": "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum",
    "global_load_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
    "global_store_requests": "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum",
    "global_store_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
    "local_load_wavefronts": "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum",
    "local_store_wavefronts": "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum",
}
PLAIN_IDS = "const int x = get_local_id(0), y = get_local_id(1);"
PAIRED_IDS = """const uint id = get_local_id(1) * ITEMS_X + get_local_id(0);
  const int x = id / 2 % ITEMS_X, y = id / (2 * ITEMS_X) * 2 + id % 2;"""
LOCAL = "local"
# The params of each example, and the arguments of its first launch: buffers, params or local memory.
EXAMPLES = {
    "transpose": ("height=500 width=300", "input output height width"),
    "reduce": ("n=1000000 most_groups=256", "x partial n"),
    "spmv": ("rows=10000", "start column value x y rows"),
    "histogram": ("n=100000 bins=100", f"x counts {LOCAL} n bins"),
    "gemm": ("M=256 N=256 K=256 uneven=0 BM=128 BN=128 BK=16 TM=8 TN=8", "a b c M N K"),
}


def launch(name: str, folder: Path) -> None:
    import cupy
    result = json.loads((folder / "report.json").read_text())["results"][0]
    first = result["launches"][0]
    # OpenCL's driver passes offsets, all 0 here, and the numbers of groups in registers of its own.
    text = re.sub(r"%envreg([0-8])\b", lambda match: ["0", "0", "0", "0", "0", "0", "%nctaid.x", "%nctaid.y",
                                                      "%nctaid.z"][int(match[1])],
                  next(folder.glob("**/*.ptx")).read_text())
    (folder / "twin.ptx").write_text(re.sub(r"\.ptr \.shared \.align \d+", "", text).rstrip("\0"))

    def argument(word: str) -> Any:
        if word == LOCAL:
            return np.uint64(1024)  # The first KiB is reserved.
        if word in result["params"]:
            return np.int32(result["params"][word])
        return cupy.asarray(np.load(folder / f"{word}.npy"))

    kernel = cupy.RawModule(path=str(folder / "twin.ptx")).get_function(first["kernel"])
    groups = tuple(whole // part for whole, part in zip(first["global"], first["local"], strict=True))
    kernel(groups, tuple(first["local"]), tuple(map(argument, EXAMPLES[name][1].split())), shared_mem=4096)
    cupy.cuda.Device().synchronize()


def compare(clrun: str, name: str, folder: Path) -> None:
    params, arguments = EXAMPLES[name]
    job = folder / f"jobs/{name}.json"
    for part in ("jobs", "kernels"):
        shutil.copytree(ROOT / part, folder / part)
    # With neighbours that load the same vectors, the product tests the model's rule for pairs too.
    product = folder / "kernels/gemm.cl"
    product.write_text(product.read_text().replace(PLAIN_IDS, PAIRED_IDS).replace("me = y * ITEMS_X + x", "me = id"))
    buffers = json.loads(re.sub(r"(?m)^\s*//.*", "", job.read_text()))["buffers"]
    words = [f"--set={each}" for each in params.split()]
    words += [f"--save={each}={folder / each}.npy" for each in arguments.split() if each in buffers]
    subprocess.run([clrun, job, *words, "--profile", "--dump", folder, "--report", folder / "report.json"], check=True,
                   stdout=subprocess.DEVNULL)
    profile = json.loads((folder / "report.json").read_text())["results"][0]["profile"]["kernels"][0]
    table = subprocess.run(["ncu", "--clock-control", "none", "--csv", "--kernel-name", profile["kernel"], "--metrics",
                            ",".join(METRICS.values()), sys.executable, __file__, name, folder],
                           check=True, stdout=subprocess.PIPE, text=True).stdout
    rows = csv.DictReader(line for line in table.splitlines() if line.startswith('"'))
    measured = {row["Metric Name"]: int(row["Metric Value"].replace(",", "")) for row in rows}
    cells = [str(own) if (own := profile["totals"][key]) == measured[metric] else f"{own} against {measured[metric]}"
             for key, metric in METRICS.items()]
    print("| " + " | ".join([name, *cells]) + " |", profile.get("sample", ""), flush=True)


if __name__ == "__main__":
    if len(sys.argv) == 3:
        launch(sys.argv[1], Path(sys.argv[2]))
    else:
        print("| example | " + " | ".join(METRICS) + " |")
        for example in EXAMPLES:
            with tempfile.TemporaryDirectory() as scratch:
                compare(sys.argv[1] if len(sys.argv) > 1 else str(ROOT / "build/clrun"), example, Path(scratch))
