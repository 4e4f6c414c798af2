"""Turns the arguments of a call into a job."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np

from ._arrays import Array, DType, Form, Types, as_array, fields_of, hand_over, is_vector
from ._binding import Binding
from ._callable import CallableReference
from ._reference_server import Json

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

Source = str | os.PathLike[str]
Extents = int | str | Sequence[int | str]
MOST_DIMENSIONS = 8
JOB_KEYS = {"global_size": "global", "local_size": "local", "global_offset": "offset"}


class Output:
    """A buffer for the kernel to fill. `keys` are those of a job's buffer, such as `fill=0` or `scratch=True`."""

    def __init__(self, dtype: DTypeLike, shape: Extents, **keys: object) -> None:
        whole = np.dtype(dtype)
        self.dtype: DType = whole.base
        self.shape: list[Any] = [*np.atleast_1d(np.array(shape, object)), *whole.shape]
        self.keys = keys


class Buffer:
    """An array with more keys of a job's buffer, such as `type="float4"` or `image={...}`."""

    def __init__(self, array: object, **keys: object) -> None:
        self.array = array
        self.keys = keys


class Code(str):
    """Kernel text."""


class InMemory(str):
    """The name of a file that is handed over with the job."""


def is_data(value: object) -> bool:
    """Whether a value is an array, and not a number or a part of a job."""
    if value is None or isinstance(value, (str, int, float, np.generic, list, tuple, dict)):
        return False
    array = as_array(value)
    return array is not None and array.ndim > 0


