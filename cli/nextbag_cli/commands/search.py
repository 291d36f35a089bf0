from pathlib import Path
from typing import Any

import click

from nextbag import Session
from nextbag_cli.options import json_option, option, pass_session
from nextbag_cli.output import echo_rows, echo_table, warn_if_stale

_class = option("--class", "class_name", metavar="CLASS", help="By default the positive class.")


@click.command()
@pass_session
@click.argument("words", nargs=-1)
@option("--like", metavar="BAG_ID", help="Find more like this bag.")
@option("--instance", type=click.IntRange(0), help="With --like: only this instance of it.")
@option(
    "--example",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Find more like this picture, recording or document.",
)
@option("--limit", default=20, type=click.IntRange(1), help="How many bags.")
@option("--labeled/--unlabeled", default=None, help="Only these bags.")
@json_option
def search(session: Session, words: tuple[str, ...], as_json: bool, **sought: Any) -> None:
    """Find bags by WORDS in their text, id or metadata, or by an example."""
    if bool(words) + (sought["like"] is not None) + (sought["example"] is not None) != 1:
        raise click.UsageError("Give exactly one of WORDS, --like and --example.")
    found = session.search(" ".join(words) or None, **sought)
    if as_json:
        return echo_rows(found, [], as_json)
    keys = (next(((key.index, key.meta) for key in bag.key_instances), (None, None)) for bag in found)
    rows = ((bag.bag_id, bag.score, bag.label, *key) for bag, key in zip(found, keys, strict=True))
    return echo_table(["bag_id", "score", "label", "instance", "meta"], rows)


@click.command()
@pass_session
@click.argument("bag_id")
@_class
@option("--limit", type=click.IntRange(1), help="Only the best so many.")
@json_option
def instances(
    session: Session, bag_id: str, class_name: str | None, limit: int | None, as_json: bool
) -> None:
    """List a bag's instances with their scores, best first."""
    scored = session.instances(bag_id, class_name=class_name, limit=limit)
    warn_if_stale(scored.stale)
    echo_rows(scored, ["index", "score", "meta"], as_json)


@click.command()
@pass_session
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@option(
    "--format",
    type=click.Choice(["csv", "geojson", "raven", "audacity"]),
    help="Needed unless FILE ends in .csv or .geojson.",
)
@option("--bag-id", help="Only this bag. Without it, the formats other than csv give a .zip.")
@_class
@option("--min-score", type=float, help="Leave out the instances that score less.")
def export_instances(session: Session, file: Path, **chosen: Any) -> None:
    """Write every instance's score: as a table, or for QuPath, Raven or Audacity."""
    warn_if_stale(session.export_instances(file, **chosen).stale)
    click.echo(f"Wrote {file}.")
