import os
from pathlib import PurePath
from typing import Any

from flask import Response, send_file
from marshmallow import ValidationError

from nextbag_schemas import limits
from nextbag_schemas.base import WaitArgs
from nextbag_schemas.imports import TableOptions
from nextbag_schemas.labels import Classes
from nextbag_schemas.predictions import (
    EXPORT_TYPES,
    DoubtArgs,
    Doubts,
    ExportArgs,
    Predictions,
    Ranking,
    RankingArgs,
)
from nextbag_service.forms import form_body, read_form
from nextbag_service.intake import BAGS_BODY, NPZ_TYPE, receiving_bags
from nextbag_service.replies import Reply, ask_worker, with_bags, with_instance_meta
from nextbag_service.routing import Blueprint, file_reply
from nextbag_store.segments import write_segment
from nextbag_store.session import StoredSession

ANY_TYPE = "application/octet-stream"
REPORT_TYPE = "text/markdown"

routes = Blueprint("Results", "What the model makes of the pool, and of new bags.")


def chosen_class(classes: Classes, name: str | None) -> int:
    try:
        if name is not None:
            return classes.index(name)
    except ValidationError as error:
        raise ValidationError({"class": error.messages}) from None
    if classes.positive is None:
        raise ValidationError(
            {"class": [f"The session has no positive class; choose one of {classes.names}."]}
        )
    return classes.positive


@routes.call("GET", "/ranking", query=RankingArgs, reply=Ranking)
def rank_bags(args: dict[str, Any], session: StoredSession) -> Reply:
    """Rank the pool, best first"""
    class_index = chosen_class(Classes(session.settings), args.pop("class_name", None))
    page = ask_worker(session, "ranking", class_index=class_index, labeled=args.pop("labeled", None), **args)
    return page | {"bags": with_bags(session, page["bags"])}


@routes.call("GET", "/doubts", query=DoubtArgs, reply=Doubts)
def list_doubts(args: dict[str, Any], session: StoredSession) -> Reply:
    """List the labels that the model most doubts, for a second look"""
    page = ask_worker(session, "doubts", **args)
    return page | {"bags": with_bags(session, page["bags"])}


@routes.call("POST", "/predict", query=WaitArgs, reply=Predictions, requestBody=BAGS_BODY)
def predict_bags(args: dict[str, Any], session: StoredSession) -> Reply:
    """Score new bags, in the order sent, without adding them"""
    with receiving_bags(session, limits.BAGS_PER_PREDICTION) as intake, session.blobs.pinned() as pins:
        reply = ask_worker(session, "predict", segment=write_segment(pins, intake.bags).entry, **args)
    return reply | {"bags": list(map(with_instance_meta, reply["bags"], intake.bags.records))}


def download(
    session: StoredSession, report: str, content_type: str, name: str, args: dict[str, Any]
) -> Response:
    with session.blobs.pinned() as pins:
        reply = ask_worker(session, report, pin=pins.name, **args)
        pins.digests.add(reply["blob"])
        file = pins.files.open(reply["blob"])  # once open, it can be collected while it is being sent
    response = send_file(file, content_type, True, name + reply.get("suffix", ""), conditional=False)
    response.content_length = os.fstat(file.fileno()).st_size
    return _from_model(response, reply)


def _from_model(response: Response, reply: Reply) -> Response:
    response.headers["Nextbag-Model-Version"] = str(reply["model_version"])
    response.headers["Nextbag-Stale"] = str(reply["stale"]).lower()
    return response


@routes.call("GET", "/export", query=ExportArgs, responses=file_reply(*EXPORT_TYPES.values()))
def export_pool(args: dict[str, Any], session: StoredSession) -> Response:
    """Download every bag's label, prediction and key instances

    The headers `Nextbag-Model-Version` and `Nextbag-Stale` say which model made the predictions.
    """
    format = args.pop("format")
    report, args = ("export_ris", args) if format == "ris" else ("export", args | {"format": format})
    return download(session, report, EXPORT_TYPES[format], f"{session.id}.{format}", args)


@routes.call(
    "POST", "/export", query=WaitArgs, requestBody=form_body(TableOptions), responses=file_reply(ANY_TYPE)
)
def label_own_file(args: dict[str, Any], session: StoredSession) -> Response:
    """Get a table or a file of references back with each record's label and prediction added

    Send one CSV, TSV, Excel or RIS file, with the options that it was imported with. MEDLINE and the other
    tagged forms come back as RIS. Nothing is kept.
    """
    with session.blobs.pinned() as pins:
        pack, names, options = read_form(pins, TableOptions())
        if len(names) > 1:
            raise ValidationError({"files": [f"Send one file, not {len(names):,}."]})
        name = f"{PurePath(names[0]).stem}-labeled"
        return download(session, "label_own_file", ANY_TYPE, name, args | {"pack": pack, "options": options})


@routes.call("GET", "/report", query=WaitArgs, responses=file_reply(REPORT_TYPE))
def download_report(args: dict[str, Any], session: StoredSession) -> Response:
    """Download a short account of the search, with its recall and method, as Markdown"""
    reply = ask_worker(session, "report", session_id=session.id, **args)
    return _from_model(Response(reply["text"], mimetype=REPORT_TYPE), reply)


@routes.call("GET", "/model", query=WaitArgs, responses=file_reply(NPZ_TYPE))
def download_model(args: dict[str, Any], session: StoredSession) -> Response:
    """Download the model, as a pickle-free file for `nextbag_learning.load_model`"""
    return download(session, "model", NPZ_TYPE, f"{session.id}-model.npz", args)
