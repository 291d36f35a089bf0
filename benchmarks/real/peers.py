"""What a user of pretrained embeddings would run in place of `auto`. Each queries by smallest margin.

Their settings are the best that were found on the development targets.
"""

from functools import cache

import numpy as np
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from benchmarks.baselines import Baseline
from nextbag_learning import Bags

SAMPLE = 8192
WEAK_NEGATIVES = 500


def _sides(labels) -> tuple[list[int], np.ndarray]:
    labeled = sorted(labels)
    return labeled, np.array([labels[bag][0] == 1 for bag in labeled])


def _scaling(pool: Bags, seed: int, whitening: float):
    """A function that scales bags' instances to length 1, after centring and some whitening on the pool."""
    rows = np.random.default_rng(seed).permutation(len(pool.instances))[:SAMPLE]
    sample = pool.instances[rows].astype(np.float32)
    scaler = StandardScaler().fit(sample)
    axes = PCA(svd_solver="covariance_eigh").fit(scaler.transform(sample))
    matrix = (
        axes.components_.T / (axes.explained_variance_ + 0.01) ** (whitening / 2) / scaler.scale_[:, None]
    )
    centre, matrix = scaler.mean_.astype(np.float32), matrix.astype(np.float32)

    @cache
    def scale(bags: Bags) -> Bags:
        points = (bags.instances - centre) @ matrix
        points /= np.linalg.norm(points, axis=1, keepdims=True) + 1e-9
        return Bags(points, bags.offsets)

    return scale


def pooled_logistic(pool: Bags, seed: int, cost: float = 0.01):
    """Logistic regression on each bag's standardized mean and maximum, with balanced classes."""

    @cache
    def pooled(bags: Bags) -> np.ndarray:
        values = bags.instances.astype(np.float32)
        return np.hstack([bags.mean_of(values), bags.max_of(values)])

    scaler = StandardScaler().fit(pooled(pool))
    features = scaler.transform(pooled(pool))

    def fit(labels, groups=None):
        labeled, positive = _sides(labels)
        model = LogisticRegression(C=cost, class_weight="balanced").fit(features[labeled], positive)
        return Baseline(
            model.decision_function(features),
            labeled,
            lambda bags: model.decision_function(scaler.transform(pooled(bags))),
        )

    return fit


def max_pooled_linear(pool: Bags, seed: int, whitening: float = 1, cost: float = 10, rounds: int = 4):
    """A logistic model of instances, with a bag's best as its score.

    As in MI-SVM (Andrews, Tsochantaridis and Hofmann 2003), it starts from the bags' means, then takes turns
    at choosing each positive bag's best instance and refitting. The negatives' best instances pile up.
    """
    scale = _scaling(pool, seed, whitening)

    def fit(labels, groups=None):
        labeled, positive = _sides(labels)
        bags = scale(pool).take(labeled)
        model = LogisticRegression(C=cost, class_weight="balanced", tol=1e-3)
        model.fit(bags.mean_of(bags.instances), positive)
        negatives = np.empty((0, bags.width), np.float32)
        for _ in range(rounds):
            best = np.array([bag[(bag @ model.coef_[0]).argmax()] for bag in bags])
            negatives = np.vstack([negatives, best[~positive]])
            rows = np.vstack([best[positive], negatives])
            model.fit(rows, np.arange(len(rows)) < positive.sum())

        def score(bags: Bags) -> np.ndarray:
            return bags.max_of(scale(bags).instances @ model.coef_[0].astype(np.float32)) + model.intercept_

        return Baseline(score(pool), labeled, score)

    return fit


