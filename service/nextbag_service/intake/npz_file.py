"""Reads the arrays of an npz file in blocks. `numpy.load` believes headers; nothing here does."""

import io
import math
import os
import struct
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any, cast

import numpy as np
from numpy.typing import NDArray
from werkzeug.exceptions import RequestEntityTooLarge

from nextbag_schemas import limits
from nextbag_service.body import BLOCK_BYTES
from nextbag_service.errors import bad_field

HEADER_BYTES = 1024  # NumPy writes 128 for any array that is accepted here
TRANSPOSED_BYTES = 16 * limits.MIB

# NumPy's codes for kinds of values.
NUMBERS, WHOLE_NUMBERS, TEXT = "fiub", "iu", "US"

# What zipfile and NumPy raise on bytes that are not what they claim to be.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    ArithmeticError,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    SyntaxError,
    TokenError,
    TypeError,
    ValueError,
)
_HEADER_READERS = {(1, 0): np.lib.format.read_array_header_1_0, (2, 0): np.lib.format.read_array_header_2_0}


class _InBlocks:
    """zipfile reads an archive's index in one piece, of whatever size the archive states."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable

    def read(self, size: int = -1) -> bytes:
        if size > BLOCK_BYTES:
            raise zipfile.BadZipFile("it lists too many files")
        return self._file.read(size)


class Npz:
    def __init__(self, file: IO[bytes], length: int, scratch: Path) -> None:
        self.length, self.scratch = length, scratch
        try:
            self.archive = zipfile.ZipFile(cast(IO[bytes], _InBlocks(file)))
        except _DAMAGE as error:
            raise bad_field("body", f"Not an npz file, as numpy.savez writes it: {error}.") from error

    def __contains__(self, name: str) -> bool:
        return f"{name}.npy" in self.archive.NameToInfo

    def array(self, name: str, kinds: str, max_bytes: int, dimensions: int = 1) -> "Array":
        if name not in self:
            sparse = "Sparse instances come as data, indices, indptr and shape."
            raise bad_field(name, f"Missing: the npz form holds instances, offsets and bag_ids. {sparse}")
        info = self.archive.getinfo(f"{name}.npy")
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise bad_field(name, "Compressed in a way that numpy.savez_compressed does not use.")
        size = f"`{name}` takes {info.file_size:,} bytes"
        if info.file_size > max_bytes:
            raise RequestEntityTooLarge(f"{size}; the limit is {max_bytes:,}. Send fewer bags in each call.")
        sent = min(info.compress_size, self.length)
        if info.file_size > max(limits.NPZ_FREE_INFLATION_BYTES, sent * limits.NPZ_INFLATION):
            ratio = f"more than the limit of {limits.NPZ_INFLATION} times its compressed size"
            raise RequestEntityTooLarge(f"{size}, {ratio}. Send it uncompressed, or in several calls.")

        array = Array(self, name, info)
        if array.dtype.kind not in kinds:
            wanted = "text or numbers" if "U" in kinds else "numbers" if "f" in kinds else "whole numbers"
            cure = " Object arrays are pickles: convert it with astype." if array.dtype.hasobject else ""
            raise bad_field(name, f"Must hold {wanted}, not {array.dtype}.{cure}")
        if len(array.shape) != dimensions or min(array.shape, default=0) < 0:
            raise bad_field(name, f"Must have {dimensions} dimension(s), not the shape {array.shape}.")
        if not 1 <= array.dtype.itemsize <= BLOCK_BYTES:
            raise bad_field(name, f"Its values take {array.dtype.itemsize:,} bytes each.")
        if math.prod(array.shape) * array.dtype.itemsize != info.file_size - array.header_bytes:
            raise bad_field(name, f"Its header gives the shape {array.shape}, which does not match its size.")
        return array


class Array:
    """Can be read once."""

    def __init__(self, npz: Npz, name: str, info: zipfile.ZipInfo) -> None:
        self.name, self._scratch = name, npz.scratch
        try:
            start = io.BytesIO(npz.archive.open(info).read(HEADER_BYTES))
            shape, self._by_columns, self.dtype = _HEADER_READERS[np.lib.format.read_magic(start)](start)
            self.shape, self.header_bytes = tuple(map(int, shape)), start.tell()
            self._file = npz.archive.open(info)
            self._file.read(self.header_bytes)
        except (*_DAMAGE, MemoryError) as error:  # Python's parser raises that on deep nesting
            raise bad_field(name, f"Not a readable .npy array: {error!r:.200}") from error

    def blocks(self, multiple_of: int = 1) -> Iterator[NDArray[Any]]:
        """The values in the file's order."""
        total, step = math.prod(self.shape), BLOCK_BYTES // (self.dtype.itemsize * multiple_of) * multiple_of
        for start in range(0, total, step):
            count = min(step, total - start)
            try:
                block = np.frombuffer(self._file.read(count * self.dtype.itemsize), self.dtype, count)
            except _DAMAGE as error:
                raise bad_field(self.name, f"The array is damaged: {error!r:.200}") from error
            yield block

    def tolist(self) -> list[Any]:
        values: list[Any] = []
        for block in self.blocks():
            try:
                if block.dtype.kind == "U":  # NumPy lets any 32-bit number pass for a character
                    block.astype(block.dtype.newbyteorder("<")).tobytes().decode("utf-32-le")
                values += map(bytes.decode, block.tolist()) if block.dtype.kind == "S" else block.tolist()
            except UnicodeError as error:
                raise bad_field(self.name, f"Not valid text: {error}") from error
        return values

    def row_blocks(self) -> Iterator[NDArray[Any]]:
        rows, width = self.shape
        if not self._by_columns:
            yield from (block.reshape(-1, width) for block in self.blocks(width))
            return
        # A pandas frame's values are saved column by column, which only a file can turn into rows.
        size = self.dtype.itemsize
        step = TRANSPOSED_BYTES // (width * size)
        with tempfile.TemporaryFile(dir=self._scratch) as file:
            file.writelines(block.data for block in self.blocks())
            file.flush()
            for start in range(0, rows, step):
                length = min(step, rows - start) * size
                columns = (
                    os.pread(file.fileno(), length, (each * rows + start) * size) for each in range(width)
                )
                yield np.frombuffer(b"".join(columns), self.dtype).reshape(width, -1).T
