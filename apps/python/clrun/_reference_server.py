"""Calls a Python reference for a clrun worker.

The program has a copy of this file, which it runs for the references that jobs name. So it imports nothing of the
package, and needs no more than Python 3.9.

Requests and replies are JSON on a channel, each after its length. Arrays lie in two files in memory: one has what the
buffers start with, and the other takes what the function returns.
"""

from __future__ import annotations

import ast
import contextlib
import faulthandler
import functools
import inspect
import io
import json
import mmap
import os
import sys
import traceback
import types
from collections.abc import Mapping
from typing import Any, BinaryIO, Callable

import numpy as np

Json = Any
Array = Any
CHANNEL = 3
NARROW_TYPES = {"float32", "float16", "complex64", "single", "csingle", "half", "f4", "f2", "c8"}
NARROW_LIBRARIES = {"torch", "jax", "tensorflow"}


class Refusal(Exception):
    """The function does not fit the job."""


def dtype_of(layout: Json) -> Array:
    """A vector's dtype has the room of its padding. bfloat16 is its bits."""
    if isinstance(layout, str):
        return np.dtype("u2" if layout == "bfloat16" else layout)
    if "of" in layout:
        return np.dtype((dtype_of(layout["of"]), (layout["room"],)))
    fields = layout["fields"]
    kinds = [field["type"] for field in fields]
    formats = [dtype_of(kind | {"room": kind["length"]} if has_lanes(kind) else kind) for kind in kinds]
    return np.dtype({"names": [field["name"] for field in fields], "offsets": [field["offset"] for field in fields],
                     "formats": formats, "itemsize": layout["size"]})


def has_lanes(layout: Json) -> bool:
    return isinstance(layout, dict) and isinstance(layout.get("of"), str)


def is_bfloat(layout: Json) -> bool:
    return bool((layout["of"] if has_lanes(layout) else layout) == "bfloat16")


def view(memory: mmap.mmap, buffer: Json) -> Array:
    array: Array = np.ndarray(buffer["shape"], dtype_of(buffer["type"]), memory, buffer["offset"])
    return array[..., :buffer["type"]["length"]] if has_lanes(buffer["type"]) else array


def as_numbers(value: Any, target: Array) -> Array:
    if isinstance(value, (list, tuple)) and value and isinstance(value[0], (bytes, bytearray)):
        value = b"".join(value)
    if isinstance(value, (bytes, bytearray)):
        return np.frombuffer(value, target.dtype if len(value) == target.nbytes else np.uint8)
    array = np.asarray(value)
    if target.dtype.kind in "iu" and array.dtype.kind in "fO" and not hasattr(value, "dtype"):
        # NumPy would round a list of large integers to floats.
        return np.asarray(value, object)
    return np.stack([array.real, array.imag], -1) if array.dtype.kind == "c" else array


def as_integers(array: Array, dtype: Array, name: str) -> Array:
    """An unsigned type wraps, as in C."""
    if array.dtype.kind in "fO" and not np.all(array % 1 == 0):
        raise Refusal(f"it gives {array[array % 1 != 0].flat[0]} for {name}, which holds integers")
    if array.dtype.kind in "iub" and (dtype.kind == "u" or array.dtype.itemsize <= dtype.itemsize):
        return array
    if dtype.kind == "u":
        return np.array([int(value) % 2**64 for value in array.flat], np.uint64).reshape(array.shape)
    for end in (array.min(initial=0), array.max(initial=0)):
        if not np.iinfo(dtype).min <= int(end) <= np.iinfo(dtype).max:
            raise Refusal(f"it gives {end} for {name}, which does not fit in {dtype}")
    return array


