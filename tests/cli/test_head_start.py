"""Work that is done while the driver builds, or after the verdict, and what that must not change."""

import json

from conftest import clrun, copy_job, results


def kept_programs(cache):
    return len([file for file in (cache / "programs").rglob("*") if file.is_file()])


def test_a_binary_is_kept_only_for_a_text_that_comes_again(save, tmp_path):
    job, env = save(copy_job()), {"CLRUN_CACHE_DIR": str(tmp_path / "cache")}
    counts = []
    for _ in range(3):
        clrun(job, "--no-sanitize", env=env)
        counts.append(kept_programs(tmp_path / "cache"))
    assert counts == [0, 1, 1]


def test_a_reference_that_is_computed_early_follows_later_steps(save):
    body = "float s = 0; for (int k = 0; k < n; k++) s += sin(x[i] + x[k]); y[i] = s;"
    job = copy_job(body, params={"n": 2048}, expect="y[i] = sum(k in 0..n, sin(x[i] + x[k]))", **{"global": None})
    job["steps"] = [{"set": "x", "random": [1, 2]}, {"global": "n"}]
    (result,) = results(save(job), "--no-cache")
    assert result["status"] == "passed" and "reference_was_kept" not in result["checks"][0]
    clrun(save(json.dumps(job).replace("k < n", "k < n - 1")), "--no-cache", code=1)


def test_a_define_may_name_the_variable_of_a_loop(save):
    launch = {"global": "n", "defines": {"T": "t"}}
    steps = [{"for": "t in 1..3", "steps": [launch, {"expect": "y[i] = t * x[i]"}]}]
    clrun(save(copy_job("y[i] = T * x[i];", expect=None, steps=steps, **{"global": None})), says="128/128 correct")


def test_a_case_that_ends_early_leaves_nothing_to_the_next(save):
    job = copy_job("y[i] = nothing;")
    first = save(job | {"buffers": job["buffers"] | {"z": {"type": "int", "shape": 4, "expr": "1 / i"}}}, "a.json")
    second = save(job, "b.json")
    early, broken = results(first, second, "--no-cache", code=None)
    assert (early["status"], broken["status"]) == ("invalid", "build_error")
    assert "b.json" in broken["message"] and "a.json" not in broken["message"]


def test_a_launch_that_never_comes_is_not_built(save, tmp_path):
    never = {"for": "t in 0..0", "steps": [{"global": "n", "code": "kernel void never(global float* y) { y[0] = 1; }"}]}
    job = save(copy_job(steps=[{"global": "n"}, never], **{"global": None}))
    clrun(job, "--no-cache", env={"POCL_CACHE_DIR": str(tmp_path), "POCL_LEAVE_KERNEL_COMPILER_TEMP_FILES": "1"})
    texts = [text.read_text() for text in tmp_path.glob("tempfile*.cl")]
    assert texts and not any("void never" in text for text in texts)
