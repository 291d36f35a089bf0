from typing import Any

import click

from nextbag import NotAllowed, Session
from nextbag.replies import BagInfo
from nextbag.transport import given
from nextbag_cli.options import annotator_option, json_option, option, pass_session
from nextbag_cli.output import as_text, echo_rows, warn_if_stale

_UNLABELED = {
    "open": "has no label until more annotators have answered",
    "review": "is in review, because its answers differ; --final settles it",
    "excluded": "is excluded, and has no label until that is undone",
}


def _bag_if_allowed(session: Session, bag_id: str) -> BagInfo | None:
    """An annotator's token may not see what the others' answers amount to."""
    try:
        return session.bag(bag_id)
    except NotAllowed:
        return None


def _label(session: Session, words: tuple[str, ...]) -> str | list[str]:
    if session.status().multi_label:
        return list(filter(None, words))
    if len(words) > 1:
        raise click.UsageError(f"Give one class, not {list(words)}. Put a name with spaces in quotes.")
    return words[0]


def _marks(
    context: click.Context, parameter: click.Parameter, values: tuple[str, ...]
) -> list[dict[str, Any]]:
    marks = [value.partition("=") for value in values]
    if not all(instance.isdecimal() for instance, _, _ in marks):
        raise click.BadParameter("Give an instance's number, such as 3, or 3=CLASS.")
    return [given(instance=int(instance), label=name or None) for instance, _, name in marks]


@click.command()
@pass_session
@option("--count", "-n", default=1, help="How many bags.")
@annotator_option
@json_option
def next_query(session: Session, count: int, annotator: str | None, as_json: bool) -> None:
    """Show the next bags to label."""
    reply = session.next_query(count, annotator=annotator)
    warn_if_stale(reply.stale)
    if not reply:
        raise click.ClickException(f"No bag to label: {reply.status.replace('_', ' ')}.")
    asked = ["instance", "instance_meta"] if any(query.instance is not None for query in reply) else []
    echo_rows(reply, ["bag_id", "reason", "lease_expires_at", *asked], as_json)


@click.command(context_settings={"ignore_unknown_options": True})  # -1 is a label
@pass_session
@click.argument("bag_id")
@click.argument("label", nargs=-1)
@option("--skip", is_flag=True, help="Pass the bag on to other annotators.")
@option("--exclude", is_flag=True, help="The bag is unusable; ask nobody.")
@option("--final", is_flag=True, help="Settle the label, whatever anyone else says.")
@option(
    "--mark",
    "marks",
    metavar="N[=CLASS]",
    multiple=True,
    callback=_marks,
    help="Instance N is why, or shows that class. Can be repeated.",
)
@option("--not", "denied", metavar="N", type=click.IntRange(0), multiple=True, help="Instance N is not it.")
@option("--note", help="Kept with the answer.")
@annotator_option
def answer(
    session: Session,
    bag_id: str,
    label: tuple[str, ...],
    skip: bool,
    exclude: bool,
    final: bool,
    marks: list[dict[str, Any]],
    denied: tuple[int, ...],
    note: str | None,
    annotator: str | None,
) -> None:
    """Label a bag, correct it, mark its instances, skip it or exclude it.

    In a multi-label session, give every class that applies, or '' for none. Answer a query about an instance
    with --mark N=CLASS or --not N.
    """
    said = _label(session, label) if label else None
    details = given(marks=[*marks, *({"instance": each, "label": []} for each in denied)] or None, note=note)
    if (bool(label) + skip + exclude or bool(details)) != 1:
        raise click.UsageError(
            "Give exactly one of a LABEL, --skip and --exclude, or else marks or a note alone."
        )
    [recorded] = session.answer_many(
        [
            given(bag_id=bag_id, label=said, skip=skip, exclude=exclude, final=final, annotator=annotator)
            | details
        ]
    )
    click.echo(f"Stored as answer {recorded.id}.")
    if label and (bag := _bag_if_allowed(session, bag_id)) and bag.label != recorded.label:
        outcome = _UNLABELED.get(bag.state, f"keeps the label {as_text(bag.label)}; --final overrules it")
        click.echo(f"{as_text(bag_id)} {outcome}.", err=True)


@click.command()
@pass_session
@click.argument("answer_id", type=click.IntRange(1))
def undo(session: Session, answer_id: int) -> None:
    """Undo an answer, which restores the one before it."""
    bag = _bag_if_allowed(session, session.undo(answer_id).bag_id)
    now = bag and f" {as_text(bag.bag_id)} is now {as_text(bag.state if bag.label is None else bag.label)}."
    click.echo(f"Undone.{now or ''}")


@click.command()
@pass_session
@annotator_option
@json_option
def skips(session: Session, annotator: str | None, as_json: bool) -> None:
    """List your skipped bags that are still open. Undo a skip to be asked again."""
    echo_rows(session.skips(annotator=annotator), ["id", "created_at", "bag_id"], as_json)


@click.command()
@pass_session
@option("--bag-id", help="Only this bag's answers.")
@option("--by", "annotator", metavar="NAME", help="Only this annotator's answers.")
@json_option
def history(session: Session, bag_id: str | None, annotator: str | None, as_json: bool) -> None:
    """Show who said what and when."""
    columns = [
        "id",
        "created_at",
        "annotator",
        "bag_id",
        "label",
        "skip",
        "exclude",
        "final",
        "undone",
        "marks",
        "note",
    ]
    echo_rows(session.history(annotator=annotator, bag_id=bag_id), columns, as_json)
