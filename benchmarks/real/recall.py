"""The stopping rule `recall` on the product's orders of reading, beside `buscarpy` on ASReview's."""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from itertools import pairwise

import numpy as np

from benchmarks.reporting import print_table
from nextbag_learning import RECALL_CONFIDENCE, Recall, estimate_recall

TARGET = 0.95
KNOWN = 2
"""Records that a run starts from. They count as read and as found."""

SHARES_READ = 0.1, 0.3, 0.5, 0.7, 0.9


def recall_after(order: np.ndarray, read: int) -> Recall:
    return estimate_recall(order[KNOWN:read], len(order) - read, found_elsewhere=int(order[:KNOWN].sum()))


def product(order: np.ndarray, read: int) -> bool:
    return recall_after(order, read).reaches(TARGET)


def buscarpy(order: np.ndarray, read: int) -> bool:
    from buscarpy import calculate_h0

    # It tries every closing stretch, which takes long. None can pass unless it is poorer than the unread
    # records would have to be.
    missing = np.floor(order[:read].sum() / TARGET + 1) - order[:read].sum()
    rates = np.cumsum(order[:read][::-1]) / np.arange(1, read + 1)
    if rates.min() * (len(order) - read) > missing:
        return False
    return (
        len(order) - read < missing
        or calculate_h0(order[:read].astype(int), len(order), TARGET) < 1 - RECALL_CONFIDENCE
    )


def stop(rule: Callable[[np.ndarray, int], bool], order: np.ndarray) -> int:
    """The first answer after which the rule holds. Between two finds, a rule that holds goes on holding."""
    for first, after in pairwise([*np.flatnonzero(order) + 1, len(order) + 1]):
        counts = range(max(first, KNOWN), after)
        if counts and rule(order, counts[-1]):
            return counts[bisect_left(counts, True, key=lambda read: rule(order, read))]
    return len(order)


def outcomes(rule: Callable[[np.ndarray, int], bool], orders: np.ndarray) -> np.ndarray:
    """(runs, 2): the share read at the stop, and the true recall there."""
    stops = [stop(rule, order) for order in orders]
    return np.array(
        [
            (read / len(order), order[:read].sum() / order.sum())
            for order, read in zip(orders, stops, strict=True)
        ]
    )


def report(runs: Mapping[str, tuple[np.ndarray, np.ndarray]], rows: Mapping[str, list[str]]) -> None:
    """From each review's (seeds, records) orders, ours and the peer's, and the reviews of each row."""
    stops = {
        name: (outcomes(product, ours), outcomes(buscarpy, theirs)) for name, (ours, theirs) in runs.items()
    }
    table = []
    for row, names in rows.items():
        table.append([row])
        for read, found in np.concatenate([stops[name] for name in names], axis=1).transpose(0, 2, 1):
            table[-1] += [
                f"{read.mean():.1%}",
                f"{(found >= TARGET).sum()} of {len(found)}",
                f"{found.min():.1%}",
            ]
    header = ["Review", "Read", "Right", "Least recall", "Peer's read", "Peer's right", "Peer's least"]
    print_table(f"Stopping at {TARGET:.0%} recall", header, table)

    table = []
    for share in SHARES_READ:
        cases = [(order, round(share * len(order))) for ours, _ in runs.values() for order in ours]
        truth = np.array([order[:read].sum() / order.sum() for order, read in cases])
        reports = [recall_after(*case) for case in cases]
        estimates = np.array([each.estimate for each in reports], float)
        bounds = np.array([each.lower_bound for each in reports])
        figures = truth.mean(), np.nanmean(estimates), np.nanmean(abs(estimates - truth)), bounds.mean()
        table.append([f"{share:.0%}", *(f"{each:.0%}" for each in (*figures, np.mean(bounds <= truth)))])
    header = ["Read", "True recall", "Estimate", "Its mean error", "Lower bound", "Bound holds"]
    print_table("Recall along the way, over all runs", header, table)
