"""Data frames and Parquet files, which are Arrow's already."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from nextbag_ingest.errors import ReadError, reading
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.rows.cells import from_values, is_list, plain
from nextbag_ingest.rows.table import BATCH_VALUES, SAMPLE_ROWS, Batch, Table, typed_table

SUFFIXES = (".parquet", ".pq")


def open_table(path: Path, expect: Collection[str], options: ReadOptions) -> Table:
    import pyarrow.parquet as pq

    def batches() -> Iterator[Batch]:
        # Unbuffered, a whole row group is read at once, and some files have only one.
        with reading(path, "Parquet"), pq.ParquetFile(path, buffer_size=2**16, pre_buffer=False) as file:
            if (head := next(file.iter_batches(1, use_threads=False), None)) is not None:
                yield from _numbered(file.iter_batches(_batch_rows(head), use_threads=False))

    with reading(path, "Parquet"):
        return typed_table(path, "Parquet", pq.read_schema(path).names, batches)


def from_frame(frame: Any, name: str = "The data frame", format: str = "data frame") -> Table:
    if hasattr(frame, "reset_index") and hasattr(frame, "columns"):
        named = [name for name in frame.index.names if name is not None and name not in frame.columns]
        frame = frame.reset_index(named) if named else frame
        # pandas has several ways to say missing, and one of them cannot be compared.
        columns = (s.where(s.notna(), None) if s.dtype == object else s for _, s in frame.items())
        frame = pa.table(list(map(from_values, columns)), names=list(map(str, frame.columns)))
    elif hasattr(frame, "to_arrow") and hasattr(frame, "columns"):
        frame = frame.to_arrow()
    elif not isinstance(frame, pa.Table):
        raise ReadError(f"Expected a path, or a pandas or polars DataFrame, not {type(frame).__name__}")
    return typed_table(
        name, format, frame.column_names, lambda: _numbered(frame.to_batches(_batch_rows(frame)))
    )


def _numbered(batches: Iterable[pa.RecordBatch]) -> Iterator[Batch]:
    done = 0
    for batch in filter(len, batches):
        yield Batch(np.arange(len(batch)) + done + 1, list(map(plain, batch.columns)))
        done += len(batch)


def _batch_rows(table: pa.Table | pa.RecordBatch) -> int:
    head = map(plain, table.slice(0, 1).columns)
    width = sum(max(1, len(column.flatten())) if is_list(column) else 1 for column in head)
    return max(SAMPLE_ROWS, BATCH_VALUES // max(16, width))
