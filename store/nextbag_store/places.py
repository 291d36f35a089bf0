"""Finds instances by where they lie: in a box of a picture, a span of a text or a window of a sound."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

Place = Mapping[str, Any]

COORDINATES = {"box": 4, "span": 2, "window": 2}
"""Each kind of place is a list of that many numbers: where it starts along each axis, then where it ends."""

INSIDE = 0.8
MOST_FOUND = 32


def extents(place: Place, kind: str) -> list[tuple[float, float]]:
    """Along each axis. `instance_meta` is the user's own, so it may hold anything under these keys."""
    numbers, count = place.get(kind), COORDINATES[kind]
    if not isinstance(numbers, list) or len(numbers) != count or set(map(type, numbers)) - {int, float}:
        return []
    return list(zip(numbers[: count // 2], numbers[count // 2 :], strict=True))


def _size(sides: Sequence[tuple[float, float]]) -> float:
    return math.prod(max(0, end - start) for start, end in sides)


def instances_at(place: Place, instance_meta: Sequence[Place]) -> list[int]:
    """The instance that fits the place best, then any others that lie inside it. None if none touches it."""
    kind = next((kind for kind in COORDINATES if extents(place, kind)), None)
    if kind is None:
        return []
    wanted, fits, inside = extents(place, kind), {}, set()
    for index, meta in enumerate(instance_meta):
        if (own := extents(meta, kind)) == wanted:
            return [index]
        shared = _size([(max(a[0], b[0]), min(a[1], b[1])) for a, b in zip(own, wanted, strict=False)])
        if own and shared:
            fits[index] = shared / (_size(own) + _size(wanted) - shared)
            if shared >= INSIDE * _size(own):
                inside.add(index)
    ranked = sorted(fits, key=lambda index: -fits[index])
    return [index for index in ranked if index == ranked[0] or index in inside][:MOST_FOUND]
