"""Writes a call out as a job for the command line."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path

import numpy as np

from ._arrays import Array, numbers_of
from ._job import InMemory, Job
from ._reference_server import Json

PATH_KEYS = {"source", "include", "extends", "file", "files", "save", "c", "python"}
# The keys of these are the user's own names.
NAMED = {"params", "defines", "args", "structs", "functions", "sweep", "tune", "fuzz", "expr", "fill", "expect"}


def write_job(job: Job, path: Path, called_in: str, code_folder: str) -> None:
    """The job's paths start at `called_in`, and its code finds headers in `code_folder` too."""
    arrays: dict[Path, Array] = {}

    def file_for(name: str, array: Array) -> str:
        file = path.with_name(f"{path.stem}.{re.sub('[<>/]', '', name)}")
        arrays[file] = array.view(numbers_of(array.dtype))
        return file.name

    def moved(paths: Json) -> Json:
        if isinstance(paths, dict):
            return {name: moved(each) for name, each in paths.items()}
        if isinstance(paths, list):
            return list(map(moved, paths))
        if isinstance(paths, InMemory):
            return file_for(paths, job.arrays[paths])
        return os.path.relpath(os.path.join(called_in, paths), path.parent.resolve())

    def rewritten(value: Json, key: str = "") -> Json:
        if key in PATH_KEYS:
            return moved(value)
        if key == "code" and isinstance(value, list):
            return "\n".join(value).split("\n")
        if key == "buffers":
            return {name: rewritten(buffer) for name, buffer in value.items()}
        if isinstance(value, list) and key not in NAMED:
            return list(map(rewritten, value))
        if isinstance(value, dict) and key not in NAMED:
            return {name: rewritten(item, name) for name, item in value.items()}
        return value

    keys = dict(job.keys)
    if any("include" in code for code in keys.get("code", ())):
        given = keys.get("include", [])
        keys["include"] = [code_folder, *([given] if isinstance(given, str) else given), called_in]
    keys = rewritten(keys)
    if job.function:
        if job.function.results_vary:
            raise ValueError("the reference's results differ from case to case, and a job stores those of only one")
        del keys["reference"]
        keys["description"] = "Stored results stand for a Python reference, and may get a wider tolerance than it did."
        if job.function.results:
            keys["reference"] = {"files": {name: file_for(f"{name}.expected.npy", array)
                                           for name, array in job.function.results.items()}}
    for file in (path, *arrays):
        if os.path.lexists(file):
            raise FileExistsError(f"{file} is there already, and is not written over")
    path.parent.mkdir(parents=True, exist_ok=True)
    for file, array in arrays.items():
        np.save(file, array)
    path.write_text(json.dumps(keys, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
