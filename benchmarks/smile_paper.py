"""Reproduce Doran and Ray, "SMILe: Shuffled Multiple-Instance Learning" (2013), with the product's linear
`nsk` model."""

from argparse import Namespace
from collections.abc import Iterator

import numpy as np
from scipy.stats import rankdata, wilcoxon
from sklearn.model_selection import StratifiedKFold

from benchmarks.protocols import binary_config
from benchmarks.public_data import FAMILIES, binary_tasks, load
from benchmarks.reporting import argument_parser, new_figure, print_table, save_figure
from benchmarks.smile_variants import KeptShuffles, bagged_scores
from nextbag_learning import Bags, ShuffleOptions
from nextbag_learning.judging.validation import auc
from nextbag_learning.simulation import Contender, Task, campaign, product

NOISES = [0.1, 0.2, 0.3, 0.4, 0.5]
ADDED = [50, 200, 500, 1500]  # shuffled bags of each class, or bagged classifiers
SMALL_C = 0.01
PERMUTATIONS = 4999

INITIAL = [5, 10, 20]
SHUFFLED = [10, 20]
QUERIES = 25
SCHEMES = ["once", "accumulate", "reshuffle"]


def nsk(shuffled: int, noise: float = 0.1, cost: float = 1.0) -> Contender:
    smile = {"bags": shuffled, "noise": noise}
    return product(binary_config({"model": "nsk", "model_options": {"C": cost}, "smile": smile}))


