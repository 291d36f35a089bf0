"""Every kind of table as batches of numbered rows, and those rows gathered into bags."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from nextbag_ingest.errors import ReadError
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.rows import delimited, frames, records, tagged, workbook
from nextbag_ingest.rows.table import Table

_OPENERS = {
    suffix: kind.open_table for kind in (delimited, frames, records, workbook) for suffix in kind.SUFFIXES
}


def is_tagged(path: Path, options: ReadOptions) -> bool:
    if (suffix := path.suffix.lower()) == ".txt":
        return tagged.dialect_of(tagged.head(path, options.codec)) is not None
    return suffix in tagged.SUFFIXES


def open_table(data: Path | Any, expect: Collection[str], options: ReadOptions) -> Table:
    """`expect` holds the keys by which a header is known."""
    if not isinstance(data, Path):
        return frames.from_frame(data)
    if is_tagged(data, options):
        return tagged.open_table(data, expect, options)
    if (opener := _OPENERS.get(data.suffix.lower())) is None:
        raise ReadError(f"{data}: {data.suffix} files are not read. Save the table as .xlsx or CSV.")
    table: Table = opener(data, expect, options)
    return table
