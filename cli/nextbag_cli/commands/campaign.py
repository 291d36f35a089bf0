from pathlib import Path

import click

from nextbag import Session
from nextbag.campaign import read_sheet, write_sheet
from nextbag.campaign.cells import DEFAULT_ANNOTATOR
from nextbag.campaign.writing import DEFAULT_BAGS, DEFAULT_LEASE_DAYS
from nextbag_cli.options import json_option, option, pass_session
from nextbag_cli.output import as_text, echo_json, warn_if_stale
from nextbag_cli.reading import encoding_option


@click.group()
def command() -> None:
    """Label offline, in rounds of spreadsheets."""


@command.command()
@pass_session
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@option("--count", "-n", type=click.IntRange(1, 1000), default=DEFAULT_BAGS, help="How many bags.")
@option("--annotator", metavar="NAME", default=DEFAULT_ANNOTATOR, help="Who is to fill it in.")
@option(
    "--lease-days",
    type=click.FloatRange(0.001, 365),
    default=DEFAULT_LEASE_DAYS,
    help="How long nobody else gets these bags.",
)
@option("--predictions", is_flag=True, help="Show the model's guess, which may sway the annotator.")
@json_option
def write(
    session: Session,
    file: Path,
    count: int,
    annotator: str,
    lease_days: float,
    predictions: bool,
    as_json: bool,
) -> None:
    """Write the next bags to a new .csv, .xlsx or .jsonl FILE."""
    sheet = write_sheet(
        session, file, count, annotator=annotator, lease_days=lease_days, predictions=predictions
    )
    warn_if_stale(sheet.stale)
    if as_json:
        echo_json(sheet)
        return
    until = as_text(sheet.lease_expires_at)
    click.echo(f"Bags in {file}: {len(sheet.bag_ids)}, held for {as_text(annotator)} until {until}.")
    if sheet.still_open:
        click.echo(
            f"Still open from an earlier sheet: {sheet.still_open}. For other bags, name another --annotator."
        )
    click.echo(f"Fill in the label column. {as_text(sheet.instructions)}")


@command.command()
@pass_session
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@option("--annotator", metavar="NAME", help="Who filled it in, if the sheet does not say.")
@encoding_option
@json_option
def read(session: Session, file: Path, annotator: str | None, encoding: str | None, as_json: bool) -> None:
    """Import a filled-in FILE: every answer, or none if a row is faulty."""
    sheet = read_sheet(session, file, annotator=annotator, encoding=encoding)
    if as_json:
        echo_json(sheet)
        return
    click.echo(
        f"{sheet.labeled} labeled, {sheet.skipped} skipped, {sheet.unchanged} already imported, "
        f"{sheet.empty} left empty."
    )
    if sheet.overruled:
        click.echo(
            f"Rows imported before, and since corrected or undone: {', '.join(map(str, sheet.overruled))}. "
            "The corrections stand; change one with `nextbag answer --final`."
        )
    if sheet.disputed:
        click.echo(
            f"Rows that disagree with someone else's label: {', '.join(map(str, sheet.disputed))}. "
            "Their bags wait in `nextbag review`."
        )
