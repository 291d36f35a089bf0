"""A sparse pool as documents: each bag is one TF-IDF vector, and the pool has a few broad themes.

Nothing here is dense in the number of features, but for one vector at a time.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.linalg import qr
from scipy.sparse import csr_array

from ..arrays import Bools, Floats, Ints, Sparse, products
from ..solvers import eigen
from ..stored import Stored
from ..work import allow_interruption, lazy, slices
from .bags import Bags
from .geometry import Transform
from .snapshot import Snapshot

THEMES = 32
THEME_BAGS = 2048
THEME_TERMS = 2**15
"""The themes are fitted on this many sampled bags, and on this many of their commonest terms."""

THEME_ITERATIONS = 3
REFERENCE_BAGS = 256


def frequencies(bags: Bags) -> Sparse:
    """The signed square root of each bag's total of each feature, since a term says less at each repeat."""
    rows: Sparse = bags.instances
    parts = rows.data.astype(np.float64), rows.indices.copy(), rows.indptr[bags.offsets]
    totals = csr_array(parts, shape=(len(bags), bags.width))
    totals.sum_duplicates()
    totals.eliminate_zeros()
    totals.data = np.copysign(np.sqrt(np.abs(totals.data)), totals.data).astype(np.float32)
    return totals


@dataclass(frozen=True, eq=False)
class Rarity(Stored):
    """Each term's inverse document frequency."""

    weights: Sparse
    """One row, of the terms that at least two bags have."""
    rarest: float
    """The weight of all others."""

    @classmethod
    def of(cls, bags_with: Ints, bags: int) -> Rarity:
        """From the number of bags that have each term."""
        weights = np.where(bags_with > 1, 1 + np.log((bags + 1) / (bags_with + 1), dtype=np.float32), 0)
        return cls(sparse_row(weights), 1 + float(np.log((bags + 1) / 2)))

    @lazy
    def of_all(self) -> Floats:
        weights = np.full(self.weights.shape[1], self.rarest, np.float32)
        weights[self.weights.indices] = self.weights.data
        return weights

    def shares(self, terms: Ints) -> Floats:
        """Of the bags, that have each of these terms."""
        return np.asarray(np.exp(1 - self.of_all[terms]))

    def recur(self, terms: Ints) -> Bools:
        """Whether each is in three bags or more, so that it can lead from one to others."""
        return np.asarray(self.of_all[terms] < self.rarest - np.log(3.5 / 2))

    def lengths(self, frequencies: Sparse) -> Floats:
        """Of the weighted rows. An empty one gets 1."""
        squares = np.square(frequencies.data * self.of_all[frequencies.indices], dtype=np.float64)
        lengths = np.sqrt(_with_values(frequencies, squares).sum(axis=1))
        return np.where(lengths > 0, lengths, 1).astype(np.float32)

    def vectors(self, frequencies: Sparse, lengths: Floats | None = None) -> Sparse:
        """The rows weighted, and at unit length."""
        lengths = self.lengths(frequencies) if lengths is None else lengths
        weighted = frequencies.data * self.of_all.take(frequencies.indices)
        return _with_values(frequencies, weighted / np.repeat(lengths, np.diff(frequencies.indptr)))


def _with_values(rows: Sparse, values: Floats) -> Sparse:
    return csr_array((values, rows.indices, rows.indptr), shape=rows.shape)


def _view(table: Sparse, rows: slice) -> Sparse:
    """SciPy would copy them, whether it slices the table or is given a small part of its arrays."""
    view, starts = (
        csr_array((rows.stop - rows.start, table.shape[1])),
        table.indptr[rows.start : rows.stop + 1],
    )
    values = slice(starts[0], starts[-1])
    view.data, view.indices, view.indptr = table.data[values], table.indices[values], starts - starts[0]
    return view


def sparse_row(values: Floats) -> Sparse:
    columns = np.flatnonzero(values != 0).astype(np.int32)
    ends = np.array([0, len(columns)], np.int32)
    return csr_array((values[columns], columns, ends), shape=(1, len(values)))


@dataclass(frozen=True, eq=False)
class TermTransform(Transform):
    """Each sparse instance as a vector of its own, whose length is `scale`. Nothing is centred.

    To scale each feature by its spread, as for dense instances, would let the rarest terms decide.
    """

    rarity: Rarity

    def __call__(self, instances: Sparse) -> Sparse:
        return self.rarity.vectors(frequencies(Bags.each_alone(instances))) * self.scale[0]

    def is_near_origin(self) -> bool:
        """The shortcuts that this allows are for dense features."""
        return False


