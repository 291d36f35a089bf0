"""Check by simulation that the audit's intervals cover, and what the stability rule gives up."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from benchmarks.protocols import binary_config
from benchmarks.public_data import FAMILIES, binary_tasks, load
from benchmarks.reporting import argument_parser, new_figure, percent, print_table, save_figure
from nextbag_learning.judging.audit import draw_audit, estimate_quality
from nextbag_learning.judging.stopping import STABLE_THRESHOLD, checkpoints, is_stable, stability
from nextbag_learning.judging.validation import auc
from nextbag_learning.simulation import campaign, mean_auc, product, split

AUDITS = 500
THRESHOLDS = sorted({0.7, 0.8, 0.85, 0.9, 0.95, STABLE_THRESHOLD})
LABEL_BUDGET = 300
BATCH = 5


@dataclass(frozen=True)
class AuditedPool:
    truth: np.ndarray
    groups: np.ndarray
    early_scores: np.ndarray  # of the model that draws the audit
    scores: np.ndarray  # of the later model that is judged
    predicted: np.ndarray


@dataclass(frozen=True)
class Scenario:
    """A synthetic pool of 10,000 bags. The bags of a group share their class and half their noise."""

    prevalence: float
    audit_bags: int
    separation: float = 3.0
    mean_group_size: int = 1
    unrecognized: float = 0.0  # the share of positives that score like negatives
    cold_start: bool = False
    answered: float = 1.0

    def pool(self, rng: np.random.Generator, bags: int = 10_000) -> AuditedPool:
        groups = np.cumsum(rng.random(bags) < 1 / self.mean_group_size)
        truth = (rng.random(bags + 1) < self.prevalence)[groups]
        recognized = (rng.random(bags + 1) >= self.unrecognized)[groups]
        noise = (rng.normal(size=bags + 1)[groups] + rng.normal(size=bags)) / np.sqrt(2)
        scores = noise + self.separation * (truth & recognized)
        early_scores = np.zeros(bags) if self.cold_start else scores + rng.normal(size=bags)
        return AuditedPool(
            truth, groups, early_scores, scores, scores > np.quantile(scores, 1 - truth.mean())
        )


SCENARIOS = {
    "50% positive, weak model": Scenario(0.5, 50, separation=1),
    "50% positive": Scenario(0.5, 200),
    "30% positive, groups of 5 on average": Scenario(0.3, 200, separation=2, mean_group_size=5),
    "10% positive, drawn at a cold start": Scenario(0.1, 200, cold_start=True),
    "5% positive": Scenario(0.05, 200),
    "5% positive, half answered": Scenario(0.05, 400, answered=0.5),
    "5% positive, groups of 5 on average": Scenario(0.05, 400, mean_group_size=5),
    "1% positive": Scenario(0.01, 400),
    "1% positive, a third unrecognized": Scenario(0.01, 400, unrecognized=1 / 3),
    "1% positive, groups of 5 on average": Scenario(0.01, 1000, mean_group_size=5),
    "0.3% positive": Scenario(0.003, 400),
    "0.3% positive, weak model": Scenario(0.003, 400, separation=1.5),
}


def audit_once(pool: AuditedPool, size: int, seed: int, answered: float = 1.0) -> np.ndarray:
    """For AUC, precision and recall: whether the interval covers, its width, and the error. NaN for none."""
    audit = draw_audit(pool.early_scores, pool.groups, np.ones_like(pool.truth), size, seed)
    bags = np.array(list(audit)[: round(answered * len(audit))])
    weights = np.array([audit[bag] for bag in bags])
    quality = estimate_quality(
        pool.truth[bags], pool.scores[bags], pool.predicted[bags], weights, pool.groups[bags], seed
    )
    outcome = np.full((3, 3), np.nan)
    if quality:
        found = (pool.truth & pool.predicted).sum()
        actual = auc(pool.scores, pool.truth), found / max(1, pool.predicted.sum()), found / pool.truth.sum()
        for measure, estimate in enumerate([quality.auc, quality.precision, quality.recall]):
            if estimate:
                covers = estimate.low <= actual[measure] <= estimate.high
                outcome[:, measure] = covers, estimate.high - estimate.low, estimate.value - actual[measure]
    return outcome


def coverage_row(name: str, size: int, outcomes: list[np.ndarray]) -> list[object]:
    covered, width, error = 100 * np.nanmean(outcomes, axis=0)
    estimated = np.mean([not np.isnan(outcome).all() for outcome in outcomes])
    columns = [(covered, ".0f"), (width, ".0f"), (error, "+.0f")]
    return [name, size, f"{estimated:.0%}", *(" / ".join(format(v, f) for v in vs) for vs, f in columns)]


def real_pools(args: Namespace, name: str) -> Iterator[AuditedPool]:
    """For each class, the bags left after 60 labels, with the models at 20 and at 60."""
    task = load(args.data_dir, name)
    fit = product(binary_config({"model": args.model}))(task.bags, 0)
    for seed, binary in enumerate(binary_tasks(task)):
        (_, early), (labeled, late) = campaign(fit, binary, [20, 60], BATCH, seed)
        left = np.delete(np.arange(len(task.bags)), labeled)
        scores = early.scores()[left], late.scores()[left]
        yield AuditedPool(binary.truth[left, 1], left, *scores, late.predicted()[left, 1])


def coverage(args: Namespace) -> None:
    rng = np.random.default_rng(0)
    rows = []
    for name, case in SCENARIOS.items():
        outcomes = [
            audit_once(case.pool(rng), case.audit_bags, seed, case.answered) for seed in range(AUDITS)
        ]
        rows.append(coverage_row(name, case.audit_bags, outcomes))
    for family in "SIVAL", "Corel":
        pools = list(real_pools(args, *FAMILIES[family]))
        outcomes = [audit_once(pools[seed % len(pools)], 200, seed) for seed in range(AUDITS)]
        rows.append(coverage_row(f"{family}, `{args.model}` at 60 labels", 200, outcomes))
    header = ["Pool", "Audit bags", "Gave an estimate", "Coverage, %", "Interval width", "Mean error"]
    print_table(f"{AUDITS} audits a row; AUC / precision / recall, in points", header, rows)


@dataclass(frozen=True)
class Run:
    """One campaign, at each checkpoint."""

    counts: list[int]
    stabilities: list[float | None]
    aucs: list[float]

    def stop(self, threshold: float) -> int:
        """The checkpoint at which the rule ends the campaign; the last one if it never does."""
        stable = (i for i in range(len(self.counts)) if is_stable(self.stabilities[: i + 1], threshold))
        return next(stable, len(self.counts) - 1)


def run_campaigns(args: Namespace, name: str, seed: int) -> Iterator[Run]:
    pool, test = split(load(args.data_dir, name), seed)
    fit = product(binary_config({"model": args.model}))(pool.bags, seed)
    counts = checkpoints(min(LABEL_BUDGET, len(pool.bags)))
    for binary_pool, binary_test in zip(binary_tasks(pool), binary_tasks(test), strict=True):
        steps, aucs = [], []
        for labeled, model in campaign(fit, binary_pool, counts, BATCH, seed):
            steps.append((labeled, model.predicted()[:, 1:]))
            aucs.append(mean_auc(binary_test.truth, model.class_scores(test.bags)))
        stabilities = [
            stability(before, after, np.isin(np.arange(len(after)), labeled))
            for (_, before), (labeled, after) in pairwise(steps)
        ]
        yield Run(counts, [None, *stabilities], aucs)


def stopping_cells(runs: list[Run], threshold: float) -> list[str]:
    stops = [(run, run.stop(threshold)) for run in runs]
    given_up = np.array([run.aucs[-1] - run.aucs[stop] for run, stop in stops])
    return [
        f"{np.mean([run.counts[stop] < run.counts[-1] for run, stop in stops]):.0%}",
        f"{np.mean([run.counts[stop] for run, stop in stops]):.0f}",
        percent(given_up),
        f"{100 * given_up.max():.1f}",
    ]


def rule(args: Namespace) -> None:
    seeds = {"SIVAL": 1, "Corel": 1, "Animals": 4, "Musk1": 8, "Birds": 4, "Newsgroups": 2}
    by_family = {
        family: [run for name in names for s in range(seeds[family]) for run in run_campaigns(args, name, s)]
        for family, names in FAMILIES.items()
    }
    every_run = [run for runs in by_family.values() for run in runs]
    header = ["Stopped early", "Mean labels", "AUC given up", "Most given up"]
    rows = [[threshold, *stopping_cells(every_run, threshold)] for threshold in THRESHOLDS]
    rows.append(["No rule", *stopping_cells(every_run, np.inf)])
    print_table(f"`{args.model}`, {len(every_run)} campaigns", ["Threshold", *header], rows)
    rows = [
        [family, len(runs), runs[0].counts[-1], *stopping_cells(runs, STABLE_THRESHOLD)]
        for family, runs in by_family.items()
    ]
    print_table(f"Threshold {STABLE_THRESHOLD}", ["Data", "Campaigns", "Label budget", *header], rows)

    figure, panels = new_figure(3, sharey=True)
    for panel, family in zip(panels, ["SIVAL", "Corel", "Birds"], strict=True):
        for run in by_family[family]:
            aucs, stop = 100 * np.array(run.aucs), run.stop(STABLE_THRESHOLD)
            panel.plot(run.counts[stop:], aucs[stop:], color="grey", linewidth=0.7, alpha=0.5)
            panel.plot(run.counts[: stop + 1], aucs[: stop + 1], "C0.-", linewidth=0.7, markevery=[stop])
        panel.set(title=family, xlabel="Labels")
    panels[0].set_ylabel("Test AUC")
    save_figure(figure, args.plots / "stopping.png")


def rare(args: Namespace) -> None:
    """Searches by `most_positive` from one example, in a class's pool of few positives and all negatives."""
    config, rows = binary_config({"model": args.model, "strategy": "most_positive"}), []
    for family, hidden in ("SIVAL", 8), ("Corel", 8), ("SIVAL", 30), ("Corel", 30):
        stops = []
        for seed, task in enumerate(binary_tasks(load(args.data_dir, *FAMILIES[family]))[1::2]):
            positives = np.random.default_rng(seed).permutation(np.flatnonzero(task.truth[:, 1]))
            pool = task.take(np.delete(np.arange(len(task.bags)), positives[hidden:]))
            fit, values, before = product(config)(pool.bags, seed), [], None
            for labeled, model in campaign(fit, pool, checkpoints(LABEL_BUDGET), BATCH, seed):
                after, asked = model.predicted()[:, 1:], np.isin(np.arange(len(pool.bags)), labeled)
                values.append(None if before is None else stability(before, after, asked))
                before = after
                if stopped := is_stable(values, STABLE_THRESHOLD):
                    break
            stops.append([stopped, len(labeled), pool.truth[labeled, 1].sum() / hidden])
        stopped, labels, found = np.mean(stops, axis=0)
        rows.append([family, hidden, len(stops), f"{stopped:.0%}", f"{labels:.0f}", f"{found:.0%}"])
    header = ["Data", "Positives", "Searches", "Stopped", "Mean labels", "Positives found"]
    print_table(f"Rare positives, threshold {STABLE_THRESHOLD}", header, rows)


PARTS = {"coverage": coverage, "rule": rule, "rare": rare}

if __name__ == "__main__":
    parser = argument_parser(__doc__, PARTS)
    parser.add_argument("--model", default="auto")
    arguments = parser.parse_args()
    for part in arguments.parts:
        PARTS[part](arguments)
