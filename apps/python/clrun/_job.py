"""Turns the arguments of a call into a job."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np

from ._arrays import Array, DType, Types, as_array, fields_of, hand_over, is_vector
from ._callable import CallableReference

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

Json = Any
Source = str | os.PathLike[str]
Extents = int | str | Sequence[int | str]
MOST_DIMENSIONS = 8


class Output:
    """A buffer for the kernel to fill. `keys` are those of a job's buffer, such as `fill=0` or `scratch=True`."""

    def __init__(self, dtype: DTypeLike, shape: Extents, **keys: object) -> None:
        self.dtype: DType = np.dtype(dtype)
        self.shape = list(shape) if isinstance(shape, Sequence) and not isinstance(shape, str) else [shape]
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
        self.forms: dict[str, tuple[DType, int]] = {}  # The type and the dimensions that the caller knows a buffer by.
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
            if isinstance(argument, (int, float)) or argument in ("NAN", "INFINITY", "-INFINITY"):
                self.keys["params"][name] = argument
            elif argument != name:
                self.keys.setdefault("args", {})[name] = argument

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
            shape = value.shape or [1]
            self.forms[name] = value.dtype, len(shape)
            described = {"type": self.types.name_of(value.dtype, name, 4 * value.dtype.itemsize), "shape": shape}
            keys = value.keys
        elif isinstance(value, Buffer) or is_data(value):
            given, keys = (value.array, value.keys) if isinstance(value, Buffer) else (value, {})
            array = as_array(given)
            if array is None:
                raise TypeError(f"{name} is given {type(given).__name__}, and not an array")
            described = {"type": self.types.name_of(array.dtype, name), "file": self.file(name, array)}
            self.inputs[name] = self.arrays[str(described["file"])]
            self.forms[name] = array.dtype, max(array.ndim, 1)
            if array.ndim > MOST_DIMENSIONS:
                described["shape"] = [array.size]
                self.forms[name] = array.dtype, 1
        else:
            return self.plain(value, name)
        if {"type", "shape", "image"} & set(keys):
            del self.forms[name]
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
            raise TypeError(f"reference is a callable, an array or a dict, and not {type(given).__name__}")
        self.function = CallableReference(given, self.inputs, {name: form[0] for name, form in self.forms.items()})
        self.files["<caller>"] = open(os.memfd_create("clrun"), "rb")
        return {"python": f"<caller>:{self.function.name}"}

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
        if key == "code" and isinstance(value, str) and re.search(r"[;{]", value):
            return key, [Code(value)]
        return key, self.plain(value, key)
