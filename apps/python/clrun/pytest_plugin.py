"""Collects job files as tests, and gives pytest options for all of clrun's calls."""

from __future__ import annotations

import itertools
import json
import os
import re
import shlex
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

import clrun

PROGRAM_KEYS = {"source", "code", "extends"}
WORK_KEYS = {"global", "buffers", "expect", "sweep", "defines"}
STRING_OR_COMMENT = re.compile(r'''("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/''', re.DOTALL)
LARGEST_JOB = 16 << 20


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("clrun")
    group.addoption("--clrun-device", metavar="DEVICE", help="cpu, gpu, all, an index or part of a name")
    group.addoption("--clrun-flags", metavar="TEXT", default="",
                    help="options for every call and job, such as --validate")
    group.addoption("--clrun-write-failed", metavar="FOLDER", type=os.path.abspath,
                    help="write each call that fails a test as a job")


def pytest_configure(config: pytest.Config) -> None:
    if device := config.getoption("clrun_device"):
        patch = pytest.MonkeyPatch()
        patch.setenv("CLRUN_DEVICE", device)
        config.add_cleanup(patch.undo)
    if flags := shlex.split(config.getoption("clrun_flags")):
        from ._call import common_flags
        common_flags[:] = flags
        config.add_cleanup(common_flags.clear)


def keys_in(text: str) -> set[str]:
    """A file's own keys. A job that is broken must fail and not go unnoticed, so there any key counts."""
    try:
        value = json.loads(STRING_OR_COMMENT.sub(r"\1", text))
    except (ValueError, RecursionError):
        return set(re.findall(r'"(\w+)"\s*:', text))
    return set(value) if isinstance(value, dict) else set()


def is_job(path: Path, session: pytest.Session) -> bool:
    """As on the command line, a name that starts with _ or . is for jobs to extend."""
    if session.isinitpath(path):
        return True
    below = itertools.takewhile(lambda each: not session.isinitpath(each) and each != session.path,
                                [path, *path.parents])
    if any(each.name.startswith(("_", ".")) for each in below) or path.stat().st_size > LARGEST_JOB:
        return False
    keys = keys_in(path.read_text(encoding="utf-8-sig", errors="replace"))
    has_work = keys & WORK_KEYS or {"extends", "params"} <= keys
    return bool(keys & PROGRAM_KEYS and (has_work or path.parent.name == "jobs"))


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix.lower() != ".json" or not is_job(file_path, parent.session):
        return None
    file: pytest.Collector = JobFile.from_parent(parent, path=file_path)
    return file


class JobFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        # Some of a verdict rests on all cases of a job together, so they are one test.
        yield JobItem.from_parent(self, name=self.path.stem)


class JobItem(pytest.Item):
    def runtest(self) -> None:
        from ._call import run_file
        result = run_file(self.path)
        if result.status == "skipped":
            pytest.skip(result.text)
        if not result.passed:
            pytest.fail(result.text, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.path.name


@pytest.hookimpl(hookwrapper=True)  # type: ignore[misc]
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
    report = (yield).get_result()
    folder = item.config.getoption("clrun_write_failed")
    if not (folder and report.failed and call.excinfo and isinstance(call.excinfo.value, clrun.CheckFailed)
            and hasattr(call.excinfo.value, "result")):
        return
    name = re.sub(r"\W+", "-", item.nodeid).strip("-")[-100:]
    for number in itertools.count(1):
        own = Path(folder, name if number == 1 else f"{name}-{number}")
        try:
            own.mkdir(parents=True)
        except FileExistsError:
            continue
        try:
            report.sections.append(("to repeat", call.excinfo.value.result.write_job(own)))
        except ValueError as error:
            own.rmdir()
            report.sections.append(("no job was written", str(error)))
        return
