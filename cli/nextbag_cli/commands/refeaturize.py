from typing import Any

import click

from nextbag import Client
from nextbag.display import listing
from nextbag_cli.options import pass_client
from nextbag_cli.reading import INCOMPLETE_STATUS, echo_findings, reader_options


@click.command()
@click.argument("old")
@click.argument("new")
@click.argument("path")
@reader_options
@pass_client
def command(client: Client, old: str, new: str, path: str, reading: dict[str, Any]) -> None:
    """Move a session's settings and answers to new features of the same files.

    PATH is what was imported into OLD, which stays as it is. If its bags came from several places, run this
    for each. The exit status is 3 while NEW lacks some of them.
    """
    from nextbag.moving import refeaturize

    moved = refeaturize(client, old, new, path, **reading)
    echo_findings(moved.source)
    counts = moved.session.status().counts
    click.echo(
        f"{new} has {counts.bags:,} bags and {counts.labeled:,} labels, from {moved.answers:,} new answers."
    )
    click.echo(f"Label them at {moved.session.link()}")
    if moved.missing:
        click.echo(f"Still missing, with their answers: {listing(map(repr, moved.missing))}", err=True)
        click.get_current_context().exit(INCOMPLETE_STATUS)
