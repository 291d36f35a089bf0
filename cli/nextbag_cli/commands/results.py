from pathlib import Path
from typing import Any

import click

from nextbag import Session
from nextbag_cli.options import json_option, option, pass_session
from nextbag_cli.output import echo_rows, warn_if_stale
from nextbag_cli.reading import table_options

_limit = option("--limit", default=20, type=click.IntRange(1), help="How many bags.")
_file = click.argument("file", type=click.Path(dir_okay=False, path_type=Path))


@click.command()
@pass_session
@_limit
@option("--class", "class_name", metavar="CLASS", help="Needed where there is no positive class.")
@option("--labeled/--unlabeled", default=None, help="Only these bags.")
@json_option
def ranking(
    session: Session, limit: int, class_name: str | None, labeled: bool | None, as_json: bool
) -> None:
    """Rank the pool, best first."""
    ranked = session.ranking(limit, class_name=class_name, labeled=labeled)
    warn_if_stale(ranked.stale)
    echo_rows(ranked, ["bag_id", "score", "prediction", "probability", "label"], as_json)


@click.command()
@pass_session
@_limit
@json_option
def doubts(session: Session, limit: int, as_json: bool) -> None:
    """List the labels that the model most doubts."""
    doubted = session.doubts(limit)
    warn_if_stale(doubted.stale)
    echo_rows(doubted, ["bag_id", "label", "doubt"], as_json)


@click.command()
@pass_session
@_file
@option("--source", metavar="FILE", help="An imported table or RIS file, to write with the results added.")
@table_options
def export(session: Session, file: Path, source: str | None, reading: dict[str, Any]) -> None:
    """Write labels and predictions to .csv, .jsonl, .parquet or .ris."""
    warn_if_stale(session.export(file, source=source, **reading).stale)
    click.echo(f"Wrote {file}.")


@click.command()
@pass_session
@_file
def model(session: Session, file: Path) -> None:
    """Download the model, to score bags with no service."""
    warn_if_stale(session.download_model(file).stale)
    click.echo(f"Wrote {file}. `nextbag predict --model` scores files with it.")


@click.command()
@pass_session
@_file
def report(session: Session, file: Path) -> None:
    """Write a short account of a search, with its recall, as Markdown."""
    warn_if_stale(session.download_report(file).stale)
    click.echo(f"Wrote {file}.")
