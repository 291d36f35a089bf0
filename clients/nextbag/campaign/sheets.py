"""What reading a sheet gives: its filled rows, or its faults."""

from pathlib import Path
from typing import Any, NamedTuple

from nextbag.errors import InputError

REF_PREFIX = "sheet:"


class FaultySheet(InputError):
    """`faults` says what is wrong with each faulty row, by its number. Nothing was imported."""

    def __init__(self, path: Path, faults: dict[int, str], advice: str) -> None:
        lines = (f"  row {number}: {fault}" for number, fault in faults.items())
        super().__init__("\n".join([f"Nothing was imported from {path}. Faulty rows:", *lines, advice]))
        self.faults = faults


class FilledRow(NamedTuple):
    number: int
    answer: dict[str, Any]
    recipient: str | None
    """The mark of the annotator for whom the row was written, unless the sheet was made by hand."""
    names_its_author: bool
