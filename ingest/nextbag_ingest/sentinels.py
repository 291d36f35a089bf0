"""Numbers such as -999, which instruments and statistics programs write for a missing value."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from nextbag_ingest.contents import Matrix

SENTINELS = (999, 999.9, 999.99, 9999, 9999.9, 32767, 32768, 99_999, 999_999, 9_999_999, 2**31)
"""With either sign."""
SAMPLED_ROWS = 32
SHOWN = 5


class Sentinels:
    """Watches bags go by. A suspect is further from its feature's other values than those are apart."""

    def __init__(self) -> None:
        self._low: Any = np.inf
        self._high: Any = -np.inf
        self._bags: Counter[tuple[int, float]] = Counter()
        self._first_bag: dict[tuple[int, float], str] = {}

    def watch(self, bag_id: str, instances: Matrix, largest: float) -> None:
        usual = instances[:: len(instances) // SAMPLED_ROWS + 1].astype(np.float32)
        if largest >= SENTINELS[0]:
            with np.errstate(over="ignore"):
                found = np.isin(np.abs(instances), np.array(SENTINELS, instances.dtype))
            for feature in np.flatnonzero(found.any(axis=0)).tolist():
                for value in np.unique(instances[found[:, feature], feature]).tolist():
                    self._bags[feature, value] += 1
                    self._first_bag.setdefault((feature, value), bag_id)
            usual = np.where(found, np.nan, instances).astype(np.float32)
        self._low = np.fmin(self._low, np.fmin.reduce(usual))
        self._high = np.fmax(self._high, np.fmax.reduce(usual))

    def suspects(self, names: Sequence[str] | None) -> list[str]:
        lines = []
        for (feature, value), count in self._bags.most_common():
            low, high = self._low[feature], self._high[feature]
            if low <= high and max(low - value, value - high) > high - low:
                name = names[feature] if names else f"feature {feature + 1}"
                others = f" and {count - 1:,} more" if count > 1 else ""
                lines.append(
                    f"{name} is {value:.7g} in bag {self._first_bag[feature, value]!r}{others}, "
                    f"but otherwise about {low:.3g} to {high:.3g}"
                )
        return (
            lines
            if len(lines) <= SHOWN + 1
            else [*lines[:SHOWN], f"and {len(lines) - SHOWN:,} more like these"]
        )


def largest_magnitude(instances: Matrix) -> float:
    """Positive floats are ordered as their bits are, and NumPy compares float16 slowly."""
    return float(np.abs(instances).view(f"u{instances.itemsize}").max().view(instances.dtype))