def attention(
    pool: Bags, seed: int, whitening: float = 0.5, rate: float = 0.01, decay: float = 0.001, steps: int = 30
):
    """Attention MIL (Ilse, Tomczak and Welling 2018), with balanced classes, trained anew by Adam."""
    import torch

    scale = _scaling(pool, seed, whitening)

    @cache
    def padded(bags: Bags) -> tuple[torch.Tensor, torch.Tensor]:
        points = [torch.from_numpy(bag * bags.width**0.5) for bag in scale(bags)]
        absent = torch.arange(bags.sizes.max()) >= torch.from_numpy(bags.sizes)[:, None]
        return torch.nn.utils.rnn.pad_sequence(points, batch_first=True), absent

    def fit(labels, groups=None):
        labeled, positive = _sides(labels)
        torch.manual_seed(seed)
        attend = torch.nn.Sequential(torch.nn.Linear(pool.width, 16), torch.nn.Tanh(), torch.nn.Linear(16, 1))
        classify = torch.nn.Linear(pool.width, 1)
        torch.nn.init.zeros_(classify.weight)

        def forward(points: torch.Tensor, absent: torch.Tensor) -> torch.Tensor:
            shares = attend(points)[..., 0].masked_fill(absent, -torch.inf).softmax(dim=1)
            return (shares * classify(points)[..., 0]).sum(dim=1)

        inputs, truth = [part[labeled] for part in padded(pool)], torch.from_numpy(positive).float()
        loss = torch.nn.BCEWithLogitsLoss(pos_weight=(1 - truth).sum() / truth.sum())
        optimizer = torch.optim.Adam([*attend.parameters(), *classify.parameters()], rate, weight_decay=decay)
        for _ in range(steps):
            optimizer.zero_grad()
            loss(forward(*inputs), truth).backward()
            optimizer.step()

        @torch.no_grad()
        def score(bags: Bags) -> np.ndarray:
            return forward(*padded(bags)).numpy()

        return Baseline(score(pool), labeled, score)

    return fit


EMBEDDING_PEERS = {
    "Pooled logistic regression": pooled_logistic,
    "Linear, max pooling": max_pooled_linear,
    "Attention MIL": attention,
}


class InstanceLoop:
    """Search, then label, as in Perch's agile modeling: logistic regression on the instances answered so far.

    Random instances of the pool serve as weak negatives. It asks about the highest instance of an open bag.
    """

    def __init__(self, pool: Bags, seed: int, whitening: float = 1, cost: float = 10) -> None:
        self._scale = _scaling(pool, seed, whitening)
        self._pool, self._model = self._scale(pool), LogisticRegression(C=cost, tol=1e-3)
        self._weak = np.random.default_rng(seed).choice(len(pool.instances), WEAK_NEGATIVES, replace=False)
        self._open, self._answers, self._examples = np.ones(len(pool.instances), bool), [], []

    def start_from(self, example: np.ndarray) -> None:
        """Forget all answers. The mean of this outside example is the first query, and later a positive."""
        self._open[:], self._answers = True, []
        self._examples = [self._scale(Bags.join([example])).instances.mean(axis=0)]

    def answer(self, bag: int, instance: int, is_witness: bool) -> None:
        first, end = self._pool.offsets[bag : bag + 2]
        self._answers.append((self._pool.instances[first + instance], bool(is_witness)))
        self._open[slice(first, end) if is_witness else first + instance] = False

    def close(self, bag: int) -> None:
        self._open[slice(*self._pool.offsets[bag : bag + 2])] = False

    def _direction(self) -> np.ndarray:
        if not self._answers:
            return self._examples[0]
        points, positive = map(
            np.array, zip(*self._answers, *((each, True) for each in self._examples), strict=True)
        )
        weights = np.where(positive, 1 / positive.sum(), 1 / max(1, (~positive).sum()))
        self._model.fit(
            np.vstack([points, self._pool.instances[self._weak]]),
            np.pad(positive, (0, WEAK_NEGATIVES)),
            np.pad(weights, (0, WEAK_NEGATIVES), constant_values=1 / WEAK_NEGATIVES) * len(points),
        )
        return self._model.coef_[0].astype(np.float32)

    def ask(self) -> tuple[int, int]:
        row = np.where(self._open, self._pool.instances @ self._direction(), -np.inf).argmax()
        bag = self._pool.offsets.searchsorted(row, "right") - 1
        return bag, row - self._pool.offsets[bag]

    def score(self, bags: Bags) -> np.ndarray:
        return bags.max_of(self._scale(bags).instances @ self._direction())
