"""A reference that is a function or arrays of this very interpreter."""

from __future__ import annotations

import functools
import re
import types
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ._arrays import Array, DType, as_array, keepable
from ._binding import Binding
from ._reference_server import NARROW_LIBRARIES, NARROW_TYPES, Function, Json, failure_of, is_users

PLAIN = (type(None), bool, int, float, complex, str, bytes, range, slice, type(...))


def parts_of(thing: object, seen: dict[int, object]) -> Iterator[object]:
    """The names and values that a function of the user's can reach. What cannot be looked into is one of them."""
    if id(thing) in seen:
        return
    seen[id(thing)] = thing
    inner: list[object] = []
    if isinstance(thing, types.CodeType):
        inner = [*thing.co_names, *thing.co_consts]
    elif isinstance(thing, types.FunctionType) and is_users(thing.__code__.co_filename):
        names = [name for name in parts_of(thing.__code__, {}) if isinstance(name, str)]
        inner = [thing.__code__, thing.__defaults__, thing.__kwdefaults__, [thing.__globals__.get(n) for n in names]]
        for cell in thing.__closure__ or ():
            try:
                inner.append(cell.cell_contents)
            except ValueError:  # The variable has no value yet.
                continue
    elif isinstance(thing, functools.partial):
        inner = [thing.func, thing.args, thing.keywords]
    elif isinstance(thing, (list, tuple, set, frozenset, dict)):
        inner = list(thing.values() if isinstance(thing, dict) else thing)
    else:
        yield thing
    for each in inner:
        yield from parts_of(each, seen)


def may_narrow(part: object) -> bool:
    """Whether a part of a function may make it compute with fewer digits than its arguments have."""
    if isinstance(part, str):
        return part.lstrip("<=") in NARROW_TYPES | NARROW_LIBRARIES | {"f", "e", "F"}
    if isinstance(part, (np.ndarray, np.generic, np.dtype)):
        dtype = part if isinstance(part, np.dtype) else part.dtype
        return dtype.kind not in "biu" and dtype not in (np.float64, np.complex128)
    if isinstance(part, type) and issubclass(part, np.generic):
        return part.__name__ in NARROW_TYPES
    library = part.__name__ if isinstance(part, types.ModuleType) else getattr(part, "__module__", None) or ""
    return not (isinstance(part, (*PLAIN, np.ufunc)) or library.split(".")[0] in ("numpy", "math"))


class CallableReference(Function):
    def __init__(self, given: Any, binding: Binding, dtypes: Mapping[str, DType]) -> None:
        self.given, self.binding, self.dtypes = given, binding, dtypes
        name = re.sub(r"\W", "", getattr(given, "__name__", "function" if callable(given) else "arrays"))
        self.title = f"<{name}({', '.join(binding.inputs)})>" if binding.is_in_order else f"<{name}>"
        self.results: dict[str, Array] | None = None  # Of the first case.
        self.results_vary = False

    def present(self, buffer: str, array: Array) -> Array:
        kind = self.dtypes[buffer].kind if buffer in self.dtypes else ""
        if kind == "c":
            return array.view(f"c{2 * array.itemsize}")[..., 0]
        return array.view(bool) if kind == "b" else array

    def numbers_in(self, value: Any) -> Any:
        array = None if isinstance(value, (bytes, bytearray)) else as_array(value)
        return value if array is None else array.astype(np.float32) if array.dtype.name == "bfloat16" else array

    def note(self, results: dict[str, Array]) -> None:
        if self.results is None:
            self.results = {name: keepable(array) for name, array in results.items()}
        elif not self.results_vary:
            first = self.results
            self.results_vary = any(name not in first or array.tobytes() != first[name].tobytes()
                                    for name, array in results.items())

    def reply_to(self, request: Json) -> Json:
        if "modules" in request:
            parts = list(parts_of(self.given, {}))
            return {"narrows": any(map(may_narrow, parts)),
                    "follows_types": any(part is np.finfo or (isinstance(part, str) and part == "finfo")
                                         for part in parts)}
        if "path" not in request:
            return self.call(request)
        self.function = self.binding.by_name()
        return self.parameters()

    def answer(self, request: Json) -> Json:
        try:
            reply = self.reply_to(request)
        except Exception as error:
            reply = failure_of(error, [globals(), Binding.by_name.__globals__])
        return reply | {"files": []}
