import click

from nextbag import Session
from nextbag.transport import given
from nextbag_cli.options import annotator_option, json_option, option, pass_session
from nextbag_cli.output import as_text, echo_rows, warn_if_stale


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
    echo_rows(reply, ["bag_id", "reason", "lease_expires_at"], as_json)


@click.command()
@pass_session
@click.argument("bag_id")
@click.argument("label", nargs=-1)
@option("--skip", is_flag=True, help="Pass the bag on to other annotators.")
@option("--exclude", is_flag=True, help="The bag is unusable; ask nobody.")
@option("--final", is_flag=True, help="Overrule the majority, or settle a tie.")
@annotator_option
def answer(
    session: Session,
    bag_id: str,
    label: tuple[str, ...],
    skip: bool,
    exclude: bool,
    final: bool,
    annotator: str | None,
) -> None:
    """Label a bag, correct it, skip it or exclude it.

    In a multi-label session, give every class that applies, or '' for none.
    """
    said: str | list[str] | None = None
    if label:
        said = list(filter(None, label)) if len(label) > 1 or session.status().multi_label else label[0]
    [recorded] = session.answer_many(
        [given(bag_id=bag_id, label=said, skip=skip, exclude=exclude, final=final, annotator=annotator)]
    )
    click.echo(f"Stored as answer {recorded.id}.")


@click.command()
@pass_session
@click.argument("answer_id", type=click.IntRange(1))
def undo(session: Session, answer_id: int) -> None:
    """Undo an answer, which restores the one before it."""
    bag = session.bag(session.undo(answer_id).bag_id)
    click.echo(
        f"Undone. {as_text(bag.bag_id)} is now {as_text(bag.state if bag.label is None else bag.label)}."
    )


@click.command()
@pass_session
@option("--bag-id", help="Only this bag's answers.")
@option("--by", "annotator", metavar="NAME", help="Only this annotator's answers.")
@json_option
def history(session: Session, bag_id: str | None, annotator: str | None, as_json: bool) -> None:
    """Show who said what and when."""
    columns = ["id", "created_at", "annotator", "bag_id", "label", "skip", "exclude", "undone"]
    echo_rows(session.history(annotator=annotator, bag_id=bag_id), columns, as_json)
