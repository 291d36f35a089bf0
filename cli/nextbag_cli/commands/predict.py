from pathlib import Path
from typing import Any

import click

from nextbag import Client, Session
from nextbag.reading import Source
from nextbag_cli.options import connection_options, json_option, option
from nextbag_cli.output import echo_rows, warn_if_stale
from nextbag_cli.reading import echo_findings, echo_summary, exit_if_incomplete, feature_options

COLUMNS = ["bag_id", "score", "prediction", "probability"]


def _introduced(source: Source) -> Source:
    summary = source.summary() | {"bags": f"{len(source):,}"}
    for about_labeling in ("classes", "positive class", "better features"):
        summary.pop(about_labeling, None)
    echo_summary(summary, err=True)
    return source


def _by_session(session: Session, path: str, reading: dict[str, Any], as_json: bool) -> Source:
    from nextbag import importing

    source = _introduced(importing.read_to_predict(session, path, **reading))
    predictions = importing.predict(session, source)
    warn_if_stale(predictions.stale)
    if any(prediction.prediction is None for prediction in predictions):
        click.echo("The session needs labels of two classes before it can predict.", err=True)
    echo_rows(predictions, COLUMNS, as_json)
    return source


def _by_file(file: Path, path: str, reading: dict[str, Any], as_json: bool) -> Source:
    from nextbag_cli.offline import ModelFile

    model = ModelFile(file)
    source = _introduced(model.read(path, **reading))
    echo_rows(model.predict(source), COLUMNS, as_json)
    return source


@click.command()
@click.argument("names", metavar="[SESSION] PATH", nargs=-1, required=True)
@option(
    "--model",
    "model_file",
    prefix="NEXTBAG_PREDICT_",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A file from `nextbag model`, in place of SESSION. It needs no service.",
)
@connection_options
@feature_options
@json_option
def command(
    names: tuple[str, ...], model_file: Path | None, reading: dict[str, Any], as_json: bool, **connection: Any
) -> None:
    """Score new files with a session's model and featurizer, without adding them."""
    if len(names) != (1 if model_file else 2):
        raise click.UsageError("Give SESSION and PATH, or --model FILE and PATH.")
    if model_file:
        source = _by_file(model_file, names[0], reading, as_json)
    else:
        with Client(**connection) as client:
            source = _by_session(client.session(names[0]), names[1], reading, as_json)
    echo_findings(source)
    exit_if_incomplete(source)
