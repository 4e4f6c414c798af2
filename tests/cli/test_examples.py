"""The examples pass over many seeds, and their mutants fail."""

import json
import re
import shutil

import jsonschema
from conftest import AS_USERS_DO, ROOT, clrun, results

JOBS = sorted((ROOT / "jobs").glob("*.json"))
MUTANTS = json.loads((ROOT / "tests/cli/mutants.json").read_text())


def test_all_pass_strictly():
    assert {result["job"] for result in results("--validate", cwd=ROOT, env=AS_USERS_DO)} == {
        f"jobs/{job.name}" for job in JOBS}


def test_all_agree_with_another_device():
    clrun("--against", "device:oclgrind", "--validate", *JOBS, says=" 0 failed")


def test_all_pass_over_many_seeds():
    clrun("--fuzz-cases", 20, cwd=ROOT, says=f"{len(JOBS)} passed, 0 failed")


def test_all_are_clean_under_the_sanitizer():
    clrun("--sanitize", *JOBS, says=" 0 failed")


def test_mutants_fail(tmp_path):
    for job in JOBS:
        assert len(MUTANTS[job.stem]) >= 3
        for number, mutant in enumerate(MUTANTS[job.stem]):
            folder = tmp_path / f"{job.stem} {number} {mutant['kind']}"
            shutil.copytree(ROOT / "kernels", folder / "kernels")
            (folder / "jobs").mkdir()
            for file in job.parent.glob(f"{job.stem}.*"):
                shutil.copy(file, folder / "jobs")
            kernel = folder / "kernels" / mutant["file"]
            assert kernel.read_text().count(mutant["find"]) == 1
            kernel.write_text(kernel.read_text().replace(mutant["find"], mutant["replace"]))
    # The checks must do without the sanitizer's help.
    outcomes = results(tmp_path, "--no-sanitize", code=1)
    assert {r["job"] for r in outcomes if r["status"] == "failed"} == {r["job"] for r in outcomes}


def test_the_schema_takes_every_example_and_no_misspelt_key():
    validator = jsonschema.Draft202012Validator(json.loads(clrun("--schema")))
    for job in [*JOBS, *(ROOT / "tests/cli/cases/real").glob("*.json")]:
        validator.validate(json.loads(re.sub(r"(?m)^\s*//.*", "", job.read_text())))
    assert not validator.is_valid({"buffers": {"x": {"type": "float", "size": 1}}})


def test_a_chaotic_loop_may_end_later_than_its_reference():
    clrun(ROOT / "jobs/mandelbrot.json", "--set", "width=256", "--set", "height=256", "--set", "limit=120")
