"""Pools of any size with real structure: bags of noisy handwritten digits, where a 9 makes a bag positive."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits

from benchmarks.public_data import read_arrays
from nextbag import Bag

BLOCK_VALUES = 4_000_000
POSITIVE_SHARE = 0.2
NOISE = 0.15


@dataclass(frozen=True)
class DigitPool:
    bags: int
    instances: int
    features: int
    seed: int
    dtype: type = np.float32

    @property
    def name(self) -> str:
        return f"{self.bags:,} x {self.instances:,} x {self.features:,}"

    @property
    def nbytes(self) -> int:
        return self.bags * self.instances * self.features * np.dtype(self.dtype).itemsize

    def tenth(self) -> "DigitPool":
        return replace(self, bags=self.bags // 10)

    @cached_property
    def truth(self) -> np.ndarray:
        return np.random.default_rng([self.seed, 0]).random(self.bags) < POSITIVE_SHARE

    def blocks(self) -> Iterator[np.ndarray]:
        """Arrays of (bags, instances, features). One instance in fifty of a positive bag is a 9."""
        pixels, digits = load_digits(return_X_y=True)
        random = np.random.default_rng([self.seed, 1])
        described = pixels / 16
        if self.features != 64:  # a random layer stands in for an embedding network
            described = np.maximum(
                (described - described.mean(0)) @ random.normal(size=(64, self.features)) / 2, 0
            )
        described = described.astype(np.float32)
        nines, others = np.flatnonzero(digits == 9), np.flatnonzero(digits != 9)
        step, witnesses = max(1, BLOCK_VALUES // (self.instances * self.features)), 1 + self.instances // 50
        for start in range(0, self.bags, step):
            positive = self.truth[start : start + step]
            chosen = random.choice(others, (len(positive), self.instances))
            chosen[positive, :witnesses] = random.choice(nines, (positive.sum(), witnesses))
            block = described[random.permuted(chosen, axis=1)]
            block += NOISE * (2 * random.random(block.shape, np.float32) - 1)
            yield block.astype(self.dtype, copy=False)

    def matrices(self) -> Iterator[np.ndarray]:
        return (matrix for block in self.blocks() for matrix in block)


@dataclass(frozen=True)
class Sival:
    data_dir: Path
    seed: int
    name = "SIVAL"

    @cached_property
    def arrays(self) -> dict[str, np.ndarray]:
        return read_arrays(self.data_dir, "sival")

    @cached_property
    def truth(self) -> np.ndarray:
        labels = self.arrays["labels"]
        return labels == np.random.default_rng(self.seed).choice(np.unique(labels))

    def matrices(self) -> Iterator[np.ndarray]:
        return iter(np.split(self.arrays["instances"], self.arrays["offsets"][1:-1]))


Pool = DigitPool | Sival


def as_bags(pool: Pool) -> Iterator[Bag]:
    """A bag's id is its number, which indexes `truth`."""
    return (Bag(str(number), matrix) for number, matrix in enumerate(pool.matrices()))
