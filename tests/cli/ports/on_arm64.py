"""The build for arm64 under qemu, on PoCL for arm64. .ci/ports runs this."""

import subprocess
import tempfile
from pathlib import Path

import pytest
from conftest import ROOT, clrun, copy_job
from hosts import Hosts, script

BUILD = ROOT / "build-arm64"
SYSTEM = ROOT / "build-ports/arm64"


@pytest.fixture(scope="module")
def emulated(tmp_path_factory):
    """Runs a program in a namespace in which those for arm64 can be started as any other."""
    path = ROOT / "build-ports/bin/on-arm64"
    script(path, f"""export QEMU_LD_PREFIX={SYSTEM} QEMU_CPU=cortex-a53 POCL_CACHE_DIR={BUILD}/pocl-cache
        export OCL_ICD_VENDORS={SYSTEM}/etc/OpenCL/vendors LD_LIBRARY_PATH={SYSTEM}/usr/lib/aarch64-linux-gnu
        # PoCL links each kernel with the system's ld and libgcc.
        export PATH=/usr/aarch64-linux-gnu/bin:$PATH
        export LIBRARY_PATH=$(dirname $(aarch64-linux-gnu-g++ -print-libgcc-file-name)):/usr/aarch64-linux-gnu/lib
        exec unshare -Urm sh -c 'mount -t binfmt_misc none /proc/sys/fs/binfmt_misc &&
            cat /usr/lib/binfmt.d/qemu-aarch64.conf >/proc/sys/fs/binfmt_misc/register && exec "$@"' sh "$@" """)
    script(path.with_name("clrun-arm64"), f'exec {path} {BUILD}/clrun "$@"')
    return path


@pytest.fixture
def arm(emulated):
    return lambda *words, **more: clrun(*words, program=(emulated, BUILD / "clrun"), **more)


def test_the_unit_tests_pass(emulated):
    clrun(program=(emulated, BUILD / "tests/unit_tests"), says="All tests passed",
          env={"OMP_WAIT_POLICY": "passive", "CLRUN_CACHE_DIR": str(BUILD / "test-cache")})


def test_the_evaluator_has_vector_code():
    code = subprocess.check_output(["aarch64-linux-gnu-objdump", "-d", BUILD / "src/libclrun_expr.a"])
    assert all(f"\t{name}\tv".encode() in code for name in ("fadd", "fmul", "fdiv", "fsqrt"))


def test_real_jobs_pass_and_a_wrong_one_fails(arm, save):
    arm(ROOT / "jobs/square.json", ROOT / "jobs/norm1.json", "--timeout", "300", says="2 passed")
    arm(save(copy_job("y[i] = x[i] + 0 * x[i + 1];")), "--timeout", "300", code=1, says="reads x[64]")


def test_uniform_data_is_the_same_bytes(arm, save, tmp_path):
    job = copy_job()
    kinds = {"float": [-3, 7], "double": [-1e9, 0.1], "half": True, "char": [-128, 127], "ulong": True, "int4": [-5, 5]}
    job["buffers"] |= {f"of_{kind}": {"type": kind, "shape": 5000, "random": how} for kind, how in kinds.items()}
    for name, run in ("arm", arm), ("x86", clrun):
        saves = [f"--save=of_{kind}={tmp_path}/{name}-{kind}.npy" for kind in kinds]
        run(save(job), "--no-sanitize", "--seed", "7", *saves)
    for kind in kinds:
        assert (tmp_path / f"arm-{kind}.npy").read_bytes() == (tmp_path / f"x86-{kind}.npy").read_bytes()


def test_an_x86_clrun_drives_an_arm64_worker(emulated, save, tmp_path):
    with tempfile.TemporaryDirectory() as folder:
        hosts = Hosts(Path(folder), tmp_path)
        try:
            hosts.add("board", program=emulated.with_name("clrun-arm64"))
            far = {"env": {"PATH": hosts.path}}
            clrun(ROOT / "jobs/matvec_q4.json", "--host", "board", "--timeout", "300", says="at board", **far)
            clrun(save(copy_job("y[i] = x[i] + 0 * x[i + 1];")), "--host", "board", code=1, says="reads x[64]", **far)
            # The two math libraries round these differently, and a copy must still be exact.
            job = copy_job(expect=None, params={"n": 100_000})
            job["code"][0] = job["code"][0].replace("float", "long")
            job["buffers"] = {"x": {"type": "long", "shape": "n", "expr": "long(sin(i + 0.5) * 1e18)"},
                              "y": {"type": "long", "shape": "n"}}
            clrun(save(job), "--against", "host:board", "--no-sanitize", says="100000/100000", **far)
        finally:
            hosts.close()