def store(target: Array, value: Any, name: str, as_bfloat: bool = False) -> None:
    if target.dtype.names:
        has_fields = isinstance(value, dict) or getattr(getattr(value, "dtype", None), "names", None)
        records = value if has_fields else np.array(value, target.dtype)
        given = records.keys() if isinstance(records, dict) else records.dtype.names
        if set(given) != set(target.dtype.names):
            raise Refusal(f"it gives the fields {', '.join(given)} for {name}, not {', '.join(target.dtype.names)}")
        for field in target.dtype.names:
            store(target[field], records[field], f"{name}.{field}")
        return
    array = as_numbers(value, np.empty(0, np.float32) if as_bfloat else target)
    if array.dtype.kind not in "iufbO":
        raise Refusal(f"it gives {type(value).__name__} of {array.dtype} for {name}, and not numbers")
    own, wanted = ([extent for extent in each.shape if extent != 1] for each in (array, target))
    # Either may be flat. Two different tables of the same size are most likely a transposition.
    if array.size != target.size or (len(own) == len(wanted) and own != wanted):
        raise Refusal(f"it gives the shape {array.shape} for {name}, which has the shape {target.shape}")
    array = array.reshape(target.shape)
    if as_bfloat:
        bits = array.astype(np.float32).view(np.uint32)
        array = np.where(np.isnan(array), bits >> 16 | 0x40, (bits + (bits >> 16 & 1) + 0x7FFF) >> 16)
    elif target.dtype.kind in "iu":
        array = as_integers(array, target.dtype, name)
    with np.errstate(all="ignore"):
        np.copyto(target, array, "unsafe")


def is_ready(value: Any, target: Array) -> bool:
    """Whether a value has the very bytes that its buffer is to have."""
    return bool(type(value) is np.ndarray and value.dtype == target.dtype and value.dtype.kind == "f"
                and value.shape == target.shape and value.flags.c_contiguous and target.flags.c_contiguous)


def buffer_for(value: Any, targets: dict[str, Array], tiers: list[list[str]]) -> str:
    """The buffer that a lone array is for: the likeliest of its size, or else the likeliest."""
    def fits(name: str) -> bool:
        target = targets[name]
        return bool(len(value) == len(target) if target.dtype.names else as_numbers(value, target).size == target.size)

    found: list[list[str]] = []
    with contextlib.suppress(TypeError, ValueError):
        found = [[name for name in tier if fits(name)] for tier in tiers]
    names = next(filter(None, found + tiers), list(targets))
    if len(names) != 1:
        raise Refusal(f'it returns one array, which may be for {" or ".join(names)}; '
                      f'return a dict, such as {{"{names[-1]}": ...}}')
    return names[0]


@functools.lru_cache(maxsize=None)
def is_users(file: str) -> bool:
    """Whether a file is the user's own, and not a library's."""
    installed = (os.path.dirname(os.__file__), os.path.dirname(os.path.dirname(np.__file__)), "/proc", "/sys")
    return not (file.startswith(tuple(folder + os.sep for folder in installed)) or file.endswith(".pyc")
                or {"site-packages", "dist-packages"} & set(file.split(os.sep)))


def is_narrow(node: ast.AST) -> bool:
    """Whether a node names a type with fewer digits than a double, or a library that prefers those."""
    if isinstance(node, ast.Constant):
        return isinstance(node.value, str) and node.value.lstrip("<=") in NARROW_TYPES
    if isinstance(node, ast.Attribute):
        return node.attr in NARROW_TYPES
    if isinstance(node, ast.keyword):
        return node.arg == "dtype" and isinstance(node.value, ast.Constant) and node.value.value in ("f", "e", "F")
    if isinstance(node, ast.Import):
        return any(alias.name.split(".")[0] in NARROW_LIBRARIES for alias in node.names)
    if isinstance(node, ast.ImportFrom):
        return (node.module or "").split(".")[0] in NARROW_LIBRARIES or any(
            alias.name in NARROW_TYPES or alias.name == "*" for alias in node.names)
    return False


def follows_a_type(limits: ast.Call) -> bool:
    """Whether a call of finfo names no type, and so asks about that of an array."""
    return not ast.unparse(limits).rstrip("'\")").endswith(("float", "float_", "float64", "double", *NARROW_TYPES))


