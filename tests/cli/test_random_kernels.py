"""Random references, each written out as a kernel in several right ways and some wrong ones."""

import sys

import pytest
from conftest import ROOT, UNSANITIZED, results

sys.path.insert(0, str(ROOT / "tests/bench"))
import random_kernels  # noqa: E402

pytestmark = UNSANITIZED


@pytest.mark.parametrize("real, seeds, where", [
    ("float", range(0, 12), "host"), ("float", range(12, 24), "host"), ("double", range(24, 32), "host"),
    ("float", range(0, 3), "device"), ("double", range(24, 25), "device"),
])
def test_right_kernels_pass_and_wrong_ones_do_not(save, real, seeds, where):
    (result,) = results(save(random_kernels.job(seeds, 20_000, real)), "--check-on", where, code=None)
    # Some random references are chaotic.
    assert result["status"] in ("passed", "inconclusive")
    right = result["checks"]
    assert {check["checked_on"] for check in right} == {where}
    assert len(right) == 4 * len(seeds)

    job = save(random_kernels.job(seeds, 1000, real, wrong=True))
    wrong = results(job, "--check-on", where, code=1)[0]["checks"]
    rows = 1 + len(random_kernels.SCALES)
    for check in wrong[::rows] + wrong[rows - 1::rows]:
        assert not check["passed"] or check.get("undecided") or check.get("weakness"), check["that"]
