"""Mesa's rusticl on llvmpipe, which has no double, half or 64-bit atomics, and runs items in lockstep.
.ci/ports runs this."""

import json
import shutil
import subprocess

import pytest
from conftest import BUILD, ROOT, clrun, copy_job

SYSTEM = ROOT / "build-ports/rusticl"
LIBRARIES = SYSTEM / "usr/lib/x86_64-linux-gnu"


@pytest.fixture(scope="module")
def rusticl(tmp_path_factory):
    """The driver needs a later C library, so a copy of clrun is pointed at that, and sees its files under /usr/lib."""
    folder = tmp_path_factory.mktemp("rusticl")
    for name in "clrun", "clrun-clang":
        shutil.copy(BUILD / name, folder)
    subprocess.run(["patchelf", "--set-interpreter", LIBRARIES / "ld-linux-x86-64.so.2", folder / "clrun"], check=True)
    subprocess.run(["patchelf", "--force-rpath", "--set-rpath", LIBRARIES, folder / "clrun"], check=True)
    (folder / "more").mkdir()
    for name in "clc", "llvm-19":
        (folder / "more" / name).symlink_to(SYSTEM / "usr/lib" / name)
    mount = f'mount -t overlay none -o lowerdir={folder}/more:/usr/lib /usr/lib && exec "$@"'
    env = {"RUSTICL_ENABLE": "llvmpipe", "OCL_ICD_VENDORS": str(LIBRARIES / "libRusticlOpenCL.so.1")}
    return lambda *words, **more: clrun(*words, env=env, program=("unshare", "-Urm", "sh", "-c", mount, "sh",
                                                                  folder / "clrun"), **more)


def test_the_examples_pass_or_lack_what_they_require(rusticl):
    rusticl("--list-devices", says="rusticl")
    found = json.loads(rusticl(ROOT / "jobs", "--json", "--validate"))["results"]
    assert sum(each["status"] == "passed" for each in found) > 20
    assert all(each["status"] == "passed" or "lacks" in each["message"] for each in found)


@pytest.mark.parametrize("body, says", [("y[i] = x[i] + 0 * x[i + 1];", "reads x[64]"), ("y[i / 2] = x[i];", "race"),
                                        ("y[i] = x[i] * 1.0001f;", "0/64 correct")])
def test_faults_are_found(rusticl, save, body, says):
    rusticl(save(copy_job(body)), code=1, says=says)


@pytest.mark.parametrize("body", ["y[i] = x[i] * (Two){{1, 1}}.a[i % 2];",
                                  "__local float one; one = 1; y[i] = x[i] * one;"])
def test_right_kernels_have_no_finding(rusticl, save, body):
    job = copy_job(body)
    job["code"].insert(0, "typedef struct { int a[2]; } Two;")
    rusticl(save(job), says="checked in full")
