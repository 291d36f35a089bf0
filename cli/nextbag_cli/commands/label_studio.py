import contextlib
import logging

import click

from nextbag import Session
from nextbag_cli.options import option, pass_session


@click.command()
@pass_session
@option("--label-studio-url", metavar="URL", default="http://localhost:8080", help="Where Label Studio runs.")
@option(
    "--label-studio-token", metavar="TOKEN", required=True, help="A personal access token or a legacy one."
)
@option(
    "--annotators",
    type=click.IntRange(1, 500),
    show_default="all of Label Studio's users",
    help="How many people label. Two tasks are kept open for each.",
)
def command(session: Session, label_studio_url: str, label_studio_token: str, annotators: int | None) -> None:
    """Label a session in Label Studio.

    Creates the project, feeds it bags and brings the answers back until it is stopped. Run again to resume.
    """
    from nextbag.label_studio import Connector, LabelStudio

    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("nextbag.label_studio").setLevel(logging.INFO)
    with LabelStudio(label_studio_url, label_studio_token) as studio, contextlib.suppress(KeyboardInterrupt):
        connector = Connector(session, studio, annotators=annotators)
        click.echo(f"Open {connector.project_url} and press Label All Tasks. Ctrl-C stops the connector.")
        connector.run()
