"""Files as a multipart body that is read as it is sent. httpx's own would hold them all open at once."""

import os
import uuid
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from nextbag.errors import InputError
from nextbag.transport import SLICE_BYTES

_ESCAPES = str.maketrans({'"': "%22", "\r": "%0D", "\n": "%0A", "\\": "/"})


def files_under(given: str | os.PathLike[str]) -> dict[str, Path]:
    """A file, or all but the hidden ones of a folder, by the names that a browser would give them."""
    path = Path(given).expanduser()
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if not path.is_dir():
        return {path.name: path}
    files: dict[str, Path] = {}
    top = path.resolve().name
    for parent, folders, names in os.walk(path, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found = (Path(parent, name) for name in names if not name.startswith("."))
        files |= {f"{top}/{file.relative_to(path).as_posix()}": file for file in found}
    return files


def form(files: Mapping[str, Path], options: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of a request. A list is a part for each of its values."""
    boundary = uuid.uuid4().hex

    def header(disposition: str) -> bytes:
        text = f"\r\n--{boundary}\r\nContent-Disposition: form-data; {disposition}\r\n\r\n"
        return text.encode(errors="replace")

    def blocks() -> Iterator[bytes]:
        for name, values in options.items():
            for value in values if isinstance(values, list | tuple) else [values]:
                yield header(f'name="{name}"') + str(value).encode()
        for name, path in files.items():
            yield header(f'name="files"; filename="{name.translate(_ESCAPES)}"')
            try:
                with path.open("rb") as file:
                    while block := file.read(SLICE_BYTES):
                        yield block
            except OSError as error:
                raise InputError(f"{path} cannot be read: {error.strerror}") from None
        yield f"\r\n--{boundary}--\r\n".encode()

    return {"content": blocks, "content_type": f"multipart/form-data; boundary={boundary}"}
