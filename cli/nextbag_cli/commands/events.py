import click

from nextbag import Session
from nextbag_cli.options import option, pass_session
from nextbag_cli.output import echo_json

WAIT_SECONDS = 30


@click.command()
@pass_session
@option("--cursor", help="Start after this one, which an earlier run printed.")
@option("--follow", is_flag=True, help="Go on waiting for more.")
def command(session: Session, cursor: str | None, follow: bool) -> None:
    """Print what has happened in a session, as one line of JSON for each event."""
    while True:
        page = session.events(cursor, wait=WAIT_SECONDS if follow else 0)
        if page.next_cursor == cursor and not follow:
            break
        for event in page:
            echo_json({name: value for name, value in vars(event).items() if value is not None})
        cursor = page.next_cursor
    click.echo(f"Go on from here with --cursor {cursor}.", err=True)
