"""Uploaded files in a scratch folder, as an input to read."""

import dataclasses
from collections.abc import Mapping
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from nextbag_ingest import Option, ReadError, ReadOptions
from nextbag_ingest.featurizers import INSTALL_DEEP
from nextbag_ingest.readers import TABLES, reader_for
from nextbag_store.files import Files
from nextbag_store.packs import Pack, safe_name, unpack

_PATHS = ("labels", "media")


def for_callers(text: str) -> str:
    """Whoever sent the files may have no terminal on this host."""
    return text.replace(INSTALL_DEEP, "whoever runs the service must install its deep extra")


class Upload:
    def __init__(self, files: Files, pack: Pack, scratch: Path, options: Mapping[str, Any]) -> None:
        self._folder, self._options = scratch.absolute() / "upload", options
        self._names = unpack(files, pack, self._folder)

    @property
    def tables(self) -> list[str]:
        return [name for name in self._names if Path(name).suffix and reader_for(Path(name)) is TABLES]

    def options(self) -> ReadOptions:
        known = {field.name for field in dataclasses.fields(ReadOptions)}
        given = {name: value for name, value in self._options.items() if name in known}
        for name in given.keys() & _PATHS:
            if not (path := self._folder / safe_name(given[name])).exists():
                raise ReadError(Option(name, given[name]), " names nothing that was uploaded")
            given[name] = path
        if len(given.get("classes", ())) == 1:  # A form may list them with commas, as the command line does.
            [given["classes"]] = given["classes"]
        given["relabel"] = dict(pair.rpartition("=")[::2] for pair in given.get("relabel", ()))
        return ReadOptions(**given)

    def path(self) -> Path:
        """What a user would have typed: the one file, or else the folder that they dropped."""
        aside = tuple(f"{safe_name(self._options[name])}/" for name in _PATHS if name in self._options)
        names = [name for name in self._names if not f"{name}/".startswith(aside)] or self._names
        wanted = self._options.get("pattern", "*")
        meant = [name for name in names if fnmatch(name, f"*{wanted}") and not _is_litter(name)]
        if len(meant) == 1:
            reader = reader_for(Path(meant[0]))
            if "/" not in meant[0] or not (reader and reader.file_per_bag):
                return self._folder / meant[0]
        tops = {name.partition("/")[0] if "/" in name else "" for name in names}
        return self._folder / (tops.pop() if len(tops) == 1 else "")

    def as_named(self, text: str) -> str:
        """Without the place on this host."""
        return for_callers(text.replace(f"{self._folder}/", "").replace(str(self._folder), "The upload"))

    def parts(self, error: ReadError) -> list[Any]:
        return [
            self.as_named(part) if isinstance(part, str) else {"option": part.name, "value": part.value}
            for part in error.parts
        ]


def _is_litter(name: str) -> bool:
    return Path(name).name.startswith(".") or name.endswith(".names")
