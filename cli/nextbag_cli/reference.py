"""Prints `docs/cli.md`."""

from collections import defaultdict
from collections.abc import Iterator

import click

from nextbag_cli.main import main

INTRODUCTION = """# The command line

Each heading follows `nextbag`. Every option is also an environment variable: `--data-dir` is
`NEXTBAG_DATA_DIR`. A session's settings start with `NEXTBAG_SESSION_`, as in `NEXTBAG_SESSION_MODEL`.

Commands that talk to a service find the one on this machine by themselves. Point them at another with `--url`
and `--token`, or with `--data-dir`. Commands that print rows take `--json`, for a line of JSON a row."""
_CONNECTION = {"url", "token", "data_dir"}


def commands(command: click.Command, context: click.Context) -> Iterator[click.Context]:
    if not isinstance(command, click.Group):
        yield context
        return
    for name in command.list_commands(context):
        if inner := command.get_command(context, name):
            yield from commands(inner, click.Context(inner, context, name))


def _own_options(command: click.Command) -> list[click.Option]:
    """Those that the introduction does not cover."""
    options = [each for each in command.params if isinstance(each, click.Option) and not each.hidden]
    covered = {"as_json"} | (_CONNECTION if {option.name for option in options} >= _CONNECTION else set())
    return [option for option in options if option.name not in covered]


def _item(option: click.Option, context: click.Context) -> str:
    flags, _ = option.get_help_record(context) or ("", "")
    default = option.get_help_extra(context).get("default", "").strip("()")
    item = f"- `{flags.replace(' RANGE', '')}`: {option.help}"
    return f"{item} Default: {default}." if default else item


def _section(context: click.Context, listed: dict[str, str]) -> Iterator[str]:
    """An option is explained once. `listed` has the command under which that was, and grows."""
    command, name = context.command, context.command_path.removeprefix("nextbag ")
    arguments = command.collect_usage_pieces(context)[1:]
    yield f"## {' '.join([name, *arguments])}"
    yield " ".join((command.help or "").split())
    items: dict[str, dict[str, str]] = defaultdict(dict)
    for option in _own_options(command):
        item = _item(option, context)
        items[listed.setdefault(item, name)][f"`{option.opts[-1]}`"] = item
    if own := items.pop(name, None):
        yield "\n".join(own.values())
    for earlier, shared in items.items():
        yield f"As in `{earlier}`: {', '.join(shared)}."


def reference() -> str:
    listed: dict[str, str] = {}
    everything = commands(main, click.Context(main, info_name="nextbag"))
    sections = [block for context in everything for block in _section(context, listed)]
    return "\n\n".join([INTRODUCTION, *sections]) + "\n"


if __name__ == "__main__":
    click.echo(reference(), nl=False)
