"""The `nextbag` command. Only the subcommand that runs is imported."""

import importlib
from typing import Any

import click

from nextbag import InputError, NextbagError

# Each command's module in `commands/`, and its name there.
COMMANDS = {
    "demo": "serve:demo",
    "serve": "serve:serve",
    "api": "parts:api",
    "worker": "parts:worker",
    "import": "import_:command",
    "imports": "imports:command",
    "refeaturize": "refeaturize:command",
    "sessions": "sessions:command",
    "bags": "bags:command",
    "link": "sessions:link",
    "next": "labeling:next_query",
    "search": "search:search",
    "answer": "labeling:answer",
    "undo": "labeling:undo",
    "skips": "labeling:skips",
    "history": "labeling:history",
    "events": "events:command",
    "campaign": "campaign:command",
    "label-studio": "label_studio:command",
    "tokens": "team:tokens",
    "leases": "team:leases",
    "review": "team:review",
    "progress": "progress:command",
    "audit": "progress:audit",
    "doubts": "results:doubts",
    "ranking": "results:ranking",
    "predict": "predict:command",
    "export": "results:export",
    "instances": "search:instances",
    "export-instances": "search:export_instances",
    "report": "results:report",
    "model": "results:model",
    "jobs": "jobs:command",
    "backup": "sessions:backup",
    "restore": "sessions:restore",
    "simulate": "simulate:command",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, _, name = COMMANDS[cmd_name].partition(":")
        command: click.Command = getattr(importlib.import_module(f"nextbag_cli.commands.{module}"), name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            from nextbag_cli.reading import as_flag

            raise click.ClickException(error.worded(as_flag)) from error
        except NextbagError as error:
            raise click.ClickException(str(error)) from error


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="nextbag")
def main() -> None:
    """Label bags of instances with a fraction of the effort. Start with `nextbag demo`."""
