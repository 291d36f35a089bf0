"""Prints `docs/cli.md`."""

from collections.abc import Iterator

import click

from nextbag_cli.main import main

INTRODUCTION = """# The command line

Every option is also an environment variable: `--data-dir` is `NEXTBAG_DATA_DIR`. The settings that
`sessions create` and `sessions set` share start with `NEXTBAG_SESSION_`, as in `NEXTBAG_SESSION_MODEL`.

Commands that talk to a service also take these three, which are not repeated below:

| Option | Meaning |
|---|---|
| `--url` | The service. By default, the one that runs on this machine |
| `--token` | By default, the one in the data directory |
| `--data-dir` | Where this machine's Nextbag keeps its data and its token |"""
_CONNECTION = {"url", "token", "data_dir"}


def commands(command: click.Command, context: click.Context) -> Iterator[click.Context]:
    if not isinstance(command, click.Group):
        yield context
        return
    for name in command.list_commands(context):
        if inner := command.get_command(context, name):
            yield from commands(inner, click.Context(inner, context, name))


def _section(context: click.Context) -> Iterator[str]:
    command = context.command
    yield f"\n## {context.command_path.removeprefix('nextbag ')}\n"
    yield f"`{context.command_path} {' '.join(command.collect_usage_pieces(context))}`\n"
    yield " ".join((command.help or "").split())
    options = [each for each in command.params if isinstance(each, click.Option) and not each.hidden]
    if {option.name for option in options} >= _CONNECTION:
        options = [option for option in options if option.name not in _CONNECTION]
    if options:
        yield "\n| Option | Meaning | Default |\n|---|---|---|"
    for option in options:
        flags, _ = option.get_help_record(context) or ("", "")
        default = option.get_help_extra(context).get("default", "").strip("()")
        yield f"| `{flags.replace('|', ', ')}` | {option.help or ''} | {default} |"


def reference() -> str:
    everything = commands(main, click.Context(main, info_name="nextbag"))
    return "\n".join([INTRODUCTION, *(line for context in everything for line in _section(context))]) + "\n"


if __name__ == "__main__":
    click.echo(reference(), nl=False)
