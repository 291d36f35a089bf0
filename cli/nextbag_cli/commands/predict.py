from typing import Any

import click

from nextbag import Session
from nextbag_cli.options import json_option, pass_session
from nextbag_cli.output import echo_rows, warn_if_stale
from nextbag_cli.reading import echo_findings, echo_summary, exit_if_incomplete, feature_options


@click.command()
@pass_session
@click.argument("path")
@feature_options
@json_option
def command(session: Session, path: str, reading: dict[str, Any], as_json: bool) -> None:
    """Score new files with a session's model and featurizer, without adding them."""
    from nextbag import importing

    source = importing.read_to_predict(session, path, **reading)
    summary = source.summary() | {"bags": f"{len(source):,}"}
    del summary["classes"], summary["positive class"]
    echo_summary(summary, err=True)
    predictions = importing.predict(session, source)
    echo_findings(source)
    warn_if_stale(predictions.stale)
    if any(prediction.prediction is None for prediction in predictions):
        click.echo("The session needs labels of two classes before it can predict.", err=True)
    echo_rows(predictions, ["bag_id", "score", "prediction", "probability"], as_json)
    exit_if_incomplete(source)