@dataclass(frozen=True)
class Themes:
    """The leading principal axes of the bags' vectors, as in latent semantic analysis.

    Each axis is stretched by its own spread, so that the product of two bags' coordinates says how far they
    resemble the same other bags. A bag's coordinates have a squared length of 1 on average.
    """

    terms: Ints
    axes: Floats
    centre: Floats
    """The mean bag's place on each axis."""

    @classmethod
    def fit(cls, vectors: Sparse, seed: int) -> Themes:
        terms, counts = np.unique(vectors.indices, return_counts=True)
        terms = terms[np.sort(np.argsort(-counts, kind="stable")[: min(THEME_TERMS, (counts > 1).sum())])]
        rows = vectors[:, terms].astype(np.float64)

        def among_bags(mixtures: Floats) -> Floats:
            allow_interruption()
            product = rows @ (rows.T @ (mixtures - mixtures.mean(axis=0)))
            return np.asarray(product - product.mean(axis=0))

        basis = np.random.default_rng(seed).normal(size=(rows.shape[0], THEMES + THEMES // 4))
        for _ in range(THEME_ITERATIONS):
            basis = qr(among_bags(basis), mode="economic")[0]
        variances, rotation = (each[..., -THEMES:] for each in eigen(basis.T @ among_bags(basis)))
        mixtures = basis @ rotation
        # The floor keeps rounding from becoming a theme when all bags are alike.
        scale = np.sqrt(variances @ variances / rows.shape[0]) + 1e-4
        axes = rows.T @ (mixtures - mixtures.mean(axis=0)) / scale
        return cls(terms, axes.astype(np.float32), (rows.mean(axis=0) @ axes).astype(np.float32))

    def __call__(self, vectors: Sparse) -> Floats:
        return np.asarray(vectors[:, self.terms] @ self.axes - self.centre)

    def direction(self, weights: Floats, width: int) -> Floats:
        """A weight for each feature, from one for each theme."""
        direction = np.zeros(width, np.float32)
        direction[self.terms] = self.axes @ weights.astype(np.float32)
        return direction


class TermSpace:
    """One snapshot's vectors. The table behind them depends on no other bag, so an upload only extends it."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.key = "terms", snapshot.key

    @lazy
    def _frequencies(self) -> Sparse:
        return self.snapshot.table("frequencies", frequencies, whole=True)

    @property
    def _work(self) -> int:
        """For each bag of a pass over the table, which is so cheap that its blocks may be large."""
        return int(self._frequencies.nnz) // self.snapshot.size // 8

    @lazy
    def rarity(self) -> Rarity:
        def count() -> Rarity:
            counted, width = (
                np.flatnonzero(self.snapshot.included[: self.snapshot.sample.basis]),
                self.snapshot.pool.width,
            )
            bags_with = np.zeros(width, np.int64)
            for part in slices(len(counted), self._work):
                bags_with += np.bincount(self._frequencies[counted[part]].indices, minlength=width)
            return Rarity.of(bags_with, len(counted))

        return self.snapshot.cache.memo((self.key, "rarity"), count)

    @lazy
    def _lengths(self) -> Floats:
        known = self.snapshot.cache.get((self.key, "lengths"))
        parts = [np.empty(0, np.float32) if known is None else known[: self.snapshot.size]]
        if len(missing := np.arange(len(parts[0]), self.snapshot.size)):
            for part in slices(len(missing), self._work):
                parts.append(self.rarity.lengths(self._frequencies[missing[part]]))
            self.snapshot.cache.put((self.key, "lengths"), np.concatenate(parts))
        return np.concatenate(parts)

    @lazy
    def themes(self) -> Themes:
        return self.snapshot.cache.memo(
            (self.key, "themes"),
            lambda: Themes.fit(self.vectors(self.snapshot.sample_bags(THEME_BAGS)), self.snapshot.seed),
        )

    @lazy
    def reference(self) -> Sparse:
        """The vectors of a few sampled bags, which show how a direction's values spread."""
        return self.snapshot.cache.memo(
            (self.key, "reference"), lambda: self.vectors(self.snapshot.sample_bags(REFERENCE_BAGS))
        )

    def transform(self, squared_length: float) -> TermTransform:
        return TermTransform(
            np.empty(0, np.float32), np.sqrt([squared_length], dtype=np.float32), self.rarity
        )

    def vectors(self, indices: Ints) -> Sparse:
        return self.rarity.vectors(self._frequencies[indices], self._lengths[indices])

    def places(self, indices: Ints) -> Floats:
        """The bags' coordinates among the themes."""
        return self.themes(self.vectors(indices))

    def project(self, direction: Floats) -> Floats:
        """The product of each pool bag's vector with one that has a value for every feature."""
        table, weights = self._frequencies, direction * self.rarity.of_all
        totals = self.snapshot.by_slices(lambda rows: _view(table, rows) @ weights, self._work)
        return totals / self._lengths

    def among(self, indices: Ints, themed: bool = False) -> tuple[Floats, Floats]:
        """The cosine of each pair of the sorted bags and, if `themed`, their `places`.

        A new bag costs only its row.
        """
        key = self.key, "among", themed
        seen, cosines, places = self.snapshot.cache.get(key) or (
            np.array([-1]),
            np.zeros((1, 1), np.float32),
            np.zeros((1, len(self.themes.centre) if themed else 0), np.float32),
        )
        rows = np.minimum(seen.searchsorted(indices), len(seen) - 1)
        cosines, places = cosines.take(rows, axis=0).take(rows, axis=1), places[rows]
        if len(fresh := np.flatnonzero(seen[rows] != indices)):
            vectors = self.vectors(indices)
            for some in (fresh[part] for part in slices(len(fresh), 4 * len(indices))):
                cosines[:, some] = products(vectors, vectors[some])
                cosines[some] = cosines[:, some].T
                if themed:
                    places[some] = self.themes(vectors[some])
            self.snapshot.cache.put(key, (indices, cosines, places))
        return cosines, places
