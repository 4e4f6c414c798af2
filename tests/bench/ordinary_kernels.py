"""The benchmark of verdicts: ordinary kernels with right variants and realistic faults.

Each table of ordinary/*.toml is a job whose buffers are floats unless it says otherwise. It also has:

    numpy    the function `reference`, which takes the place of `expect`
    right    by name, edits of `code` that keep it right: old text, new text, old text, new text and so on
    wrong    by name, edits that make it wrong on the job's data

The kernel as written and the same under fast math count as right variants too.
"""

import json
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

REFERENCES = ("expression", "NumPy")


@dataclass
class Variant:
    kernel: str
    name: str
    is_right: bool
    reference: str
    job: Path


def edited(code: str, edits: list[str]) -> str:
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        if old not in code:
            raise ValueError(f"there is no '{old}' in {code}")
        code = code.replace(old, new)
    return code


def write_variants(kernel: str, table: dict[str, Any], folder: Path) -> Iterator[Variant]:
    right, wrong, expect, code = (table.pop(key) for key in ("right", "wrong", "expect", "code"))
    (folder / f"{kernel}.py").write_text(f"import math\nimport numpy as np\n{table.pop('numpy')}")
    table["buffers"] = {name: {"type": "float"} | buffer for name, buffer in table["buffers"].items()}
    references: list[dict[str, Any]] = [{"expect": expect}, {"reference": {"python": f"{kernel}.py:reference"}}]
    for number, (name, edits) in enumerate(({"as written": [], "fast math": []} | right | wrong).items()):
        program = {"code": edited(code, edits), "options": ["-cl-fast-relaxed-math"] if name == "fast math" else []}
        for reference, keys in zip(REFERENCES, references, strict=True):
            job = folder / f"{kernel}-{number}-{reference}.json"
            job.write_text(json.dumps(table | program | keys, indent=1))
            yield Variant(kernel, name, name not in wrong, reference, job)


def write_all(folder: Path) -> list[Variant]:
    """Writes a job for each variant and each kind of reference."""
    return [variant
            for file in sorted(Path(__file__).with_name("ordinary").glob("*.toml"))
            for kernel, table in tomllib.loads(file.read_text()).items()
            for variant in write_variants(kernel, table, folder)]
