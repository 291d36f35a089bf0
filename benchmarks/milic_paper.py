"""Reproduce Wu, Zhang, Wan and Yue, "A New Multiple Instance Learning Algorithm based on
Instance-Consistency" (2017), with the product's `milic` model."""

from argparse import Namespace

import numpy as np

from benchmarks.protocols import NO_SMILE, random_label_models, retrieval_aucs
from benchmarks.public_data import class_names, first_features, load
from benchmarks.reporting import argument_parser, half_width, new_figure, percent, print_table, save_figure
from nextbag_learning import LearnerConfig
from nextbag_learning.simulation import Task, product, random_examples

SIVAL_OPTIONS = {"K": 5, "C": 1.0, "gamma": 2**-4, "l1_C": 2**-5}
COREL_OPTIONS = {"K": 6, "C": 1.0, "gamma": 2**-3, "l1_C": 2**-5}

# The paper's Table 1 by number of features, with the classes in alphabetical order.
PUBLISHED_SIVAL = {
    6: [91.0, 82.6, 82.7, 86.2, 77.8, 65.9, 95.3, 92.0, 85.9, 84.2, 67.4, 93.1, 88.4,
        87.7, 91.1, 95.6, 90.7, 53.7, 61.7, 92.1, 88.9, 78.6, 90.4, 91.9, 65.8],
    30: [96.0, 67.2, 68.5, 69.7, 88.8, 83.0, 97.0, 95.3, 80.4, 90.7, 79.6, 98.0, 95.5,
         72.1, 81.1, 92.8, 82.0, 62.2, 70.0, 81.1, 86.2, 76.6, 76.4, 94.8, 67.4],
}  # fmt: skip
PUBLISHED_SIVAL_MEAN = {6: 83.2, 30: 82.1}
PUBLISHED_COREL_AUC = "84.2 ± 0.2"
PUBLISHED_COREL_ACCURACY = "87.1 ± 2.0"
READINGS = [
    "Each class against the rest, 50 + 50 bags",
    "The same, positives and negatives weighted equally",
    "One of 20 classes, 50 bags of each",
]


def milic(options: dict, **changes: float) -> dict:
    return {"model": "milic", "model_options": {**options, **changes}, "smile": NO_SMILE}


def sival_views(args: Namespace) -> dict[int, Task]:
    sival = load(args.data_dir, "sival")
    return {6: first_features(sival, 6), 30: sival}


def table1(args: Namespace) -> None:
    views = sival_views(args)
    aucs = {n: retrieval_aucs(task, milic(SIVAL_OPTIONS), 8, 30) for n, task in views.items()}
    rows = [
        [name, *(cell for n in aucs for cell in (PUBLISHED_SIVAL[n][index], percent(aucs[n][index])))]
        for index, name in enumerate(class_names(args.data_dir, "sival"))
    ]
    rows.append(
        ["Mean", *(cell for n in aucs for cell in (PUBLISHED_SIVAL_MEAN[n], percent(aucs[n].mean(0))))]
    )
    defaults = [retrieval_aucs(task, milic({}), 8, 30) for task in views.values()]
    rows.append(
        ["Mean, default options", *(cell for each in defaults for cell in ("", percent(each.mean(0))))]
    )
    header = ["Class", "Published, 6 features", "Nextbag, 6", "Published, 30 features", "Nextbag, 30"]
    print_table("Table 1: SIVAL, 8 + 8 bags, AUC over 30 repetitions", header, rows)

    figure, panels = new_figure(2, sharey=True)
    for panel, (features, measured) in zip(panels, aucs.items(), strict=True):
        published, ours = PUBLISHED_SIVAL[features], 100 * measured.mean(axis=1)
        panel.axline((50, 50), slope=1, color="grey", linewidth=1)
        panel.errorbar(published, ours, 100 * half_width(measured.T), fmt="o", markersize=4, linewidth=1)
        title = f"{features} features (r = {np.corrcoef(published, ours)[0, 1]:.2f})"
        panel.set(title=title, xlabel="Published AUC of a SIVAL class", xlim=(50, 100), ylim=(50, 100))
    panels[0].set_ylabel("Nextbag's AUC")
    save_figure(figure, args.plots / "milic-classes.png")


COREL_COLUMNS = {"Paper's options": milic(COREL_OPTIONS), "Default options": milic({})}


