"""The command line, tables and plots that the benchmarks on public data share."""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy import stats


def argument_parser(description: str, parts: Iterable[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data_dir", type=Path, help="the folder of public data sets")
    parser.add_argument("--parts", nargs="+", choices=list(parts), default=list(parts), help="default: all")
    parser.add_argument("--plots", type=Path, default=Path("docs/img"), help="the folder to write plots to")
    return parser


def print_table(title: str, header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, ready for the docs."""
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in [header, *rows]]
    print(f"\n{title}\n", lines[0], "|---" * len(header) + "|", *lines[1:], sep="\n", flush=True)


def half_width(runs: np.ndarray) -> np.ndarray:
    """Half the 95% interval of the mean over the first axis."""
    return stats.sem(runs) * stats.t.ppf(0.975, len(runs) - 1)


def percent(runs: np.ndarray) -> str:
    """The mean of independent runs with its 95% interval, in points."""
    return f"{100 * np.mean(runs):.1f} ± {100 * half_width(runs):.1f}"


def slashed(curve: np.ndarray, decimals: int = 1) -> str:
    return " / ".join(f"{100 * value:.{decimals}f}" for value in curve)


def new_figure(columns: int, rows: int = 1, **sharing: bool | str) -> tuple[Figure, np.ndarray]:
    figure = Figure(figsize=(4 * columns, 3.2 * rows), layout="constrained")
    panels = figure.subplots(rows, columns, **sharing)
    for panel in figure.axes:
        panel.grid(alpha=0.25)
        panel.spines[["top", "right"]].set_visible(False)
    return figure, panels


def save_figure(figure: Figure, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=100)
    print(f"\nWrote {path}", flush=True)
