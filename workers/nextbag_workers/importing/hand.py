"""One worker's share of an import."""

import contextlib
import dataclasses
import errno
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from redis import RedisError

from nextbag_ingest import Bag, Destination, Import, ReadError, Source, read_for_new_session, session_changes
from nextbag_ingest.citations import duplicate_line
from nextbag_ingest.featurizers import same_features
from nextbag_ingest.opening import column_names
from nextbag_store.errors import Conflict, Invalid, Missing, Unavailable
from nextbag_store.import_state import TRIES, WAITING, ImportState, Problem, Slice
from nextbag_store.session import StoredSession
from nextbag_store.store import Store
from nextbag_workers.importing.target import StoreTarget
from nextbag_workers.upload import Upload

SLICE_SECONDS = 2.0
SLICE_GROWTH = 16
MOST_SLICE_BAGS = 10_000  # their labels are recorded in one step
FIRST_READY_MADE_BAGS = 256
PREVIEW_BAGS = 4
PREVIEW_SECONDS = 5  # One slide is enough.
LISTED_TABLES = 100
TURN_SECONDS = 0.02

_CLASSES = ("classes", "positive_class", "multi_label")

T = TypeVar("T")


class _Dismissed(Exception):
    """The import has ended, or has given this worker's slice to another."""


