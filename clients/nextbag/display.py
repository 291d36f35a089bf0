"""What annotators are shown of a bag, outside the labeling page."""

from typing import Any
from urllib.parse import quote

from nextbag.readers.source import CHECKSUM
from nextbag.replies import Query, Status


def viewer_link(status: Status, query: Query) -> str | None:
    """Slashes stay, as on the labeling page, unless the id would climb out of the viewer's path."""
    bag_id = quote(query.bag_id, safe="" if ".." in query.bag_id.split("/") else "/")
    return status.viewer_url and status.viewer_url.replace("{bag_id}", bag_id)


def shown_meta(query: Query) -> dict[str, Any]:
    return {key: value for key, value in query.meta.items() if key != CHECKSUM}