def use_of_types(files: list[str], entry: str) -> Json:
    """What the user's modules would make of float64 arrays that are given to the function `entry`."""
    nodes: list[ast.AST] = []
    for path in files:
        if path.endswith(".py"):
            with open(path, "rb") as source:
                nodes += ast.walk(ast.parse(source.read()))
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]
    inside = {part for function in functions if function.name == entry for part in ast.walk(function)}
    inside -= {part for function in functions if function.name != entry for part in ast.walk(function)}
    returned = [node.value for node in inside if isinstance(node, ast.Return)]
    returned += [value for node in returned if isinstance(node, ast.Dict) for value in node.values]
    limits = [node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("finfo")]
    # To round a result as it is returned to clrun does no harm. A data file may hold floats.
    harmless = {part for node in (*returned, *limits) if isinstance(node, ast.Call) for part in (node.func, *node.args)}
    reads_data = not all(path.endswith(".py") for path in files)
    return {"narrows": reads_data or any(is_narrow(node) for node in nodes if node not in harmless),
            "follows_types": any(map(follows_a_type, limits))}


def failure_of(error: BaseException, modules: list[dict[str, Any]]) -> Json:
    """The reply for an exception. Its first frames, which are in this file or in `modules`, are of no use to anyone."""
    if isinstance(error, Refusal):
        return {"refusal": str(error)}
    frames = error.__traceback__
    while frames is not None and any(frames.tb_frame.f_globals is own for own in (globals(), *modules)):
        frames = frames.tb_next
    return {"exception": "".join(traceback.format_exception(type(error), error, frames)),
            "headline": traceback.format_exception_only(type(error), error)[-1]}


