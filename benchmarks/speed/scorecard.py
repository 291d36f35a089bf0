"""Measured figures beside their targets, as Markdown rows."""


def heading(title: str) -> None:
    print(f"\n{title}\n\n| Case | Measured | Against | Ratio | Target | Met |\n{'|---' * 6}|", flush=True)


def _row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def _amount(value: float, unit: str) -> str:
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def note(case: str, value: float, unit: str = "ms") -> None:
    _row(case, _amount(value, unit), "", "", "", "")


def within(case: str, value: float, name: str, reference: float, most: float, unit: str = "ms") -> None:
    ratio = value / reference
    against = f"{name}, {_amount(reference, unit)}"
    _row(
        case,
        _amount(value, unit),
        against,
        f"{ratio:.2f}x",
        f"at most {most:g}x",
        "yes" if ratio <= most else "**no**",
    )


def faster(case: str, value: float, name: str, peer: float, least: float) -> None:
    ratio = peer / value
    against = f"{name}, {_amount(peer, 'ms')}"
    _row(
        case,
        _amount(value, "ms"),
        against,
        f"{ratio:.1f}x faster",
        f"{least:g}x",
        "yes" if ratio >= least else "**no**",
    )


def bounded(
    case: str, value: float, unit: str, *, most: float | None = None, least: float | None = None
) -> None:
    target = f"at most {_amount(most, unit)}" if most else f"at least {_amount(least, unit)}"
    met = value <= most if most else value >= least
    _row(case, _amount(value, unit), "", "", target, "yes" if met else "**no**")
