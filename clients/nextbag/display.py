"""What people are shown of a bag, outside the labeling page."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

import orjson

from nextbag.replies import Query, Status

CHECKSUM = "checksum"
"""The key under which an import notes the file that a bag was made from."""


def viewer_link(status: Status, query: Query) -> str | None:
    """Slashes stay, as on the labeling page, unless the id would climb out of the viewer's path."""
    bag_id = quote(query.bag_id, safe="" if ".." in query.bag_id.split("/") else "/")
    return status.viewer_url and status.viewer_url.replace("{bag_id}", bag_id)


def shown_meta(query: Query) -> dict[str, Any]:
    return {key: value for key, value in query.meta.items() if key != CHECKSUM}


def shown_value(value: Any) -> str:
    """A JSON value as text."""
    if value is None or isinstance(value, str):
        return value or ""
    return orjson.dumps(value).decode().removesuffix(".0")


def listing(names: Iterable[str], limit: int = 6) -> str:
    names = list(names)
    return ", ".join(names[:limit]) + (f", ... ({len(names):,} in all)" if len(names) > limit else "")
