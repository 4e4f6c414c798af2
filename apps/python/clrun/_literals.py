"""Finds where a string stands in the user's Python files."""

from __future__ import annotations

import ast
import difflib
import functools
import linecache
import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from ._names import Names

OPENING = re.compile(r"""\s*(?:[rRfFuU]{0,2}(?:\"""|'''|"|'))?""")
PLACEHOLDER = re.compile(r"(?<!\{)\{[^{};\s]*\}|%(?:\(\w+\))?[sd]|\$\w+")


class Place(NamedTuple):
    file: str
    line: int
    column: int


@functools.lru_cache(maxsize=4096)
def key_of(line: str) -> str:
    """What a line has in common with its spelling in a literal."""
    return re.sub(r"([{}])\1+", r"\1", re.sub(r"""[\s"'\\]""", "", line))


def pairs_in(pieces: Iterable[str]) -> set[tuple[str, str]]:
    """The pairs of neighbouring tokens."""
    rows = (re.findall(r"\w+|[^\w\s\"'\\{}]", piece) for piece in pieces)
    return {pair for tokens in rows for pair in zip(tokens, tokens[1:])}


def fixed_pairs(template: str) -> set[tuple[str, str]]:
    return pairs_in(PLACEHOLDER.sub("\n", template).split("\n"))


class Literal:
    def __init__(self, file: PythonFile, node: ast.expr) -> None:
        self.file = file
        self.first, self.last = node.lineno, node.end_lineno or node.lineno
        self.node = node

    @functools.cached_property
    def lines(self) -> list[tuple[str, Place]]:
        """The lines of its value that are not blank, as they are spelt, each with the place of its first character."""
        lines = []
        is_raw = "r" in self.file.lines[self.first - 1][self.file.place_of(self.node).column - 1:][:2].split('"')[0]
        for number in range(self.first, self.last + 1):
            spelt = self.file.lines[number - 1].encode()[:self.node.end_col_offset if number == self.last else None]
            text = spelt.decode()
            start = self.file.place_of(self.node).column - 1 if number == self.first else 0
            opening = OPENING.match(text, start)
            pieces = re.compile(r".+" if is_raw else r"(?:\\[^n]|[^\\])+(?:\\n)?|\\n")
            for piece in pieces.finditer(text, opening.end() if opening else start):
                line = piece[0] if is_raw else piece[0].removesuffix("\\n")
                if key_of(line):
                    column = piece.start() + len(line) - len(line.lstrip()) + 1
                    lines.append((line, Place(self.file.name, number, column)))
        return lines

    @functools.cached_property
    def pairs(self) -> set[tuple[str, str]]:
        """Those of its fixed parts, if it looks like kernel code."""
        text = "\n".join(line for line, _ in self.lines)
        return fixed_pairs(text) if re.search(r";|\{\s|#\w", text) else set()

    def places_of(self, lines: dict[int, str]) -> dict[int, Place]:
        """Where those of some numbered lines start that this has, or has in another form."""
        own = [key_of(line) for line, _ in self.lines]
        theirs = [key_of(line) for line in lines.values()]
        blocks = difflib.SequenceMatcher(None, theirs, own, autojunk=False).get_opcodes()
        numbers = list(lines)
        places = {}
        for _, first, end, own_first, own_end in blocks:
            block, spelt = numbers[first:end], self.lines[own_first:own_end]
            if block and len(block) != len(spelt):
                # Other lines lie among them, so each goes by its own likeness.
                spelt = [each for each in spelt if fixed_pairs(each[0]) & pairs_in(lines[number] for number in block)]
                block = [max(block, key=lambda number: len(fixed_pairs(line) & pairs_in([lines[number]])))
                         for line, _ in spelt]
            for number, (_, place) in zip(block, spelt):
                indent = len(lines[number]) - len(lines[number].lstrip())
                places[number] = place._replace(column=max(place.column - indent, 1))
        return places


class PythonFile:
    def __init__(self, path: str, lines: list[str]) -> None:
        self.path = path
        self.lines = lines
        self.literals: dict[ast.AST, Literal] = {}
        self.with_value: dict[str, list[Literal]] = {}
        self.calls: dict[int, list[ast.Call]] = {}  # By each of their lines.
        try:
            nodes: list[ast.AST] = [ast.parse("".join(lines))]
        except (SyntaxError, ValueError):
            nodes = []
        self.names = Names(nodes)
        for node in nodes:
            if isinstance(node, ast.JoinedStr):
                self.literals[node] = Literal(self, node)
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                self.literals[node] = Literal(self, node)
                self.with_value.setdefault(node.value, []).append(self.literals[node])
            else:
                nodes += ast.iter_child_nodes(node)
            if isinstance(node, ast.Call):
                for line in range(node.lineno, (node.end_lineno or 0) + 1):
                    self.calls.setdefault(line, []).append(node)
        self.name = path.removeprefix(os.path.join(os.getcwd(), ""))

    def place_of(self, node: ast.expr | ast.keyword) -> Place:
        return Place(self.name, node.lineno, len(self.lines[node.lineno - 1].encode()[:node.col_offset].decode()) + 1)


files: dict[tuple[str, str], PythonFile] = {}


def python_file(path: str) -> PythonFile:
    """A file, or a notebook's cell. It is read again if it has changed."""
    linecache.checkcache(path)
    lines = linecache.getlines(path)
    key = path, os.getcwd()
    if key not in files or files[key].lines != lines:
        files[key] = PythonFile(path, lines)
    return files[key]
