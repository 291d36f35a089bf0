from typing import Any

import click

from nextbag import Client, InputError, NextbagError, Session, replies
from nextbag_cli.options import json_option, option, pass_client, pass_session
from nextbag_cli.output import as_text, echo_json, echo_rows
from nextbag_cli.reading import INCOMPLETE_STATUS, as_flag, echo_summary, reader_options, setting_options

_import_id = click.argument("import_id")


@click.group()
def command() -> None:
    """Have the service's workers import files, as the page does."""


@command.command()
@click.argument("session")
@click.argument("path")
@option("--detach", is_flag=True, help="Return once the files are uploaded.")
@setting_options
@reader_options
@pass_client
def start(
    client: Client, session: str, path: str, detach: bool, reading: dict[str, Any], **settings: Any
) -> None:
    """Upload files and follow their import, which goes on if you interrupt this.

    The session is made if it is missing. The options and exit statuses are those of `nextbag import`.
    """
    from nextbag.importing import find_session

    existing = find_session(client, session)
    opened = existing or client.create_session(session)
    try:
        started = opened.imports.start(path, set_classes=existing is None, **reading, **settings)
        click.echo(f"Import {started.id} has begun.")
        if not detach:
            _follow(opened, started.id)
    except (NextbagError, click.ClickException):
        if existing is None and not opened.status().counts.bags:
            opened.delete()
        raise


@command.command()
@pass_session
@_import_id
@json_option
def follow(session: Session, import_id: str, as_json: bool) -> None:
    """Wait for an import to end, and show what it did."""
    if as_json:
        echo_json(session.imports.wait(import_id))
    else:
        _follow(session, import_id)


@command.command("list")
@pass_session
@json_option
def list_imports(session: Session, as_json: bool) -> None:
    """List the imports of the last week."""
    echo_rows(
        session.imports, ["id", "name", "status", "done", "total", "problem_count", "created_at"], as_json
    )


@command.command()
@pass_session
@_import_id
def cancel(session: Session, import_id: str) -> None:
    """Cancel an import. The bags that it has added stay."""
    click.echo(f"The import is {session.imports.cancel(import_id).status}.")


def _follow(session: Session, import_id: str) -> None:
    from tqdm import tqdm

    with tqdm(unit=" bags", disable=None, delay=0.5) as bar:
        for state in session.imports.follow(import_id):
            bar.total = state.total
            bar.update(state.done - bar.n)
    if state.understood:
        echo_summary({line[0]: line[1] for line in state.understood.summary})
    for problem in state.problems:
        if problem.kind != "error":
            click.echo(as_text(_worded(problem)), err=True)
    if state.status == "failed":
        raise click.ClickException(as_text(_worded(state.problems[0])))
    click.echo(
        f"Added {state.added:,} bags and {state.labeled:,} labels; "
        f"{state.unchanged:,} bags were there already."
    )
    if state.status != "done":
        raise click.ClickException(f"The import is {state.status}.")
    click.echo(f"Label them at {session.link()}")
    if any(problem.kind in ("left_out", "without_media") for problem in state.problems):
        raise click.exceptions.Exit(INCOMPLETE_STATUS)


def _worded(problem: replies.ImportProblem) -> str:
    parts = (part if isinstance(part, str) else (part["option"], part["value"]) for part in problem.parts)
    return InputError(*parts).worded(as_flag)
