import click

from nextbag import Client, Session
from nextbag_cli.options import annotator_option, json_option, option, pass_client, pass_session
from nextbag_cli.output import echo_json, echo_rows

_LEASE_COLUMNS = ["bag_id", "annotator", "expires_at"]


@click.group()
def tokens() -> None:
    """Invite annotators and admins, and revoke their tokens."""


@tokens.command()
@click.argument("name")
@option("--session", help="The one session that this annotator may label.")
@option("--admin", is_flag=True, help="A token that can do everything.")
@json_option
@pass_client
def create(client: Client, name: str, session: str | None, admin: bool, as_json: bool) -> None:
    """Issue a token. It is shown only this once."""
    issued = client.issue_token(name, session=session, admin=admin)
    if as_json:
        echo_json(issued)
        return
    click.echo(f"Id:    {issued.id}\nToken: {issued.token}")
    if session:
        click.echo(f"Link:  {client.session(session).link(issued.token)}")


@tokens.command("list")
@json_option
@pass_client
def list_tokens(client: Client, as_json: bool) -> None:
    """List the issued tokens."""
    echo_rows(client.tokens(), ["id", "role", "name", "session", "created_at"], as_json)


@tokens.command()
@click.argument("token_id")
@pass_client
def revoke(client: Client, token_id: str) -> None:
    """Revoke a token by its id. Its answers stay, and its bags go to others."""
    client.revoke_token(token_id)
    click.echo("Revoked.")


@click.group()
def leases() -> None:
    """See who has which bags; renew or release them."""


@leases.command("list")
@pass_session
@json_option
def list_leases(session: Session, as_json: bool) -> None:
    """List the open leases."""
    echo_rows(session.leases(), _LEASE_COLUMNS, as_json)


@leases.command()
@pass_session
@click.argument("bag_ids", nargs=-1)
@option("--lease-seconds", type=int, help="By default, the session's.")
@annotator_option
def renew(
    session: Session, bag_ids: tuple[str, ...], lease_seconds: int | None, annotator: str | None
) -> None:
    """Renew an annotator's leases: those of BAG_IDS, or all."""
    renewed = session.renew(bag_ids or None, annotator=annotator, lease_seconds=lease_seconds)
    echo_rows(renewed, _LEASE_COLUMNS, as_json=False)


@leases.command()
@pass_session
@click.argument("bag_ids", nargs=-1)
@annotator_option
def release(session: Session, bag_ids: tuple[str, ...], annotator: str | None) -> None:
    """Give an annotator's bags back: BAG_IDS, or all."""
    click.echo(f"Released: {len(session.release(bag_ids or None, annotator=annotator))}.")


@click.command()
@pass_session
@json_option
def review(session: Session, as_json: bool) -> None:
    """List the bags whose label is in dispute.

    Settle one with `nextbag answer --final`.
    """
    echo_rows(session.review(), ["bag_id", "votes"], as_json)
