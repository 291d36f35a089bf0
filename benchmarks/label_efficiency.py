"""How many labels `auto` needs, beside four baselines, and what each of its parts and bounds is worth.

    python -m benchmarks.label_efficiency DATA_DIR [--parts curves retrieval generated ablation bounds]

`auto` was developed on the even-numbered classes of SIVAL, Corel and the newsgroups, and on seeds below 1000.
"""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.baselines import BASELINES
from benchmarks.generated_tasks import digit_bags, digit_slides
from benchmarks.protocols import NO_SMILE, binary_config, retrieval_aucs
from benchmarks.public_data import FAMILIES, binary_tasks, first_features, load
from benchmarks.reporting import (
    argument_parser,
    half_width,
    percent,
    print_table,
    slashed,
)
from nextbag_learning.judging.validation import auc
from nextbag_learning.models.auto import blend, landmarks, prototypes, space, sphere, summaries
from nextbag_learning.pool.geometry import Transform
from nextbag_learning.simulation import (
    Task,
    learning_curve,
    product,
    random_examples,
    simulate,
    split,
)

FIRST_SEED = 1000
LABELS = [10, 15, 20, 25, 30, 40, 50, 60]
SHOWN = [LABELS.index(count) for count in (10, 20, 30, 60)]
SPLITS = {"SIVAL": 3, "Corel": 4, "Animals": 16, "Musk1": 100, "Birds": 8, "Newsgroups": 8}
"""Of each data set. Small pools get more: their runs are cheap, and their AUCs noisy."""

FAIR = [family for family in FAMILIES if family != "Newsgroups"]
"""The baselines rescale every feature, which spoils TF-IDF."""

CONTENDERS = {"auto": product(binary_config({"model": "auto"})), **BASELINES}
MODULES = blend, landmarks, prototypes, space, sphere, summaries


def held_out(data_dir: Path, family: str) -> Iterator[tuple[Task, slice]]:
    """Each data set of a family, and which of its two-class tasks to report."""
    names = FAMILIES[family][1::2] if family == "Newsgroups" else FAMILIES[family]
    for task in (load(data_dir, name) for name in names):
        yield task, slice(1, None, 2) if task.truth.shape[1] > 2 else slice(None)


def family_curves(data_dir: Path, family: str) -> np.ndarray:
    """(runs, contenders, label counts). In one run all contenders have the same split and first labels."""
    runs = []
    for task, reported in held_out(data_dir, family):
        for seed in range(FIRST_SEED, FIRST_SEED + SPLITS[family]):
            pool, test = split(task, seed)
            fits = [contender(pool.bags, seed) for contender in CONTENDERS.values()]
            for sides in list(zip(binary_tasks(pool), binary_tasks(test), strict=True))[reported]:
                runs.append([learning_curve(fit, *sides, LABELS, seed=seed) for fit in fits])
    return np.array(runs)


def mean_of_families(runs: list[np.ndarray]) -> str:
    """The mean of each family's mean, with its 95% interval, in points."""
    width = np.linalg.norm([half_width(each) for each in runs]) / len(runs)
    return f"{100 * np.mean([each.mean() for each in runs]):.1f} ± {100 * width:.1f}"


def curves(data_dir: Path, plots: Path) -> None:
    runs = {family: family_curves(data_dir, family) for family in FAMILIES}
    means = {family: each.mean(axis=0) for family, each in runs.items()}
    means["Mean, without the newsgroups"] = overall = np.mean([means[family] for family in FAIR], axis=0)
    names = list(CONTENDERS)
    rows = [[family, *(slashed(curve[SHOWN]) for curve in each)] for family, each in means.items()]
    print_table("Test AUC at 10 / 20 / 30 / 60 labels", ["Family", *names], rows)

    rows = []
    for family, each in runs.items():
        rows.append([family, len(each)])
        for column in SHOWN[2:]:
            best = 1 + means[family][1:, column].argmax()
            rows[-1].append(f"{percent(each[:, 0, column] - each[:, best, column])} ({names[best]})")
    print_table(
        "auto less the family's best baseline, paired", ["Family", "Runs", "30 labels", "60 labels"], rows
    )

    best = 1 + overall[1:, -1].argmax()
    leads = [
        [runs[name][:, 0, column] - runs[name][:, best, -1] for name in FAIR] for column in range(len(LABELS))
    ]
    title = f"auto's mean AUC less that of {names[best]} at 60 labels, paired"
    print_table(title, ["Labels", *LABELS], [["Lead", *map(mean_of_families, leads)]])


def retrieval(data_dir: Path, plots: Path) -> None:
    sival = load(data_dir, "sival")
    protocols = {
        "Table 1: SIVAL, 6 features": (first_features(sival, 6), 8, 30),
        "Table 1: SIVAL, 30 features": (sival, 8, 30),
        "Table 3: Corel": (load(data_dir, "corel2000"), 4, 50),
    }
    rows = []
    for name, (task, bags_per_class, repetitions) in protocols.items():
        aucs = retrieval_aucs(task, {"model": "auto"}, bags_per_class, repetitions, FIRST_SEED)
        rows.append([name, percent(aucs.mean(axis=0)), percent(aucs[1::2].mean(axis=0))])
    print_table(
        "auto on MILIC's protocols, transductive", ["Protocol", "All classes", "Held-out classes"], rows
    )


