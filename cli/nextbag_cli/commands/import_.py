from pathlib import Path
from typing import Any

import click

from nextbag import Client, NotAllowed, Unavailable
from nextbag_cli.options import connection_options, option
from nextbag_cli.reading import echo_left_out, echo_summary, reader_options


@click.command()
@click.argument("session")
@click.argument("path")
@option("--dry-run", is_flag=True, help="Show what is understood and the disk space needed; send nothing.")
@reader_options
@connection_options
def command(
    session: str,
    path: str,
    dry_run: bool,
    reading: dict[str, Any],
    url: str | None,
    token: str | None,
    data_dir: Path,
) -> None:
    """Import tables, feature files, photographs or documents.

    The session is made if it is missing. After an interruption, run the same command again.
    """
    from nextbag import importing
    from nextbag.display import listing
    from nextbag.reading import using_ingest

    try:
        client = click.get_current_context().with_resource(Client(url, token, data_dir=data_dir))
        status = importing.find_status(client, session)
        state = "new" if status is None else f"has {status.counts.bags:,} bags"
    except (NotAllowed, Unavailable) as error:
        if not dry_run:
            raise
        status, state = None, f"not checked, so taken to be new. {error}"

    source = importing.read_for(status, path, **reading)
    click.echo(f"Read {click.format_filename(path)}")
    summary = source.summary() | {"session": f"{session}: {state}"}
    if dry_run:
        from tqdm import tqdm

        with using_ingest():
            instances, size = source.ingested.estimate()
        summary.setdefault("instances", f"about {instances:,}")
        echo_summary(summary | {"disk space": f"about {tqdm.format_sizeof(size, 'B')}"})
        click.echo("Nothing was imported.")
        return

    echo_summary(summary)
    imported = importing.import_source(client, session, source)
    echo_left_out(source)
    if imported.relabeled:
        click.echo(
            f"These bags keep the session's label, not the input's: {listing(map(repr, imported.relabeled))}",
            err=True,
        )
    added, unchanged, labeled = (
        imported.uploaded.added,
        imported.uploaded.unchanged,
        imported.uploaded.labeled,
    )
    click.echo(f"Added {added:,} bags and {labeled:,} labels; {unchanged:,} bags were there already.")
    click.echo(f"Label them at {imported.session.link()}")
