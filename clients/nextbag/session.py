"""One labeling session on the service."""

import contextlib
import itertools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, Unpack
from urllib.parse import quote, urlencode

from numpy.typing import ArrayLike

from nextbag import limits, replies
from nextbag.bag import Label, Marks, Media, id_text
from nextbag.chunks import LABELS_AT_ONCE, NPZ_TYPE, Bags, Chunk, npz_chunks
from nextbag.errors import Conflict, InputError, NotFound
from nextbag.examples import example_body
from nextbag.forms import files_under, form
from nextbag.imports import Imports, on_the_wire
from nextbag.media import MediaInfo, send_media
from nextbag.settings import Changes
from nextbag.transport import Transport, given

RESULT_WAIT_SECONDS = 120.0  # a program that takes results away wants them current more than soon
SCORED_PAGE_SIZE = limits.PAGE_SIZE
SCORED_ATTEMPTS = 3

StrPath = str | os.PathLike[str]


def _ids(bag_ids: Iterable[str] | None) -> list[str] | None:
    if isinstance(bag_ids, str):
        raise InputError(f"Expected a list of bag ids, such as [{bag_ids!r}].")
    return None if bag_ids is None else list(map(id_text, bag_ids))


def _with_id(answer: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(answer, Mapping) or "bag_id" not in answer:
        raise InputError(f"An answer is a dict with a bag_id, which {answer!r:.80} is not.")
    marks = answer.get("marks")
    if marks is not None and not isinstance(marks, Iterable):
        raise InputError(f"Expected a list of marks, such as [{marks!r}].")
    listed = None if marks is None else list(map(_as_mark, marks))
    return {**answer, "bag_id": id_text(answer["bag_id"])} | given(marks=listed)


def _as_mark(mark: Any) -> Any:
    return (
        vars(mark)
        if isinstance(mark, replies.Mark)
        else mark
        if isinstance(mark, Mapping)
        else {"instance": mark}
    )


class Session:
    """Calls that take `annotator` act under that name; those that give none are one annotator."""

    def __init__(self, transport: Transport, session_id: str) -> None:
        self.id = session_id
        self.imports = Imports(self._call)
        self._transport = transport
        self._path = f"/v1/sessions/{quote(session_id, safe='')}"

    def __repr__(self) -> str:
        return f"Session({self.id!r})"

    def _call(self, method: str, path: str = "", params: Mapping[str, Any] | None = None, **body: Any) -> Any:
        return self._transport.call(method, self._path + path, params, **body)

    def status(self) -> replies.Status:
        return replies.Status.from_json(self._call("GET"))

    def update(self, **changes: Unpack[Changes]) -> replies.Status:
        return replies.Status.from_json(self._call("PATCH", json=changes))

    def delete(self) -> None:
        self._transport.delete(self._path)

    def link(self, token: str | None = None) -> str:
        """Opens the labeling page, signed in. The token is in the fragment, which no server sees."""
        fragment = urlencode({"session": self.id, "token": token or self._transport.token})
        return f"{self._transport.url}/#{fragment}"

    # The pool

    def add_bags(self, bags: Bags, *, progress: bool = True) -> replies.Uploaded:
        """Uploads in binary chunks, each stored whole or not at all. After a failure, call it again."""
        from tqdm import tqdm  # slow to import

        total = len(bags) if isinstance(bags, Sized) else None
        uploaded = replies.Uploaded()
        with (
            tqdm(total=total, unit=" bags", disable=None if progress else True, delay=0.5) as bar,
            ThreadPoolExecutor(1) as sender,  # the next chunk is packed while this one travels
        ):
            sending: Future[replies.Uploaded] | None = None
            for chunk in itertools.chain(npz_chunks(bags), [None]):
                if sending:
                    uploaded += sending.result()
                    bar.update(uploaded.added + uploaded.unchanged - bar.n)
                sending = sender.submit(self._upload, chunk) if chunk else None
        return uploaded

    def _upload(self, chunk: Chunk) -> replies.Uploaded:
        reply = self._call("POST", "/bags", content=chunk.npz, content_type=NPZ_TYPE)
        self.add_media(chunk.media)
        return replies.Uploaded.from_json(reply)

    def add_labels(self, labels: Mapping[str, Label]) -> int:
        """Labels from elsewhere, which count as if they came with the bags. Returns how many were new."""
        rows = [{"bag_id": id_text(bag_id), "label": label} for bag_id, label in labels.items()]
        steps = (rows[start : start + LABELS_AT_ONCE] for start in range(0, len(rows), LABELS_AT_ONCE))
        return sum(self._call("POST", "/labels", json={"labels": step})["labeled"] for step in steps)

    def delete_bag(self, bag_id: str) -> None:
        """Erases the bag with its answers and its media, for good. `exclude` can be undone."""
        found = self.bag(bag_id)  # only a retry may find it gone
        with contextlib.suppress(NotFound):
            self._call("DELETE", "/bags", {"bag_id": found.bag_id})

    def add_media(self, media: Mapping[str, Media] | Iterable[tuple[str, Media]]) -> None:
        """After a failure, call it again: the parts of a large file that have arrived are not sent twice."""
        send_media(self._call, media.items() if isinstance(media, Mapping) else media)

    def media(self, bag_id: str) -> Media:
        response = self._transport.send("GET", f"{self._path}/media", {"bag_id": id_text(bag_id)})
        return Media(response.headers["Content-Type"].partition(";")[0], response.content)

    def download_media(self, bag_id: str, path: StrPath) -> None:
        """For media that is too large to hold in memory."""
        self._transport.download(f"{self._path}/media", {"bag_id": id_text(bag_id)}, Path(path))

    def media_info(self, bag_id: str) -> MediaInfo:
        info = self._call("GET", "/media/info", {"bag_id": id_text(bag_id)})
        return MediaInfo(info["content_type"], info["size"], f"{self._transport.url}/{info['url']}")

    def bags(self) -> Iterator[replies.BagInfo]:
        return map(replies.BagInfo.from_json, self._transport.rows(f"{self._path}/bags", "bags"))

    def bag(self, bag_id: str) -> replies.BagInfo:
        return replies.BagInfo.from_json(self._call("GET", "/bags", {"bag_id": id_text(bag_id)})["bags"][0])

    # Queries

    def next_query(
        self,
        n: int = 1,
        *,
        annotator: str | None = None,
        wait: float | None = None,
        lease_seconds: int | None = None,
    ) -> replies.Queries:
        params = given(n=n, annotator=annotator, wait=wait, lease_seconds=lease_seconds)
        return replies.Queries.from_json(self._call("GET", "/next-query", params))

    def queries(self, limit: int | None = None, *, annotator: str | None = None) -> Iterator[replies.Query]:
        """One query after another while there are any. Answer or skip each, or it comes again."""
        for _ in itertools.count() if limit is None else range(limit):
            if not (reply := self.next_query(annotator=annotator, wait=RESULT_WAIT_SECONDS)):
                return
            yield reply.queries[0]

    def leases(self) -> Iterator[replies.Lease]:
        return map(replies.Lease.from_json, self._transport.rows(f"{self._path}/leases", "leases"))

    def renew(
        self,
        bag_ids: Sequence[str] | None = None,
        *,
        annotator: str | None = None,
        lease_seconds: int | None = None,
    ) -> list[replies.Lease]:
        body = given(bag_ids=_ids(bag_ids), annotator=annotator, lease_seconds=lease_seconds)
        return list(map(replies.Lease.from_json, self._call("POST", "/leases/renew", json=body)["leases"]))

    def release(
        self, bag_ids: Sequence[str] | None = None, *, annotator: str | None = None
    ) -> list[replies.Lease]:
        body = given(bag_ids=_ids(bag_ids), annotator=annotator)
        return list(map(replies.Lease.from_json, self._call("POST", "/leases/release", json=body)["leases"]))

    # Answers

    def answer(
        self,
        bag_id: str,
        label: Label | None = None,
        *,
        marks: Marks | None = None,
        note: str | None = None,
        annotator: str | None = None,
        final: bool = False,
    ) -> replies.Answer:
        """Labels a bag, or corrects your own answer. A `final` answer overrules everyone else's.

        With no label, it only adds the marks or the note.
        """
        said = given(bag_id=bag_id, label=label, marks=marks, note=note, annotator=annotator, final=final)
        return self.answer_many([said])[0]

    def mark(
        self, bag_id: str, instance: int, label: Label | None = None, *, annotator: str | None = None
    ) -> replies.Answer:
        """Marks one instance. This is also the answer to a query about it."""
        return self.answer(bag_id, marks=[given(instance=instance, label=label)], annotator=annotator)

    def answer_and_next(
        self,
        bag_id: str,
        label: Label | None = None,
        n: int = 1,
        *,
        marks: Marks | None = None,
        note: str | None = None,
        annotator: str | None = None,
        wait: float | None = None,
    ) -> replies.Queries:
        """A whole round in one request."""
        body = _with_id(given(bag_id=bag_id, label=label, marks=marks, note=note, annotator=annotator))
        return replies.Queries.from_json(
            self._call("POST", "/answers", given(next=n, wait=wait), json=body)["next"]
        )

    def skip(self, bag_id: str, *, annotator: str | None = None) -> replies.Answer:
        return self.answer_many([given(bag_id=bag_id, skip=True, annotator=annotator)])[0]

    def exclude(self, bag_id: str, *, annotator: str | None = None) -> replies.Answer:
        """Takes an unusable bag away from everyone. Undo the answer to bring it back."""
        return self.answer_many([given(bag_id=bag_id, exclude=True, annotator=annotator)])[0]

    def answer_many(self, answers: Iterable[Mapping[str, Any]]) -> list[replies.Answer]:
        """All or none. Each is as in the API: `bag_id`, then `label`, `skip` or `exclude`, and so on."""
        listed = list(map(_with_id, answers))
        reply = self._call("POST", "/answers", json={"answers": listed}) if listed else {"answers": []}
        return list(map(replies.Answer.from_json, reply["answers"]))

    def copy_answers(self, session_id: str) -> int:
        """Takes over another session's answers, for the bags of the same id that have none here."""
        return int(self._call("POST", "/answers/copy", json={"session": session_id})["copied"])

    def undo(self, answer: replies.Answer | int) -> replies.Answer:
        answer_id = answer.id if isinstance(answer, replies.Answer) else answer
        return replies.Answer.from_json(self._call("DELETE", f"/answers/{answer_id}"))

    def history(
        self, *, annotator: str | None = None, bag_id: str | None = None, newest_first: bool = False
    ) -> Iterator[replies.Answer]:
        order = "newest" if newest_first else "oldest"
        bag_id = None if bag_id is None else id_text(bag_id)
        rows = self._transport.rows(
            f"{self._path}/answers", "answers", annotator=annotator, bag_id=bag_id, order=order
        )
        return map(replies.Answer.from_json, rows)

    def skips(self, *, annotator: str | None = None) -> Iterator[replies.Answer]:
        """The annotator's skips of bags that are still open. Undo one to be asked its bag again."""
        rows = self._transport.rows(f"{self._path}/skips", "answers", annotator=annotator)
        return map(replies.Answer.from_json, rows)

    def review(self) -> Iterator[replies.TiedBag]:
        return map(replies.TiedBag.from_json, self._transport.rows(f"{self._path}/review", "bags"))

    def events(self, cursor: str | None = None, *, wait: float = 0, limit: int = 1000) -> replies.Events:
        """What has happened since an earlier reply's `next_cursor`. If nothing has, it waits up to `wait`."""
        return replies.Events.from_json(
            self._call("GET", "/events", given(cursor=cursor, wait=wait, limit=limit))
        )

    # Progress

    def progress(self, *, wait: float = RESULT_WAIT_SECONDS) -> replies.Progress:
        return replies.Progress.from_json(self._call("GET", "/progress", {"wait": wait}))

    def start_audit(self, size: int) -> int:
        """Draws about `size` bags that judge the model and never train it. They are the next queries."""
        return int(self._call("POST", "/audit", json={"size": size})["size"])

    def end_audit(self) -> None:
        self._call("DELETE", "/audit")

    # Jobs

    def jobs(self) -> list[replies.Job]:
        """The exports and reports that callers are waiting for, with their progress."""
        return list(map(replies.Job.from_json, self._call("GET", "/jobs")["jobs"]))

    def cancel_job(self, job_id: str) -> None:
        if not job_id.isalnum():  # it could name another address of the API
            raise NotFound(f"There is no job {job_id!r}.", 404)
        self._call("DELETE", f"/jobs/{job_id}")

    # Results

    def _scored(
        self, path: str, params: Mapping[str, Any], limit: int | None
    ) -> replies.Scored[replies.RankedBag]:
        """Starts again if the model changes between two pages, or bags would be repeated and missed."""
        for _ in range(SCORED_ATTEMPTS):
            scored = replies.Scored[replies.RankedBag]()
            for page in self._transport.pages(self._path + path, params, limit, SCORED_PAGE_SIZE):
                if scored and page["model_version"] != scored.model_version:
                    break
                scored.take(page, replies.RankedBag.from_json)
            else:
                return scored
        raise Conflict(
            f"The model kept changing while the list was fetched. Ask for at most {SCORED_PAGE_SIZE:,} bags, "
            "or export the pool."
        )

    def ranking(
        self,
        limit: int | None = 100,
        *,
        class_name: str | None = None,
        labeled: bool | None = None,
        wait: float = RESULT_WAIT_SECONDS,
    ) -> replies.Scored[replies.RankedBag]:
        return self._scored("/ranking", given(labeled=labeled, wait=wait, **{"class": class_name}), limit)

    def search(
        self,
        words: str | None = None,
        *,
        like: str | None = None,
        instance: int | None = None,
        example: StrPath | ArrayLike | None = None,
        limit: int = 100,
        labeled: bool | None = None,
        wait: float | None = None,
    ) -> replies.Scored[replies.RankedBag]:
        """By words; `like` a bag, or one `instance` of it; or by an `example`: a file, or instances."""
        if sum(each is not None for each in (words, like, example)) != 1:
            raise InputError("Search by exactly one of words, like and example.")
        like = None if like is None else id_text(like)
        params = given(q=words, like=like, instance=instance, labeled=labeled, wait=wait)
        if example is None:
            return self._scored("/search", params, limit)
        scored = replies.Scored[replies.RankedBag]()
        reply = self._call("POST", "/search", params | {"limit": limit}, **example_body(example))
        scored.take(reply, replies.RankedBag.from_json)
        return scored

    def instances(
        self,
        bag_id: str,
        *,
        class_name: str | None = None,
        limit: int | None = None,
        wait: float = RESULT_WAIT_SECONDS,
    ) -> replies.Scored[replies.ScoredInstance]:
        """A bag's instances with their scores, best first."""
        params = given(bag_id=id_text(bag_id), limit=limit, wait=wait, **{"class": class_name})
        scored = replies.Scored[replies.ScoredInstance]()
        scored.take(self._call("GET", "/instances", params), replies.ScoredInstance.from_json, "instances")
        return scored

    def doubts(
        self, limit: int | None = 100, *, wait: float = RESULT_WAIT_SECONDS
    ) -> replies.Scored[replies.RankedBag]:
        return self._scored("/doubts", {"wait": wait}, limit)

    def predict(self, bags: Bags, *, wait: float = RESULT_WAIT_SECONDS) -> replies.Scored[replies.Prediction]:
        scored = replies.Scored[replies.Prediction]()
        for chunk in npz_chunks(bags):
            reply = self._call("POST", "/predict", {"wait": wait}, content=chunk.npz, content_type=NPZ_TYPE)
            scored.take(reply, replies.Prediction.from_json)
        return scored

    def _download(
        self, path: str, params: Mapping[str, Any], target: StrPath, **body: Any
    ) -> replies.Download:
        headers = self._transport.download(self._path + path, params, Path(target), **body)
        return replies.Download(
            model_version=int(headers["Nextbag-Model-Version"]), stale=headers["Nextbag-Stale"] == "true"
        )

    def export(
        self,
        /,
        path: StrPath,
        *,
        source: StrPath | None = None,
        wait: float = RESULT_WAIT_SECONDS,
        **options: Any,
    ) -> replies.Download:
        """Writes every bag's label and prediction to a .csv, .jsonl, .parquet or .ris file.

        With `source`, it writes a copy of that table or file of references with them added. `options` then
        say how it was imported: `bag_column`, `text_column`, `sheet` and `encoding`.
        """
        suffix, options = Path(path).suffix.lower(), on_the_wire(options)
        if source is not None:
            kind = Path(source).suffix.lower()
            if suffix != kind and (suffix != ".ris" or kind in (".csv", ".tsv", ".xlsx", ".xlsm")):
                raise InputError(f"A copy of {source} is of the same kind, so {path} needs the same ending.")
            return self._download("/export", {"wait": wait}, path, **form(files_under(source), options))
        if options:
            raise InputError((next(iter(options)), None), " needs ", ("source", None))
        if suffix not in (".csv", ".jsonl", ".parquet", ".ris"):
            raise InputError(
                f"Cannot tell the format of {path}: end its name in .csv, .jsonl, .parquet or .ris."
            )
        return self._download("/export", {"format": suffix[1:], "wait": wait}, path)

    def export_instances(
        self,
        path: StrPath,
        format: str | None = None,
        *,
        bag_id: str | None = None,
        class_name: str | None = None,
        min_score: float | None = None,
        wait: float = RESULT_WAIT_SECONDS,
    ) -> replies.Download:
        """Writes every instance's score, as csv, geojson, raven or audacity.

        For the whole pool, the last three are a zip with a file for each bag.
        """
        suffix = Path(path).suffix.lower()
        if not (format := format or {".csv": "csv", ".geojson": "geojson"}.get(suffix)):
            raise InputError(
                f"Cannot tell the format of {path}: name one of csv, geojson, raven and audacity."
            )
        if (suffix == ".zip") != (bag_id is None and format != "csv"):
            raise InputError(
                f"{path} does not fit: the whole pool as geojson, raven or audacity is a .zip, and no other."
            )
        bag_id = None if bag_id is None else id_text(bag_id)
        params = given(format=format, bag_id=bag_id, min_score=min_score, wait=wait, **{"class": class_name})
        return self._download("/instances/export", params, path)

    def download_report(self, path: StrPath, *, wait: float = RESULT_WAIT_SECONDS) -> replies.Download:
        """Writes a short account of the search, with its recall and method, as Markdown."""
        return self._download("/report", {"wait": wait}, path)

    def download_model(self, path: StrPath, *, wait: float = RESULT_WAIT_SECONDS) -> replies.Download:
        """Writes a file for `nextbag_learning.load_model`."""
        return self._download("/model", {"wait": wait}, path)

    def backup(self, path: StrPath) -> None:
        self._transport.download(f"{self._path}/backup", {}, Path(path))
