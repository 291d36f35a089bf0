"""The options of every command that reads users' files."""

import functools
import shlex
from collections.abc import Callable
from typing import Any

import click

from nextbag import InputError
from nextbag.reading import Source
from nextbag_cli.options import Command, option, options, split_names
from nextbag_cli.output import as_text
from nextbag_ingest.featurizers import FEATURIZERS
from nextbag_schemas.options import STRATEGIES

INCOMPLETE_STATUS = 3  # 1 is a failure, and 2 a wrong command line


def _split_pairs(
    context: click.Context, parameter: click.Parameter, values: tuple[str, ...]
) -> dict[str, str]:
    if lone := [value for value in values if "=" not in value]:
        raise click.BadParameter(f"{lone[0]!r} needs an =, followed by a label or by nothing")
    return dict(value.rpartition("=")[::2] for value in values)


_OPTIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "bag_column": ("--bag-column", {"metavar": "NAME", "help": "The column of bag ids."}),
    "label_column": ("--label-column", {"metavar": "NAME", "help": "The column of labels."}),
    "group_column": (
        "--group-column",
        {"metavar": "NAME", "help": "The column that ties bags together, such as a patient."},
    ),
    "text_column": (
        "--text-column",
        {"metavar": "NAME", "multiple": True, "help": "A column of the documents' text. Repeatable."},
    ),
    "meta_columns": (
        "--meta-column",
        {"metavar": "NAME", "multiple": True, "help": "A column to keep as metadata. Repeatable; takes *."},
    ),
    "feature_columns": (
        "--feature-column",
        {"metavar": "NAME", "multiple": True, "help": "A column that is a feature. Repeatable; takes *."},
    ),
    "sheet": ("--sheet", {"metavar": "NAME", "help": "The sheet of a workbook."}),
    "encoding": ("--encoding", {"metavar": "NAME", "help": "Of text that is not UTF-8: cp1252, utf-16."}),
    "pattern": ("--pattern", {"metavar": "GLOB", "help": "Read only a folder's files that match: '*.jpg'."}),
    "bag_per_folder": (
        "--bag-per-folder",
        {"is_flag": True, "help": "Make one bag of each subfolder's tiles or feature files."},
    ),
    "labels": ("--labels", {"metavar": "TABLE", "help": "A table of bag ids and their labels or groups."}),
    "labels_by_prefix": (
        "--labels-by-prefix",
        {"is_flag": True, "help": "A row of --labels is a group: the bags whose ids start with its own."},
    ),
    "labels_from_folders": (
        "--labels-from-folders",
        {"is_flag": True, "help": "Label each file by the subfolder it is in."},
    ),
    "classes": (
        "--classes",
        {
            "metavar": "A,B,...",
            "callback": split_names,
            "help": "The classes, if the labels do not show them all.",
        },
    ),
    "positive": ("--positive", {"metavar": "CLASS", "help": "The positive class; all others are negative."}),
    "relabel": (
        "--relabel",
        {
            "metavar": "OLD=NEW",
            "multiple": True,
            "callback": _split_pairs,
            "help": "Read one label as another, or with OLD= as no label. Repeatable.",
        },
    ),
    "multi_label": ("--multi-label", {"is_flag": True, "help": "A bag may have several labels: 'cat;dog'."}),
    "media": ("--media", {"metavar": "DIR", "help": "Pictures, audio or texts, named after their bags."}),
    "featurizer": (
        "--featurizer",
        {
            "metavar": "NAME",
            "help": f"What makes the features: {', '.join(kind.name for kind in FEATURIZERS.built_in)}.",
        },
    ),
    "weights": ("--weights", {"metavar": "NAME_OR_DIR", "help": "The pretrained model to load."}),
    "split": (
        "--split",
        {"type": click.Choice(["sentences", "paragraphs"]), "help": "What a document's instances are."},
    ),
}


_ABOUT_LABELS = {
    "labels",
    "labels_by_prefix",
    "labels_from_folders",
    "classes",
    "positive",
    "relabel",
    "multi_label",
    "media",
}


def _gathering(names: list[str]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        @options(*(option(_OPTIONS[name][0], name, **_OPTIONS[name][1]) for name in names))
        @functools.wraps(command)
        def gathered(*args: Any, **kwargs: Any) -> Any:
            reading = {name: kwargs.pop(name) for name in names}
            return command(*args, reading=reading, **kwargs)

        return gathered

    return decorate


# A command gets these options as `reading`, for `nextbag.read(path, **reading)`.
reader_options = _gathering(list(_OPTIONS))
table_options = _gathering(["bag_column", "text_column", "sheet", "encoding"])
setting_options = options(
    option(
        "--describe",
        metavar="WORDS",
        multiple=True,
        help="What you look for among documents. CLASS=WORDS describes another class. Repeatable.",
    ),
    option("--strategy", type=click.Choice(STRATEGIES), help="How the session chooses the next bag."),
)
encoding_option = option(_OPTIONS["encoding"][0], **_OPTIONS["encoding"][1])
feature_options = _gathering([name for name in _OPTIONS if name not in _ABOUT_LABELS])


def echo_summary(lines: dict[str, str], *, err: bool = False) -> None:
    width = max(map(len, lines))
    for name, value in lines.items():
        click.echo(f"  {name:<{width}}  {as_text(value)}", err=err)


def as_flag(name: str, value: str | None) -> str:
    """An option of `nextbag.read` as it is typed in a shell."""
    flag = _OPTIONS[name][0] if name in _OPTIONS else f"--{name}"
    return flag if value is None else f"{flag}{'=' if value.startswith('-') else ' '}{shlex.quote(value)}"


def exit_if_incomplete(source: Source) -> None:
    if source.left_out or source.without_media:
        raise click.exceptions.Exit(INCOMPLETE_STATUS)


def echo_findings(source: Source) -> None:
    """What reading the bags has brought to light."""
    if suspects := source.ingested.suspect_values():
        click.echo("These values are taken as they are, but may stand for missing ones:", err=True)
    for suspect in suspects:
        click.echo(f"  {as_text(suspect)}", err=True)
    total = len({*source.bag_ids, *source.left_out})
    for what, errors in (
        ("Left out", source.ingested.left_out),
        ("Without media", source.ingested.without_media),
    ):
        if errors:
            click.echo(f"{what}: {len(errors):,} of {total:,} bags", err=True)
        for error in errors.values():
            click.echo(f"  {as_text(InputError(*error.parts).worded(as_flag))}", err=True)