class Job:
    """A job's keys as JSON, and the arrays that they name. It has files open until close()."""

    def __init__(self) -> None:
        self.keys: dict[str, Json] = {}
        self.files: dict[str, BinaryIO] = {}
        self.arrays: dict[str, Array] = {}  # What each of those holds.
        self.inputs: dict[str, Array] = {}  # By buffer.
        self.forms: dict[str, Form] = {}
        self.others: dict[str, object] = {}  # The arguments that are neither a buffer nor a param.
        self.function: CallableReference | None = None
        self.types = Types()

    def close(self) -> None:
        while self.files:
            self.files.popitem()[1].close()

    def describe(self, source: Source | Sequence[Source] | None, args: object, keys: dict[str, Any]) -> None:
        keys = dict(keys)
        reference = keys.pop("reference", None)
        self.keys = self.program(source) | {"structs": {}, "params": {}, "buffers": {}}
        self.add_arguments(args)
        for name, buffer in keys.pop("buffers", {}).items():
            self.keys["buffers"][name] = self.buffer(name, buffer)
        if twice := [name for name in keys.get("params", ()) if name in self.keys["params"]]:
            raise TypeError(f"{twice[0]} is in both args and params")
        for key, value in self.plain(keys, "the call").items():
            is_added = isinstance(value, dict) and isinstance(self.keys.get(key), dict)
            self.keys[key] = self.keys[key] | value if is_added else value
        for key in ("sweep", "tune"):
            for name, values in self.keys[key].items() if isinstance(self.keys.get(key), dict) else ():
                if isinstance(values, list) and values and "extends" not in self.keys:
                    self.keys["params"] = {name: values[0]} | self.keys["params"]
        if reference is not None:
            self.keys["reference"] = self.reference(reference)
        self.keys["structs"] = self.types.structs | self.keys["structs"]
        self.keys = {key: value for key, value in self.keys.items() if value != {}}

    def program(self, source: Source | Sequence[Source] | None) -> dict[str, Json]:
        keys: dict[str, list[str]] = {}
        for each in [source] if isinstance(source, (str, os.PathLike)) else source or []:
            if isinstance(each, str) and re.search(r"[{;\n]|^\s*#", each):
                keys.setdefault("code", []).append(Code(each))
            elif "code" in keys:
                raise ValueError(f"{os.fspath(each)} follows a string of code; files come first")
            else:
                path = os.fspath(each)
                keys.setdefault("extends" if path.lower().endswith(".json") else "source", []).append(path)
        return keys

    def add_arguments(self, args: object) -> None:
        """A kernel's parameter takes the buffer or the param of its name, so only other arguments are listed."""
        if isinstance(args, (list, tuple)):
            self.keys["args"] = [self.argument(f"arg{index}", value) for index, value in enumerate(args)]
            return
        if not isinstance(args, Mapping):
            raise TypeError(f"args is a dict by parameter name, or a list, and not {type(args).__name__}")
        for name, value in args.items():
            argument = self.argument(name, value)
            if isinstance(value, (np.uint32, np.uint64)):
                # Expressions then wrap as the kernel does.
                self.keys["params"][name] = f"{self.types.name_of(value.dtype, name)}({value})"
            elif isinstance(argument, (int, float)) or argument in ("NAN", "INFINITY", "-INFINITY"):
                self.keys["params"][name] = argument
            elif argument != name:
                self.keys.setdefault("args", {})[name] = argument
                self.others[name] = value

    def argument(self, name: str, value: object) -> Json:
        if isinstance(value, (Output, Buffer)) or is_data(value):
            self.keys["buffers"][name] = self.buffer(name, value)
            return name
        plain = self.plain(value, name)
        array = None if isinstance(value, dict) else as_array(value)
        if array is not None and array.dtype.names and not is_vector(array.dtype):
            return {"type": self.types.name_of(array.dtype, name), "value": plain}
        return int(plain) if isinstance(plain, bool) else plain

    def buffer(self, name: str, value: object) -> Json:
        if isinstance(value, Output):
            shape = value.shape
            described = {"type": self.types.name_of(value.dtype, name), "shape": shape or [1]}
            keys = value.keys
        elif isinstance(value, Buffer) or is_data(value):
            given, keys = (value.array, value.keys) if isinstance(value, Buffer) else (value, {})
            array = as_array(given)
            if array is None:
                raise TypeError(f"{name} is given {type(given).__name__}, and not an array")
            described = {"type": self.types.name_of(array.dtype, name), "file": self.file(name, array)}
            self.inputs[name] = self.arrays[str(described["file"])]
            shape = list(array.shape)
        else:
            return self.plain(value, name)
        if len(shape) > MOST_DIMENSIONS:
            described["shape"] = [" * ".join(f"({extent})" for extent in shape)]
        if not {"type", "shape", "image"} & set(keys):
            dtype = value.dtype if isinstance(value, Output) else self.inputs[name].dtype
            self.forms[name] = Form(dtype, shape)
        if "image" in keys:
            del described["type"]
        return self.plain(described | keys, name)

    def file(self, owner: str, array: Array) -> InMemory:
        self.types.name_of(array.dtype, owner)
        name = InMemory(f"<{owner}>.npy" if f"<{owner}>.npy" not in self.files else f"<{owner}-{len(self.files)}>.npy")
        self.files[name], self.arrays[name] = hand_over(array)
        return name

    def reference(self, given: object) -> Json:
        if isinstance(given, Mapping):
            if not given or not all(name in self.keys["buffers"] or is_data(value) for name, value in given.items()):
                return self.plain(given, "reference")
        elif not callable(given) and as_array(given) is None and not isinstance(given, (list, int, float)):
            raise TypeError(f"reference is a callable, an array or a dict, and not {type(given).__name__}; "
                            "an expression goes in expect")
        names = [*self.keys["buffers"], *self.keys["params"]]
        function: Any = given if callable(given) else lambda: given
        binding = Binding(function, names, list(self.inputs), self.others)
        self.function = CallableReference(given, binding, {name: form.dtype for name, form in self.forms.items()})
        # That a reference's file is in memory tells clrun to ask this interpreter.
        self.files[self.function.title] = open(os.memfd_create("clrun"), "rb")
        return {"python": f"{self.function.title}:function"}

    def plain(self, value: object, owner: str) -> Json:
        """Any part of a job as JSON."""
        if value is None or isinstance(value, (str, bool, int)):
            return value
        if isinstance(value, float):
            return float(value) if math.isfinite(value) else str(float(value)).upper().replace("INF", "INFINITY")
        if isinstance(value, complex):
            return self.plain([value.real, value.imag], owner)
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, Mapping):
            return dict(self.member(str(key), item, str(value.get("set", owner))) for key, item in value.items())
        if isinstance(value, (list, tuple, range)):
            return [self.plain(item, owner) for item in value]
        array = as_array(value)
        if array is None or array.dtype.kind == "O":
            raise TypeError(f"{owner} is given {type(value).__name__}, which a job cannot hold")
        if array.ndim > 0:
            return self.plain(list(array), owner)
        if not array.dtype.names:
            return self.plain(float(array) if array.dtype.kind in "fV" else array.item(), owner)
        fields = {name: self.plain(array[name], owner) for name in fields_of(array.dtype)}
        return list(fields.values()) if is_vector(array.dtype) else fields

    def member(self, key: str, value: object, owner: str) -> tuple[str, Json]:
        array = as_array(value) if key in ("values", "file") and is_data(value) else None
        if array is not None:
            return "file", self.file(owner, array)
        if key == "expect" and (callable(value) or is_data(value)):
            raise TypeError("expect is an expression; a callable or an array goes in reference")
        if key == "code" and isinstance(value, str) and re.search(r"[;{]", value):
            return key, [Code(value)]
        return JOB_KEYS.get(key, key), self.plain(value, key)