class Hand:
    def __init__(self, store: Store, worker: str, import_id: str, round: int, folder: Path) -> None:
        self._store, self._worker, self._id, self._round = store, worker, import_id, round
        self._folder = folder

    def work(self) -> None:
        """Where the store is out of reach it just ends, and a worker starts it again."""
        with contextlib.suppress(_Dismissed, Missing, RedisError, Unavailable):
            try:
                self._read_and_store(self._state())
            except (Conflict, Invalid) as error:
                self._fail([str(error)])
            except OSError as error:
                if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                    raise
                self._fail(["The server's disk is full."])

    def _read_and_store(self, state: ImportState) -> None:
        self._upload = Upload(self._store.blobs.files, state.pack, self._folder, state.options)
        try:
            if state.shared:
                options = dataclasses.replace(self._upload.options(), featurizer=state.shared["featurizer"])
                source = Destination(**state.shared["destination"]).read(self._upload.path(), options)
                self._store_slices(source)
            elif state.options.get("preview"):
                self._preview(state)
            else:
                self._store_slices(self._begin(state))
        except ReadError as error:
            self._fail(self._upload.parts(error), self._columns({}))

    def _read(self, state: ImportState) -> tuple[Source, dict[str, Any], Destination]:
        """Also gives the settings that the session needs for it, and what the session then demands."""
        session, given = self._session(), state.options
        destination, path, options = (
            StoreTarget(session).destination(),
            self._upload.path(),
            self._upload.options(),
        )
        is_new = bool(given.get("set_classes")) and state.total is None
        if is_new and destination.has_bags:
            raise ReadError("The session has bags already, so it keeps its classes")
        source = read_for_new_session(path, options) if is_new else destination.read(path, options)
        changes = session_changes(
            source, None if is_new else destination, given.get("describe", ()), given.get("strategy")
        )
        if is_new:
            destination = dataclasses.replace(destination, **{name: changes[name] for name in _CLASSES})
        return source, _with_changes(session.settings, changes), destination

    def _begin(self, state: ImportState) -> Source:
        source, settings, destination = self._read(state)
        if state.total is None:
            if settings != (session := self._session()).settings:
                session.configure(settings)
            shared = {"destination": dataclasses.asdict(destination), "featurizer": source.featurizer}
            self._tell(
                source, self._problems(source, list(source.left_out)), shared=source.featurizer and shared
            )
        return source

    def _preview(self, state: ImportState) -> None:
        source, settings, _ = self._read(state)
        plan = Import(source, StoreTarget(self._session()).new_bags())
        preview = self._store.imports.make_preview(state)
        preview.configure(settings)
        bags, deadline = list[Bag](), time.monotonic() + PREVIEW_SECONDS
        for number in range(len(source)):
            bags += source.inspected([number])
            if len(bags) == PREVIEW_BAGS or (bags and time.monotonic() > deadline):
                break
        source.check_any_read()
        StoreTarget(preview).add_bags(bag._replace(label=None) for bag in bags)
        problems = self._problems(source, [*source.left_out, *source.duplicates], plan.kept_labels)
        shown = {"session": preview.info()["id"], "bag_ids": [bag.bag_id for bag in bags]}
        self._tell(source, problems, preview=shown, status=WAITING)

    def _tell(self, source: Source, problems: list[Problem], **more: Any) -> None:
        classes = source.labels.classes
        understood = {
            "summary": [[name, self._upload.as_named(words)] for name, words in source.summary().items()],
            **dict(zip(_CLASSES, (classes.names, classes.positive, classes.multi_label), strict=True)),
        }
        found = more | self._columns(source.roles) | {"understood": understood, "total": len(source)}
        self._change(lambda state: _set(state, found).report(problems))

    def _fail(self, parts: list[Any], found: dict[str, Any] | None = None) -> None:
        self._change(lambda state: _set(state, found or {}).fail(parts))

    def _columns(self, roles: dict[str, str]) -> dict[str, Any]:
        names = list(roles)
        with contextlib.suppress(ReadError):
            names = names or column_names(self._upload.path(), self._upload.options())
        columns = {"names": names, "roles": roles} if names else None
        return {"columns": columns, "tables": self._upload.tables[:LISTED_TABLES]}

    def _store_slices(self, source: Source) -> None:
        target = StoreTarget(self._session())
        plan, size = Import(source, target.new_bags()), 1 if source.featurizer else FIRST_READY_MADE_BAGS
        while taken := self._change(partial(ImportState.take, worker=self._worker, size=size)):
            numbers, started = range(taken.start, taken.stop), time.monotonic()
            bags = self._bags(plan, taken)
            ready = time.monotonic()
            self._await_turn(taken)
            if source.featurizer:
                plan.notice(target.new_bags())
                if not same_features(self._session().settings["featurizer"], source.featurizer):
                    raise Conflict("Another import has meanwhile given the session other features.")
            waited = (
                time.monotonic() - ready
            )  # a smaller slice would take as long to hear of the others' bags
            self._finish(plan, taken, plan.store(target, numbers, bags)._asdict())
            fitting = len(numbers) * SLICE_SECONDS / (time.monotonic() - started - waited)
            size = max(1, min(int(fitting), SLICE_GROWTH * size, MOST_SLICE_BAGS))

    def _bags(self, plan: Import, taken: Slice) -> Iterable[Bag]:
        """Features are computed before it is this slice's turn. Ready-made ones are streamed."""
        source = plan.source
        if taken.deaths >= TRIES:
            bag_id = source.entries[taken.start].bag_id
            source.left_out[bag_id] = ReadError(f"{bag_id} crashes its reader, or needs too much memory")
            return []
        bags = source.inspected(plan.due(range(taken.start, taken.stop)))
        return list(bags) if source.featurizer else bags

    def _await_turn(self, taken: Slice) -> None:
        while not self._state().is_turn_of(taken):
            time.sleep(TURN_SECONDS)

    def _finish(self, plan: Import, taken: Slice, counts: dict[str, int]) -> None:
        source = plan.source
        bag_ids = [entry.bag_id for entry in source.entries[taken.start : taken.stop]]
        problems = self._problems(source, bag_ids, plan.kept_labels)
        if taken.stop == len(source):
            problems += [Problem("suspect_value", None, [line]) for line in source.suspect_values()]
        counts["readable"] = sum(bag_id not in source.left_out for bag_id in bag_ids)
        self._change(lambda state: state.finish(self._worker, counts, problems))

    def _problems(self, source: Source, names: list[str], kept_labels: Iterable[str] = ()) -> list[Problem]:
        problems, kept = [], set(kept_labels)
        for name in names:
            for kind, errors in (("left_out", source.left_out), ("without_media", source.without_media)):
                if name in errors:
                    problems.append(Problem(kind, name, self._upload.parts(errors[name])))
            if name in source.duplicates:
                problems.append(Problem("duplicate", name, [duplicate_line(name, source.duplicates[name])]))
            if name in kept:
                problems.append(
                    Problem("kept_label", name, [f"{name} keeps the session's label, not the input's"])
                )
        return problems

    def _session(self) -> StoredSession:
        state = self._state()
        session = self._store.session(state.session_id)
        if session.uid != state.session_uid:
            raise _Dismissed
        return session

    def _state(self) -> ImportState:
        return self._mine(self._store.imports.find(self._id))

    def _change(self, edit: Callable[[ImportState], T]) -> T:
        return self._store.imports.change(self._id, lambda state: edit(self._mine(state)))

    def _mine(self, state: ImportState | None) -> ImportState:
        if state is None or not state.is_held_by(self._worker, self._round):
            raise _Dismissed
        return state


def _set(state: ImportState, values: dict[str, Any]) -> ImportState:
    for name, value in values.items():
        setattr(state, name, value)
    return state


def _with_changes(settings: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """What fitted only the classes that an empty session had before is dropped."""
    changed = settings | changes
    descriptions = settings.get("descriptions", {}) | changes.get("descriptions", {})
    changed["descriptions"] = {
        name: words for name, words in descriptions.items() if name in changed["classes"]
    }
    if changed["descriptions"] and "split" not in (changed["featurizer"] or {}):
        raise ReadError(
            "The session's classes are described in words, which only documents can be compared with"
        )
    if changed["positive_class"] is None and not changed["multi_label"]:
        changed["stopping"] = changed["stopping"] | {"negative_run": None, "recall": None}
    return changed
