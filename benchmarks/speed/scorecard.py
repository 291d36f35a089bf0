"""Measured figures beside what they are compared with, as Markdown rows."""

from collections.abc import Mapping

from benchmarks.reporting import print_table


def heading(title: str) -> None:
    print(f"\n{title}\n\n| Case | Measured | Against | Ratio |\n{'|---' * 4}|", flush=True)


def _amount(value: float, unit: str = "") -> str:
    return (f"{value:,.0f} {unit}" if value >= 99.5 else f"{value:.3g} {unit}").strip()


def grid(title: str, columns: Mapping[str, Mapping[str, float]]) -> None:
    """A column for each model or pool. A row is in milliseconds unless its name gives a unit."""
    names = dict.fromkeys(name for figures in columns.values() for name in figures)
    rows = [[name, *(_amount(of[name]) if name in of else "" for of in columns.values())] for name in names]
    print_table(title, ["Milliseconds", *columns], rows)


def note(case: str, value: float, unit: str = "ms") -> None:
    print(f"| {case} | {_amount(value, unit)} | | |", flush=True)


def beside(case: str, value: float, name: str, reference: float, unit: str = "ms") -> None:
    ratio = f"{value / reference:.{1 if value >= 10 * reference else 2}f}"
    print(f"| {case} | {_amount(value, unit)} | {name}, {_amount(reference, unit)} | {ratio} |", flush=True)
