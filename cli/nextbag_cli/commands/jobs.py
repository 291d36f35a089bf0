import click

from nextbag import Session
from nextbag_cli.options import json_option, pass_session
from nextbag_cli.output import echo_rows


@click.group()
def command() -> None:
    """Follow exports and reports that take a while, or cancel them."""


@command.command("list")
@pass_session
@json_option
def list_jobs(session: Session, as_json: bool) -> None:
    """List the jobs under way."""
    echo_rows(session.jobs(), ["id", "name", "status", "done", "total", "created_at"], as_json)


@command.command()
@pass_session
@click.argument("job_id")
def cancel(session: Session, job_id: str) -> None:
    """Cancel a job by its id."""
    session.cancel_job(job_id)
    click.echo("Cancelled.")
