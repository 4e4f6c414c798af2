"""The wheel and pip's other ways, each in a fresh environment outside the checkout."""

import os
import re
import shutil
import sys
from pathlib import Path

from conftest import ROOT, clrun
from test_installing import repository_copy, run, without_compiling


def building(folder):
    return os.environ | {"CMAKE_ARGS": " ".join(without_compiling(folder))}


def test_the_wheel_needs_only_python_and_a_driver(tmp_path):
    run(ROOT / "setup.sh", "wheel", tmp_path, env=building(tmp_path))
    (wheel,) = tmp_path.glob("clrun-*-py3-none-manylinux*.whl")
    run(sys.executable, "-m", "venv", tmp_path / "env")
    programs = tmp_path / "env/bin"
    run(programs / "pip", "install", "--quiet", "--no-compile", wheel, "pytest")
    (package,) = tmp_path.glob("env/lib/*/site-packages/clrun")
    for program in package / "bin/clrun", package / "lib/clrun/clrun-clang", package / "lib/clrun/clang":
        outside = set(re.findall(r"(lib[\w+]+)\.so\S* => /(?:usr/)?lib", run("ldd", program)))
        assert outside <= {"libc", "libm", "libmvec", "libgcc_s", "libstdc++", "libz"}

    # There is no clang on the path. PoCL needs the linker.
    (programs / "ld").symlink_to(shutil.which("ld"))
    alone = {"env": {"PATH": str(programs), "CLRUN_CACHE_DIR": str(tmp_path / "cache")}, "cwd": tmp_path / "work"}
    shutil.copytree(ROOT / "tests/cli/example", tmp_path / "work")
    clrun(package / "share/clrun/jobs/square.json", program=[programs / "clrun"],
          says="checked in full\npassed", **alone)
    clrun("-q", program=[programs / "pytest"], says="6 passed", **alone)

    (tmp_path / "no drivers").mkdir()
    alone["env"]["OCL_ICD_VENDORS"] = str(tmp_path / "no drivers")
    clrun("-q", "-x", program=[programs / "pytest"], code=1, says=["pocl-opencl-icd", "clrun[intel]"], **alone)

    # Another driver, where Intel's would be.
    del alone["env"]["OCL_ICD_VENDORS"]
    simulator = next(Path("/usr/lib").glob("*/liboclgrind-rt-icd.so"))
    (tmp_path / "env/lib/libintelocl.so").symlink_to(simulator)
    clrun("--list-devices", program=[programs / "clrun"], says=["Oclgrind", "Portable Computing Language"], **alone)


def test_pip_installs_from_a_repository(tmp_path):
    run(sys.executable, "-m", "venv", "--system-site-packages", tmp_path / "env")
    programs = tmp_path / "env/bin"
    run(programs / "pip", "install", "--quiet", f"git+file://{repository_copy(tmp_path / 'clrun')}",
        env=building(tmp_path))
    shutil.rmtree(tmp_path / "clrun")
    clrun("-c", f"import clrun; print(clrun.check('{ROOT}/jobs/square.json'))", program=[programs / "python"],
          cwd=tmp_path, says="checked in full\npassed")
    clrun("--version", program=[programs / "clrun"], says="clrun ")
