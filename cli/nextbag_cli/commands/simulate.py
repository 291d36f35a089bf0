"""`nextbag simulate`: learning curves on bags that are already labeled."""

from __future__ import annotations

from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nextbag.errors import InputError
from nextbag_cli.options import option
from nextbag_cli.output import echo_table
from nextbag_cli.reading import echo_findings, echo_summary, reader_options

if TYPE_CHECKING:
    from nextbag.reading import Source
    from nextbag_learning import LearnerConfig
    from nextbag_learning.arrays import Floats
    from nextbag_learning.simulation import Task

DEFAULT_BUDGET = 60
DEFAULT_LABELS_PER_CLASS = 10
MAX_TABLE_ROWS = 12
PLOT_SUFFIXES = (".png", ".svg", ".pdf")


def _usable_plot(context: click.Context, parameter: click.Parameter, path: Path) -> Path:
    """Checked up front, since the plot is written after the long part."""
    if path.suffix.lower() not in PLOT_SUFFIXES:
        raise click.BadParameter(f"{path} must end in one of {', '.join(PLOT_SUFFIXES)}")
    if not path.parent.is_dir():
        raise click.BadParameter(f"the folder {path.parent} does not exist")
    return path


@click.command("simulate")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@option(
    "--model",
    "models",
    multiple=True,
    default=["auto"],
    metavar="NAME",
    help="auto, nsk or milic. Repeatable.",
)
@option(
    "--strategy",
    "strategies",
    multiple=True,
    default=["simple_margin", "random"],
    metavar="NAME",
    help="simple_margin, random or most_positive. Repeatable.",
)
@option(
    "--budget",
    type=click.IntRange(min=2),
    help=f"Labels in a campaign. Default: {DEFAULT_LABELS_PER_CLASS} a class, at least {DEFAULT_BUDGET}.",
)
@option("--batch", type=click.IntRange(min=1), default=1, help="Bags asked at a time.")
@option("--runs", type=click.IntRange(min=1), default=10, help="Random splits to average.")
@option("--seed", type=click.IntRange(min=0), default=0, help="The first run's seed.")
@option(
    "--plot",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    default="learning-curves.png",
    callback=_usable_plot,
    help="Where to write the plot: PNG, SVG or PDF.",
)
@reader_options
def command(
    path: Path,
    models: tuple[str, ...],
    strategies: tuple[str, ...],
    budget: int | None,
    batch: int,
    runs: int,
    seed: int,
    plot: Path,
    reading: dict[str, Any],
) -> None:
    """Draw learning curves on labeled bags, with no server.

    Replays campaigns on two thirds of the labeled bags in PATH and reports the AUC on the other third, for
    each model with each strategy.
    """
    from tqdm import tqdm

    from nextbag import read
    from nextbag_learning import simulation

    source = read(path, **reading)
    echo_summary(source.summary(), err=True)
    contenders = {
        f"{model}, {strategy}": simulation.product(_config(source, model, strategy))
        for model in models
        for strategy in strategies
    }
    task, seeds = _labeled_bags(source), range(seed, seed + runs)
    try:
        pool_size = min(len(simulation.split(task, each)[0].bags) for each in seeds)
    except simulation.CannotSplit as error:
        raise InputError(f"{source.ingested.name} has too few labels: {error}") from error
    budget = budget or max(DEFAULT_BUDGET, DEFAULT_LABELS_PER_CLASS * len(source.classes))
    if budget > pool_size:
        click.echo(f"The curves end at {pool_size:,} labels, which is the whole pool.", err=True)
    counts = label_counts(min(budget, pool_size))

    with tqdm(
        desc="Simulating", total=runs * len(contenders) * len(counts), unit="step", disable=None
    ) as bar:
        curves = simulation.simulate(task, contenders, counts, seeds, batch, bar.update)
    caption = f"mean of {runs} runs ± its standard error" if runs > 1 else "one run"
    click.echo(f"Test AUC in percent, {caption}\n")
    _echo_curves(counts, curves)
    _draw(counts, curves, caption, plot)
    click.echo(f"\nWrote {plot}", err=True)


def label_counts(budget: int) -> list[int]:
    """Round numbers of labels that end at the budget."""
    steps = (digit * 10**power for power in count() for digit in (2, 5, 10))
    step = next(step for step in steps if step * MAX_TABLE_ROWS >= budget)
    return [*range(step, budget, step), budget]


def _config(source: Source, model: str, strategy: str) -> LearnerConfig:
    from nextbag_learning import LearnerConfig

    session = {name: getattr(source, name) for name in ("classes", "positive_class", "multi_label")}
    try:
        return LearnerConfig.from_settings({**session, "model": model, "strategy": strategy})
    except ValueError as error:
        raise InputError(str(error)) from error


def _labeled_bags(source: Source) -> Task:
    import numpy as np
    from tqdm import tqdm

    from nextbag_learning import Bags
    from nextbag_learning.simulation import Task

    labeled = [number for number in range(len(source)) if source.ingested.labels[number] is not None]
    if not labeled:
        raise InputError(
            f"{source.ingested.name} has no labels to simulate with. "
            "Give them with --label-column, --labels or --labels-from-folders."
        )
    if len(labeled) < len(source):
        click.echo(f"Leaving out {len(source) - len(labeled):,} bags that have no label.", err=True)
    bags = list(tqdm(source.bags(labeled), "Reading", len(labeled), leave=False, unit="bag", disable=None))
    echo_findings(source)
    if not bags:
        raise InputError(f"None of the labeled bags in {source.ingested.name} can be read")

    names = [bag.label if isinstance(bag.label, tuple) else (bag.label,) for bag in bags]
    truth = np.array([[name in label for name in source.classes] for label in names])
    groups = None
    if any(bag.group is not None for bag in bags):
        first_bag: dict[str | int, int] = {}
        keys = (number if bag.group is None else bag.group for number, bag in enumerate(bags))
        groups = np.array([first_bag.setdefault(key, number) for number, key in enumerate(keys)])
    return Task(Bags.from_arrays(bag.instances for bag in bags), truth, groups)


def _echo_curves(counts: list[int], curves: dict[str, Floats]) -> None:
    from scipy.stats import sem

    def cell(runs: Floats) -> str:
        return f"{runs.mean():.1f}" + (f" ± {sem(runs):.1f}" if len(runs) > 1 else "")

    columns = [map(cell, 100 * aucs.T) for aucs in curves.values()]
    echo_table(["labels", *curves], zip(counts, *columns, strict=True))


def _draw(counts: list[int], curves: dict[str, Floats], caption: str, path: Path) -> None:
    from matplotlib.figure import Figure
    from scipy.stats import sem

    figure = Figure(figsize=(7, 4.5), layout="constrained")
    panel = figure.subplots()
    for name, aucs in curves.items():
        mean = 100 * aucs.mean(axis=0)
        panel.plot(counts, mean, marker=".", label=name)
        if len(aucs) > 1:
            reach = 100 * sem(aucs)
            panel.fill_between(counts, mean - reach, mean + reach, alpha=0.12)
    panel.set(title=caption.capitalize(), xlabel="Labels", ylabel="Test AUC, %")
    panel.grid(alpha=0.25)
    panel.legend(loc="lower right")
    try:
        figure.savefig(path, dpi=120)
    except OSError as error:
        raise click.ClickException(f"Cannot write {path}: {error.strerror}") from error