def folds(task: Task, count: int, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    classes = task.truth.argmax(axis=1)
    return StratifiedKFold(count, shuffle=True, random_state=seed).split(classes, classes)


def held_out_scores(task: Task, repetition: int) -> dict[tuple[str, int], np.ndarray]:
    """Each bag's score from the other folds, by method and by how many bags or classifiers it adds."""
    contenders = {("none", 0): nsk(0), ("small C", 0): nsk(0, cost=SMALL_C)}
    contenders |= {(f"noise {noise}", added): nsk(added, noise) for noise in NOISES for added in ADDED}
    scores: dict[tuple[str, int], np.ndarray] = {}
    for fold, (train, test) in enumerate(folds(task, 10, repetition)):
        # The authors standardize over all bags, so the held-out ones stay in the pool, unlabeled.
        labels, seed = task.labels(train), 10 * repetition + fold
        found = {key: start(task.bags, seed)(labels, None).scores() for key, start in contenders.items()}
        ensemble = bagged_scores(task, train, max(ADDED), seed)
        found |= {("bagging, votes", added): (ensemble[:added] > 0).mean(axis=0) for added in ADDED}
        found |= {("bagging, mean score", added): ensemble[:added].mean(axis=0) for added in ADDED}
        for key, values in found.items():
            scores.setdefault(key, np.empty(len(task.bags)))[test] = values[test]
    return scores


def auc_p_value(first: np.ndarray, second: np.ndarray, positive: np.ndarray) -> float:
    """Two-sided permutation test of the mean AUCs of two (repetitions, bags) tables of scores.

    A bag swaps its ranks between the methods in every repetition at once, since repetitions share the bags.
    """
    ranks = rankdata([first, second], axis=-1)
    rng = np.random.default_rng(0)

    def gap(swapped: np.ndarray) -> float:
        one, other = rankdata(np.where(swapped, ranks[::-1], ranks), axis=-1)
        return abs((one - other)[:, positive].sum())

    observed = gap(np.zeros_like(positive))
    as_large = sum(gap(rng.random(len(positive)) < 0.5) >= observed for _ in range(PERMUTATIONS))
    return (as_large + 1) / (PERMUTATIONS + 1)


def classification(args: Namespace) -> None:
    """Figure 4."""
    repetitions = args.repetitions or 3
    figure, panels = new_figure(3)
    for name, panel in zip(FAMILIES["Animals"], panels, strict=True):
        task = load(args.data_dir, name)
        positive = task.truth[:, 1]
        runs = [held_out_scores(task, repetition) for repetition in range(repetitions)]
        scores = {key: np.array([run[key] for run in runs]) for key in runs[0]}
        aucs = {key: 100 * np.mean([auc(row, positive) for row in rows]) for key, rows in scores.items()}
        methods = list(dict.fromkeys(method for method, added in aucs if added))

        rows = [[method, *(f"{aucs[method, added]:.1f}" for added in ADDED)] for method in methods]
        for label, rivals in ("none", [0] * len(ADDED)), ("bagging, votes", ADDED):
            p_values = [
                auc_p_value(scores["noise 0.1", added], scores[label, rival], positive)
                for added, rival in zip(ADDED, rivals, strict=True)
            ]
            rows.append([f"p, noise 0.1 against {label}", *(f"{p:.4f}" for p in p_values)])
        title = (
            f"{name}: AUC {aucs['none', 0]:.1f} with none added, {aucs['small C', 0]:.1f} at C = {SMALL_C}"
        )
        print_table(f"{title}; {repetitions} repetitions", ["Added", *ADDED], rows)

        for method in methods:
            curve = [aucs["none", 0], *(aucs[method, added] for added in ADDED)]
            panel.plot([0, *ADDED], curve, ".-" if method.startswith("noise") else ".--", label=method)
        panel.axhline(aucs["small C", 0], color="black", linestyle=":", label=f"none, C = {SMALL_C}")
        panel.set(title=name, xlabel="Shuffled bags a class, or bagged SVMs")
    panels[0].set_ylabel("Pooled AUC")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    save_figure(figure, args.plots / "smile-classification.png")


def scheme_contender(scheme: str, shuffled: int) -> Contender:
    if scheme == "reshuffle":
        return nsk(shuffled)
    return lambda bags, seed: KeptShuffles(bags, ShuffleOptions(shuffled), scheme == "accumulate", seed).fit


def pooled_curves(sival: Task, contender: Contender, initial: int, repetition: int) -> np.ndarray:
    """The AUC pooled over five folds, as a (classes, queries + 1) table."""
    counts = range(2 * initial, 2 * initial + QUERIES + 1)
    scores = np.empty((sival.truth.shape[1], len(counts), len(sival.bags)))
    for fold, (train, test) in enumerate(folds(sival, 5, repetition)):
        pool, test_bags = sival.take(train), sival.bags.take(test)
        # The model is linear, so a test bag scores the same as its mean instance, at a thirtieth of the cost.
        test_means = Bags(test_bags.mean_of(test_bags.instances), np.arange(len(test) + 1))
        for index, binary in enumerate(binary_tasks(pool)):
            seed = 1000 * repetition + 100 * fold + index
            steps = campaign(contender(pool.bags, seed), binary, counts, seed=seed, examples=initial)
            scores[index][:, test] = [model.class_scores(test_means)[:, 1] for _, model in steps]
    by_class = zip(scores, sival.truth.T, strict=True)
    return np.array([[auc(row, positive) for row in rows] for rows, positive in by_class])


def active(args: Namespace) -> None:
    """Figure 3, with the two variants that the paper does not run."""
    sival, repetitions = load(args.data_dir, "sival"), args.repetitions or 5

    def curves(contender: Contender, initial: int) -> np.ndarray:
        runs = [pooled_curves(sival, contender, initial, rep) for rep in range(repetitions)]
        return 100 * np.mean(runs, axis=0)

    shown = [0, 10, QUERIES]
    rows = []
    figure, panels = new_figure(3, 2, sharex=True, sharey="row")
    for initial, (auc_panel, wins_panel) in zip(INITIAL, panels.T, strict=True):
        baseline = curves(nsk(0), initial)
        rows.append([initial, 0, "", *(f"{value:.1f}" for value in baseline.mean(axis=0)[shown])])
        auc_panel.plot(baseline.mean(axis=0), color="black", label="no shuffled bags")
        for shuffled, dashes in zip(SHUFFLED, ["--", "-"], strict=True):
            for colour, scheme in enumerate(SCHEMES):
                aucs = curves(scheme_contender(scheme, shuffled), initial)
                wins, p_values = (aucs > baseline).sum(axis=0), wilcoxon(aucs, baseline).pvalue
                cells = [f"{aucs[:, q].mean():.1f} ({wins[q]}, p {p_values[q]:.3f})" for q in shown]
                rows.append([initial, shuffled, scheme, *cells])
                style = {"color": f"C{colour}", "linestyle": dashes, "linewidth": 1.2}
                auc_panel.plot(aucs.mean(axis=0), label=f"{scheme}, {shuffled}", **style)
                wins_panel.plot(wins / len(aucs), marker="*", markevery=list(p_values < 0.05), **style)
        auc_panel.set_title(f"{initial} initial bags of each class")
        wins_panel.axhline(0.5, color="black", linewidth=1)
        wins_panel.set(xlabel="Queries", ylim=(0, 1))
    header = ["Initial", "Shuffled", "Scheme", *(f"{q} queries" for q in shown)]
    title = f"SIVAL, {repetitions} repetitions: mean AUC (classes of 25 that gain, Wilcoxon's p)"
    print_table(title, header, rows)
    panels[0, 0].set_ylabel("Mean pooled AUC")
    panels[1, 0].set_ylabel("Share of classes that gain\n(star: p < 0.05)")
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside right center")
    save_figure(figure, args.plots / "smile-active.png")


PARTS = {"classification": classification, "active": active}

if __name__ == "__main__":
    parser = argument_parser(__doc__, PARTS)
    parser.add_argument(
        "--repetitions", type=int, help="the paper has 10; default: 3 for classification, 5 for active"
    )
    arguments = parser.parse_args()
    for part in arguments.parts:
        PARTS[part](arguments)
