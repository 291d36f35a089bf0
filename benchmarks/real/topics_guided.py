"""What a description of the topic, or a mark on each positive abstract, adds to the labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import average_precision_score

from benchmarks.protocols import binary_config
from benchmarks.real.descriptions import KEYWORDS, SENTENCES
from benchmarks.real.protocol import Target
from benchmarks.reporting import print_table, slashed
from nextbag_ingest import featurize_words
from nextbag_ingest.featurizers.terms import Terms
from nextbag_learning import Bags, Learner, Pool, TrainingSet
from nextbag_learning.simulation import campaign

LABELS = [0, 5, 10, 20, 30, 60]


@dataclass(frozen=True)
class Guidance:
    words: Mapping[str, str] | None = None
    """For each topic, what it is described by."""
    wrong_marks: float | None = None
    """The share of marks that are on a sentence with no evidence. None for no marks."""
    examples: int = 1
    """Random bags of each class to start from."""


NEXT_TOPICS = dict(zip(KEYWORDS, np.roll(list(KEYWORDS.values()), -1).tolist(), strict=True))
GUIDANCE = {
    "Labels alone": Guidance(),
    "Keywords": Guidance(KEYWORDS),
    "A sentence, no starting bags": Guidance(SENTENCES, examples=0),
    "Another topic's keywords": Guidance(NEXT_TOPICS),
    "Marks": Guidance(wrong_marks=0),
    "Marks, a fifth wrong": Guidance(wrong_marks=0.2),
}


def mark_on(witnesses: np.ndarray, wrong: float, rng: np.random.Generator) -> int:
    fitting = np.flatnonzero(witnesses == (rng.random() >= wrong))
    return int(rng.choice(fitting if len(fitting) else len(witnesses)))


def curve(
    guidance: Guidance, bags: Bags, topic: Target, seed: int, settings: Mapping | None = None
) -> list[float]:
    """The test AP at each count of `LABELS`."""
    in_pool, in_test = topic.split(seed)
    pool, test = topic.task(bags, in_pool), bags.take(in_test)
    learner = Learner(binary_config({"seed": seed, **(settings or {})}), Pool(pool.bags))
    described = {1: featurize_words(Terms({}).record, guidance.words[topic.name])} if guidance.words else {}

    @cache
    def marks_of(bag: int) -> dict:
        if guidance.wrong_marks is None or not pool.truth[bag, 1]:
            return {}
        rng = np.random.default_rng([seed, bag])
        return {mark_on(topic.witnesses[in_pool[bag]], guidance.wrong_marks, rng): (1,)}

    def fit(labels, groups=None):
        marks = {bag: marks_of(bag) for bag in labels}
        return learner.fit(TrainingSet(len(in_pool), labels, marks=marks, descriptions=described))

    return [
        average_precision_score(topic.positive[in_test], model.class_scores(test)[:, 1])
        for _, model in campaign(fit, pool, LABELS, seed=seed, examples=guidance.examples)
    ]


def keyword_matches(texts: Sequence[str], keywords: str) -> dict[str, np.ndarray]:
    """Each text's score by two plain matches: how often it holds a keyword, and its TF-IDF cosine."""
    phrases = keywords.lower().split(", ")
    weighting = TfidfVectorizer(sublinear_tf=True, stop_words="english")
    return {
        "Count of keywords": np.array([sum(map(text.lower().count, phrases)) for text in texts]),
        "TF-IDF cosine": weighting.fit_transform(texts) @ weighting.transform([keywords]).toarray()[0],
    }


def report(
    topics: Sequence[Target],
    bags: Bags,
    texts: Sequence[str],
    peers_at_60: Mapping[str, Mapping[str, float]],
    seeds: Sequence[int],
) -> None:
    curves, plain = {}, {}
    for topic in topics:
        curves[topic.name] = {
            name: np.mean([curve(guidance, bags, topic, seed) for seed in seeds], axis=0)
            for name, guidance in GUIDANCE.items()
        }
        tests = [topic.split(seed)[1] for seed in seeds]
        plain[topic.name] = {
            name: np.mean([average_precision_score(topic.positive[test], scores[test]) for test in tests])
            for name, scores in keyword_matches(texts, KEYWORDS[topic.name]).items()
        }

    def mean_over(names: list[str], figures: Mapping[str, Mapping]) -> dict:
        return {key: np.mean([figures[name][key] for name in names], axis=0) for key in figures[names[0]]}

    for title, held_out in ("development", [False]), ("held out", [True]), ("all", [False, True]):
        names = [topic.name for topic in topics if topic.held_out in held_out]
        rows = [[name, slashed(each, 1)] for name, each in mean_over(names, curves).items()]
        rows += [[f"{name}, no label", f"{100 * each:.1f}"] for name, each in mean_over(names, plain).items()]
        rows.append(["Best peer, 60 labels", f"{100 * max(mean_over(names, peers_at_60).values()):.1f}"])
        counts = " / ".join(map(str, LABELS))
        print_table(f"Topics with guidance, {title}", ["Given", f"Test AP at {counts} labels"], rows)
