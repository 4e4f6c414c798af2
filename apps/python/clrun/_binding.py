"""Decides which of a call's arguments a callable reference gets."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

from ._reference_server import Refusal

# What these call their parameters has nothing to do with a kernel's.
LIBRARIES = {"numpy", "scipy", "torch", "jax", "builtins", "_operator"}
IN_ORDER = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


def parameters_of(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """Those that are still open. A function in C often does not tell, and is taken to have *args."""
    if isinstance(function, np.ufunc):
        return [inspect.Parameter(f"x{index}", IN_ORDER[0]) for index in range(function.nin)]
    bound = function.keywords if isinstance(function, functools.partial) else {}
    try:
        return [each for each in inspect.signature(function).parameters.values() if each.name not in bound]
    except ValueError:
        return [inspect.Parameter("args", inspect.Parameter.VAR_POSITIONAL)]


def is_of_library(function: object) -> bool:
    if isinstance(function, functools.partial):
        return is_of_library(function.func)
    return isinstance(function, np.ufunc) or (getattr(function, "__module__", "") or "").split(".")[0] in LIBRARIES


class Binding:
    """A function gets arguments by name. If it is a library's, or has none of their names, it gets the arrays in order.

    `names` are those of the job's buffers and params, and `inputs` of the arrays. `others` are the remaining arguments.
    """

    def __init__(self, function: Callable[..., Any], names: Collection[str], inputs: list[str],
                 others: Mapping[str, object]) -> None:
        self.function, self.inputs, self.others = function, inputs, others
        self.parameters = parameters_of(function)
        self.needed = [each.name for each in self.parameters if each.kind in IN_ORDER and each.default is each.empty]
        self.takes_any = any(each.kind == each.VAR_POSITIONAL for each in self.parameters)
        has_a_name = any(each.kind == each.VAR_KEYWORD or {each.name, each.name.removesuffix("_")} & {*names, *others}
                         for each in self.parameters)
        self.is_in_order = bool(inputs) and (is_of_library(function) or (
            not has_a_name and (len(self.needed) == len(inputs) or self.takes_any)))

    def by_name(self) -> Callable[..., Any]:
        """The function with the parameters that a worker is to see."""
        parameters = self.ordered_parameters() if self.is_in_order else self.named_parameters()
        given = {each.name: self.others[each.name] for each in self.parameters if each.name in self.others}

        def call(*first: Any, **named: Any) -> Any:
            if self.is_in_order:
                return self.function(*(named[name + "_"] for name in self.inputs))
            return self.function(*first, **named, **given)
        setattr(call, "__signature__", inspect.Signature(parameters))
        return call

    def ordered_parameters(self) -> list[inspect.Parameter]:
        if len(self.needed) != len(self.inputs) and not self.takes_any:
            raise Refusal(f"it takes {len(self.needed)} of the arrays {', '.join(self.inputs)}; a lambda says which")
        # A buffer may be called `in`, which no parameter can.
        return [inspect.Parameter(name + "_", inspect.Parameter.KEYWORD_ONLY) for name in self.inputs]

    def named_parameters(self) -> list[inspect.Parameter]:
        for each in self.parameters:
            if isinstance(self.others.get(each.name), (str, dict)):
                raise Refusal(f"it takes {each.name}, which only the kernel gets; give a number, or use a shape")
        return [each for each in self.parameters if each.name not in self.others]
