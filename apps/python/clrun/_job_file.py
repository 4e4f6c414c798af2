"""Writes a call out as a job for the command line."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path

import numpy as np

from ._arrays import Array, numbers_of
from ._job import Code, InMemory, Job, Json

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

    def rewritten(value: Json, is_path: bool = False, has_paths: bool = True) -> Json:
        if isinstance(value, InMemory):
            return file_for(value, job.arrays[value])
        if isinstance(value, dict):
            return {key: rewritten(item, has_paths and (key in PATH_KEYS or is_path) and (
                key == "files" or not isinstance(item, dict)), has_paths and key not in NAMED)
                for key, item in value.items()}
        if isinstance(value, list):
            lines = [item.split("\n") if isinstance(item, Code) else [item] for item in value]
            return [rewritten(item, is_path, has_paths) for items in lines for item in items]
        if isinstance(value, str) and is_path:
            return os.path.relpath(os.path.join(called_in, value), path.parent.resolve())
        return value

    keys = dict(job.keys)
    if any("include" in code for code in keys.get("code", ())):
        given = keys.get("include", [])
        keys["include"] = [code_folder, *([given] if isinstance(given, str) else given), called_in]
    keys = rewritten(keys)
    if job.function:
        del keys["reference"]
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
