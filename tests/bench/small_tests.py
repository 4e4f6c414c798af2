"""100 small tests of one kernel for pytest: with clrun, and with PyOpenCL and assert_allclose."""

import functools
from typing import Any

import numpy as np

SOURCE = """
kernel void square(global const float* x, global float* y, int n) {
  int i = get_global_id(0);
  if (i < n) y[i] = x[i] * x[i];
}
"""


def pytest_generate_tests(metafunc: Any) -> None:
    metafunc.parametrize("n", range(901, 1001))


def own(n: int, **check: Any) -> None:
    import clrun
    x = np.random.default_rng(n).random(n, np.float32)
    clrun.check(SOURCE, args={"x": x, "y": clrun.Output(np.float32, n), "n": n}, global_size=1024, local_size=64,
                **check)


def test_own_expect(n: int) -> None:
    own(n, expect="y[i] = x[i] * x[i]")


def test_own_reference(n: int) -> None:
    own(n, reference=lambda x: x * x)


@functools.cache
def queue() -> Any:
    import pyopencl as cl
    devices = [device for platform in cl.get_platforms() for device in platform.get_devices()]
    return cl.CommandQueue(cl.Context([max(devices, key=lambda device: bool(device.type & cl.device_type.GPU))]))


def build() -> Any:
    import pyopencl as cl
    return cl.Program(queue().context, SOURCE).build().square


built = functools.cache(build)


def peer(n: int, kernel: Any) -> None:
    import pyopencl as cl
    x = np.random.default_rng(n).random(n, np.float32)
    y = np.empty_like(x)
    on_device = [cl.Buffer(queue().context, cl.mem_flags.COPY_HOST_PTR, hostbuf=each) for each in (x, y)]
    kernel(queue(), (1024,), (64,), *on_device, np.int32(n))
    cl.enqueue_copy(queue(), y, on_device[1])
    np.testing.assert_allclose(y, x * x, rtol=1e-6)


def test_peer_builds_each(n: int) -> None:
    peer(n, build())


def test_peer_builds_once(n: int) -> None:
    peer(n, built())
