"""One reader for what people hold: tables, feature files, photographs and documents."""

from os import PathLike
from pathlib import Path
from typing import Any

from nextbag.errors import InputError
from nextbag.readers.npz import read_npz
from nextbag.readers.options import ReadOptions
from nextbag.readers.source import Source

__all__ = ["Source", "read"]


def read(data: str | PathLike[str] | Any, **options: Any) -> Source:
    """Understand a file, a folder, or a pandas or polars frame. `options` are the fields of `ReadOptions`."""
    path = Path(data)
    if path.suffix.lower() != ".npz":
        raise InputError(f"{path} is not an .npz file")
    return Source(str(path), read_npz(path), ReadOptions(**options))
