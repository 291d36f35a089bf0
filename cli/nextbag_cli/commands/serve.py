import os
import shlex
import sys
from typing import Any
from urllib.parse import urlencode

import click

from nextbag import Client
from nextbag.local import TOKEN_FILE
from nextbag_cli.options import option, options
from nextbag_cli.running.deployment import (
    Deployment,
    api_options,
    cache_option,
    host_option,
    pass_deployment,
    port_option,
    token_option,
)

_stack_options = options(
    host_option,
    port_option,
    option(
        "--workers",
        default=lambda: min(4, max(2, (os.cpu_count() or 1) // 2)),
        type=click.IntRange(0),
        show_default="2 to 4, by cores",
        help="Worker processes. They share the cores.",
    ),
    token_option,
    cache_option,
    api_options,
)


@click.command()
@_stack_options
@pass_deployment("warning")
def serve(deployment: Deployment, **chosen: Any) -> None:
    """Run Redis, the API and the workers, until Ctrl-C."""
    from nextbag_cli.running.stack import StackOptions, run_stack

    def announce(url: str, token: str) -> None:
        where = "the one you gave" if chosen["token"] else f"in {deployment.data_dir / TOKEN_FILE}"
        click.echo(f"Nextbag is ready at {url}, with its API reference at {url}/docs. The token is {where}.")
        if sys.stdout.isatty():  # any other output ends up in logs, which must hold no token
            click.echo(f"Open the page, signed in:\n\n    {url}/#{urlencode({'token': token})}\n")

    run_stack(deployment, StackOptions(**chosen), announce)


@click.command()
@_stack_options
@pass_deployment("warning")
def demo(deployment: Deployment, **chosen: Any) -> None:
    """Run everything, with an example session of handwritten digits."""
    from nextbag_cli.demo import open_demo_session
    from nextbag_cli.running.stack import StackOptions, run_stack

    def announce(url: str, token: str) -> None:
        with Client(url, token) as client:
            session = open_demo_session(client)
            click.echo(
                f"Nextbag is ready at {url}. Does the bag hold a 9? Start labeling:\n\n    {session.link()}\n"
            )
            click.echo(
                f"For curl:  export NEXTBAG_URL={url} NEXTBAG_TOKEN={shlex.quote(token)}\nCtrl-C stops it."
            )

    run_stack(deployment, StackOptions(**chosen), announce)
