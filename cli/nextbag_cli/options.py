"""Options that many commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from nextbag import Client
from nextbag.local import default_data_dir

Command = Callable[..., Any]


def option(flag: str, *names: str, prefix: str = "NEXTBAG_", **settings: Any) -> Callable[[Command], Command]:
    """`click.option`, which can also be given as NEXTBAG_<OPTION>."""
    variable = prefix + flag.partition("/")[0].lstrip("-").replace("-", "_").upper()
    settings.setdefault("show_default", True)
    return click.option(flag, *names, envvar=variable, show_envvar=True, **settings)


def options(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Several options as one decorator, listed in the order given."""
    return lambda command: functools.reduce(
        lambda inner, decorate: decorate(inner), reversed(decorators), command
    )


data_dir_option = option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path, resolve_path=True),
    default=default_data_dir,
    show_default="your user data directory",
    help="Where this machine's Nextbag keeps its data and its token.",
)
annotator_option = option("--annotator", metavar="NAME", help="The annotator's name.")
json_option = option("--json", "as_json", is_flag=True, help="Print JSON, one line for each row.")


connection_options = options(
    option("--url", help="The service. By default, the one that runs on this machine."),
    option("--token", help="By default, the one in the data directory."),
    data_dir_option,
)


def split_names(context: click.Context, parameter: click.Parameter, value: str | None) -> list[str]:
    return [name.strip() for name in (value or "").split(",") if name.strip()]


def pass_client(command: Command) -> Command:
    @connection_options
    @functools.wraps(command)
    def connected(*args: Any, url: str | None, token: str | None, data_dir: Path, **kwargs: Any) -> Any:
        with Client(url, token, data_dir=data_dir) as client:
            return command(client, *args, **kwargs)

    return connected


def pass_session(command: Command) -> Command:
    """Takes the argument SESSION, and passes the session first. Put it above any other argument."""

    @functools.wraps(command)
    def opened(client: Client, /, session: str, **kwargs: Any) -> Any:
        return command(client.session(session), **kwargs)

    with_session: Command = click.argument("session")(pass_client(opened))
    return with_session
