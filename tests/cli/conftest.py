"""What the tests of whole commands share. They run real kernels on the CPU."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CLRUN_BUILD", ROOT / "build"))
CLRUN = BUILD / "clrun"
IS_SANITIZED = bool(os.environ.get("CLRUN_SANITIZERS"))

# The caches of clrun, PoCL and PyOpenCL all follow this.
os.environ["XDG_CACHE_HOME"] = str(BUILD / "test-cache")
os.environ["CLRUN_DEVICE"] = os.environ.get("CLRUN_TEST_DEVICE", "cpu")
os.environ["CLRUN_PYTHON"] = sys.executable
# Most tests of a failure have no use for another build.
os.environ["CLRUN_RETRY_SECONDS"] = "0"
# PoCL would compile each kernel a second time, for its local size. The examples still run as they do for users.
os.environ["POCL_WORK_GROUP_SPECIALIZATION"] = "0"
AS_USERS_DO = {"POCL_WORK_GROUP_SPECIALIZATION": "1"}
# In a sanitized build a finding must not pass for exit code 1, and a kernel's crash must stay a crash. Drivers leak.
# The capture layer is loaded into programs that have not linked the sanitizer's runtime first.
os.environ["ASAN_OPTIONS"] = ("exitcode=99:handle_segv=0:handle_sigbus=0:handle_sigfpe=0:detect_leaks=0:"
                              "verify_asan_link_order=0")
os.environ["UBSAN_OPTIONS"] = "exitcode=99"
for name in ("DISPLAY", "WAYLAND_DISPLAY", "GITHUB_ACTIONS", "CLRUN_CACHE_DIR", "POCL_CACHE_DIR"):
    os.environ.pop(name, None)
if IS_SANITIZED:
    # The driver is not under test, and the plain run has compiled the same kernels.
    os.environ["POCL_CACHE_DIR"] = str(ROOT / "build/test-cache/pocl/kcache")
WORDS_OF_THE_TEST = []
PACKAGE = BUILD / "python"
sys.path.insert(0, str(PACKAGE))


@pytest.fixture
def unsanitized():
    """Building a kernel's checked copy takes longer than all else, so tests of other things do without it."""
    WORDS_OF_THE_TEST.append("--no-sanitize")
    yield
    WORDS_OF_THE_TEST.clear()


UNSANITIZED = pytest.mark.usefixtures("unsanitized")


def clrun(*words, code=0, says=(), env=None, program=(CLRUN,), **more):
    """Runs clrun, checks its exit code and what it says, and returns its output. A code of None allows any."""
    if not {"--sanitize", "--no-sanitize", "--init", "--merge", "--list-devices", "--capture"} & set(words):
        words = (*WORDS_OF_THE_TEST, *words)
    done = subprocess.run([*map(str, program), *map(str, words)], stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True, errors="replace", timeout=600, env=os.environ | (env or {}), **more)
    assert code in (None, done.returncode), done.stdout
    for text in [says] if isinstance(says, str) else says:
        assert text in done.stdout
    return done.stdout


def python(*words, code=0, says=(), env=None, **more):
    """Runs an interpreter that has the package, as clrun() runs clrun."""
    return clrun(*words, code=code, says=says, program=(sys.executable,),
                 env={"PYTHONPATH": str(PACKAGE)} | (env or {}), **more)


def results(*words, **more):
    return json.loads(clrun("--json", *words, **more))["results"]


def keep_binary(job, env):
    """PoCL's is kept only when a program comes again."""
    for _ in range(2):
        clrun(job, "--no-sanitize", env=env)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Watch:
    def __init__(self, job, log, *words):
        self.log = log
        with open(log, "w") as output:
            self.process = subprocess.Popen([CLRUN, job, "--watch", *words], stdout=output, stderr=output)

    def __enter__(self):
        return self

    def __exit__(self, *details):
        self.process.terminate()
        self.process.wait()

    def round(self, number):
        eventually(lambda: self.log.read_text().count("watching for") >= number)
        return self.log.read_text().split("watching for")[number - 1]


def copy_job(body="y[i] = x[i];", **members):
    """A job whose kernel should copy x to y. A member that is None is left out."""
    job = {
        "code": ["__kernel void k(__global const float* x, __global float* y, uint n) {",
                 "size_t i = get_global_id(0);", body, "}"],
        "params": {"n": 64},
        "buffers": {"x": {"type": "float", "shape": "n", "random": True}, "y": {"type": "float", "shape": "n"}},
        "global": "n",
        "expect": "y[i] = x[i]",
    } | members
    return {key: value for key, value in job.items() if value is not None}


def on_devices(ability, has=True):
    """Runs a test on every device that has an ability or an extension, or lacks it, and says so if there is none."""
    devices = json.loads(clrun("--list-devices", "--json"))["devices"]
    found = [str(device["index"]) for device in devices
             if bool(device.get(ability) or ability in device["extensions"]) == has]
    reason = f"no device {'has' if has else 'lacks'} {ability}"
    return pytest.mark.parametrize("device", found or [pytest.param("", marks=pytest.mark.skip(reason=reason))])


def spirv_job(module="named.spv", **members):
    return copy_job(code=None, source=str(ROOT / "tests/cli/spirv" / module), expect="y[i] = -3 * x[i] + 0.5",
                    constants={"0": -3, "7": 0.5}, args=["x", "y", {"type": "uint", "value": "n"}]) | members


@pytest.fixture
def save(tmp_path):
    """Saves a job or a text in a folder whose name has a space and an accent, and returns its path."""
    def write(content, name="job.json"):
        path = tmp_path / "my café" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=1))
        return path
    return write
