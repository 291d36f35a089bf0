"""Turns a request's bags, as JSON or npz, into checked bags for the store."""

import contextlib
from collections.abc import Iterator

from flask import request

from nextbag_schemas import limits
from nextbag_schemas.bags import NewBags
from nextbag_service.body import UPLOAD, read_json, spooled_body
from nextbag_service.context import service
from nextbag_service.intake.checks import Intake
from nextbag_service.intake.json_form import from_json
from nextbag_service.intake.npz_file import Npz
from nextbag_service.intake.npz_form import from_npz
from nextbag_service.intake.sparse_form import stored_as
from nextbag_service.routing import BINARY
from nextbag_store.session import StoredSession

NPZ_TYPE = "application/x-npz"
BAGS_BODY = {
    "required": True,
    "content": {
        "application/json": {"schema": NewBags, "example": NewBags.example},
        NPZ_TYPE: {"schema": BINARY["schema"]},
    },
}


@contextlib.contextmanager
def receiving_bags(session: StoredSession, most_bags: int) -> Iterator[Intake]:
    info = session.info()
    features = int(info.get("features", 0)) or None
    with _as_sent(most_bags, features) as intake:
        yield stored_as(intake, sparse="sparse" in info) if features else intake


@contextlib.contextmanager
def _as_sent(most_bags: int, features: int | None) -> Iterator[Intake]:
    if request.mimetype != NPZ_TYPE:
        advice = f" (An npz file, which suits large pools, needs `Content-Type: {NPZ_TYPE}`.)"
        yield read_json(lambda body: from_json(body, most_bags, features), UPLOAD, advice)
        return
    with spooled_body(limits.NPZ_BYTES, " Send the bags in several uploads.") as (spool, length):
        yield from_npz(Npz(spool, length, service().store.blobs.files.scratch), most_bags, features)
