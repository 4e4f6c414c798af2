"""NumPy's arrays and types, as clrun takes and gives them."""

from __future__ import annotations

import ast
import mmap
import os
from typing import Any, BinaryIO, NamedTuple

import numpy as np

DType = np.dtype[Any]
Array = np.ndarray[Any, DType]

SCALARS = {"b1": "uchar", "i1": "char", "u1": "uchar", "i2": "short", "u2": "ushort", "i4": "int", "u4": "uint",
           "i8": "long", "u8": "ulong", "f2": "half", "f4": "float", "f8": "double", "c8": "float2", "c16": "double2"}
LARGEST_VECTOR = 128


def as_array(value: object) -> Array | None:
    """Anything with the array, DLPack or buffer protocol. It is not copied."""
    if any(hasattr(value, name) for name in ("__array__", "__array_interface__", "__array_struct__")):
        return np.asarray(value)
    if hasattr(value, "__dlpack__"):
        array: Array = np.from_dlpack(value)
        return array
    try:
        return np.asarray(memoryview(value))  # type: ignore[arg-type]
    except TypeError:
        return None


def fields_of(dtype: DType) -> dict[str, tuple[DType, int]]:
    """The type and the offset of each field of a record, but for padding."""
    fields = {name: dtype.fields[name][:2] for name in dtype.names or ()}  # type: ignore[index]
    return {name: field for name, field in fields.items() if not (is_vector(dtype) and name.startswith("padding"))}


def is_vector(dtype: DType) -> bool:
    """PyOpenCL's vectors are records whose first field has two names."""
    return dtype.fields is not None and "s0" in dtype.fields and len(dtype.fields["s0"]) == 3


def numbers_of(dtype: DType, packed: bool = False) -> DType:
    """A type as it is in a NumPy file for clrun, or `packed` in one from clrun."""
    if dtype.subdtype:
        return np.dtype((numbers_of(dtype.base, packed), dtype.shape))
    if dtype.name == "bfloat16":
        return np.dtype(np.float32 if packed else np.uint16)
    if not dtype.names:
        return dtype.newbyteorder("=") if packed else dtype
    fields = fields_of(dtype)
    places = {} if packed else {"offsets": [offset for _, offset in fields.values()], "itemsize": dtype.itemsize}
    record: Any = {"names": list(fields), "formats": [numbers_of(kind, packed) for kind, _ in fields.values()]}
    numbers: DType = np.dtype(record | places)
    return numbers


class Types:
    """Gives types their names in a job."""

    def __init__(self) -> None:
        self.structs: dict[str, dict[str, str]] = {}

    def name_of(self, dtype: DType, owner: str, room: int = 0) -> str:
        """`room` is how many bytes lie between a field and the next."""
        if dtype.subdtype:
            *extents, last = dtype.shape
            element = self.name_of(dtype.base, owner)
            is_padded = last == 3 and not extents and room >= 4 * dtype.base.itemsize
            if dtype.base.kind in "biuf" and (last in (2, 4, 8, 16) or is_padded):
                return element + str(last) + "".join(f"[{extent}]" for extent in extents)
            return element + "".join(f"[{extent}]" for extent in dtype.shape)
        if dtype.names:
            return self.record_name(dtype, owner)
        name = "bfloat16" if dtype.name == "bfloat16" else SCALARS.get(dtype.str[1:])
        if name is None:
            raise TypeError(f"{owner} holds {dtype}, and OpenCL has no such type")
        return name

    def record_name(self, dtype: DType, owner: str) -> str:
        fields = fields_of(dtype)
        if is_vector(dtype):
            return self.name_of(dtype[0], owner) + str(len(fields))
        ends = [offset for _, offset in fields.values()][1:] + [dtype.itemsize]
        struct = {name: self.name_of(kind, f"{owner}_{name}", end - offset)
                  for (name, (kind, offset)), end in zip(fields.items(), ends)}
        name = next((name for name, known in self.structs.items() if list(known.items()) == list(struct.items())),
                    f"{owner}_record")
        self.structs[name] = struct
        return name


def keepable(array: Array) -> Array:
    """An array that lies in a mapping. Each mapping takes a file descriptor, so only a large array stays there."""
    return array if array.nbytes > 1 << 24 else array.copy()


def hand_over(array: Array) -> tuple[BinaryIO, Array]:
    """Copies an array once, into a NumPy file in memory. Gives that, and what it holds."""
    numbers = array.view(numbers_of(array.dtype))
    header = repr({"descr": np.lib.format.dtype_to_descr(numbers.dtype),  # type: ignore[no-untyped-call]
                   "fortran_order": False, "shape": array.shape}).encode()
    # A worker uses the values where they lie if one more element would fit behind them.
    start = -(-(len(header) + 13) // mmap.PAGESIZE) * mmap.PAGESIZE
    file = open(os.memfd_create("clrun"), "r+b")
    file.truncate(start + array.nbytes + max(array.itemsize, LARGEST_VECTOR))
    file.write(b"\x93NUMPY\2\0" + (start - 12).to_bytes(4, "little") + header.ljust(start - 13) + b"\n")
    copy: Array = np.ndarray(array.shape, array.dtype, mmap.mmap(file.fileno(), 0), start)
    if array.flags.c_contiguous:
        # That is quicker than touching the pages of a mapping one by one.
        file.write(array.reshape(-1).view(np.uint8).data)
    else:
        copy[...] = array
    file.flush()
    return file, keepable(copy)


def take_back(file: BinaryIO) -> Array | None:
    """What clrun has written into a file in memory. It writes nothing for an array that is unchanged."""
    if os.fstat(file.fileno()).st_size == 0:
        return None
    memory = mmap.mmap(file.fileno(), 0)
    length_end = 10 if memory[6] == 1 else 12
    start = length_end + int.from_bytes(memory[8:length_end], "little")
    header = ast.literal_eval(memory[length_end:start].decode())
    return keepable(np.ndarray(header["shape"], np.dtype(header["descr"]), memory, start))


class Form(NamedTuple):
    """What the caller knows a buffer as. An extent may be an expression."""

    dtype: DType
    shape: list[Any]

    def of(self, numbers: Array) -> Array:
        """What clrun has handed back, in this form."""
        is_known = all(isinstance(extent, (int, np.integer)) for extent in self.shape)
        array: Array = np.ndarray(self.shape if is_known else numbers.shape[:len(self.shape)],
                                  numbers_of(self.dtype, packed=True), numbers.reshape(-1).view(np.uint8))
        if not self.dtype.names:
            return array.astype(self.dtype, copy=False)
        records = np.zeros(array.shape, self.dtype)
        records.view(numbers_of(self.dtype))[...] = array
        return records
