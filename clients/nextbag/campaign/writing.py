"""The next round of bags, as a sheet to fill in."""

import secrets
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from nextbag.campaign.cells import DEFAULT_ANNOTATOR, digest, how_to_answer, recipient_mark
from nextbag.campaign.formats import WRITERS
from nextbag.disk import written_whole
from nextbag.display import shown_meta, viewer_link
from nextbag.errors import InputError, NextbagError
from nextbag.replies import Query
from nextbag.session import RESULT_WAIT_SECONDS, Session, StrPath

DEFAULT_BAGS = 50
DEFAULT_LEASE_DAYS = 14.0
INLINE_TEXT_BYTES = 2000  # about as much as a spreadsheet's tallest row shows

_SUFFIXES = {
    "image/jpeg": "jpg",
    "image/tiff": "jpg",  # a tiled picture is served as its overview
    "audio/mpeg": "mp3",
    "audio/mp4": "m4a",
    "text/plain": "txt",
}
_NO_BAGS = {
    "stopped": "a stopping rule has ended the campaign",
    "exhausted": "no bag is left for this annotator",
    "all_leased": "other annotators hold all the open bags, or the rest of the label budget",
}


@dataclass(frozen=True)
class WrittenSheet:
    bag_ids: list[str]
    still_open: int
    """How many of the bags the annotator already held, from an earlier sheet."""
    lease_expires_at: datetime
    instructions: str
    stale: bool


class NoBagsLeft(NextbagError):
    """`status` is the service's: `stopped`, `exhausted` or `all_leased`."""

    def __init__(self, status: str) -> None:
        super().__init__(f"No sheet was written: {_NO_BAGS[status]}.")
        self.status = status


def write_sheet(
    session: Session,
    path: StrPath,
    n: int = DEFAULT_BAGS,
    *,
    annotator: str = DEFAULT_ANNOTATOR,
    lease_days: float = DEFAULT_LEASE_DAYS,
    predictions: bool = False,
) -> WrittenSheet:
    """Leases the next `n` bags and writes them to a new .csv, .xlsx or .jsonl file."""
    path = Path(path)
    if (write := WRITERS.get(path.suffix.lower())) is None:
        raise InputError(f"Cannot tell the format of {path}: end its name in .csv, .xlsx or .jsonl.")
    if path.exists():
        raise InputError(f"{path} exists and may hold answers. Give this round's sheet another name.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")

    status = session.status()
    held = {lease.bag_id for lease in session.leases() if lease.annotator == annotator}
    queries = session.next_query(
        n, annotator=annotator, wait=RESULT_WAIT_SECONDS, lease_seconds=round(lease_days * 24 * 3600)
    )
    if not queries:
        raise NoBagsLeft(queries.status)

    sheet = f"s{secrets.token_hex(4)}{recipient_mark(annotator)}"
    with written_whole(path) as unfinished:
        shown = [
            {"link": viewer_link(status, query), **_media(session, query, path)}
            | {f"meta.{key}": value for key, value in shown_meta(query).items()}
            | ({"prediction": query.prediction, "probability": query.probability} if predictions else {})
            for query in queries
        ]
        columns = dict.fromkeys(name for row in shown for name, value in row.items() if value is not None)
        rows = [
            {"bag_id": query.bag_id, "label": None}
            | {name: row.get(name) for name in columns}
            | {"annotator": annotator, "row_key": f"{sheet}-{digest(session.id, query.bag_id)}"}
            for query, row in zip(queries, shown, strict=True)
        ]
        write(unfinished, rows, status)
    return WrittenSheet(
        bag_ids=[query.bag_id for query in queries],
        still_open=sum(query.bag_id in held for query in queries),
        lease_expires_at=min(query.lease_expires_at for query in queries),
        instructions=how_to_answer(status),
        stale=queries.stale,
    )


def _media(session: Session, query: Query, sheet: Path) -> dict[str, Any]:
    """A short text goes in the sheet. All else goes beside it, under a name that holds nothing of the id."""
    if query.media_type is None:
        return {}
    if (
        query.media_type == "text/plain"
        and len(text := session.media(query.bag_id).read()) <= INLINE_TEXT_BYTES
    ):
        return {"text": text.decode(errors="replace")}
    suffix = _SUFFIXES.get(query.media_type, query.media_type.partition("/")[2])
    relative = Path(f"{sheet.stem}-media", f"{digest(session.id, query.bag_id)}.{suffix}")
    (sheet.parent / relative.parent).mkdir(exist_ok=True)
    session.download_media(query.bag_id, sheet.parent / relative)
    return {"media": relative.as_posix()}
