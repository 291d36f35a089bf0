"""Imports that the service's workers carry out. They need no more than the SDK, and outlive this program."""

import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from nextbag import replies
from nextbag.errors import NotFound
from nextbag.forms import files_under, form

POLL_SECONDS = 0.25

_LISTS = ("text_column", "meta_columns", "feature_columns", "classes", "describe")


class Imports:
    """`options` are those of `nextbag.read`, and `describe`, `strategy`, `set_classes` and `preview`."""

    def __init__(self, call: Callable[..., Any]) -> None:
        self._call = call

    def __iter__(self) -> Iterator[replies.Import]:
        """Newest first, each with its first few problems."""
        return map(replies.Import.from_json, self._call("GET", "/imports")["imports"])

    def start(self, /, path: str | os.PathLike[str], **options: Any) -> replies.Import:
        """Uploads a file or a folder, with those that `labels` and `media` name, and returns at once."""
        files = files_under(path)
        for option in ("labels", "media"):
            if options.get(option):
                options[option] = _included(files, Path(options[option]), option)
        return replies.Import.from_json(self._call("POST", "/imports", **form(files, on_the_wire(options))))

    def get(self, import_id: str) -> replies.Import:
        return self._about("GET", import_id)

    def follow(self, import_id: str) -> Iterator[replies.Import]:
        """Its state again and again, until it has ended or is waiting after a preview."""
        while (state := self.get(import_id)).status in ("queued", "running"):
            yield state
            time.sleep(POLL_SECONDS)
        yield state

    def wait(self, import_id: str) -> replies.Import:
        return next(state for state in self.follow(import_id) if state.status not in ("queued", "running"))

    def resume(self, /, import_id: str, **changes: Any) -> replies.Import:
        """After a preview, imports the files with some options changed. `preview=True` looks again."""
        options = self.get(import_id).options | {"preview": False} | changes
        return self._about("PUT", import_id, json=on_the_wire(options))

    def cancel(self, import_id: str) -> replies.Import:
        return self._about("DELETE", import_id)

    def _about(self, method: str, import_id: str, **body: Any) -> replies.Import:
        if not import_id.isalnum():  # it could name another address of the API
            raise NotFound(f"There is no import {import_id!r}.", 404)
        return replies.Import.from_json(self._call(method, f"/imports/{import_id}", **body))


def _included(files: dict[str, Path], path: Path, option: str) -> str:
    """Moves a file or folder to a place of its own among the files, and gives its name there."""
    own = files_under(path)
    moved = {file.resolve() for file in own.values()}
    for name in [name for name, file in files.items() if file.resolve() in moved]:
        del files[name]
    files |= {f".{option}/{name}": file for name, file in own.items()}
    return f".{option}/{path.resolve().name if path.is_dir() else path.name}"


def on_the_wire(options: dict[str, Any]) -> dict[str, Any]:
    given: dict[str, Any] = {name: value for name, value in options.items() if value or type(value) is int}
    if isinstance(given.get("relabel"), dict):
        given["relabel"] = [f"{old}={'' if new is None else new}" for old, new in given["relabel"].items()]
    return given | {name: [given[name]] for name in _LISTS if isinstance(given.get(name), str)}
