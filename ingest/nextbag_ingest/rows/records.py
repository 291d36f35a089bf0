"""JSON Lines, or one JSON array of objects."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from nextbag_ingest.errors import ReadError, reading
from nextbag_ingest.rows.row import Row, is_fence
from nextbag_ingest.text import cell_text

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")


def json_records(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """The objects of a JSON Lines file by line, or of one JSON array by position."""
    with reading(path, "JSON"), path.open(encoding="utf-8-sig") as file:
        start = file.read(4096).lstrip()
        file.seek(0)
        values: Iterable[tuple[int, Any]]
        if re.match(r'\[|\{\s*"bags"\s*:', start):
            document = json.load(file)
            values = enumerate(document if isinstance(document, list) else document["bags"], 1)
        else:
            lines = ((n, line) for n, line in enumerate(file, 1) if line.strip() and not is_fence([line]))
            values = ((number, _json_line(path, number, line)) for number, line in lines)
        for number, value in values:
            if not isinstance(value, dict):
                raise ReadError(f"{path}, row {number}: expected a JSON object with a key for each column")
            yield number, value


def json_keys(path: Path, records: Iterable[tuple[int, dict[str, Any]]]) -> list[str]:
    """Takes a whole pass, since partly labeled data may first mention `label` on its last line."""
    keys: dict[str, Any] = {}
    for _, record in records:
        keys.update(record)
    if not keys:
        raise ReadError(f"{path} is empty")
    return list(keys)


def json_rows(path: Path, keys: list[str]) -> Iterator[Row]:
    for number, record in json_records(path):
        yield Row(number, [cell_text(record.get(key)) for key in keys])


def _json_line(path: Path, number: int, line: str) -> Any:
    try:
        return json.loads(line)
    except json.JSONDecodeError as error:
        raise ReadError(
            f"{path}, row {number}: not one JSON object ({error.msg} at character {error.pos + 1})"
        ) from None
