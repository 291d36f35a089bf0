"""How soon one example from outside the pool leads to a first positive, when positives are rare."""

from collections.abc import Callable, Sequence

import numpy as np

from benchmarks.protocols import binary_config
from benchmarks.real.peers import InstanceLoop
from benchmarks.real.protocol import Target, rows_of_targets
from benchmarks.reporting import print_table
from nextbag_learning import Bags, Learner, Pool

POSITIVE_SHARE = 0.01
EXAMPLES = 5
"""For each pool, one at a time."""

Example = Callable[[Target, int], np.ndarray]
"""The instances of a file that holds only the thing which a positive test bag shows."""


def by_the_peer(pool: Bags, positive: np.ndarray, example: np.ndarray, loop: InstanceLoop) -> int:
    loop.start_from(example)
    for count in range(1, len(pool)):
        bag, instance = loop.ask()
        if positive[bag]:
            return count
        loop.answer(bag, instance, is_witness=False)
        loop.close(bag)
    return len(pool)


def queries_to_first_positive(
    bags: Bags, target: Target, example_of: Example, seed: int
) -> list[list[float]]:
    """For each example: by reading down the search's results, by the peer, and on average at random."""
    (in_pool, in_test), rng = target.split(seed), np.random.default_rng(seed)
    negatives, positives = in_pool[~target.positive[in_pool]], in_pool[target.positive[in_pool]]
    count = round(len(negatives) * POSITIVE_SHARE / (1 - POSITIVE_SHARE))
    chosen = np.union1d(negatives, rng.choice(positives, count, replace=False))
    pool, positive = bags.take(chosen), target.positive[chosen]
    model, loop = Learner(binary_config({"seed": seed}), Pool(pool)).fit({}), InstanceLoop(pool, seed)
    shown = [number for number in in_test[target.positive[in_test]] if target.witnesses[number].any()]
    counts = []
    for number in rng.choice(shown, EXAMPLES, replace=False):
        example = example_of(target, number)
        searched = 1 + positive[np.argsort(-model.search(example).scores, kind="stable")].argmax()
        counts.append([searched, by_the_peer(pool, positive, example, loop), (len(pool) + 1) / (count + 1)])
    return counts


def report_search(
    title: str, targets: Sequence[Target], bags: Bags, example_of: Example, seeds: Sequence[int]
) -> None:
    counts = {
        each.name: np.concatenate([queries_to_first_positive(bags, each, example_of, seed) for seed in seeds])
        for each in targets
    }
    rows = []
    for row, chosen in rows_of_targets(targets).items():
        table = np.concatenate([counts[each.name] for each in chosen])
        rows.append(
            [
                row,
                len(table),
                *(f"{each.mean():.1f} (worst {each.max():.0f})" for each in table.T[:2]),
                f"{table[:, 2].mean():.0f}",
            ]
        )
    header = ["Target", "Searches", "Search", "Search, then label", "At random"]
    print_table(f"{title}: queries to the first positive, from one outside example", header, rows)
