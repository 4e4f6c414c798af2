"""Says where the parts of a call were written, so that clrun's messages can point there."""

from __future__ import annotations

import ast
import functools
import linecache
import os
import sys
from types import FrameType
from typing import Any

from ._literals import Literal, Place, PythonFile, key_of, pairs_in, python_file
from ._program import FOLDER
from ._reference_server import is_users

# How much of a literal must be in a source for it to count as what that was made from.
LEAST_SHARE = 0.5


def other_files() -> list[PythonFile]:
    """The user's modules and a notebook's cells, if they may hold a kernel."""
    modules = [vars(module).get("__file__") for module in list(sys.modules.values()) if hasattr(module, "__dict__")]
    # A cell has lines, but no time at which its file has changed.
    entries: dict[str, Any] = dict(linecache.cache)
    cells = [path for path, entry in entries.items() if entry[1:2] == (None,)]
    paths = [path for path in modules + cells[::-1]
             if isinstance(path, str) and is_users(path) and not path.startswith(FOLDER)]
    return [python_file(path) for path in paths if "kernel" in "".join(linecache.getlines(path))]


class CallSite:
    """The user's code that is calling clrun now."""

    def __init__(self) -> None:
        frames: list[FrameType] = []
        frame: FrameType | None = sys._getframe()
        while frame is not None:
            path = frame.f_code.co_filename
            # The call itself counts wherever it is written.
            if (is_users(path) or not frames) and not path.startswith(FOLDER + os.sep):
                frames.append(frame)
            frame = frame.f_back
        # The lines of the call in each of those, from the innermost.
        self.spans: list[tuple[PythonFile, int, int]] = []
        self.calls: list[tuple[PythonFile, ast.Call]] = []
        self.keywords: dict[str, Place] = {}
        for frame in frames:
            file, line = python_file(frame.f_code.co_filename), frame.f_lineno
            calls = file.calls.get(line, [])
            named = [call for call in calls
                     if getattr(call.func, "attr", getattr(call.func, "id", "")) in ("check", "run")]
            call = next(iter(named + calls), None)
            if not self.spans:
                self.note_call(file, line, call)
            self.calls += [(file, call)] if call else []
            self.spans.append((file, call.lineno, call.end_lineno or line) if call else (file, line, line))
        self.name = f"{os.path.basename(self.place.file)}:{self.place.line}"

    def note_call(self, file: PythonFile, line: int, call: ast.Call | None) -> None:
        self.place = file.place_of(call) if call else Place(file.name, line, 1)
        self.folder = os.path.dirname(os.path.abspath(file.path))
        if call:
            self.keywords = dict(zip(("source", "args"), map(file.place_of, call.args)))
            self.keywords |= {keyword.arg: file.place_of(keyword.value) for keyword in call.keywords if keyword.arg}

    def distance_to(self, literal: Literal) -> int:
        """In lines. What a call uses is mostly written before it."""
        return min((max(first - literal.last, 100 * (literal.first - last), 0)
                    for file, first, last in self.spans if file is literal.file), default=sys.maxsize)

    def literal_for(self, text: str) -> Literal | None:
        same = [literal for file, _, _ in self.spans for literal in file.with_value.get(text, ())]
        return min(same, key=self.distance_to) if same else None

    def place_of(self, text: str, anywhere: bool) -> Place | None:
        """Where a string of one line starts, if it is written in the call, or else `anywhere` in its files."""
        literal = self.literal_for(text)
        if literal is None or not literal.lines or not (anywhere or self.distance_to(literal) == 0):
            return None
        return literal.lines[0][1]

    @functools.cached_property
    def ingredients(self) -> list[Literal]:
        """The literals that the calls on the stack lead to by their names."""
        elsewhere = other_files()
        nodes: list[tuple[PythonFile, ast.AST]] = [
            (file, part) for file, call in self.calls for part in (*call.args, *call.keywords)]
        seen = set()
        for file, node in nodes:
            if node in seen:
                continue
            seen.add(node)
            nodes += [(file, child) for child in ast.iter_child_nodes(node)]
            if isinstance(node, (ast.Name, ast.Attribute)):
                name = node.id if isinstance(node, ast.Name) else node.attr
                nodes += [(file, value) for value in file.names.values_of(name, node.lineno)] or [
                    (other, value) for other in elsewhere for value in other.names.values_of(name, 0)]
        return [file.literals[node] for file, node in dict.fromkeys(nodes) if node in file.literals]

    def likeliest(self, lines: list[str]) -> Literal | None:
        """The literal that some lines come from, by formatting, joining or replacing."""
        pairs = pairs_in(lines)
        scores = {literal: (shared / len(literal.pairs), shared, -self.distance_to(literal))
                  for literal in self.ingredients
                  if (shared := len(literal.pairs & pairs)) >= max(LEAST_SHARE * len(literal.pairs), 2)}
        return max(scores, key=scores.__getitem__) if scores else None

    def places_of_lines(self, code: str) -> list[Place]:
        lines = code.split("\n")
        left = {number: line for number, line in enumerate(lines) if key_of(line)}
        found: dict[int, Place] = {}
        same = {literal for file, _, _ in self.spans for literal in file.with_value.get(code, ())}
        literal = same.pop() if len(same) == 1 else None
        while left and (literal := literal or self.likeliest(list(left.values())) or self.literal_for(code)):
            if not (placed := literal.places_of(left)):
                break
            found |= placed
            left, literal = {number: line for number, line in left.items() if number not in placed}, None
        if not found:
            return [Place(f"<source of {self.name}>", number + 1, 1) for number in range(len(lines))]
        places = [found[min(found)]]
        for number in range(len(lines)):
            places.append(found.get(number, places[-1]))
        return places[1:]
