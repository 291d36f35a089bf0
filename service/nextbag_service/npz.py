"""The npz form of bags. No header is trusted, and the instances are never held whole."""

import math
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from marshmallow import ValidationError
from numpy.typing import NDArray
from werkzeug.exceptions import RequestEntityTooLarge

from nextbag_schemas import limits
from nextbag_store.blobs import BLOCK_BYTES

# What zipfile and NumPy raise on bytes that are not what they claim to be.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    RuntimeError,
    ValueError,
    SyntaxError,
    TokenError,
    OSError,
)
_HEADER_READERS = {(1, 0): np.lib.format.read_array_header_1_0, (2, 0): np.lib.format.read_array_header_2_0}


def _refuse(name: str, message: str) -> ValidationError:
    return ValidationError({name: [message]})


class Member:
    """One array, with its header checked against the size that the archive gives it."""

    def __init__(self, archive: zipfile.ZipFile, name: str, kinds: str, dimensions: tuple[int, ...]) -> None:
        self.name = name
        info = archive.getinfo(f"{name}.npy")
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise _refuse(name, "Compressed in a way that numpy.savez_compressed does not use.")
        max_bytes = limits.NPZ_BYTES if name == "instances" else limits.NPZ_SIDE_ARRAY_BYTES
        if info.file_size > min(max_bytes, max(limits.MIB * 16, info.compress_size * limits.NPZ_INFLATION)):
            raise RequestEntityTooLarge(
                f"`{name}` inflates to {info.file_size:,} bytes. The limit is {max_bytes:,}, "
                f"and {limits.NPZ_INFLATION:,} times its compressed size."
            )
        try:
            self._file = archive.open(info)
            header = _HEADER_READERS[np.lib.format.read_magic(self._file)](self._file)
        except (*_DAMAGE, KeyError) as error:
            raise _refuse(name, f"Not a readable .npy array: {error}") from error
        self.shape, self._by_columns, self.dtype = header
        if self.dtype.kind not in kinds:
            wanted = "text or numbers" if "U" in kinds else "numbers" if "f" in kinds else "whole numbers"
            raise _refuse(name, f"Must hold {wanted}, not {self.dtype}. Object arrays are never loaded.")
        if len(self.shape) not in dimensions or min(self.shape) < 0 or not self.dtype.itemsize:
            raise _refuse(name, f"Must have {dimensions[0]} dimension(s), not the shape {self.shape}.")
        if math.prod(self.shape) * self.dtype.itemsize != info.file_size - self._file.tell():
            raise _refuse(name, f"Its header gives the shape {self.shape}, which does not match its size.")

    def _read(self, values: int) -> NDArray[Any]:
        try:
            return np.frombuffer(self._file.read(values * self.dtype.itemsize), self.dtype, values)
        except _DAMAGE as error:
            raise _refuse(self.name, f"The array is damaged: {error}") from error

    def whole(self) -> NDArray[Any]:
        return self._read(math.prod(self.shape)).reshape(self.shape, order="F" if self._by_columns else "C")

    def row_blocks(self, scratch: Path) -> Iterator[NDArray[Any]]:
        rows, width = self.shape
        step = max(1, BLOCK_BYTES // (width * self.dtype.itemsize))
        if not self._by_columns:
            for start in range(0, rows, step):
                yield self._read(min(step, rows - start) * width).reshape(-1, width)
            return
        # A pandas frame's values are saved column by column, which only a file can turn into rows.
        with tempfile.TemporaryFile(dir=scratch) as columns:
            for start in range(0, rows, step):
                columns.write(self._read(min(step, rows - start) * width).data)
            columns.flush()
            for start in range(0, rows, step):
                yield np.array(
                    np.memmap(columns, self.dtype, "r", shape=(rows, width), order="F")[start : start + step]
                )


class Npz:
    def __init__(self, body: IO[bytes], spool: IO[bytes]) -> None:
        shutil.copyfileobj(body, spool, BLOCK_BYTES)  # a zip's index is at its end
        try:
            self._archive = zipfile.ZipFile(spool)
        except _DAMAGE as error:
            raise _refuse("body", f"Not an npz file: {error}") from error

    def __contains__(self, name: str) -> bool:
        return f"{name}.npy" in self._archive.NameToInfo

    def member(self, name: str, kinds: str, dimensions: tuple[int, ...] = (1,)) -> Member:
        if name not in self:
            raise _refuse(name, "Missing: the npz form holds instances, offsets and bag_ids.")
        return Member(self._archive, name, kinds, dimensions)

    def per_bag(self, name: str, bags: int, kinds: str) -> list[Any]:
        member = self.member(name, kinds)
        if member.shape[0] != bags:
            raise _refuse(name, f"Has the shape {member.shape}, but `offsets` describes {bags:,} bags.")
        values = member.whole()
        try:
            if values.dtype.kind == "U":  # NumPy lets any 32-bit number pass for a character
                values.astype(values.dtype.newbyteorder("<")).tobytes().decode("utf-32-le")
            return list((np.strings.decode(values, "utf-8") if values.dtype.kind == "S" else values).tolist())
        except UnicodeError as error:
            raise _refuse(name, f"Not valid text: {error}") from error
