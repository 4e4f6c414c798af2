"""Small host programs, written with PyOpenCL, to capture."""

import json
import os
import subprocess
import sys
import textwrap

from conftest import CLRUN, results

PREAMBLE = '''
import os, sys, numpy as np, pyopencl as cl
from pyopencl import mem_flags as flags
devices = [device for platform in cl.get_platforms() for device in platform.get_devices()]
device = devices[int(os.environ["DEVICE"])] if "DEVICE" in os.environ else next(
    device for device in devices if device.type & getattr(cl.device_type, os.environ["CLRUN_DEVICE"].upper()))
context = cl.Context([device])
queue = cl.CommandQueue(context)
TWICE = "kernel void twice(global float* x) { x[get_global_id(0)] *= 2; }"
ramp = np.arange(64, dtype=np.float32)

def build(source, *options):
    return cl.Program(context, source).build(list(options))

def buffer(array=ramp, access=flags.READ_WRITE):
    return cl.Buffer(context, access | flags.COPY_HOST_PTR, hostbuf=array)

def read(memory, dtype=np.float32):
    array = np.empty(memory.size // np.dtype(dtype).itemsize, dtype)
    cl.enqueue_copy(queue, array, memory)
    return array
'''
# One that no capture is made on.
OTHER_DEVICE = "oclgrind" if os.environ["CLRUN_DEVICE"] == "cpu" else "cpu"


def host(body):
    return [sys.executable, "-c", PREAMBLE + textwrap.dedent(body)]


def capture(folder, command, *options, code=0, says=(), **more):
    """Checks the exit code and what clrun says, and returns what the program has printed."""
    done = subprocess.run([CLRUN, "--capture", folder, *options, "--", *command], capture_output=True, timeout=300,
                          **{"cwd": os.path.dirname(folder)} | more)
    account = done.stderr.decode()
    assert done.returncode == code, account
    for text in [says] if isinstance(says, str) else says:
        assert text in account
    return done.stdout


def jobs_in(folder):
    return {job.stem: json.loads(job.read_text()) for job in sorted(folder.glob("*.json"))}


def job_of(folder, kernel):
    (job,) = (job for job in jobs_in(folder).values() if job.get("kernel") == kernel)
    return job


def statuses(folder, *words, **more):
    return sorted(result["status"] for result in results(folder, *words, **more))


def only(folder, pattern):
    (file,) = folder.glob(pattern)
    return file


def spoil(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))
