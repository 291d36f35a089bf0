"""What campaigns need from a learner beyond a good two-class score, measured for every model."""

import argparse
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.public_data import FAMILIES, binary_tasks, load, read_arrays
from benchmarks.reporting import half_width, percent, print_table
from nextbag_learning import MODELS, Bags, LearnerConfig, Model
from nextbag_learning.judging.validation import auc
from nextbag_learning.simulation import Fit, Task, campaign, learning_curve, mean_auc, product, split

FIRST_SEED = 100
"""The defaults were chosen on seeds below this."""

MANY_CLASSES = ("SIVAL", "Corel")


def fitter(bags: Bags, model: str, seed: int, **settings: object) -> Fit[Model]:
    return product(LearnerConfig.from_settings({"model": model, **settings}))(bags, seed)


def runs_of(data_dir: Path, family: str, runs: int) -> Iterator[tuple[int, Task]]:
    """A seed and a two-class task for each run, going round the family's tasks."""
    tasks = [task for name in FAMILIES[family] for task in binary_tasks(load(data_dir, name))]
    return enumerate(islice(cycle(tasks), runs), FIRST_SEED)


def splits_of(data_dir: Path, family: str, runs: int) -> list[tuple[int, Task, Task]]:
    return [(seed, *split(task, seed)) for seed, task in runs_of(data_dir, family, runs)]


def signed(differences: np.ndarray) -> str:
    return f"{100 * np.mean(differences):+.1f} ± {100 * half_width(np.array(differences)):.1f}"


