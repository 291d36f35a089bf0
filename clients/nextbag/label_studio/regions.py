"""An annotation's regions and spans, as marks. The service finds the instances that lie there."""

import math
from collections.abc import Mapping
from typing import Any

from nextbag.label_studio.config import choices_of
from nextbag.replies import Status

POINT_PERCENT = 0.1  # a key point counts as a box of this half width


def _corners(value: Mapping[str, Any]) -> list[list[float]]:
    """In percent of the picture. A rectangle turns about its first corner."""
    if "points" in value:
        return list(value["points"])
    x, y = value["x"], value["y"]
    if "height" not in value:
        across, down = value.get("radiusX", POINT_PERCENT), value.get("radiusY", POINT_PERCENT)
        return [[x - across, y - down], [x + across, y + down]]
    turn, aspect = math.radians(value.get("rotation", 0)), value["aspect"]
    cos, sin = math.cos(turn), math.sin(turn)
    sides = [(across, down) for across in (0, value["width"]) for down in (0, value["height"])]
    return [
        [x + across * cos - down * sin / aspect, y + across * sin * aspect + down * cos]
        for across, down in sides
    ]


def _place(part: Mapping[str, Any]) -> dict[str, list[float]] | None:
    value, viewer = part.get("value", {}), part.get("to_name")
    if viewer in ("text", "audio") and value.keys() >= {"start", "end"}:
        return {"span" if viewer == "text" else "window": [value["start"], value["end"]]}
    if viewer == "image" and (value.get("points") or value.keys() >= {"x", "y"}):
        aspect = (part.get("original_width") or 1) / (part.get("original_height") or 1)
        xs, ys = zip(*_corners({**value, "aspect": aspect}), strict=True)
        return {"box": [percent / 100 for percent in (min(xs), min(ys), max(xs), max(ys))]}
    return None


def marks_of(status: Status, result: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A region whose label is no class of the session supports the bag's label."""
    classes, marks = choices_of(status), list[dict[str, Any]]()
    for part in result:
        if place := _place(part):
            names = [classes[each] for each in part["value"].get(part.get("type"), ()) if each in classes]
            marks.append(place | {"label": (names if status.multi_label else names[0]) if names else None})
    return marks
