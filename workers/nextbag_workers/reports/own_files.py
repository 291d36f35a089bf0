"""Results in the forms that the user's other tools read: their own table, or RIS."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nextbag_store import media
from nextbag_store.errors import Conflict, Invalid
from nextbag_store.packs import Pack
from nextbag_store.pool import find_numbers
from nextbag_workers.reports.export import Row, csv_cell, hand_over, pool_rows
from nextbag_workers.reports.request import ReportRequest


def export_ris(request: ReportRequest, pin: str) -> dict[str, Any]:
    from nextbag_ingest.results import write_ris  # large, and most workers never need it

    if "split" not in (request.session.state.settings["featurizer"] or {}):
        raise Conflict("RIS is for documents, and this session holds none.")
    stored = request.stored
    texts = {
        bag: place for bag, place in media.places(stored).items() if place["content_type"] == "text/plain"
    }

    def documents() -> Iterator[tuple[Row, str]]:
        for row in pool_rows(request):
            if (bag := find_numbers(stored, [row["bag_id"]])[0]) is not None:
                text = media.content(stored.blobs.files, texts[bag]) if bag in texts else b""
                yield row, text.decode(errors="replace")

    return hand_over(request, pin, lambda path: write_ris(path, documents()))


def label_own_file(request: ReportRequest, pin: str, pack: Pack, options: dict[str, Any]) -> dict[str, Any]:
    from nextbag_ingest import Option, ReadError
    from nextbag_ingest.results import Results, write_labeled_copy
    from nextbag_workers.upload import Upload

    results, files, written = Results(pool_rows(request)), request.stored.blobs.files, {}

    def write(target: Path) -> None:
        with files.scratch_file() as folder:
            upload = Upload(files, pack, folder, options)
            try:
                written["suffix"] = write_labeled_copy(
                    upload.path(), upload.options(), results, target, csv_cell
                )
            except ReadError as error:
                words = (f"`{part.name}`" if isinstance(part, Option) else part for part in error.parts)
                raise Invalid(upload.as_named("".join(words))) from None

    return hand_over(request, pin, write) | written
