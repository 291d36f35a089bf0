from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nextbag import Client, NotAllowed, Unavailable
from nextbag.display import listing
from nextbag.reading import Source, using_ingest
from nextbag_cli.options import connection_options, option
from nextbag_cli.output import as_text
from nextbag_cli.reading import (
    echo_findings,
    echo_summary,
    exit_if_incomplete,
    reader_options,
    setting_options,
)
from nextbag_ingest.citations import duplicate_line

if TYPE_CHECKING:
    from nextbag.importing import Outcome


@click.command()
@click.argument("session")
@click.argument("path")
@option("--dry-run", is_flag=True, help="Read everything and report as the import would; send nothing.")
@setting_options
@reader_options
@connection_options
def command(
    session: str,
    path: str,
    dry_run: bool,
    describe: tuple[str, ...],
    strategy: str | None,
    reading: dict[str, Any],
    url: str | None,
    token: str | None,
    data_dir: Path,
) -> None:
    """Import tables, feature files, photographs, recordings or documents.

    The session is made if it is missing. After an interruption, run the same command again. The exit status
    is 3 if anything was left out.
    """
    from tqdm import tqdm

    from nextbag import importing

    try:
        client = click.get_current_context().with_resource(Client(url, token, data_dir=data_dir))
        existing = importing.find_session(client, session)
        state = "new" if existing is None else f"has {existing.status().counts.bags:,} bags"
    except (NotAllowed, Unavailable) as error:
        if not dry_run:
            raise
        existing, state = None, f"not checked, so taken to be new. {error}"

    source = importing.read_for(existing, path, **reading)
    click.echo(f"Read {click.format_filename(path)}")
    echo_summary(source.summary() | {"session": f"{session}: {state}"})
    if dry_run:
        outcome = importing.rehearse(existing, source, describe=describe)
        with using_ingest():
            instances, size = source.ingested.estimate()
        _echo_outcome(source, outcome, "Would add")
        click.echo(f"Disk space: about {tqdm.format_sizeof(size, 'B')} for about {instances:,} instances.")
        click.echo("Nothing was imported.")
    else:
        imported = importing.import_source(client, session, source, describe=describe, strategy=strategy)
        _echo_outcome(source, imported, "Added")
        click.echo(f"Label them at {imported.session.link()}")
    exit_if_incomplete(source)


def _echo_outcome(source: Source, outcome: "Outcome", verb: str) -> None:
    echo_findings(source)
    if outcome.duplicates:
        click.echo(f"Duplicates, which are asked once: {len(outcome.duplicates):,}", err=True)
    for copy, original in outcome.duplicates.items():
        click.echo(f"  {as_text(duplicate_line(copy, original))}", err=True)
    if outcome.kept_labels:
        bag_ids = listing(map(repr, outcome.kept_labels))
        click.echo(f"These bags keep the session's label, not the input's: {bag_ids}", err=True)
    counts = outcome.uploaded
    click.echo(
        f"{verb} {counts.added:,} bags and {counts.labeled:,} labels; "
        f"{counts.unchanged:,} bags were there already."
    )
