"""Every kind of table as a stream of Arrow batches with their row numbers."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nextbag_ingest.errors import ReadError, reading
from nextbag_ingest.readers.tables.cells import from_values, is_list, plain
from nextbag_ingest.rows import Row, TextTable, has_number, read_rows
from nextbag_ingest.rows.records import JSON_SUFFIXES, json_keys, json_records

PARQUET_SUFFIXES = (".parquet", ".pq")
SAMPLE_ROWS = 200
BATCH_VALUES = 2**20
PYTHON_BATCH_VALUES = 2**18
CSV_BLOCK_BYTES = 2**22
T = TypeVar("T")


class Batch(NamedTuple):
    rows: NDArray[np.int64]
    columns: list[pa.Array]


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    format: str
    names: list[str]
    sample: list[pa.Array]
    batches: Callable[[Collection[int], bool], Iterator[Batch]]
    """Takes the columns that should be numbers, and whether their decimal mark is a comma."""
    typed: bool = True
    headerless: bool = False


def open_table(data: Path | Any, expect: Collection[str], sheet: str | None) -> Table:
    """`expect` holds the keys by which a header is known."""
    if not isinstance(data, Path):
        return _frame(data)
    if data.suffix.lower() in PARQUET_SUFFIXES:
        return _parquet(data)
    if data.suffix.lower() in JSON_SUFFIXES:
        return _json(data)
    return _text(data, expect, sheet)


def arrow_table(name: str, format: str, table: pa.Table) -> Table:
    head = [plain(column) for column in table.slice(0, 1).columns]
    return _typed(name, format, table.column_names, lambda: _numbered(table.to_batches(_batch_rows(head))))


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def _typed(name: str, format: str, names: list[str], batches: Callable[[], Iterator[Batch]]) -> Table:
    first = next(batches(), None)
    if first is None:
        raise ReadError(f"{name} has no rows")
    sample = [column.slice(0, SAMPLE_ROWS) for column in first.columns]
    return Table(name, format, [name.strip() for name in names], sample, lambda *_: batches())


def _numbered(batches: Iterable[pa.RecordBatch]) -> Iterator[Batch]:
    done = 0
    for batch in batches:
        if len(batch):
            yield Batch(
                np.arange(done + 1, done + len(batch) + 1), [plain(column) for column in batch.columns]
            )
            done += len(batch)


def _batch_rows(head: list[pa.Array]) -> int:
    width = sum(max(1, len(column.flatten())) if is_list(column) else 1 for column in head)
    return max(SAMPLE_ROWS, BATCH_VALUES // max(16, width))


def _frame(frame: Any) -> Table:
    if hasattr(frame, "reset_index") and hasattr(frame, "columns"):
        named = [name for name in frame.index.names if name is not None and name not in frame.columns]
        frame = frame.reset_index(named) if named else frame
        names = [str(name) for name in frame.columns]
        table = pa.table([from_values(_with_none(series)) for _, series in frame.items()], names=names)
    elif hasattr(frame, "to_arrow") and hasattr(frame, "columns"):
        table = frame.to_arrow()
    elif isinstance(frame, pa.Table):
        table = frame
    else:
        raise ReadError(f"Expected a path, or a pandas or polars DataFrame, not {type(frame).__name__}")
    return arrow_table("The data frame", "data frame", table)


def _with_none(series: Any) -> Any:
    """pandas has several ways to say missing, and one of them cannot be compared."""
    return series.where(series.notna(), None) if series.dtype == object else series


def _parquet(path: Path) -> Table:
    import pyarrow.parquet as pq

    def batches() -> Iterator[Batch]:
        # Unbuffered, a whole row group is read at once, and some files have only one.
        with reading(path, "Parquet"), pq.ParquetFile(path, buffer_size=2**16, pre_buffer=False) as file:
            head = next(_numbered(file.iter_batches(1, use_threads=False)), None)
            if head is not None:
                yield from _numbered(file.iter_batches(_batch_rows(head.columns), use_threads=False))

    with reading(path, "Parquet"):
        names = pq.read_schema(path).names
    return _typed(str(path), "Parquet", names, batches)


def _json(path: Path) -> Table:
    keys = json_keys(path, _instance_records(path))
    first = next(_instance_records(path))[1]
    width = len(keys) + sum(len(value) for value in first.values() if isinstance(value, list))

    def batches() -> Iterator[Batch]:
        for batch in batched(_instance_records(path), max(SAMPLE_ROWS, PYTHON_BATCH_VALUES // width)):
            with reading(path, "JSON"):
                columns = [from_values([record.get(key) for _, record in batch]) for key in keys]
            yield Batch(np.array([number for number, _ in batch]), columns)

    return _typed(str(path), "JSON", keys, batches)


def _instance_records(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """One record for each instance, also where a line holds a whole bag, as the HTTP API takes it."""
    for number, record in json_records(path):
        if not isinstance(record.get("instances"), list):
            yield number, record
            continue
        instances = record["instances"] or [None]
        places = record.pop("instance_meta", None) or [{}] * len(instances)
        with reading(f"{path}, row {number},", "a bag"):
            record = (record.pop("meta", None) or {}) | record
            if len(places) != len(instances):
                raise ValueError(f"it has {len(instances)} instances and {len(places)} instance_meta")
            for instance, place in zip(instances, places, strict=True):
                yield number, place | record | {"instances": instance}


def _text(path: Path, expect: Collection[str], sheet: str | None) -> Table:
    table = read_rows(path, expect, sheet)
    cells = table.header.cells
    # Columns that are asked for by number have no names.
    keys = table.keys
    numbered = any(key.isdigit() and key not in keys for key in expect)
    named = any(key in expect and not key.isdigit() for key in keys)
    headerless = not named and (numbered or has_number(cells))
    if headerless:
        names = [str(at) for at in range(1, len(cells) + 1)]
        # Among rows of words, a short first row only looks like a title.
        first = 1 if numbered else table.header.number
        table = replace(table, header=Row(first - 1, names))
    head = list(islice(table, SAMPLE_ROWS))
    if not head:
        raise ReadError(f"{path} has no rows below its header")

    def batches(numeric: Collection[int], decimal_comma: bool) -> Iterator[Batch]:
        done = table.header.number
        if table.delimiter is not None and len(head) == SAMPLE_ROWS:
            try:
                for batch in _arrow_csv(table, head, numeric, decimal_comma):
                    yield batch
                    done = int(batch.rows[-1])
                return
            except pa.ArrowInvalid:
                pass  # Arrow stops at any untidy row without saying which. Row by row, it is read or named.
        size = max(1, PYTHON_BATCH_VALUES // (len(cells) + sum(map(len, head[0].cells)) // 10))
        yield from map(_text_batch, batched(table.rows_after(done), size))

    format = {None: "Excel workbook", "\t": "TSV"}.get(table.delimiter, "CSV")
    return Table(str(path), format, table.header.cells, _text_batch(head).columns, batches, False, headerless)


def _text_batch(rows: list[Row]) -> Batch:
    columns = zip(*(row.cells for row in rows), strict=True)
    return Batch(np.array([row.number for row in rows]), [pa.array(cells, pa.string()) for cells in columns])


def _arrow_csv(
    table: TextTable, head: list[Row], numeric: Collection[int], decimal_comma: bool
) -> Iterator[Batch]:
    from pyarrow import csv

    names = [str(at) for at in range(len(table.header.cells))]
    types = {name: pa.float64() if at in numeric else pa.string() for at, name in enumerate(names)}
    done = head[0].number - 1
    # Arrow reads ahead by dozens of blocks, so their size bounds the memory.
    reader = csv.open_csv(
        table.path,
        csv.ReadOptions(column_names=names, skip_rows_after_names=done, block_size=CSV_BLOCK_BYTES),
        csv.ParseOptions(delimiter=table.delimiter, newlines_in_values=True, ignore_empty_lines=False),
        csv.ConvertOptions(column_types=types, null_values=[""], decimal_point="," if decimal_comma else "."),
    )
    with reader:
        for batch in reader:
            columns = [pc.utf8_trim_whitespace(c) if c.type == pa.string() else c for c in batch.columns]
            if any(map(_is_untidy, columns, table.header.cells)):
                raise pa.ArrowInvalid("rows that need a closer look")
            rows = np.arange(done + 1, done + len(batch) + 1)
            done += len(batch)
            blank = _blank_rows(columns)
            if not blank.any():
                yield Batch(rows, columns)
            elif not blank.all():
                yield Batch(rows[~blank], [column.filter(~blank) for column in columns])


def _is_untidy(column: pa.Array, name: str) -> bool:
    """Arrow keeps a quote after a space or a repeated header, and lets an unclosed quote swallow rows."""
    if column.type != pa.string():
        return False
    quoted = pc.any(pc.match_substring_regex(column, '^"|[\r\n]')).as_py()
    return bool(quoted or (name and not name.isdigit() and pc.any(pc.equal(column, name)).as_py()))


def _blank_rows(columns: list[pa.Array]) -> NDArray[np.bool_]:
    blank = np.ones(len(columns[0]), bool)
    for column in columns:
        empty = pc.equal(column, "") if column.type == pa.string() else column.is_null()
        blank &= empty.to_numpy(zero_copy_only=False)
        if not blank.any():
            break
    return blank
