"""The options of every command that reads users' files."""

import functools
from collections.abc import Callable
from typing import Any

import click

from nextbag_cli.options import option


def _names(context: click.Context, parameter: click.Parameter, value: str | None) -> list[str]:
    return [name.strip() for name in (value or "").split(",") if name.strip()]


_OPTIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "bag_column": ("--bag-column", {"metavar": "NAME", "help": "The column of bag ids."}),
    "label_column": ("--label-column", {"metavar": "NAME", "help": "The column of labels."}),
    "group_column": (
        "--group-column",
        {"metavar": "NAME", "help": "The column that ties bags together, such as a patient."},
    ),
    "text_column": ("--text-column", {"metavar": "NAME", "help": "The column that holds documents."}),
    "meta_columns": (
        "--meta-column",
        {"metavar": "NAME", "multiple": True, "help": "A column to keep as metadata. Repeatable; takes *."},
    ),
    "feature_columns": (
        "--feature-column",
        {"metavar": "NAME", "multiple": True, "help": "A column that is a feature. Repeatable; takes *."},
    ),
    "sheet": ("--sheet", {"metavar": "NAME", "help": "The sheet of a workbook."}),
    "pattern": ("--pattern", {"metavar": "GLOB", "help": "Read only a folder's files that match: '*.jpg'."}),
    "labels": ("--labels", {"metavar": "TABLE", "help": "A table of bag ids and their labels or groups."}),
    "labels_from_folders": (
        "--labels-from-folders",
        {"is_flag": True, "help": "Label each file by the subfolder it is in."},
    ),
    "classes": (
        "--classes",
        {
            "metavar": "A,B,...",
            "callback": _names,
            "help": "The classes, if the labels do not show them all.",
        },
    ),
    "positive": ("--positive", {"metavar": "CLASS", "help": "The positive class; all others are negative."}),
    "multi_label": ("--multi-label", {"is_flag": True, "help": "A bag may have several labels: 'cat;dog'."}),
    "media": ("--media", {"metavar": "DIR", "help": "Pictures, audio or texts, named after their bags."}),
    "featurizer": (
        "--featurizer",
        {
            "type": click.Choice(["regions", "dinov2", "words", "minilm"]),
            "help": "What describes photographs (regions, dinov2) or documents (words, minilm).",
        },
    ),
    "weights": ("--weights", {"metavar": "NAME_OR_DIR", "help": "The pretrained model to load."}),
    "split": (
        "--split",
        {"type": click.Choice(["sentences", "paragraphs"]), "help": "What a document's instances are."},
    ),
}


def reader_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the reader's options. The command gets them as `reading`, for `nextbag.read(path, **reading)`."""

    @functools.wraps(command)
    def gathered(*args: Any, **kwargs: Any) -> None:
        reading = {name: kwargs.pop(name) for name in _OPTIONS}
        command(*args, reading=reading, **kwargs)

    decorated: Callable[..., None] = gathered
    for name, (flag, settings) in reversed(_OPTIONS.items()):
        decorated = option(flag, name, **settings)(decorated)
    return decorated


def echo_summary(lines: dict[str, str], *, err: bool = False) -> None:
    width = max(map(len, lines))
    for name, value in lines.items():
        click.echo(f"  {name:<{width}}  {value}", err=err)
