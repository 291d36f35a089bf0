"""One bag's scored instances, as other programs read them: QuPath, Raven and Audacity."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import orjson

from nextbag_store.errors import Conflict
from nextbag_store.places import extents

Point = Sequence[float]

RAVEN_HEADER = (
    "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tHigh Freq (Hz)\t"
    "Class\tScore\tMark"
)
HIGHEST_HERTZ = 24_000  # a window has no band of its own, so its selection is as high as a usual spectrogram


@dataclass(frozen=True)
class ScoredInstance:
    index: int
    score: float | None
    mark: str | None
    meta: dict[str, Any]


@dataclass(frozen=True)
class ScoredBag:
    bag_id: str
    class_name: str
    instances: list[ScoredInstance]
    metas: Sequence[dict[str, Any]]  # of all its instances, also those that are left out
    patch_size: float | None  # of a slide
    pixels: Callable[[], Point | None]  # the width and height of its picture

    def lacks(self, what: str) -> Conflict:
        return Conflict(f"The instances of bag {self.bag_id!r} have no {what}. Export them as csv instead.")


def _patch_side(bag: ScoredBag) -> float:
    """Where a slide states no size for its patches, they are taken to touch."""
    lines = [sorted(set(axis)) for axis in zip(*(meta["coords"] for meta in bag.metas), strict=True)]
    return float(min((after - before for line in lines for before, after in pairwise(line)), default=1))


def _outlines(bag: ScoredBag) -> Iterator[Sequence[Point]]:
    """In pixels of the whole slide or picture."""
    if bag.metas and all(_is_point(meta.get("coords")) for meta in bag.metas):
        side = bag.patch_size or _patch_side(bag)
        for each in bag.instances:
            x, y = each.meta["coords"]
            yield _corners((x, x + side), (y, y + side))
    elif bag.metas and all(extents(meta, "box") for meta in bag.metas) and (pixels := bag.pixels()):
        for each in bag.instances:
            shares = each.meta.get("outline") or _corners(*extents(each.meta, "box"))
            yield [(round(x * pixels[0], 1), round(y * pixels[1], 1)) for x, y in shares]
    else:
        raise bag.lacks("coords on a slide, nor a box on an attached picture")


def _is_point(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 2


def _corners(across: Point, down: Point) -> list[Point]:
    return [(across[0], down[0]), (across[1], down[0]), (across[1], down[1]), (across[0], down[1])]


def as_geojson(bag: ScoredBag) -> bytes:
    """QuPath shows each as a detection, and paints the score under Measure > Show measurement maps."""
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Polygon", "coordinates": [[*outline, outline[0]]]},
            "properties": {"objectType": "detection", "name": f"instance {each.index}"}
            | {"measurements": {} if each.score is None else {"score": each.score}}
            | ({"classification": {"name": each.mark}} if each.mark else {}),
        }
        for outline, each in zip(_outlines(bag), bag.instances, strict=True)
    ]
    return orjson.dumps({"type": "FeatureCollection", "features": features})


def _windows(bag: ScoredBag) -> Iterator[tuple[str, list[str]]]:
    """Each instance's start and end, and its class, score and mark, as cells."""
    if not bag.metas or not all(extents(meta, "window") for meta in bag.metas):
        raise bag.lacks("window in a recording")
    for each in bag.instances:
        score = "" if each.score is None else f"{each.score:.4f}"
        cells = [re.sub(r"\s", " ", text) for text in (bag.class_name, score, each.mark or "")]
        yield "{:.6f}\t{:.6f}".format(*each.meta["window"]), cells


def as_raven(bag: ScoredBag) -> bytes:
    rows = [
        "\t".join([str(number), "Spectrogram 1", "1", times, "0", str(HIGHEST_HERTZ), *cells])
        for number, (times, cells) in enumerate(_windows(bag), 1)
    ]
    return "".join(f"{row}\n" for row in (RAVEN_HEADER, *rows)).encode()


def as_audacity(bag: ScoredBag) -> bytes:
    return "".join(f"{times}\t{' '.join(filter(None, cells))}\n" for times, cells in _windows(bag)).encode()


FORMATS = {
    "geojson": (as_geojson, ".geojson"),
    "raven": (as_raven, ".selections.txt"),
    "audacity": (as_audacity, ".labels.txt"),
}
