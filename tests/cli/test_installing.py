"""The installed copy, the packages, and clrun as part of another CMake project."""

import re
import shutil
import subprocess

from conftest import BUILD, ROOT, clrun, copy_job

PROJECT = """cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES NONE)
enable_testing()
{}
clrun_add_jobs(jobs OPTIONS --validate)
"""


def run(*words, **more):
    return subprocess.run(list(map(str, words)), check=True, stdout=subprocess.PIPE, text=True, **more).stdout


def repository_copy(folder):
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns("build", "build-*", ".*"))
    run("sh", "-c", "git init -qb main && git add . && git -c user.name=t -c user.email=t@t commit -qm t", cwd=folder)
    return folder


def without_compiling(folder):
    """CMake's options. To compile it all again would take minutes, so each object is the one that has been built."""
    copier = folder / "copy.sh"
    copier.write_text('#!/bin/sh\n'
                      f'for word; do [ "$last" = -o ] && cp "{BUILD}/${{word#*-build/}}" "$word"; last=$word; done')
    copier.chmod(0o755)
    cache = (BUILD / "CMakeCache.txt").read_text()
    settings = re.findall(r"(?m)^CMAKE_(?:UNITY_BUILD_BATCH_SIZE|CXX_COMPILER):.*", cache)
    return [f"-DCMAKE_CXX_COMPILER_LAUNCHER={copier}", *(f"-D{setting}" for setting in settings)]


def use_from_a_project(save, getting_clrun, *options):
    save(copy_job(), "jobs/right.json")
    save(copy_job("y[i] = 0;"), "jobs/more/wrong.json")
    save(copy_job(requires="cl_no_such"), "jobs/skips.json")
    project = save(PROJECT.format(getting_clrun), "CMakeLists.txt").parent
    run("cmake", "-S", project, "-B", project / "build", "-G", "Ninja", *options)
    run("cmake", "--build", project / "build")
    clrun("--test-dir", project / "build", program=["ctest"], code=8,
          says=["1 tests failed out of 3", "more/wrong (Failed)", "skips (Skipped)"])


def test_an_installed_copy_can_be_moved(save, tmp_path):
    run("cmake", "--install", BUILD, "--prefix", tmp_path / "here")
    moved = shutil.move(tmp_path / "here", tmp_path / "there")
    clrun("--self-test", program=[moved / "bin/clrun"], cwd=tmp_path, says=["there/share/clrun/jobs", " 0 failed"])
    clrun("--capture", tmp_path / "trace", "--", moved / "bin/clrun", "--list-devices", program=[moved / "bin/clrun"],
          says="the program used OpenCL")
    use_from_a_project(save, "find_package(clrun REQUIRED)", f"-DCMAKE_PREFIX_PATH={moved}")


def test_what_the_setup_script_builds_can_be_installed(tmp_path):
    """It builds clrun and its manual, and neither the viewer nor the cluster program."""
    script = tmp_path / "cmake_install.cmake"
    script.write_text(re.sub(r'/clrun-(view|mpi)"', r'/unbuilt-\1"', (BUILD / script.name).read_text()))
    run("cmake", "--install", tmp_path, "--prefix", tmp_path / "here")
    assert [program.name for program in (tmp_path / "here/bin").iterdir()] == ["clrun"]


def test_fetch_content(save, tmp_path):
    repository = repository_copy(tmp_path / "clrun")
    use_from_a_project(save, f"include(FetchContent)\nFetchContent_Declare(clrun GIT_REPOSITORY file://{repository} "
                             "GIT_TAG main)\nFetchContent_MakeAvailable(clrun)",
                       *without_compiling(tmp_path))


def test_the_package_depends_on_what_it_needs_and_no_more(tmp_path):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    (package,) = tmp_path.glob("clrun_*.deb")
    depends = run("dpkg-deb", "--field", package, "Depends")
    assert all(name in depends for name in ("opencl-icd", "libfmt", "libpng")) and re.search("libg?omp", depends)
    assert "glfw" not in depends and "mpi" not in depends
    contents = run("dpkg-deb", "--contents", package)
    assert all(name in contents for name in ("bin/clrun\n", "jobs/square.json", "man1/clrun.1", "clrun-capture.so"))
