"""Follows the names in a Python file back to what they were made from, without running anything."""

from __future__ import annotations

import ast
import functools
from collections.abc import Iterable, Iterator

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def names_in(node: ast.AST) -> Iterator[str]:
    for part in ast.walk(node):
        if isinstance(part, (ast.Name, ast.Attribute)):
            yield part.id if isinstance(part, ast.Name) else part.attr


def bindings_in(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    """The names that one statement gives a value, each with what that is made from."""
    if isinstance(node, (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.NamedExpr)) and node.value:
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        yield from ((name, node.value) for target in targets for name in names_in(target))
    elif isinstance(node, (ast.For, ast.comprehension)):
        yield from ((name, node.iter) for name in names_in(node.target))
    elif isinstance(node, FUNCTIONS):
        yield node.name, node


class Names:
    def __init__(self, modules: Iterable[ast.AST]) -> None:
        self.modules = list(modules)

    @functools.cached_property
    def scopes(self) -> list[tuple[range, dict[str, list[ast.AST]]]]:
        """The lines of the module and of each function, from the outermost, with the names that it binds."""
        scopes: list[tuple[range, dict[str, list[ast.AST]]]] = []
        owners = list(self.modules)
        for owner in owners:
            bound: dict[str, list[ast.AST]] = {}
            nodes = list(ast.iter_child_nodes(owner))
            for node in nodes:
                for name, value in bindings_in(node):
                    bound.setdefault(name, []).append(value)
                if isinstance(node, FUNCTIONS):
                    owners.append(node)
                else:
                    nodes += ast.iter_child_nodes(node)
            lines = range(1 << 30)
            if isinstance(owner, FUNCTIONS):
                lines = range(owner.lineno, (owner.end_lineno or 0) + 1)
                # An argument may come from parametrize, or from a fixture of its name.
                for argument in owner.args.args:
                    outer = scopes[0][1].get(argument.arg, [])
                    bound.setdefault(argument.arg, []).extend([*owner.decorator_list, *owner.args.defaults, *outer])
            scopes.append((lines, bound))
        return scopes

    def values_of(self, name: str, line: int) -> list[ast.AST]:
        """What a name may stand for in a line. Line 0 is outside all functions."""
        return next((bound[name] for lines, bound in reversed(self.scopes) if line in lines and name in bound), [])
