"""JSON Lines, or one JSON array of objects."""

import json
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from nextbag_ingest.errors import ReadError, reading
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.rows.cells import from_values
from nextbag_ingest.rows.table import PYTHON_BATCH_VALUES, SAMPLE_ROWS, Batch, Table, batched, typed_table

SUFFIXES = (".jsonl", ".ndjson", ".json")


def open_table(path: Path, expect: Collection[str], options: ReadOptions) -> Table:
    # A whole pass, since partly labeled data may first mention `label` on its last line.
    latest: dict[str, Any] = {}
    for _, record in _records(path, options.codec):
        latest.update(record)
    width = max(1, sum(1 + len(value) if isinstance(value, list) else 1 for value in latest.values()))

    def batches() -> Iterator[Batch]:
        for batch in batched(_records(path, options.codec), max(SAMPLE_ROWS, PYTHON_BATCH_VALUES // width)):
            with reading(path, "JSON"):
                columns = [from_values([record.get(key) for _, record in batch]) for key in latest]
            yield Batch(np.array([number for number, _ in batch]), columns)

    return typed_table(path, "JSON", list(latest), batches)


def _records(path: Path, codec: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """One for each instance, also where an object is a whole bag, as the HTTP API takes it."""
    for number, record in _values(path, codec):
        if not isinstance(record, dict):
            raise ReadError(f"{path}, row {number}: expected a JSON object with a key for each column")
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


def _values(path: Path, codec: str) -> Iterator[tuple[int, Any]]:
    with reading(path, "JSON"), path.open(encoding=codec) as file:
        is_one_document = re.match(r'\s*(\[|\{\s*"bags"\s*:)', file.read(4096))
        file.seek(0)
        if is_one_document:
            document = json.load(file)
            yield from enumerate(document if isinstance(document, list) else document["bags"], 1)
        for number, line in enumerate(file, 1):
            try:
                if line.strip() and not line.startswith("```"):
                    yield number, _parsed(line)
            except json.JSONDecodeError as error:
                raise ReadError(
                    f"{path}, row {number}: not one JSON object ({error.msg} at character {error.pos + 1})"
                ) from None


def _parsed(line: str) -> Any:
    try:
        return msgspec.json.decode(line)
    except msgspec.DecodeError:  # Python writes NaN, and its parser tells where a fault is.
        return json.loads(line)
