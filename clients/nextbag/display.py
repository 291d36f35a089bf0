"""What people are shown of a bag, outside the labeling page."""

import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

import orjson

from nextbag.replies import Query, Status

CHECKSUM = "checksum"
"""The key under which an import notes the file that a bag was made from."""
DOCUMENT = "document"


def _position(query: Query) -> dict[str, Any]:
    """Of the key instance. An audit's labels must owe nothing to the model."""
    key = query.key_instances[0] if query.key_instances and query.reason != "audit" else None
    meta = (key and key.meta) or {}

    def pair(*names: str) -> list[Any]:
        found = (meta.get(name) for name in names)
        return next((each for each in found if isinstance(each, list) and len(each) == 2), [None, None])

    (x, y), (start, end) = pair("coords"), pair("window", "span")
    values = {
        "instance": key and key.index,
        "x": x,
        "y": y,
        "start": start,
        "end": end,
        "page": meta.get("page"),
    }
    return {name: value if type(value) in (int, float) else None for name, value in values.items()}


def viewer_link(status: Status, query: Query) -> str | None:
    """Slashes stay, as on the labeling page, unless the id would climb out of the viewer's path."""
    values = {name: shown_value(value) for name, value in _position(query).items()}
    values["bag_id"] = quote(query.bag_id, safe="" if ".." in query.bag_id.split("/") else "/")
    return status.viewer_url and re.sub(
        r"\{(\w+)\}", lambda name: values.get(name[1], name[0]), status.viewer_url
    )


def shown_meta(query: Query) -> dict[str, Any]:
    """A table's record has its authors and source among its columns. A file has them only in its citation."""
    meta = {key: value for key, value in query.meta.items() if key != CHECKSUM}
    if not isinstance(cited := meta.get(DOCUMENT), dict) or "fingerprint" not in cited:
        return meta
    del meta[DOCUMENT]
    told, columns = {"authors": cited.get("authors", []), "source": [cited.get("source", "")]}, str(meta)
    return {
        name: "; ".join(texts) for name, texts in told.items() if texts and texts[0] not in columns
    } | meta


def shown_value(value: Any) -> str:
    """A JSON value as text."""
    if value is None or isinstance(value, str):
        return value or ""
    return orjson.dumps(value).decode().removesuffix(".0")


def listing(names: Iterable[str], limit: int = 6) -> str:
    names = list(names)
    return ", ".join(names[:limit]) + (f", ... ({len(names):,} in all)" if len(names) > limit else "")
