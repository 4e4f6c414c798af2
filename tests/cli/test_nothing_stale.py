"""No verdict comes from what an earlier job, round or command has left."""

import subprocess

import pytest
from conftest import Watch, clrun, copy_job, eventually

TWICE = copy_job("y[i] = 2 * x[i];", expect=None)


def python_project(save, folder, factor):
    save("from lib import model\ndef ref(x): return model.f(x)", f"{folder}/ref.py")
    save(f"def f(x): return {factor} * x", f"{folder}/lib/model.py")
    return save(TWICE | {"reference": {"python": "ref.py:ref"}}, f"{folder}/job.json")


def test_a_python_module_stays_with_its_job(save):
    right, wrong = python_project(save, "a", 2), python_project(save, "b", 3)
    clrun(right, wrong, right.parent, "-j", 1, code=1, says="2 passed, 1 failed")


def test_watch_takes_an_edited_module(save, tmp_path):
    with Watch(python_project(save, "a", 2), tmp_path / "log") as watch:
        assert "\npassed" in watch.round(1)
        save("def f(x): return 3 * x", "a/lib/model.py")
        assert "\nfailed" in watch.round(2)


def test_watch_sees_a_header_that_was_missing(save, tmp_path):
    job = copy_job('#include "value.inc"')
    with Watch(save(job), tmp_path / "log") as watch:
        assert "build error" in watch.round(1)
        save("y[i] = x[i];", "value.inc")
        assert "\npassed" in watch.round(2)


def test_watch_follows_a_link_that_points_elsewhere(save, tmp_path):
    save("y[i] = x[i];", "right.inc")
    link = save("y[i] = 5;", "wrong.inc").with_name("value.inc")
    link.symlink_to("right.inc")
    with Watch(save(copy_job('#include "value.inc"')), tmp_path / "log") as watch:
        assert "\npassed" in watch.round(1)
        subprocess.run(["ln", "-sf", "wrong.inc", link], check=True)
        assert "\nfailed" in watch.round(2)
        save("y[i] = x[i];", "wrong.inc")
        assert "\npassed" in watch.round(3)


def test_watch_sees_a_header_that_comes_before_another(save, tmp_path):
    save("y[i] = x[i];", "second/value.inc")
    save("", "first/other.inc")
    with Watch(save(copy_job("#include <value.inc>", options="-Ifirst -Isecond")), tmp_path / "log") as watch:
        assert "\npassed" in watch.round(1)
        save("y[i] = 5;", "first/value.inc")
        assert "\nfailed" in watch.round(2)


@pytest.mark.parametrize("options, edited, variable", [
    ("-Iinc", "factor.h", None), ("-isystem inc", "inc/factor.h", None), ("", "inc/factor.h", "C_INCLUDE_PATH")])
def test_a_c_reference_follows_its_headers(save, options, edited, variable):
    folder = save("#define F 2", "inc/factor.h").parent
    save('#include "factor.h"\nvoid ref(const float* x, float* y, int n) { while (n--) y[n] = F * x[n]; }', "ref.c")
    job = save(TWICE | {"reference": {"c": "ref.c:ref", "options": options}})
    env = {variable: str(folder)} if variable else {}
    clrun(job, env=env)
    save("#define F 3", edited)
    clrun(job, env=env, code=1)


def test_a_c_reference_follows_its_other_sources_and_libraries(save):
    save("float f(float);\nvoid ref(const float* x, float* y, int n) { while (n--) y[n] = f(x[n]); }", "ref.c")
    for factor, code in ((2, 0), (3, 1)):
        folder = save(f"float f(float x) {{ return {factor} * x; }}", "util.c").parent
        subprocess.run("cc -c util.c && ar rcs libutil.a util.o", shell=True, cwd=folder, check=True)
        for options in ("util.c", "-L. -lutil"):
            clrun(save(TWICE | {"reference": {"c": "ref.c:ref", "options": options}}), code=code)


def test_a_program_is_not_kept_across_the_drivers_variables(save, tmp_path):
    job = save(copy_job("y[i] = x[i];\n#ifdef SPOILT\ny[i] = 5;\n#endif"))
    cache = {"CLRUN_CACHE_DIR": str(tmp_path / "cache"), "CLRUN_DEVICE": "pthread"}
    clrun(job, env=cache | {"POCL_EXTRA_BUILD_FLAGS": "-DSPOILT"}, code=1)
    clrun(job, env=cache)


def test_a_tuning_is_resumed_only_with_the_same_options_and_variables(save, tmp_path):
    job = save(copy_job(params={"n": 8, "A": 1}, tune={"A": [1, 2]}))
    cache = {"CLRUN_CACHE_DIR": str(tmp_path / "cache")}
    clrun(job, "--tune", env=cache)
    clrun(job, "--tune", "-v", env=cache, says="2 resumed")
    for words, env in ((["--edges"], {}), (["--no-guards"], {}), ([], {"POCL_EXTRA_BUILD_FLAGS": "-DX"})):
        assert "2 resumed" not in clrun(job, "--tune", *words, env=cache | env)


def test_watch_sees_a_file_go(save, tmp_path):
    header = save("y[i] = x[i];", "value.inc")
    with Watch(save(copy_job('#include "value.inc"')), tmp_path / "log") as watch:
        assert "\npassed" in watch.round(1)
        header.unlink()
        assert "build error" in watch.round(2)


def test_a_save_ends_a_round_that_hangs(save, tmp_path):
    loop = "for (volatile int k = 0; k < 1;);"
    save(loop, "loop.h")
    with Watch(save(copy_job('#include "loop.h"\ny[i] = x[i];')), tmp_path / "log") as watch:
        # The first saves may come before the folder is watched.
        eventually(lambda: save(loop, "loop.h") and "the run starts again" in watch.log.read_text())
        save("// mended", "loop.h")
        assert "\npassed" in watch.round(1)


def test_a_warning_moves_with_its_line(save):
    job = save(copy_job(code=None, source="k.cl"))
    for lines in (1, 3):
        save("\n" * (lines - 1) + "kernel void k(global const float* x, global float* y, int n) "
             "{ int i = get_global_id(0); i == 4; y[i] = x[i]; }", "k.cl")
        clrun(job, says=f"k.cl:{lines}:")
