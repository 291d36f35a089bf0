"""Topics in abstracts: the Hallmarks of Cancer corpus (Baker et al. 2016), each topic against the rest."""

import json
from functools import partial
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.svm import LinearSVC

from benchmarks.baselines import Baseline
from benchmarks.real import topics_guided
from benchmarks.real.features import Featurized, featurize
from benchmarks.real.peers import attention, max_pooled_linear, pooled_logistic
from benchmarks.real.protocol import DEFAULT, Setup, Target, compare, on
from nextbag_learning import Bags

DEVELOPMENT = ["proliferative signaling", "genomic instability", "angiogenesis"]
GUIDED_RUNS = 4
SLOW_RUNS = 1


def read(data_dir: Path, cache: Path, **options) -> Featurized:
    return featurize(data_dir / "hallmarks.jsonl", cache, **options)


def records_of(data_dir: Path, abstracts: Featurized) -> list[dict]:
    lines = (data_dir / "hallmarks.jsonl").read_text(encoding="utf-8").splitlines()
    by_id = {record["id"]: record for record in map(json.loads, lines)}
    return [by_id[bag_id] for bag_id in abstracts.bag_ids]


def targets(records: list[dict], abstracts: Featurized) -> list[Target]:
    """A sentence is a witness if it overlaps a span that the corpus gives as evidence."""

    def witnesses(evidence: list[list[int]], places: list[dict]) -> np.ndarray:
        spans = (place["span"] for place in places)
        return np.array([any(start < high and low < end for low, high in evidence) for start, end in spans])

    found = []
    for topic in DEVELOPMENT + sorted(
        {name for each in records for name in each["evidence"]} - {*DEVELOPMENT}
    ):
        evidence = [record["evidence"].get(topic, []) for record in records]
        positive = np.array([bool(each) for each in evidence])
        found.append(
            Target(
                topic, topic not in DEVELOPMENT, positive, list(map(witnesses, evidence, abstracts.places))
            )
        )
    return found


def counted(records: list[dict], **options) -> Bags:
    """Each whole abstract as one row of counts."""
    counts = CountVectorizer(**options).fit_transform(record["text"] for record in records)
    return Bags.each_alone(csr_array(counts))


def tf_idf_svm(pool: Bags, seed: int, cost: float = 0.1):
    """Sublinear TF-IDF of the pool's vocabulary, and a linear SVM with balanced classes."""
    vocabulary = np.unique(pool.instances.indices)
    weighting = TfidfTransformer(sublinear_tf=True).fit(pool.instances[:, vocabulary])
    features = weighting.transform(pool.instances[:, vocabulary])

    def fit(labels, groups=None):
        labeled = sorted(labels)
        model = LinearSVC(C=cost, class_weight="balanced", random_state=seed)
        model.fit(features[labeled], [labels[bag][0] for bag in labeled])
        return Baseline(
            features @ model.coef_[0] + model.intercept_,
            labeled,
            lambda bags: model.decision_function(weighting.transform(bags.instances[:, vocabulary])),
        )

    return fit


def report(setup: Setup) -> None:
    abstracts = read(setup.data_dir, setup.cache)
    records = records_of(setup.data_dir, abstracts)
    topics = targets(records, abstracts)
    pairs = counted(records, ngram_range=(1, 2), stop_words="english", min_df=2)
    embedded = read(setup.data_dir, setup.cache, featurizer="minilm")
    ours = on(abstracts.bags, DEFAULT)
    peers = {
        "TF-IDF, linear SVM": (tf_idf_svm, pairs),
        "MiniLM, pooled logistic": (partial(pooled_logistic, cost=0.001), embedded.bags),
        "MiniLM, max pooling": (partial(max_pooled_linear, whitening=0), embedded.bags),
    }
    runs = compare("Topics", topics, ours, peers, setup.seeds)
    at_60 = {
        topic: {name: np.mean([run.precisions[-1] for run in each[name][:GUIDED_RUNS]]) for name in peers}
        for topic, each in runs.items()
    }
    topics_guided.report(
        topics, abstracts.bags, [record["text"] for record in records], at_60, setup.seeds[:GUIDED_RUNS]
    )
    slow = {"MiniLM, attention": attention}
    compare("Topics, beside the slowest peer", topics, ours, on(embedded.bags, slow), setup.seeds[:SLOW_RUNS])
