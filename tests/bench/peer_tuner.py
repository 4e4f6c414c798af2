"""Kernel Tuner on the space of a GEMM job, verifying every variant. Prints how many variants it went through.

Usage: python3 peer_tuner.py SIZE JOB
"""

import json
import sys
from pathlib import Path

import numpy as np
import pyopencl as cl
from kernel_tuner import tune_kernel

job = json.loads(Path(sys.argv[2]).read_text())
size = int(sys.argv[1])
platforms = cl.get_platforms()
gpus = [number for number, each in enumerate(platforms) if each.get_devices()[0].type & cl.device_type.GPU]

a, b = np.random.default_rng(0).uniform(-1, 1, (2, size, size)).astype(np.float32)
# Its work-group must be a pair of parameters, which the restrictions tie to the others.
extents = [2**power for power in range(7)]
results, _ = tune_kernel(
    "gemm",
    Path(job["source"]).read_text(),
    (size, size),
    [a, b, np.zeros_like(a), *[np.int32(size)] * 3],
    job["tune"] | {"block_size_x": extents, "block_size_y": extents},
    grid_div_x=["BN"],
    grid_div_y=["BM"],
    restrictions=[
        "block_size_x * TN == BN",
        "block_size_y * TM == BM",
        "32 <= block_size_x * block_size_y <= 256",
        "8 * BK * (BM + 4 + BN) <= 48 * 1024",
    ],
    answer=[None, None, a @ b, None, None, None],
    atol=1e-2,
    lang="OpenCL",
    platform=gpus[0] if gpus else 0,
    quiet=True,
)
print(len(results))
