"""Jobs whose leading comments say what must happen: `exit`, `flags`, and patterns that the output `says` or
`never` says."""

import re
import shlex

import pytest
from conftest import ROOT, clrun


@pytest.mark.parametrize("case", sorted((ROOT / "tests/cli/cases").rglob("*.json")), ids=lambda case: case.stem)
def test_case(case):
    notes = re.findall(r"(?m)^// (exit|flags|says|never): (.*)$", case.read_text())
    output = clrun(*shlex.split(dict(notes).get("flags", "")), case, code=int(dict(notes).get("exit", 0)))
    for key, pattern in notes:
        if key in ("says", "never"):
            assert bool(re.search(pattern, output.replace(case.stem, "CASE"), re.I)) == (key == "says"), output
