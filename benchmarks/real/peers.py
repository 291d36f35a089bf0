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