class Function:
    """Calls a reference on a worker's arrays."""

    function: Callable[..., Any]

    def present(self, buffer: str, array: Array) -> Array:
        """A view of an array for the function to take."""
        return array

    def numbers_in(self, value: Any) -> Any:
        """Something that the function has returned, in a form that NumPy takes."""
        return value

    def note(self, results: dict[str, Array]) -> None:
        """Hears what the function has given for the job's own data."""

    def parameters(self) -> Json:
        parameters = inspect.signature(self.function).parameters.values()
        named = [each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
        return {"takes": {each.name: each.default is each.empty for each in named},
                "takes_all": any(each.kind == each.VAR_KEYWORD for each in parameters)}

    def call(self, request: Json) -> Json:
        buffers = {buffer["name"]: buffer for buffer in request["buffers"]}
        starts, results = mapped(request["starts"]), mapped(request["results"])
        arguments = {name: {"int": int, "float": float, "str": str}[kind](text)
                     for name, (kind, text) in request["params"].items()}
        for name, buffer in request["arrays"].items():
            array = view(starts, buffers[buffer])
            if is_bfloat(buffers[buffer]["type"]):
                array = (array.astype(np.uint32) << 16).view(np.float32)
            arguments[name] = self.present(buffer, array)
        in_order = [arguments.pop(each.name) for each in inspect.signature(self.function).parameters.values()
                    if each.kind == each.POSITIONAL_ONLY and each.name in arguments]
        returned = self.function(*in_order, **arguments)
        for name, buffer in request["arrays"].items():
            if is_bfloat(buffers[buffer]["type"]) and name in arguments:
                store(view(starts, buffers[buffer]), arguments[name], buffer, as_bfloat=True)
        targets = {name: view(results, buffer) for name, buffer in buffers.items()}
        given = {} if returned is None else self.store_all(returned, targets, request)
        if not request["quiet"]:
            self.note(given or {buffer: view(starts, buffers[buffer]) for buffer in request["arrays"].values()})
        return {} if returned is None else {"gave": list(given)}

    def store_all(self, returned: Any, targets: dict[str, Array], request: Json) -> dict[str, Array]:
        buffers = {buffer["name"]: buffer for buffer in request["buffers"]}
        if isinstance(returned, tuple) and any(np.ndim(each) > 0 for each in returned):
            raise Refusal('it returns a tuple; return a dict by buffer, such as {"y": y, "z": z}')
        if not isinstance(returned, Mapping):
            returned = {buffer_for(self.numbers_in(returned), targets, request["tiers"]): returned}
        for name in returned:
            if name not in targets:
                raise Refusal(f"it returns {name!r}, but the buffers are {', '.join(targets)}")
            if is_ready(value := self.numbers_in(returned[name]), targets[name]):
                # That is quicker than touching the pages of a mapping one by one.
                with open_shared(request["results"]) as file:
                    file.seek(buffers[name]["offset"])
                    file.write(value.data)
            else:
                store(targets[name], value, name, is_bfloat(buffers[name]["type"]))
        return {name: targets[name] for name in returned}


class FunctionInFile(Function):
    """Serves one file, which it loads once. Another file, or an edited one, gets another interpreter."""

    def __init__(self) -> None:
        self.module: types.ModuleType | None = None
        self.opened: set[str] = set()
        sys.addaudithook(self.note_reads)

    def note_reads(self, event: str, details: tuple[Any, ...]) -> None:
        """The data that a reference opens is as much a part of it as its modules."""
        if event == "open" and not isinstance(details[0], int) and not details[2] & (os.O_WRONLY | os.O_RDWR):
            self.opened.add(os.path.abspath(os.fsdecode(details[0])))

    def files(self) -> list[str]:
        modules = {vars(module).get("__file__") for module in list(sys.modules.values()) if hasattr(module, "__dict__")}
        return sorted(file for file in self.opened | modules if isinstance(file, str) and is_users(file))

    def load(self, request: Json) -> Json:
        path = request["path"]
        os.chdir(request["folder"])
        if self.module is None:
            sys.path.insert(0, os.path.dirname(path))
            sys.argv = [path]
            module = sys.modules["clrun_reference"] = types.ModuleType("clrun_reference")
            module.__file__ = path
            with open(path, "rb") as source:
                exec(compile(source.read(), path, "exec", dont_inherit=True), vars(module))
            self.module = module
        try:
            self.function = functools.reduce(getattr, request["name"].split("."), self.module)  # type: ignore
        except AttributeError:
            return {"functions": [name for name, value in vars(self.module).items() if inspect.isfunction(value)]}
        return self.parameters()

    def reply_to(self, request: Json) -> Json:
        if "modules" in request:
            return use_of_types(request["modules"], request["name"].split(".")[-1])
        if "arrays" not in request:
            return {} if "ping" in request else self.load(request)
        output = io.StringIO() if request["quiet"] else sys.stdout
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
            return self.call(request)

    def answer(self, request: Json) -> Json:
        faulthandler.dump_traceback_later(request["seconds"], exit=True)
        try:
            reply = self.reply_to(request)
        except BaseException as error:
            reply = failure_of(error, [])
        faulthandler.cancel_dump_traceback_later()
        sys.stdout.flush()
        return reply | {"files": self.files()}


def open_shared(path: str) -> BinaryIO:
    """Windows lets a temporary file be opened only as one."""
    return open(path, "r+b", opener=lambda name, flags: os.open(name, flags | getattr(os, "O_TEMPORARY", 0)))


def mapped(path: str) -> mmap.mmap:
    with open_shared(path) as file:
        return mmap.mmap(file.fileno(), 0)


def serve() -> None:
    faulthandler.enable()
    server = FunctionInFile()
    os.set_inheritable(CHANNEL, False)
    with open(CHANNEL, "rb") as requests, open(CHANNEL, "wb", closefd=False) as replies:
        while length := requests.read(8):
            request = json.loads(requests.read(int.from_bytes(length, sys.byteorder)))
            reply = json.dumps(server.answer(request), ensure_ascii=False).encode(errors="replace")
            replies.write(len(reply).to_bytes(8, sys.byteorder) + reply)
            replies.flush()


if __name__ == "__main__":
    serve()