def generated(data_dir: Path, plots: Path) -> None:
    # The exact RBF set kernel takes minutes on a slide.
    contenders = {name: each for name, each in CONTENDERS.items() if name != "RBF NSK"}
    rows = []
    for name, task, splits in ("Digits", digit_bags(FIRST_SEED), 20), ("Slides", digit_slides(FIRST_SEED), 5):
        aucs = simulate(task, contenders, [10, 20, 30, 60], range(FIRST_SEED, FIRST_SEED + splits))
        rows.append([name, splits, *(slashed(each.mean(axis=0)) for each in aucs.values())])
    print_table("Test AUC at 10 / 20 / 30 / 60 labels", ["Data", "Runs", *contenders], rows)


def random_label_aucs(tasks: list[tuple[Task, slice]], per_class: int, runs: int, change: dict) -> np.ndarray:
    """The AUCs of ranking the pool from random labels, with some constants of `auto` changed."""
    constants, aucs = {name: value for name, value in change.items() if name != "smile"}, []
    with ExitStack() as changed:
        for name, value in constants.items():
            modules = [each for each in MODULES if hasattr(each, name)]
            assert modules, f"auto has no {name}"
            for module in modules:
                changed.enter_context(patch.object(module, name, value))
        for task, reported in tasks:
            fit = product(binary_config({"model": "auto", "smile": change.get("smile")}))(
                task.bags, FIRST_SEED
            )
            binaries, rng = binary_tasks(task)[reported], np.random.default_rng(FIRST_SEED)
            for binary in binaries * -(-runs // len(binaries) // len(tasks)):
                labeled = random_examples(binary, per_class, rng)
                scores = fit(binary.labels(labeled), None).scores()
                aucs.append(auc(np.delete(scores, labeled), np.delete(binary.truth[:, 1], labeled)))
    return np.array(aucs)


def print_changes(title: str, families: dict[str, list], per_class: int, runs: int, changes: dict) -> None:
    def measure(change: dict) -> list[np.ndarray]:
        return [random_label_aucs(tasks, per_class, runs, change) for tasks in families.values()]

    usual = measure({})
    rows = [["As it is (AUC)", *(f"{100 * each.mean():.1f}" for each in usual), mean_of_families(usual)]]
    for name, change in changes.items():
        gains = [new - old for new, old in zip(measure(change), usual, strict=True)]
        rows.append([name, *(f"{100 * each.mean():+.1f}" for each in gains), mean_of_families(gains)])
    print_table(f"{title}, {per_class} + {per_class} random labels", ["Change", *families, "Mean"], rows)


def with_digits(data_dir: Path, names) -> dict[str, list]:
    families = {family: list(held_out(data_dir, family)) for family in names}
    return families | {"Digits": [(digit_bags(FIRST_SEED), slice(None))]}


def standardized(snapshot) -> Transform:
    return Transform.standardizing(snapshot.sample_instances())


def ablation(data_dir: Path, plots: Path) -> None:
    changes = {
        "No prototype kernel": {"PROTOTYPE_WEIGHT_RANGE": (0, 0)},
        "No extent kernel": {"EXTENT_WEIGHT": 0},
        "No set kernel": {"SET_WEIGHT": 0},
        "Prototype kernel's weight fixed at 1": {"PROTOTYPE_WEIGHT_RANGE": (1, 1)},
        "No allowance for remote instances": {"ALLOWANCE": 0},
        "Every instance counts as equally crowded": {"CROWDED": 1e-9},
        "Features standardized": {"feature_scale": standardized},
        "Whitened on the pool, without neighbours": {"ROUNDS": 0},
        "Whitened as hard when instances are scarce": {"SCARCITY_SHRINKAGE": 0},
        "Noisy directions not damped": {"NOISE_FLOOR": 1},
        "No SMILe": {"smile": NO_SMILE},
        "SMILe: 100 bags": {"smile": {"bags": 100}},
        "SMILe: smaller bags (noise 0.4)": {"smile": {"noise": 0.4}},
        "SMILe: a tenth of the weight": {"SHUFFLED_WEIGHT": 0.1},
    }
    print_changes("Parts", with_digits(data_dir, FAMILIES), 10, 60, changes)


def bounds(data_dir: Path, plots: Path) -> None:
    changes = {
        "128 prototypes, not 32": {"PROTOTYPES": 128},
        "Candidates from every positive bag, not 32": {"SOURCE_BAGS": 10**6},
        "512 reference bags, not 128": {"REFERENCE_BAGS": 512},
        "512 landmarks, not 128": {"LANDMARKS": 512},
    }
    print_changes("Bounds", with_digits(data_dir, ["SIVAL", "Corel", "Birds"]), 48, 24, changes)
    changes = {
        "Covers of 512 instances, not 128": {"REDUCED_SIZE": 512},
        "Projected to half the width": {"MAX_WIDTH": 192},
    }
    print_changes("Bounds on slides", {"Slides": [(digit_slides(FIRST_SEED), slice(None))]}, 5, 10, changes)


PARTS = {part.__name__: part for part in (curves, retrieval, generated, ablation, bounds)}

if __name__ == "__main__":
    arguments = argument_parser(__doc__, PARTS).parse_args()
    for part in arguments.parts:
        PARTS[part](arguments.data_dir, arguments.plots)
