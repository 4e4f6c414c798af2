"""run() and check()."""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ParamSpec

from ._call_site import CallSite
from ._job import Extents, Job, Source
from ._job_text import JobText
from ._reference_server import Json
from ._result import Result, failure_for
from ._server import servers

Parameters = ParamSpec("Parameters")
# For every call, before its own. The pytest plugin sets them.
common_flags: list[str] = []


def words_for(options: dict[str, Any]) -> list[str]:
    words = []
    for name, value in options.items():
        if value is True or isinstance(value, Mapping):
            words.append(f"--{name}")
        elif value is not None and value is not False:
            words += [f"--{name}={each}" for each in (value if isinstance(value, (list, tuple)) else [value])]
    return words


def run_file(path: Source, words: Sequence[str] = ()) -> Result:
    answer, _ = servers.call({"words": [*common_flags, *words, os.path.join(".", os.path.relpath(path))]}, {}, None)
    return Result(answer, {}, None, None, [])


def run(source: Source | Sequence[Source] | None = None,
        args: Mapping[str, object] | Sequence[object] | None = None, *,
        global_size: Extents | None = None,
        local_size: Extents | None = None,
        global_offset: Extents | None = None,
        kernel: str | None = None,
        expect: str | Mapping[str, object] | Sequence[str | Mapping[str, object]] | None = None,
        reference: Callable[..., object] | object = None,
        device: str | int | None = None,
        host: str | Sequence[str] | None = None,
        bench: bool = False,
        tune: bool | Mapping[str, Sequence[object]] = False,
        fuzz: bool | Mapping[str, object] = False,
        mutate: bool = False,
        budget: int | str | None = None,
        explain: str | Sequence[str] | None = None,
        profile: bool | str = False,
        sanitize: bool | Mapping[str, object] | None = None,
        validate: bool = False,
        flags: Sequence[str] = (),
        **keys: Any) -> Result:
    """Builds a kernel, runs it, checks it, and returns the result whatever it is.

    `source` is code or a path. `args` has arrays, numbers and `Output`s by the names of the kernel's parameters. The
    result is held against `expect`, such as "y[i] = 2 * x[i]", or against a `reference`: a callable, or arrays. `flags`
    are more options of the command line, and `keys` more keys of a job.
    """
    if isinstance(flags, str):
        raise TypeError(f"flags is a list of words, such as {flags.split()}")
    if args and global_size is None and not {"global", "steps", "extends"} & set(keys) and ".json" not in str(source):
        raise TypeError("a launch needs global_size, the number of work-items")
    given: dict[str, Json] = {"kernel": kernel, "global": global_size, "local": local_size, "offset": global_offset,
                              "expect": expect, "reference": reference}
    given |= {name: value for name, value in (("tune", tune), ("fuzz", fuzz), ("sanitize", sanitize))
              if isinstance(value, Mapping)}
    words = [*common_flags, *words_for({
        "device": device, "host": host, "bench": bench, "tune": tune, "fuzz": fuzz, "mutate": mutate, "budget": budget,
        "explain": explain, "profile": profile, "sanitize": sanitize is True, "no-sanitize": sanitize is False,
        "validate": validate}), *flags]
    site = CallSite()
    with contextlib.closing(Job()) as job:
        job.describe(source, {} if args is None else args,
                     keys | {key: value for key, value in given.items() if value is not None})
        text = JobText(job.keys, site)
        call = {"words": words, "job": {"path": site.name, "text": text.text, "parts": text.parts}}
        answer, buffers = servers.call(call, job.files, job.function)
    return Result(answer, buffers, job, site, words)


def raising(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    @functools.wraps(function, assigned=())
    def check(*args: Parameters.args, **keys: Parameters.kwargs) -> Result:
        """Like `run`, but raises `CheckFailed` unless the kernel has passed."""
        __tracebackhide__ = True
        result = function(*args, **keys)
        if not result.passed:
            raise failure_for(result)
        return result
    return check


check = raising(run)
