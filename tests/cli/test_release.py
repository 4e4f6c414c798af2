"""What users stored with each release must go on working. The reports and captures in tests/releases were written by
that release, in its folder, and neither they nor its jobs are ever edited."""

import json
import shutil

import pytest
from conftest import ROOT, clrun, results

pytestmark = pytest.mark.parametrize("release", sorted((ROOT / "tests/releases").iterdir()), ids=lambda path: path.name)


def stored(release, name):
    return json.loads((release / f"reports/{name}.json").read_text())


def assert_holds(new, old):
    """Every value of `old` is in `new`, in the same place."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert_holds(new[key], value)
    elif isinstance(old, list):
        for pair in zip(new, old, strict=True):
            assert_holds(*pair)
    else:
        assert new == old


def verdicts(outcomes):
    return [(r["job"], r["params"], r["status"], [(c["compared"], c["wrong"]) for c in r["checks"]]) for r in outcomes]


def test_its_jobs_pass(release):
    clrun("--validate", cwd=release, says=" 0 failed")


def test_its_reports_open_whole(release):
    for name in {report.stem for report in release.glob("reports/*.json")} - {"shard1", "shard2"}:
        merged = clrun("--merge", f"reports/{name}.json", "--json", cwd=release, code=3 if name == "suite" else 0)
        assert_holds(json.loads(merged), stored(release, name))


def test_the_same_command_gives_the_same_verdicts(release):
    assert verdicts(results("faulty", "jobs/square.json", cwd=release, code=3)) == verdicts(
        stored(release, "suite")["results"])


def test_an_old_shard_merges_with_a_new_one(release, tmp_path):
    clrun("faulty", "jobs/square.json", "--shard", "2/2", "--report", tmp_path / "new.json", cwd=release, code=None)
    for second in ("reports/shard2.json", tmp_path / "new.json"):
        merged = results("--merge", "reports/shard1.json", second, cwd=release, code=3)
        assert verdicts(merged) == verdicts(stored(release, "suite")["results"])


def test_a_baseline_is_compared_with(release, save):
    baseline = stored(release, "baseline")
    device = results("jobs/vector_add.json", cwd=release)[0]["device"]
    for result in baseline["results"]:
        result["device"] = device
    clrun("jobs/vector_add.json", "--baseline", save(baseline), "--max-slowdown", "1000000%", cwd=release,
          says="% against")


def test_a_capture_says_that_it_runs_a_copy_and_can_be_accepted(release, tmp_path):
    if not (release / "jobs/trace").exists():
        pytest.skip("it had no captures")
    trace = shutil.copytree(release, tmp_path / "all") / "jobs/trace"
    clrun(trace, says="it runs a copy")
    source = next(trace.glob("kernels/push*.cl"))
    source.write_text(source.read_text().replace("+=", "-=", 1))
    clrun(trace, "--accept", says=["1 passed, 1 failed", "2 passed, 0 failed"])
