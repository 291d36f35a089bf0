import dataclasses
from functools import partial
from pathlib import Path
from typing import Any

import click
import orjson

from nextbag import Client, Session
from nextbag.reading import using_ingest
from nextbag_cli.options import json_option, option, options, pass_client, pass_session, split_names
from nextbag_cli.output import echo_json, echo_table

_STOPPING = ("label_budget", "stability", "negative_run", "recall", "combine")


def _json(context: click.Context, parameter: click.Parameter, text: str | None) -> Any:
    try:
        return text and orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise click.BadParameter(f"Not JSON: {error}") from error


# A NEXTBAG_MODEL that was set for a simulation must not change a live session.
_setting = partial(option, prefix="NEXTBAG_SESSION_")

_changeable = options(
    _setting(
        "--classes",
        metavar="A,B,...",
        callback=split_names,
        help="The classes. Later, they can only be appended.",
    ),
    _setting("--model", metavar="NAME", help="auto, nsk or milic."),
    _setting("--model-options", metavar="JSON", callback=_json, help='Such as {"kernel": "rbf"}.'),
    _setting("--smile", metavar="JSON", callback=_json, help='Such as {"bags": 0}.'),
    _setting("--strategy", metavar="NAME", help="simple_margin, most_positive or random."),
    _setting("--ask", type=click.Choice(["bags", "instances"]), help="What a query is."),
    _setting(
        "--describe",
        metavar="[CLASS=]WORDS",
        multiple=True,
        help="A class in plain words, by default the positive one; 'CLASS=' drops it. Can be repeated.",
    ),
    _setting("--seed", type=int, help="Seeds every random choice."),
    _setting("--lease-seconds", type=int, help="How long an annotator keeps a bag."),
    _setting("--answers-per-bag", type=int, help="Ask each bag of this many annotators."),
    _setting("--viewer-url", help="A link to your own viewer, with {bag_id} in it; '' drops it."),
    _setting("--label-budget", type=int, help="Stop at this many labels; 0 drops the rule."),
    _setting("--stability", type=float, help="Stop when the predictions are this stable; 0 drops the rule."),
    _setting("--negative-run", type=int, help="Stop after this many negatives in a row; 0 drops the rule."),
    _setting(
        "--recall", type=float, help="Stop when this share of the positives is found; 0 drops the rule."
    ),
    _setting("--combine", type=click.Choice(["any", "all"]), help="How many stopping rules must be met."),
)


def _settings(chosen: dict[str, Any], stopping: dict[str, Any]) -> Any:
    settings = {name: value for name, value in chosen.items() if value not in (None, [], ())}
    rules = {name: settings.pop(name) or None for name in _STOPPING if name in settings}
    if settings.get("viewer_url") == "":
        settings["viewer_url"] = None
    return settings | {"stopping": stopping | rules}


@using_ingest()
def _described(typed: tuple[str, ...], classes: list[str], positive: str | None) -> dict[str, str]:
    from nextbag_ingest.descriptions import descriptions_from

    return descriptions_from(typed, classes, positive)


def _described_at_first(typed: tuple[str, ...], chosen: dict[str, Any]) -> dict[str, str]:
    from nextbag_schemas.labels import conventional_positive
    from nextbag_schemas.sessions import DEFAULT_SETTINGS

    classes = chosen["classes"] or DEFAULT_SETTINGS["classes"]
    usual = None if chosen["multi_label"] else conventional_positive(classes)
    return _described(typed, classes, chosen["positive_class"] or usual)


@click.group()
def command() -> None:
    """List, make, change and delete sessions."""


@command.command("list")
@json_option
@pass_client
def list_sessions(client: Client, as_json: bool) -> None:
    """List the sessions."""
    if as_json:
        for status in client.sessions():
            echo_json(status)
        return
    rows = (
        (each.id, each.counts.bags, each.counts.labeled, each.model, each.created_at)
        for each in client.sessions()
    )
    echo_table(["id", "bags", "labeled", "model", "created_at"], rows)


@command.command()
@click.argument("session")
@option("--positive", "positive_class", metavar="CLASS", help="The positive one of two classes.")
@option("--multi-label", is_flag=True, help="An answer is a list of classes.")
@option(
    "--pool-from", metavar="SESSION", help="Start with that session's bags, without uploading them again."
)
@_changeable
@pass_client
def create(client: Client, session: str, **chosen: Any) -> None:
    """Make a session."""
    if typed := chosen.pop("describe"):
        chosen["descriptions"] = _described_at_first(typed, chosen)
    click.echo(f"Made the session {client.create_session(session, **_settings(chosen, {})).id}.")


@command.command()
@pass_session
@json_option
def show(session: Session, as_json: bool) -> None:
    """Show a session's settings, counts and training status."""
    status = session.status()
    if as_json:
        echo_json(status)
    else:
        echo_table(["setting", "value"], dataclasses.asdict(status).items())


@command.command("set")
@pass_session
@_changeable
def change(session: Session, **chosen: Any) -> None:
    """Change a session's settings or stopping rules."""
    if all(value in (None, [], ()) for value in chosen.values()):
        raise click.UsageError("Name a setting to change.")
    status = session.status()
    if typed := chosen.pop("describe"):
        described = _described(typed, status.classes, status.positive_class)
        chosen["descriptions"] = {
            name: words for name, words in (status.descriptions | described).items() if words
        }
    session.update(**_settings(chosen, status.stopping))
    click.echo(f"Changed the session {session.id}.")


@command.command()
@pass_session
@option("--yes", is_flag=True, help="Do not ask.")
def delete(session: Session, yes: bool) -> None:
    """Delete a session and its labels, for good."""
    if not yes:
        click.confirm(f"Delete {session.id} and its {session.status().counts.labeled:,} labels?", abort=True)
    session.delete()
    click.echo(f"Deleted the session {session.id}.")


@click.command()
@pass_session
def link(session: Session) -> None:
    """Print your own link to the labeling page.

    It holds your token. To invite someone else, use `nextbag tokens create`.
    """
    click.echo(session.link())


@click.command()
@pass_session
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(session: Session, file: Path) -> None:
    """Save a whole session to one file, while labeling goes on."""
    session.backup(file)
    click.echo(f"Saved {session.id} to {file} ({file.stat().st_size:,} bytes).")


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@option("--id", "session_id", help="The session's id here; by default the one it had.")
@pass_client
def restore(client: Client, file: Path, session_id: str | None) -> None:
    """Make a session from a backup."""
    status = client.restore(file, session_id).status()
    click.echo(f"Restored {status.id}: {status.counts.bags:,} bags, {status.counts.labeled:,} labeled.")
