"""What comes of a call."""

from __future__ import annotations

import functools
import html
import json
import os
import re
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ._arrays import Array
from ._call_site import CallSite
from ._job import Job
from ._job_file import write_job
from ._reference_server import Json

PAINTED = re.compile("\033\\[([\\d;]+)m(.*?)\033\\[0m", re.DOTALL)
STYLES = {"1": "font-weight:bold", "2": "opacity:.65", "32": "color:#1a9850", "33": "color:#b8860b",
          "1;31": "color:#d73027;font-weight:bold"}


class Result:
    """The verdict on a call, which is true if it has passed. `result["y"]` is a buffer as the last case has left it."""

    def __init__(self, answer: Json, buffers: dict[str, Array | None], job: Job | None, site: CallSite | None,
                 words: list[str]) -> None:
        self.status: str = answer["status"]
        """As the command line has it: "passed", "failed", "inconclusive", "build_error", and so on."""
        self._report: str = answer["report"]
        self._buffers, self._job, self._words = buffers, job, words
        self._called_in, self._code_folder = os.getcwd(), site.folder if site else ""
        self._painted: str = answer["text"].rstrip()
        # clrun has taken the place of the call for the name of a job file.
        if job and site:
            repeat = re.compile(f"; to repeat: clrun '?(?:\\./)?{re.escape(site.name)}'?(.*)")
            self._painted = repeat.sub(lambda match: self._advice(shlex.split(match[1])), self._painted)

    def _advice(self, options: list[str]) -> str:
        if "--fuzz" in self._words and options:
            return f"; to repeat, in place of fuzz: flags={options}"
        return f"; to see why, add explain={options[-1]!r}" if options[-2:-1] == ["--explain"] else ""

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    @property
    def text(self) -> str:
        """What the command line would print."""
        return PAINTED.sub(r"\2", self._painted)

    @functools.cached_property
    def report(self) -> dict[str, Any]:
        """The JSON report."""
        report: dict[str, Any] = json.loads(self._report)
        return report

    @property
    def seconds(self) -> float | None:
        """With `bench`, the median time of the last case. With `tune`, that of the best variant."""
        timed = [tuning.get("seconds") for tuning in self.report.get("best", [])]
        timed = timed or [case.get("bench", {}).get("timing", {}).get("median") for case in self.report["results"]]
        return timed[-1] if timed else None

    @property
    def best(self) -> dict[str, Any] | None:
        """With `tune`, the params of the best variant."""
        return next((tuning.get("params") for tuning in self.report.get("best", [])), None)

    def __bool__(self) -> bool:
        return self.passed

    def __iter__(self) -> Iterator[str]:
        return iter(self._buffers)

    def __getitem__(self, name: str) -> Array:
        if self._job is None or name not in self._buffers:
            raise KeyError(f"{name}: the buffers are {', '.join(self._buffers)}" if self._buffers else
                           f"{name}: no buffer has come back, and the status is {self.status}")
        array = self._buffers[name]
        if array is None:
            return self._job.inputs[name].copy()
        return self._job.forms[name].of(array) if name in self._job.forms else array

    def write_job(self, path: str | os.PathLike[str]) -> str:
        """Writes the call as a job file, with its arrays beside it. Returns the command that runs that."""
        if self._job is None:
            raise ValueError("the call has run a job file")
        file = Path(path) if os.fspath(path).lower().endswith(".json") else Path(path) / "job.json"
        write_job(self._job, file, self._called_in, self._code_folder)
        job = os.fspath(file)
        return shlex.join(["clrun", "./" + job if job.startswith("-") else job, *self._words])

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        def span(match: re.Match[str]) -> str:
            return f'<span style="{STYLES.get(match[1], "")}">{match[2]}</span>'
        return f'<pre style="white-space:pre;overflow-x:auto">{PAINTED.sub(span, html.escape(self._painted))}</pre>'


class CheckFailed(AssertionError):
    """A call has not passed. Its text is the diagnosis."""

    result: Result

    def __reduce__(self) -> tuple[Any, ...]:
        # Another process gets the text alone.
        return CheckFailed, self.args


CheckFailed.__module__ = "clrun"


def failure_for(result: Result) -> CheckFailed:
    kind: Callable[[str], CheckFailed] = CheckFailed
    if result.status == "skipped":
        import unittest
        # Test runners then skip the test, as clrun has the case.
        kind = type("CheckSkipped", (CheckFailed, unittest.SkipTest), {"__module__": "clrun"})
    failure = kind(result.text)
    failure.result = result
    return failure