def classes(data_dir: Path, models: list[str], runs: int) -> None:
    birds = [load(data_dir, name) for name in FAMILIES["Birds"]]
    tasks = {
        "SIVAL, 25 classes, 200 labels": (load(data_dir, "sival"), 200),
        "Corel, 20 classes, 200 labels": (load(data_dir, "corel2000"), 200),
        "Birds, multi-label, 60 labels": (
            Task(birds[0].bags, np.stack([b.truth[:, 1] for b in birds], 1)),
            60,
        ),
    }
    rows = []
    for title, (task, count) in tasks.items():
        multi_label = bool((task.truth.sum(axis=1) != 1).any())
        settings = {"classes": [str(i) for i in range(task.truth.shape[1])], "multi_label": multi_label}
        for model in models:
            figures = {"simple_margin": [], "random": []}
            for seed in range(FIRST_SEED, FIRST_SEED + max(3, runs // 4)):
                pool, test = split(task, seed)
                for strategy, results in figures.items():
                    fit = fitter(pool.bags, model, seed, strategy=strategy, **settings)
                    batch = count // 20 if strategy == "simple_margin" else count // 4
                    [(_, fitted)] = campaign(fit, pool, [count], batch, seed)
                    scores = fitted.class_scores(test.bags)
                    right = (fitted.predictor.predicted(scores) == test.truth).all(axis=1)
                    top = np.arange(len(scores)), scores.argmax(axis=1)
                    error = calibration_error(fitted.predictor.probabilities(scores)[top], test.truth[top])
                    results.append([right.mean(), mean_auc(test.truth, scores), error])
            margin, random = (np.array(results).T for results in figures.values())
            rows.append([title, model, percent(margin[0]), percent(random[0]), *map(percent, margin[1:])])
    header = ["Task", "Model", "Accuracy", "With random queries", "Mean AUC", "Calibration error"]
    print_table("Many classes", header, rows)


def batches(data_dir: Path, models: list[str], runs: int) -> None:
    splits = {family: splits_of(data_dir, family, runs) for family in FAMILIES}
    rows = []
    for model in models:

        def mean_aucs(model: str = model) -> np.ndarray:
            curves = [
                [learning_curve(fitter(p.bags, model, s), p, t, (18, 34, 50), 8, s) for s, p, t in family]
                for family in splits.values()
            ]
            return np.mean(curves, axis=2)

        diverse = mean_aucs()
        with patch("nextbag_learning.querying.strategies.DIVERSITY", 0):
            plain = mean_aucs()
        gains = diverse - plain
        by_family = [f"{100 * gain:+.1f}" for gain in gains.mean(axis=1)]
        rows.append([model, f"{100 * plain.mean():.1f}", signed(gains.mean(axis=0)), *by_family])
    print_table("Batches of 8: test AUC", ["Model", "Top 8", "Gain from diversity", *FAMILIES], rows)


def rare_positives(data_dir: Path, models: list[str], runs: int) -> None:
    rows = []
    for family in MANY_CLASSES:
        found = {model: [] for model in models}
        for seed, task in runs_of(data_dir, family, runs):
            rng = np.random.default_rng(seed)
            negatives, positives = (np.flatnonzero(members) for members in task.truth.T)
            hidden = round(0.003 * len(negatives))
            pool = task.take(np.concatenate([rng.permutation(positives)[: 3 + hidden], negatives]))
            order = np.concatenate([np.arange(3), 3 + rng.permutation(len(pool.bags) - 3)])
            pool = pool.take(order)
            for model in models:
                fit, asked = fitter(pool.bags, model, seed, strategy="most_positive"), [0, 1, 2]
                for _ in range(100):
                    asked += fit(pool.labels(asked), None).select(1).indices
                found[model].append(pool.truth[asked[3:], 1].sum())
        means = [f"{np.mean(each):.1f} ± {half_width(np.array(each)):.1f}" for each in found.values()]
        rows.append([family, hidden, f"{100 * hidden / (len(pool.bags) - 3):.1f}", *means])
    print_table("Positives found in 100 labels", ["Data", "Hidden in the pool", "Random", *models], rows)


def cold_start(data_dir: Path, models: list[str], runs: int) -> None:
    """Until the first positive, every class sees the same queries, so one campaign serves them all."""
    rows = []
    for family in MANY_CLASSES:
        task, explored, expected = load(data_dir, *FAMILIES[family]), [], []
        for seed in range(FIRST_SEED, FIRST_SEED + 2 * runs):
            pool, _ = split(task, seed)
            fit, asked = fitter(pool.bags, models[0], seed), []
            while not pool.truth[asked].any(axis=0).all():
                asked += fit(dict.fromkeys(asked, (0,)), None).select(20).indices
            explored.append(1 + pool.truth[asked].argmax(axis=0).mean())
            expected.append(np.mean((len(pool.bags) + 1) / (pool.truth.sum(axis=0) + 1)))
        rows.append([family, percent(np.array(explored) / 100), f"{np.mean(expected):.1f}"])
    print_table("Queries up to the first positive", ["Data", "Cold start", "Random, expected"], rows)


def key_instances(data_dir: Path, models: list[str], runs: int) -> None:
    rows = []
    for family in ("Birds", "Newsgroups"):
        figures = {model: [] for model in models}
        for seed, name in enumerate(islice(cycle(FAMILIES[family]), runs), FIRST_SEED):
            task = load(data_dir, name)
            marks = Bags(read_arrays(data_dir, name)["instance_labels"][:, None], task.bags.offsets)
            for model in models:
                [(asked, fitted)] = campaign(fitter(task.bags, model, seed), task, [60], 2, seed)
                unseen = np.setdiff1d(np.flatnonzero(task.truth[:, 1]), asked)
                scorer, within, hits = fitted.predictor.scorers[1], [], []
                for bag, prediction in zip(unseen, fitted.explain(unseen.tolist()), strict=True):
                    truth = marks[bag][:, 0]
                    value = auc(scorer.score_instances(task.bags[bag])[truth >= 0], truth[truth >= 0] == 1)
                    if value is not None:
                        within.append(value)
                        hits.append(truth[prediction.key_instances[0].index] == 1)
                if within:
                    figures[model].append([np.mean(within), np.mean(hits)])
        rows += [[family, model, *map(percent, np.array(each).T)] for model, each in figures.items()]
    print_table("Key instances at 60 labels", ["Data", "Model", "AUC within a bag", "First is right"], rows)


def calibration_error(probabilities: np.ndarray, truth: np.ndarray) -> float:
    """The mean gap between probability and frequency, over ten equal-width bins."""
    bins = np.minimum((10 * probabilities).astype(int), 9)
    return np.abs(np.bincount(bins, probabilities - truth)).sum() / len(truth)


def calibration(data_dir: Path, models: list[str], runs: int) -> None:
    rows = []
    for family in FAMILIES:
        splits = splits_of(data_dir, family, runs)
        constant = np.mean([test.truth[:, 1].var() for _, _, test in splits])
        for model in models:
            row = [family, model, f"{constant:.3f}"]
            for strategy, batch in (("simple_margin", 2), ("random", 58)):
                figures = []
                for seed, pool, test in splits:
                    fit = fitter(pool.bags, model, seed, strategy=strategy)
                    [(_, fitted)] = campaign(fit, pool, [60], batch, seed)
                    table = fitted.predictor.probabilities(fitted.class_scores(test.bags))
                    if table is not None:
                        chances, truth = table[:, 1], test.truth[:, 1]
                        figures.append([np.mean((chances - truth) ** 2), calibration_error(chances, truth)])
                row += [f"{figure:.3f}" for figure in np.mean(figures, axis=0)]
            rows.append(row)
    header = ["Data", "Model", "Brier of a constant", "Brier", "Error", "Brier, random", "Error, random"]
    print_table("Probabilities at 60 labels", header, rows)


def padded(task: Task, seed: int) -> Task:
    """180 of the bags, each with the instances of 30 other negative bags added: its own become a rare few."""
    rng = np.random.default_rng(seed)
    kept = rng.permutation(len(task.bags))[:180]
    others = np.setdiff1d(np.flatnonzero(task.truth[:, 0]), kept)
    bags = [task.bags.take([bag, *rng.choice(others, 30)]).instances for bag in kept]
    return replace(task, bags=Bags.join(bags), truth=task.truth[kept])


def bounds(data_dir: Path, models: list[str], runs: int) -> None:
    def cost(
        tasks: list[tuple[int, Task]], model: str, exact: dict, bounded: dict, **settings: object
    ) -> list:
        aucs = []
        for constants in (exact, bounded):
            with ExitStack() as stack:
                for name, value in constants.items():
                    stack.enter_context(patch(f"nextbag_learning.{name}", value))
                aucs.append([])
                for seed, task in tasks:
                    pool, test = split(task, seed)
                    aucs[-1] += learning_curve(
                        fitter(pool.bags, model, seed, **settings), pool, test, [42], 8, seed
                    )
        return [percent(np.array(aucs[0])), signed(np.subtract(aucs[1], aucs[0]))]

    sival = list(runs_of(data_dir, "SIVAL", runs))
    landmarks = cost(sival, "nsk", {}, {"models.nsk.EXACT_RBF_INSTANCES": 0}, model_options={"kernel": "rbf"})
    large = [(seed, padded(task, seed)) for seed, task in runs_of(data_dir, "Birds", runs)]
    whole = {"pool.reduction.EXACT_SIZE": 10**6, "pool.snapshot.EXACT_SIZE": 10**6}
    rows = [["RBF landmarks", "nsk", *landmarks]]
    rows += [["Reduced bags", model, *cost(large, model, whole, {})] for model in models]
    print_table("What the bounds cost: test AUC at 42 labels", ["Bound", "Model", "Exact", "Change"], rows)


PARTS = [classes, batches, rare_positives, cold_start, key_instances, calibration, bounds]


def main() -> None:
    parts = {part.__name__: part for part in PARTS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path, help="the folder of public data sets")
    parser.add_argument("--parts", nargs="+", choices=list(parts), default=list(parts))
    parser.add_argument("--models", nargs="+", choices=list(MODELS), default=list(MODELS))
    parser.add_argument("--runs", type=int, default=20, help="for each family of data")
    arguments = parser.parse_args()
    for name in arguments.parts:
        parts[name](arguments.data_dir, arguments.models, arguments.runs)


if __name__ == "__main__":
    main()
