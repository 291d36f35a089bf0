"""Replies as tables for people, or as JSON for programs."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import click
import orjson


def as_text(value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, datetime):
        return f"{value.astimezone():%Y-%m-%d %H:%M:%S}"
    if isinstance(value, dict | list):
        value = orjson.dumps(value).decode()
    # Users' text must not be able to drive the terminal.
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in str(value))


def echo_json(value: Any) -> None:
    click.echo(orjson.dumps(value))


def echo_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    lines = [list(header), *([as_text(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        click.echo("  ".join(map(str.ljust, line, widths)).rstrip())


def echo_rows(rows: Iterable[Any], columns: Sequence[str], as_json: bool) -> None:
    if as_json:
        for row in rows:
            echo_json(row)
    else:
        echo_table(columns, ([getattr(row, column) for column in columns] for row in rows))


def warn_if_stale(stale: bool) -> None:
    if stale:
        click.echo("The model is behind the latest answers; `nextbag sessions show` says why.", err=True)
