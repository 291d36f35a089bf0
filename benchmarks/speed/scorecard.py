"""Measured figures beside what they are compared with, as Markdown rows."""


def heading(title: str) -> None:
    print(f"\n{title}\n\n| Case | Measured | Against | Ratio |\n{'|---' * 4}|", flush=True)


def _amount(value: float, unit: str) -> str:
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def note(case: str, value: float, unit: str = "ms") -> None:
    print(f"| {case} | {_amount(value, unit)} | | |", flush=True)


def beside(case: str, value: float, name: str, reference: float, unit: str = "ms") -> None:
    ratio = f"{value / reference:.{1 if value >= 10 * reference else 2}f}"
    print(f"| {case} | {_amount(value, unit)} | {name}, {_amount(reference, unit)} | {ratio} |", flush=True)
