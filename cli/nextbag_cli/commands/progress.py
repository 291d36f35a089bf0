import math

import click

from nextbag import Session
from nextbag.replies import Audit, Estimate
from nextbag_cli.options import json_option, option, pass_session
from nextbag_cli.output import as_text, echo_json, echo_rows, echo_table, warn_if_stale


def _interval(estimate: Estimate | None) -> str | None:
    return f"{estimate.value:.2f} ({estimate.low:.2f} to {estimate.high:.2f})" if estimate else None


def _echo_audit(title: str, sample: Audit) -> None:
    click.echo(f"\n{title}, of the model with {sample.labels:,} labels: ", nl=False)
    click.echo(f"{sample.answered:,} of {sample.size:,} bags answered; 95% intervals.")
    if waiting := sample.answered - sample.counted:
        click.echo(f"{waiting:,} of them were answered out of turn, and count once those before them are.")
    rows = (
        (
            each.class_name,
            each.positives,
            *map(_interval, (each.auc, each.precision, each.recall)),
            each.note or "",
        )
        for each in sample.quality
    )
    echo_table(["class", "positives", "auc", "model's precision", "model's recall", ""], rows)


@click.command()
@pass_session
@json_option
def command(session: Session, as_json: bool) -> None:
    """Show how the campaign is going, and whether to stop."""
    progress = session.progress()
    warn_if_stale(progress.stale)
    if as_json:
        echo_json(progress)
        return
    counts = progress.counts
    classes = ", ".join(f"{count:,} {as_text(name)}" for name, count in counts.classes.items())
    click.echo(f"{counts.labeled:,} of {counts.bags:,} bags labeled: {classes}.")
    click.echo(f"{counts.review:,} to review, {counts.excluded:,} excluded.")
    if (recall := progress.recall) and recall.estimate is not None:
        click.echo(
            f"Found {recall.found:,}: about {recall.estimate:.0%} of the pool's positives, "
            f"and at least {math.floor(1000 * recall.lower_bound + 1e-9) / 10:g}% with 95% confidence."
        )
    for rows, columns in (
        (progress.history, ["labels", "stability", "cross_validated_auc", "audit_auc"]),
        (progress.annotators, ["annotator", "labels", "skips"]),
        (progress.stopping.rules, ["rule", "met", "detail"]),
    ):
        if rows:
            click.echo()
            echo_rows(rows, columns, as_json=False)
    if agreement := progress.agreement:
        click.echo(
            f"\nBags with several votes: {agreement.bags:,}. Pairs that agree: {agreement.observed:.0%}. "
            f"Krippendorff's alpha: {as_text(agreement.alpha)}"
        )
    for ended in progress.past_audits:
        _echo_audit(f"Audit ended {ended.ended_at:%Y-%m-%d}", ended)
    if progress.audit:
        _echo_audit("Audit", progress.audit)
    click.echo(f"\n{progress.stopping.advice}")


@click.group()
def audit() -> None:
    """Judge the model on a random sample that it never trains on."""


@audit.command()
@pass_session
@option("--size", default=100, help="About this many bags.")
def start(session: Session, size: int) -> None:
    """Draw the sample. Its bags are asked next."""
    click.echo(
        f"Drew {session.start_audit(size):,} bags. `nextbag progress` gives the figures as they are answered."
    )


@audit.command()
@pass_session
def end(session: Session) -> None:
    """End the audit, and let the model learn from its labels."""
    session.end_audit()
    click.echo("The audit has ended. `nextbag progress` keeps its figures.")
