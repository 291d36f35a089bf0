"""Every instance's score: one bag's for a heat map, or the pool's as a file."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from nextbag_store import media
from nextbag_store.segments import Record
from nextbag_workers.reports.export import csv_cell, hand_over
from nextbag_workers.reports.instance_formats import FORMATS, Point, ScoredBag, ScoredInstance
from nextbag_workers.reports.request import ReportRequest
from nextbag_workers.version import SessionVersion

NAME_CHARACTERS = 150


def _scores(session: SessionVersion, bag: int, class_index: int | None) -> list[float] | None:
    is_hidden = bag in session.state.audit and bag not in session.state.labels
    scores = None if is_hidden else session.model.instance_scores(bag, class_index)
    return None if scores is None else np.asarray(scores).tolist()


def instance_scores(request: ReportRequest, bag: int, class_index: int | None) -> dict[str, Any]:
    return {"scores": _scores(request.session, request.session.known(bag), class_index)}


def _pixels(request: ReportRequest, bag: int, record: Record) -> Point | None:
    """An imported photograph's media may be a smaller copy of it."""
    from PIL import Image

    if stated := record.get("meta", {}).get("pixels"):
        return list(stated)
    place = media.places(request.stored, [bag]).get(bag)
    if place is None or not place["content_type"].startswith("image/"):
        return None
    stored = media.MediaReader(request.stored.blobs.files, media.parts_of(place))
    return Image.open(io.BufferedReader(stored)).size


def _scored_bags(
    request: ReportRequest, bags: range, class_index: int, min_score: float | None
) -> Iterator[ScoredBag]:
    session, state, unusable = request.session, request.session.state, request.session.state.unusable
    for bag, record in zip(bags, session.trainer.pool.records(bags), strict=True):
        request.job.advance(bag - bags.start, len(bags))
        if bag in unusable and len(bags) > 1:
            continue
        size, marks = session.trainer.pool.features[bag].shape[0], state.standing_marks(bag)
        scores: Sequence[float | None] = _scores(session, bag, class_index) or [None] * size
        metas = record.get("instance_meta", [])
        instances = [
            ScoredInstance(index, score, _mark(session, marks.get(index)), metas[index] if metas else {})
            for index, score in enumerate(scores)
            if min_score is None or (score is not None and score >= min_score)
        ]
        side, pixels = record.get("meta", {}).get("patch_size"), partial(_pixels, request, bag, record)
        yield ScoredBag(record["bag_id"], session.classes[class_index], instances, metas, side, pixels)


def _mark(session: SessionVersion, mark: tuple[int, ...] | None) -> str | None:
    return None if mark is None else ", ".join(session.classes[index] for index in mark) or "none"


def _write_table(bags: Iterable[ScoredBag], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["bag_id", "instance", "mark", "model_score", "meta"])
        for bag in bags:
            bag_id = csv_cell(bag.bag_id)
            writer.writerows(
                (bag_id, each.index, csv_cell(each.mark), each.score, csv_cell(each.meta))
                for each in bag.instances
            )


def _write_archive(bags: Iterable[ScoredBag], format: str, path: Path) -> None:
    """A file for each bag. An id can be any text, so a name keeps only what is harmless in a path."""
    (encode, suffix), taken = FORMATS[format], set[str]()
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number, bag in enumerate(bags):
            name = re.sub(r"[^\w.-]|^\.", "_", bag.bag_id[-NAME_CHARACTERS:])
            name += f"~{number}" if name.casefold() in taken else ""
            taken.add(name.casefold())
            archive.writestr(name + suffix, encode(bag))


def export_instances(
    request: ReportRequest, pin: str, format: str, bag: int | None, class_index: int, min_score: float | None
) -> dict[str, Any]:
    session = request.session
    numbers = range(session.state.bags) if bag is None else range(session.known(bag), bag + 1)
    bags = _scored_bags(request, numbers, class_index, min_score)
    if format == "csv":
        return hand_over(request, pin, partial(_write_table, bags))
    if bag is None:
        return hand_over(request, pin, partial(_write_archive, bags, format))
    return hand_over(request, pin, lambda path: path.write_bytes(FORMATS[format][0](next(bags))))
