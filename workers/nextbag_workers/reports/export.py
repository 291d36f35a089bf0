"""The whole pool's labels and predictions, or the model, written to a file that the API then streams."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any

import orjson

from nextbag_learning import Prediction
from nextbag_store.blobs import Pins
from nextbag_store.errors import Conflict
from nextbag_store.events import name_label
from nextbag_store.marks import latest_note
from nextbag_store.segments import Record
from nextbag_workers.reports.request import ReportRequest
from nextbag_workers.trainer import on_the_wire
from nextbag_workers.version import SessionVersion

SLICE_BAGS = 500
ROW_GROUP_BAGS = 50_000

# What people said has plain names; all that the model says starts with `model_`.
COLUMNS = {
    "bag_id": "string",
    "group": "string",
    "state": "string",
    "label": "label",
    "in_audit": "bool",
    "model_prediction": "label",
    "model_score": "double",
    "model_probability": "double",
    "model_scores": "json",
    "model_key_instances": "json",
    "meta": "json",
    "marks": "json",
    "note": "string",
}
_FORMULA = re.compile(r"(?![-+]\d+(\.\d+)?\Z)[-+=@\t\r]")  # a class such as -1 is only a number

Row = dict[str, Any]


def _row(session: SessionVersion, bag: int, record: Record, prediction: Prediction) -> Row:
    state, said = session.state, on_the_wire(prediction)
    label = name_label(state.labels.get(bag), state.settings)
    marks: list[Row] = [
        {"instance": at, "label": name_label(mark, state.settings)}
        for at, mark in state.standing_marks(bag).items()
    ]
    if instance_meta := record.get("instance_meta"):
        for key in said["key_instances"]:
            key["meta"] = instance_meta[key["index"]]
        marks = [mark | {"meta": instance_meta[mark["instance"]]} for mark in marks]
    return {
        "bag_id": record["bag_id"],
        "group": record.get("group"),
        "state": "labeled" if label is not None else state.unlabeled.get(bag, "open"),
        "label": label,
        "in_audit": bag in state.audit,
        "model_prediction": said["prediction"],
        "model_score": said["score"],
        "model_probability": said["probability"],
        "model_scores": said.get("scores"),
        "model_key_instances": said["key_instances"],
        "meta": record.get("meta", {}),
        "marks": marks,
        "note": latest_note(state.answers.get(bag, ())),
    }


def pool_rows(request: ReportRequest) -> Iterator[Row]:
    session, pool, everything = (
        request.session,
        request.session.trainer.pool,
        range(request.session.state.bags),
    )
    records = pool.records(everything)
    for start in everything[::SLICE_BAGS]:
        bags = everything[start : start + SLICE_BAGS]
        for bag, prediction in zip(bags, session.model.explain(bags), strict=True):
            if (row := _row(session, bag, next(records), prediction))["state"] != "deleted":
                yield row
        request.job.advance(bags.stop, len(everything))


def _as_json(value: Any) -> str | None:
    return None if value is None else orjson.dumps(value).decode()


def csv_cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        return _as_json(value)
    # A spreadsheet would run this text as a formula.
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _write_csv(path: Path, rows: Iterable[Row], multi_label: bool) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        writer.writerows(map(csv_cell, row.values()) for row in rows)


def _write_jsonl(path: Path, rows: Iterable[Row], multi_label: bool) -> None:
    with path.open("wb") as file:
        file.writelines(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows)


def _write_parquet(path: Path, rows: Iterable[Row], multi_label: bool) -> None:
    import pyarrow as pa  # large, and most workers never need it
    import pyarrow.parquet as pq

    types = {"json": pa.string(), "label": pa.list_(pa.string()) if multi_label else pa.string()}
    schema = pa.schema({name: types.get(kind, kind) for name, kind in COLUMNS.items()})
    json_columns = [name for name, kind in COLUMNS.items() if kind == "json"]
    flat = (row | {name: _as_json(row[name]) for name in json_columns} for row in rows)
    with pq.ParquetWriter(path, schema) as writer:
        while group := list(islice(flat, ROW_GROUP_BAGS)):
            writer.write_table(pa.Table.from_pylist(group, schema))


_WRITERS = {"csv": _write_csv, "jsonl": _write_jsonl, "parquet": _write_parquet}


def hand_over(request: ReportRequest, pin: str, write: Callable[[Path], object]) -> dict[str, Any]:
    """Stores a file under the API's pin, which the API releases once it has sent the file."""
    pins = Pins(request.stored.blobs, pin)
    with pins.scratch_file() as path:
        write(path)
        return {"blob": pins.adopt(path)}


def export_pool(request: ReportRequest, pin: str, format: str) -> dict[str, Any]:
    multi_label = request.session.state.settings["multi_label"]
    return hand_over(request, pin, lambda path: _WRITERS[format](path, pool_rows(request), multi_label))


def save_model(request: ReportRequest, pin: str) -> dict[str, Any]:
    model, state = request.session.model, request.session.state
    if not model.trained:
        raise Conflict("There is no model yet: label at least one bag of two different classes.")

    def write(path: Path) -> None:
        with path.open("wb") as file:
            model.save(
                file,
                featurizer=state.settings["featurizer"],
                model_version=state.version,
                nextbag_version=version("nextbag"),
            )

    return hand_over(request, pin, write)
