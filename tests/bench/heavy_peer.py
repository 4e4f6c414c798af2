"""A short script that does the work of a job of heavy.cl: PyOpenCL, checked in float64 by CuPy or else by NumPy.

    heavy_peer.py attention|conv|potential|heat N
"""

import importlib
import importlib.util
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl

ON_GPU = importlib.util.find_spec("cupy") is not None
xp: Any = importlib.import_module("cupy") if ON_GPU else np


def expected_of(name: str, n: int, x: Any, *rest: Any) -> Any:
    if name == "attention":
        weights = (xp.exp(0.125 * q @ k.T) for q, k in zip(x, rest[0]))
        return xp.stack([w @ v / w.sum(1, keepdims=True) for w, v in zip(weights, rest[1])])
    if name == "conv":
        padded = xp.pad(x, ((0, 0), (1, 1), (1, 1)))
        taps = [(r, s) for r in range(3) for s in range(3)]
        return sum(xp.tensordot(rest[0][:, :, r, s], padded[:, r:r + n, s:s + n], 1) for r, s in taps)
    if name == "potential":
        rows = 2048 if ON_GPU else 16
        squares = (sum((x[None, :, c] - x[first:first + rows, None, c]) ** 2 for c in range(3))
                   for first in range(0, n, rows))
        return xp.concatenate([(x[:, 3] / xp.sqrt(s + 0.01)).sum(1) for s in squares])
    for _ in range(100):
        x = 0.2 * (x + sum(xp.roll(x, by, axis) for by in (1, -1) for axis in (0, 1)))
    return x


def main(name: str, n: int) -> bool:
    devices = [device for platform in cl.get_platforms() for device in platform.get_devices()]
    device = next((each for each in devices if each.type & cl.device_type.GPU), devices[0])
    context = cl.Context([device])
    queue = cl.CommandQueue(context)
    kernel = cl.Kernel(cl.Program(context, Path(__file__).with_name("heavy.cl").read_text()).build(), name)

    layouts: dict[str, Any] = {
        "attention": ([(8, n, 64)] * 3, (8, n, 64), (n, 8)),
        "conv": ([(64, n, n), (64, 64, 3, 3)], (64, n, n), (n, n, 64)),
        "potential": ([(n, 4)], (n,), (n,)),
        "heat": ([(n, n)], (n, n), (n, n)),
    }
    shapes, result_shape, size = layouts[name]
    random = np.random.default_rng(1)
    inputs: list[Any] = [random.random(shape, dtype=np.float32) for shape in shapes]
    if name in ("attention", "conv"):
        inputs = [2 * x - 1 for x in inputs]
    result = np.empty(result_shape, np.float32)
    buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=x) for x in inputs]
    buffers.append(cl.Buffer(context, 0, result.nbytes))
    for step in range(100 if name == "heat" else 1):
        if step > 0:
            buffers.reverse()
        kernel(queue, size, None, *buffers, np.int32(n))
    cl.enqueue_copy(queue, result, buffers[-1])

    expected = expected_of(name, n, *(xp.asarray(x).astype(np.float64) for x in inputs))
    correct = int(xp.count_nonzero(xp.isclose(xp.asarray(result), expected, rtol=1e-4, atol=1e-4)))
    print(f"{correct}/{result.size} correct on {device.name}")
    return correct == result.size


if __name__ == "__main__":
    sys.exit(0 if main(sys.argv[1], int(sys.argv[2])) else 1)