def table3(args: Namespace) -> None:
    corel = load(args.data_dir, "corel2000")
    cells = [percent(retrieval_aucs(corel, each, 4, 50).mean(axis=0)) for each in COREL_COLUMNS.values()]
    title = "Table 3: Corel-2000, 4 + 4 bags, AUC over 50 repetitions"
    print_table(title, ["Published", *COREL_COLUMNS], [[PUBLISHED_COREL_AUC, *cells]])


def accuracies(corel: Task, settings: dict, repetitions: int = 5) -> list[str]:
    """The paper does not say which accuracy it reports, so each of READINGS is measured."""
    two_class = []
    for positive, unlabeled, model in random_label_models(corel, settings, 50, repetitions):
        right, positive = (model.predicted()[:, 1] == positive)[unlabeled], positive[unlabeled]
        two_class.append([right.mean(), (right[positive].mean() + right[~positive].mean()) / 2])
    plain, balanced = np.reshape(two_class, (-1, repetitions, 2)).mean(axis=0).T

    classes = [str(index) for index in range(corel.truth.shape[1])]
    fit = product(LearnerConfig.from_settings({"classes": classes, **settings}))(corel.bags, 0)
    many_class = []
    for repetition in range(repetitions):
        labeled = random_examples(corel, 50, np.random.default_rng(repetition))
        right = (fit(corel.labels(labeled), None).predicted() & corel.truth).any(axis=1)
        many_class.append(np.delete(right, labeled).mean())
    return [percent(runs) for runs in (plain, balanced, np.array(many_class))]


def table4(args: Namespace) -> None:
    corel = load(args.data_dir, "corel2000")
    rows = zip(READINGS, *(accuracies(corel, each) for each in COREL_COLUMNS.values()), strict=True)
    title = f"Table 4: Corel-2000, accuracy over 5 repetitions; published {PUBLISHED_COREL_ACCURACY}"
    print_table(title, ["Reading", *COREL_COLUMNS], rows)


def sweep(title: str, setting: str, values: list[int], lines: dict[str, list[np.ndarray]], panel) -> None:
    """Print and draw mean AUCs against one setting, from a (classes, repetitions) table for each value."""
    runs = {name: np.mean(tables, axis=1).T for name, tables in lines.items()}
    print_table(title, [setting, *values], [[name, *map(percent, aucs.T)] for name, aucs in runs.items()])
    for name, aucs in runs.items():
        panel.errorbar(values, 100 * aucs.mean(axis=0), 100 * half_width(aucs), marker=".", label=name)
    panel.set(xlabel=setting, ylabel="Mean AUC", xticks=values)


def curves(args: Namespace) -> None:
    """Figures 5, 6 and 7."""
    sival, corel, repetitions = sival_views(args), load(args.data_dir, "corel2000"), args.repetitions
    figure, (by_labels, by_k) = new_figure(2)

    counts = [1, 2, 4, 8, 12, 16, 20]
    lines = {
        f"SIVAL, {n} features": [retrieval_aucs(task, milic(SIVAL_OPTIONS), c, repetitions) for c in counts]
        for n, task in sival.items()
    }
    sweep(f"Figure 5: AUC over {repetitions} repetitions", "Bags of each class", counts, lines, by_labels)
    for (features, auc), colour in zip(PUBLISHED_SIVAL_MEAN.items(), ["C0", "C1"], strict=True):
        by_labels.plot(8, auc, "o", color=colour, fillstyle="none", label=f"Published, {features} features")

    ks = [2, 3, 4, 5, 6, 8, 10]
    data = {"SIVAL, 6 features": (sival[6], SIVAL_OPTIONS), "Corel-2000": (corel, COREL_OPTIONS)}
    lines = {
        name: [retrieval_aucs(task, milic(options, K=k), 4, repetitions) for k in ks]
        for name, (task, options) in data.items()
    }
    sweep(f"Figures 6 and 7: 4 + 4 bags, AUC over {repetitions} repetitions", "K", ks, lines, by_k)
    by_labels.legend()
    by_k.legend(loc="center right")
    save_figure(figure, args.plots / "milic-curves.png")


PARTS = {"table1": table1, "table3": table3, "table4": table4, "curves": curves}

if __name__ == "__main__":
    parser = argument_parser(__doc__, PARTS)
    parser.add_argument(
        "--repetitions", type=int, default=30, help="for the curves; the tables use the paper's"
    )
    arguments = parser.parse_args()
    for part in arguments.parts:
        PARTS[part](arguments)
