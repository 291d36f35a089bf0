"""Pools of any size with real structure, from handwritten digits and from abstracts."""

import csv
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
    """Bags of noisy digits, where a 9 makes a bag positive."""

    bags: int
    instances: int
    features: int
    seed: int
    dtype: type = np.float32

    @property
    def name(self) -> str:
        return f"{self.bags:,} x {self.instances:,} x {self.features:,}"

    @property
    def megabytes(self) -> float:
        return self.bags * self.instances * self.features * np.dtype(self.dtype).itemsize / 1e6

    def tenth(self) -> "DigitPool":
        return replace(self, bags=self.bags // 10)

    @cached_property
    def truth(self) -> np.ndarray:
        return np.random.default_rng([self.seed, 0]).permutation(self.bags) < POSITIVE_SHARE * self.bags

    @cached_property
    def witnesses(self) -> np.ndarray:
        """(bags, instances). One instance in fifty of a positive bag is a 9."""
        is_first = np.arange(self.instances) <= self.instances // 50
        return np.random.default_rng([self.seed, 1]).permuted(self.truth[:, None] & is_first, axis=1)

    def _digits(self) -> tuple[np.ndarray, np.ndarray]:
        pixels, digits = load_digits(return_X_y=True)
        described = pixels / 16
        if self.features != 64:  # a random layer stands in for an embedding network
            layer = np.random.default_rng([self.seed, 2]).normal(size=(64, self.features))
            described = np.maximum((described - described.mean(0)) @ layer / 2, 0)
        return described.astype(np.float32), digits

    @cached_property
    def array(self) -> np.ndarray:
        """(bags, instances, features)."""
        (described, digits), random = self._digits(), np.random.default_rng([self.seed, 3])
        chosen = random.choice(np.flatnonzero(digits != 9), self.witnesses.size)
        chosen[self.witnesses.ravel()] = random.choice(np.flatnonzero(digits == 9), self.witnesses.sum())
        rows, step = np.empty((len(chosen), self.features), self.dtype), BLOCK_VALUES // self.features
        for start in range(0, len(rows), step):
            block = described[chosen[start : start + step]]
            rows[start : start + step] = block + NOISE * (2 * random.random(block.shape, np.float32) - 1)
        return rows.reshape(self.bags, self.instances, self.features)

    def matrices(self) -> Iterator[np.ndarray]:
        return iter(self.array)


class NumberPool(DigitPool):
    """A bag's class is a number from 00 to 99. One instance shows its two digits; the others are blurs."""

    @cached_property
    def truth(self) -> np.ndarray:
        numbers = np.random.default_rng([self.seed, 0]).permutation(self.bags) % 100
        return np.array([f"{number:02}" for number in numbers])

    @cached_property
    def array(self) -> np.ndarray:
        (described, digits), random = self._digits(), np.random.default_rng([self.seed, 3])
        bags = described[random.choice(len(digits), (2, self.bags, self.instances))].mean(axis=0)
        for bag, number in zip(bags, self.truth, strict=True):
            tens, ones = (described[random.choice(np.flatnonzero(digits == int(each)))] for each in number)
            bag[random.integers(self.instances)] = np.where(np.arange(self.features) % 2, tens, ones)
        return bags + NOISE * (2 * random.random(bags.shape, np.float32) - 1)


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


def write_abstracts(path: Path, data_dir: Path, count: int, seed: int) -> np.ndarray:
    """A CSV file of records from the reviews. Returns which of them their review included.

    Past the real ones, each record is the first half of one and the second half of another of its class.
    """
    real, random = [], np.random.default_rng(seed)
    for review in sorted((data_dir / "reviews").glob("*.csv")):
        with review.open(encoding="utf-8", newline="") as file:
            real += [row for row in csv.DictReader(file) if row["title"] and row["abstract"]]
    real = list({row["title"].casefold(): row for row in real}.values())
    included = np.array([row["label_included"] == "1" for row in real])
    firsts = np.resize(random.permutation(len(real)), count)
    seconds = np.where(
        included[firsts], *(random.choice(np.flatnonzero(side), count) for side in (included, ~included))
    )
    seconds[: len(real)] = firsts[: len(real)]

    def spliced(first: int, second: int, column: str) -> str:
        start, end = real[first][column].split(), real[second][column].split()
        return " ".join(start[: len(start) // 2] + end[len(end) // 2 :])

    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["record_id", "title", "abstract"])
        for number, pair in enumerate(zip(firsts, seconds, strict=True)):
            writer.writerow([number, spliced(*pair, "title"), spliced(*pair, "abstract")])
    return included[firsts]
