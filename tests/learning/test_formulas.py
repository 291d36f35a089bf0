"""The fast learners against slow, literal versions of their papers' formulas."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from nextbag_learning import Bags, ShuffleOptions, TrainingSet
from nextbag_learning.models.base import Problem, Solution
from nextbag_learning.models.calibration import left_out_scores
from nextbag_learning.models.large_svm import solve_plane
from nextbag_learning.models.svm import solve_linear_svm, solve_svm
from tests.learning.pools import labels_for, learner_for, planted

ARRAYS, TRUTH = planted(40, sizes=(4, 9))
LABELED = 14
INSTANCES = np.vstack(ARRAYS, dtype=np.float64)


def with_shuffled(bags, smile):
    """The labeled bags and the shuffled bags that the learner draws, each as an array of its own."""
    fingerprint = TrainingSet(len(bags), labels_for(TRUTH, range(LABELED))).fingerprint
    labeled = Bags.join(bags[:LABELED])
    shuffled = Problem(np.arange(LABELED), TRUTH[:LABELED] == 1, smile, 0, fingerprint).shuffle(labeled)
    extra = list(Bags(labeled.instances[shuffled.rows], shuffled.offsets))
    return bags[:LABELED] + extra, np.concatenate([TRUTH[:LABELED], shuffled.positive])


def scores_of(model, options, smile):
    chosen = {"model": model, "model_options": options, "smile": vars(smile)}
    return learner_for(ARRAYS, chosen).fit(labels_for(TRUTH, range(LABELED))).scores()


@pytest.mark.parametrize("smile", [ShuffleOptions(bags=0), ShuffleOptions(bags=3)])
@pytest.mark.parametrize(
    ("options", "kernel"),
    [
        ({}, lambda x, z: x @ z),
        ({"kernel": "rbf"}, lambda x, z: math.exp(-((x - z) ** 2).sum() / 6)),
        ({"kernel": "rbf", "gamma": 0.5, "C": 10}, lambda x, z: math.exp(-0.5 * ((x - z) ** 2).sum())),
    ],
)
def test_nsk(options, kernel, smile):
    def gram(rows, columns):
        return [[sum(kernel(x, z) for x in a for z in b) / (len(a) * len(b)) for b in columns] for a in rows]

    bags = [(array - INSTANCES.mean(axis=0)) / INSTANCES.std(axis=0) for array in ARRAYS]
    training, y = with_shuffled(bags, smile)
    svm = SVC(kernel="precomputed", C=options.get("C", 1), tol=1e-8).fit(gram(training, training), y)
    expected = svm.decision_function(gram(bags, training))
    np.testing.assert_allclose(scores_of("nsk", options, smile), expected, atol=1e-4)


def test_landmarks_approximate_the_rbf_kernel(monkeypatch):
    exact = scores_of("nsk", {"kernel": "rbf"}, ShuffleOptions())
    monkeypatch.setattr("nextbag_learning.models.nsk.EXACT_RBF_INSTANCES", 0)
    np.testing.assert_allclose(scores_of("nsk", {"kernel": "rbf"}, ShuffleOptions()), exact, atol=1e-3)
    monkeypatch.setattr("nextbag_learning.models.nsk.LANDMARKS", 60)
    rough = scores_of("nsk", {"kernel": "rbf"}, ShuffleOptions())
    assert np.corrcoef(rough, exact)[0, 1] > 0.9
    assert np.abs(rough - exact).max() > 1e-3


@pytest.mark.parametrize("smile", [ShuffleOptions(bags=0), ShuffleOptions(bags=3)])
@pytest.mark.parametrize(("l1_cost", "prunes"), [(32.0, True), (2**-5, False)])
def test_milic(l1_cost, prunes, smile):
    low, span = INSTANCES.min(axis=0), np.ptp(INSTANCES, axis=0)
    bags = [(array - low) / span for array in ARRAYS]
    variance = np.vstack(bags).var(axis=0).sum()

    def similarity(instance, bag):
        return max(math.exp(-2 * ((instance - other) ** 2).sum() / variance) for other in bag)

    def consistency(instance):
        """Equation 2.4. The classes are balanced here, so means of logarithms give the same order."""
        chances = [similarity(instance, bag) for bag in bags[:LABELED]]
        return math.prod(chances[1::2]) / math.prod(chances[::2])

    def mapped(some, prototypes):
        return np.array([[similarity(prototype, bag) for prototype in prototypes] for bag in some])

    candidates = np.array([x for bag in bags[1:LABELED:2] for x in sorted(bag, key=consistency)[::-1][:3]])
    pruning = LogisticRegression(l1_ratio=1, solver="liblinear", C=l1_cost, tol=1e-7, max_iter=10_000)
    similarities = mapped(bags[:LABELED], candidates)
    kept = pruning.fit(similarities - similarities.mean(axis=0), TRUTH[:LABELED]).coef_[0] != 0
    assert kept.any() == prunes
    prototypes = candidates[kept] if prunes else candidates
    training, y = with_shuffled(bags, smile)
    svm = SVC(C=1, gamma=2**-4, tol=1e-8).fit(2 * mapped(training, prototypes) - 1, y)
    expected = svm.decision_function(2 * mapped(bags, prototypes) - 1)
    np.testing.assert_allclose(scores_of("milic", {"K": 3, "l1_C": l1_cost}, smile), expected, atol=1e-4)


@settings(derandomize=True)
@given(st.integers(1, 40), st.integers(0, 900), st.floats(0.01, 0.9), st.sampled_from([0.0, 0.2]))
def test_a_shuffled_bag_is_the_smallest_that_meets_the_noise_bound(bags, extra, noise, label_noise):
    instances = bags + extra
    miss = (instances - (1 - label_noise) * bags) / instances
    size = ShuffleOptions(noise=noise, label_noise=label_noise).positive_size(instances, bags)
    assert 1 <= size <= instances
    assert size == instances or miss**size <= noise + 1e-9
    assert size == 1 or miss ** (size - 1) > noise - 1e-9


def test_shuffled_bags_draw_from_their_own_class_without_replacement():
    sizes, positive = np.array([30, 10, 30, 30, 20]), np.array([True, False, True, True, False])
    shuffled = ShuffleOptions().shuffle(sizes, positive, np.random.default_rng(0))
    drawn = np.split(shuffled.rows, shuffled.offsets[1:-1])
    assert [len(set(rows)) for rows in drawn] == [68] * 20 + [15] * 20
    assert [set(np.repeat(positive, sizes)[rows]) for rows in drawn] == [{True}] * 20 + [{False}] * 20


def test_each_answer_and_each_seed_shuffles_anew():
    def first_draw(count, seed):
        fingerprint = TrainingSet(40, labels_for(TRUTH, range(count))).fingerprint
        return (
            Problem(np.arange(count), TRUTH[:count] == 1, ShuffleOptions(), seed, fingerprint).rng().random()
        )

    assert first_draw(6, 0) == first_draw(6, 0)
    assert len({first_draw(6, 0), first_draw(7, 0), first_draw(6, 1)}) == 3


@pytest.mark.parametrize("signal", [0, 1, 20])
@pytest.mark.parametrize("shape", [(300, 5), (100, 5), (30, 50)])
@pytest.mark.parametrize("libsvm_iterations", [1, 50])
def test_the_linear_solve_closes_the_duality_gap(signal, shape, libsvm_iterations, monkeypatch):
    monkeypatch.setattr("nextbag_learning.models.svm.LINEAR_ITERATIONS_PER_BAG", libsvm_iterations)
    rng = np.random.default_rng(signal)
    features = rng.normal(size=shape)
    features[:, 4] = features[:, 3]
    signs = np.sign(signal * features[:, 0] + rng.normal(size=len(features)) - 0.8)
    svm = solve_linear_svm(features, signs > 0, 2.0)
    plane, alphas = svm.weights @ features, svm.weights * signs
    primal = plane @ plane / 2 + 2 * np.maximum(0, 1 - signs * (features @ plane + svm.bias)).sum()
    assert ((alphas >= 0) & (alphas <= 2)).all()
    assert svm.weights.sum() == pytest.approx(0, abs=1e-6)
    assert primal == pytest.approx(alphas.sum() - plane @ plane / 2, rel=1e-4)


@pytest.mark.parametrize("group_size", [1, 2])
def test_left_out_scores_come_close_to_refitting(group_size):
    rng = np.random.default_rng(0)
    groups = np.arange(60) // group_size
    features = rng.normal(size=(60, 40))[groups] + rng.normal(size=(60, 40)) / 2
    positive, gram = features[:, 0] > 0, features @ features.T / 40
    svm, refitted = solve_svm(gram, positive, 10.0), np.empty(60)
    for group in set(groups):
        rest = groups != group
        without = solve_svm(gram[rest][:, rest], positive[rest], 10.0)
        refitted[~rest] = gram[~rest][:, rest] @ without.weights + without.bias
    error = np.abs(left_out_scores(Solution(None, svm), groups) - refitted).mean()
    assert error < np.abs(gram @ svm.weights + svm.bias - refitted).mean() / 2


@pytest.mark.parametrize("group_size", [1, 3])
def test_a_plane_is_optimal_and_knows_what_refitting_would_give(group_size):
    rng = np.random.default_rng(0)
    groups = np.arange(120) // group_size
    features = rng.normal(size=(120, 20))[groups] + rng.normal(size=(120, 20)) / 2
    positive = features[:, 0] + rng.normal(size=120) > 0.5
    plane, refitted = solve_plane(features, positive, 0.1), np.empty(120)
    assert plane.pulls @ plane.features == pytest.approx([*plane.weights[:-1], 0], abs=1e-3)
    for group in set(groups):
        rest = groups != group
        refitted[~rest] = plane.features[~rest] @ solve_plane(features[rest], positive[rest], 0.1).weights
    error = np.abs(plane.fitted - plane.influence(groups) - refitted).mean()
    assert error < np.abs(plane.fitted - refitted).mean() / 3
