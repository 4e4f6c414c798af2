"""Many cases at once: order, reports, shards, clusters and --watch."""

import json
import os
import subprocess
from xml.etree import ElementTree

import pytest
from conftest import BUILD, CLRUN, UNSANITIZED, clrun, copy_job, results

pytestmark = UNSANITIZED

# The sanitizer cannot see it.
CRASH = "__builtin_trap();"


@pytest.fixture
def suite(save):
    save(copy_job(sweep={"n": [8, 16, 24, 32, 40]}, local=8), "a.json")
    save(copy_job("y[i] = 0;"), "b|<&>.json")
    save(copy_job(CRASH), "c.json")
    save(copy_job(requires="cl_no_such"), "d.json")
    return save("{,}", "e.json").parent


def verdicts(outcomes):
    return [(result["job"], result["params"], result["status"]) for result in outcomes]


def test_workers_shards_and_ranks_agree(suite, tmp_path):
    alone = verdicts(results(suite, code=4))
    assert [status for _, _, status in alone] == ["passed"] * 5 + ["failed", "crashed", "skipped", "invalid"]
    assert verdicts(results(suite, "-j", 3, code=4)) == alone
    assert verdicts(results(suite, "--filter", "a.json n=2")) == alone[2:3]

    shards = [tmp_path / f"{shard}.json" for shard in (1, 2, 3)]
    for shard, code in zip(shards, (4, 0, 2)):
        clrun(suite, "--shard", f"{shard.stem}/3", "--report", shard, code=code)
    assert verdicts(results("--merge", *reversed(shards), code=4)) == alone
    clrun("--merge", *shards[:2], code=2, says="shard 3/3 is missing")

    ranks = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", 3, BUILD / "clrun-mpi"]
    clrun(suite, "--report", tmp_path / "mpi.json", program=ranks, code=4)
    assert verdicts(json.loads((tmp_path / "mpi.json").read_text())["results"]) == alone
    # The ranks of a host take different devices, whose times are never compared.
    clrun(suite / "a.json", "--tune", "--budget", 2, "--no-cache", "--report", tmp_path / "mpi.json", program=ranks,
          env={"POCL_DEVICES": "basic pthread"})
    assert len({best["device"] for best in json.loads((tmp_path / "mpi.json").read_text())["best"]}) == 2


def test_reports_and_annotations(suite, tmp_path):
    output = clrun(".", "--report", tmp_path / "r.xml", "--report", tmp_path / "r.md", cwd=suite, code=4,
                   env={"GITHUB_ACTIONS": "true"}, says=["::error file=e.json,line=1,col=", "::error file=c.json"])
    assert output.splitlines()[-4] == "5 passed, 3 failed, 1 skipped"
    junit = ElementTree.parse(tmp_path / "r.xml").getroot()
    assert [junit.get(name) for name in ("tests", "failures", "errors")] == ["9", "1", "2"]
    assert junit.find(".//failure/..").get("name") == "b|<&>.json"
    assert "| b\\|&#60;&#38;&#62;.json |" in (tmp_path / "r.md").read_text()


def test_watch_follows_jobs_and_headers(save):
    save("#define SCALE 1", "scale.h")
    job = save(copy_job('\n#include "scale.h"\ny[i] = SCALE * x[i];'))
    with subprocess.Popen(["timeout", "120", CLRUN, "--watch", job], stdout=subprocess.PIPE, text=True) as process:
        def verdict():
            return next(line for line in process.stdout if line.startswith(("passed", "failed", "invalid")))[:6]
        try:
            assert verdict() == "passed"
            next(line for line in process.stdout if line.startswith("watching"))
            os.replace(save("#define SCALE 2", "scale.h~"), job.parent / "scale.h")
            assert verdict() == "failed"
            save("{")
            assert verdict() == "invali"
            save(copy_job())
            assert verdict() == "passed"
        finally:
            process.terminate()
