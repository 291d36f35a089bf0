import click

from nextbag import Session
from nextbag_cli.options import json_option, option, pass_session
from nextbag_cli.output import as_text, echo_rows


@click.group()
def command() -> None:
    """List a session's bags, or delete one."""


@command.command("list")
@pass_session
@json_option
def list_bags(session: Session, as_json: bool) -> None:
    """List the bags in upload order."""
    echo_rows(session.bags(), ["bag_id", "state", "label", "size"], as_json)


@command.command()
@pass_session
@click.argument("bag_id")
@option("--yes", is_flag=True, help="Do not ask.")
def delete(session: Session, bag_id: str, yes: bool) -> None:
    """Delete a bag with its answers and its media, for good."""
    if not yes:
        click.confirm(f"Delete {as_text(session.bag(bag_id).bag_id)} with its answers and media?", abort=True)
    session.delete_bag(bag_id)
    click.echo(f"Deleted {as_text(bag_id)}.")
