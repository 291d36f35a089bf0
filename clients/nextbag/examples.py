"""An example to search by, as the body of a request."""

import os
from pathlib import Path
from typing import Any

import httpx

from nextbag.chunks import NPZ_TYPE, npz_chunks
from nextbag.errors import InputError


def example_body(example: Any) -> dict[str, Any]:
    """From a file's path, or from instances."""
    if not isinstance(example, str | os.PathLike):
        [chunk] = npz_chunks({"example": example})
        return {"content": chunk.npz, "content_type": NPZ_TYPE}
    try:
        with Path(example).open("rb") as file:
            form = httpx.Request("POST", "/", files={"file": (f"example{Path(example).suffix}", file)})
            return {"content": form.read(), "content_type": form.headers["Content-Type"]}
    except OSError as error:
        raise InputError(f"{example} cannot be read: {error.strerror}") from None
