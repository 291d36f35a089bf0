"""From users' files into a session: the work behind `nextbag import` and `nextbag predict`."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import orjson

from nextbag import replies
from nextbag.bag import Bag
from nextbag.client import Client
from nextbag.errors import Conflict, InputError, NotFound
from nextbag.featurizers import PICTURE_FEATURIZERS, TEXT_FEATURIZERS, describe_record, same_features
from nextbag.readers import Source, read, read_unlabeled
from nextbag.readers.contents import listing
from nextbag.readers.options import ReadOptions
from nextbag.readers.source import CHECKSUM
from nextbag.session import Session
from nextbag_schemas import limits

COLUMNS = "columns"
"""The featurizer on record for a table: its features were made elsewhere, but their names are known."""


@dataclass(frozen=True, slots=True)
class Imported:
    session: Session
    uploaded: replies.Uploaded
    left_out: Mapping[str, str]
    """The reason for each bag that could not be read."""
    relabeled: list[str]
    """Bags that keep the label they have in the session, although the input gives another."""


@dataclass(slots=True)
class _Plan:
    send: list[int] = field(default_factory=list)
    lack_media: list[int] = field(default_factory=list)
    known: dict[str, replies.BagInfo] = field(default_factory=dict)
    answers: list[dict[str, Any]] = field(default_factory=list)
    relabeled: list[str] = field(default_factory=list)


def find_status(client: Client, session_id: str) -> replies.Status | None:
    try:
        return client.session(session_id).status()
    except NotFound:
        return None


def read_for(status: replies.Status | None, data: Any, **options: Any) -> Source:
    """Read an input as this session needs it: with its featurizer, features and classes."""
    if status is None:
        source = read(data, **options)
        if len(source.classes) < 2:
            raise InputError(
                f"The labels of {source.name} show {listing(source.classes) or 'no class'} only. "
                "Name all the classes with --classes, or the positive one with --positive."
            )
        return source
    source = _read_matching(status, read, data, options | {"multi_label": status.multi_label})
    if unknown := [name for name in options.get("classes") or () if name not in status.classes]:
        raise InputError(
            f"The session has no class {listing(unknown)}. Append it with `nextbag sessions set --classes`."
        )
    if options.get("multi_label") and not status.multi_label:
        raise InputError("--multi-label does not apply: the session takes one label for each bag")
    source.use_classes(status.classes, status.positive_class, status.multi_label)
    return source


def import_source(client: Client, session_id: str, source: Source, *, progress: bool = True) -> Imported:
    """Upload what `read_for` gave, making the session if it is missing. Safe to repeat."""
    record, status = _record(source), find_status(client, session_id)
    if status is None:
        session = client.create_session(
            session_id,
            classes=source.classes,
            positive_class=source.positive_class,
            multi_label=source.multi_label,
            featurizer=record,
        )
    else:
        session = client.session(session_id)
        if status.counts.bags:
            _check_featurizer(status, source)
        elif status.featurizer != record:
            session.update(featurizer=record)

    plan = _plan(source, session)
    session.add_media(source.media(plan.lack_media))
    for start in range(0, len(plan.answers), limits.ANSWERS_PER_CALL):
        session.answer_many(plan.answers[start : start + limits.ANSWERS_PER_CALL])
    bags = (_as_stored(bag, plan.known.get(bag.bag_id)) for bag in _counted(source, plan.send, progress))
    uploaded = session.add_bags(bags, progress=False)
    uploaded += replies.Uploaded(unchanged=len(source) - len(plan.send), labeled=len(plan.answers))
    return Imported(session, uploaded, source.unreadable, plan.relabeled)


def import_data(
    client: Client, session_id: str, data: Any, *, progress: bool = True, **options: Any
) -> Imported:
    """`nextbag import` in one call. `data` and `options` are those of `read`."""
    source = read_for(find_status(client, session_id), data, **options)
    return import_source(client, session_id, source, progress=progress)


def read_to_predict(session: Session, data: Any, **options: Any) -> Source:
    return _read_matching(session.status(), read_unlabeled, data, options)


def predict(session: Session, source: Source, *, progress: bool = True) -> replies.Scored[replies.Prediction]:
    bags = _counted(source, list(range(len(source))), progress)
    return session.predict(Bag(bag.bag_id, bag.instances, instance_meta=bag.instance_meta) for bag in bags)


def _read_matching(
    status: replies.Status, reader: Callable[..., Source], data: Any, options: dict[str, Any]
) -> Source:
    if not status.counts.bags:
        return reader(data, **options)
    record = _computing(status.featurizer)
    if record is not None:
        if options.get("featurizer") not in (None, record.get("name")):
            raise _mismatch(status, options["featurizer"])
        options = options | {"featurizer": record}
    columns = (status.featurizer or {}).get(COLUMNS)
    if columns:  # Their names settle which columns are features, however few rows there are to judge by.
        given = ReadOptions(**options).feature_columns
        options = options | {"feature_columns": [*given, "*"]}
    source = reader(data, **options)
    _check_featurizer(status, source)
    source.use_features(status.features or source.features, columns)
    return source


def _computing(record: Mapping[str, Any] | None) -> Mapping[str, Any] | None:
    """The record, if it is of a featurizer of ours. Sessions made by other programs may note their own."""
    return record if record and record.get("name") in (*PICTURE_FEATURIZERS, *TEXT_FEATURIZERS) else None


def _check_featurizer(status: replies.Status, source: Source) -> None:
    if not same_features(_computing(status.featurizer), source.featurizer):
        raise _mismatch(status, describe_record(source.featurizer))


def _mismatch(status: replies.Status, given: str) -> InputError:
    return InputError(
        f"The featurizers differ: the session has {describe_record(_computing(status.featurizer))}, and "
        f"this input would have {given}. Their features cannot be compared, so use another session."
    )


def _record(source: Source) -> Mapping[str, Any] | None:
    named = {"name": COLUMNS, COLUMNS: source.feature_names}
    fits = source.feature_names and len(orjson.dumps(named)) <= limits.META_BYTES
    return source.featurizer or (named if fits else None)


def _plan(source: Source, session: Session) -> _Plan:
    """Features are not computed twice. Ready-made ones are sent again, for the service to compare."""
    numbers = {bag_id: number for number, bag_id in enumerate(source.bag_ids)}
    known = dict(sorted((numbers[bag.bag_id], bag) for bag in session.bags() if bag.bag_id in numbers))
    done = [number for number, bag in known.items() if source.featurizer and CHECKSUM in bag.meta]
    changed = {
        number
        for number, checksum in zip(done, source.checksums(done), strict=True)
        if checksum != known[number].meta[CHECKSUM]
    }
    plan = _Plan(
        send=sorted(set(numbers.values()) - set(done)), known={bag.bag_id: bag for bag in known.values()}
    )
    for number, bag in known.items():
        entry, label = source.entries[number], source.label(number)
        if number in changed or entry.size not in (None, bag.size):
            raise Conflict(f"The session already has a bag {bag.bag_id!r} with other contents. Rename one.")
        if entry.group not in (None, bag.group):
            raise Conflict(
                f"Bag {bag.bag_id!r} is in the session already, and its group cannot change from "
                f"{bag.group or 'none'} to {entry.group}. Use a new session, or set the groups aside "
                "with --meta-column."
            )
        if label is not None and bag.label not in (None, list(label) if isinstance(label, tuple) else label):
            plan.relabeled.append(bag.bag_id)
    for number in done:
        if known[number].media_type is None or source.has_media_file(number):
            plan.lack_media.append(number)
        if known[number].state == "open" and (label := source.label(number)) is not None:
            plan.answers.append({"bag_id": known[number].bag_id, "label": label, "final": True})
    return plan


def _as_stored(bag: Bag, stored: replies.BagInfo | None) -> Bag:
    """A table of labels that comes later brings metadata of its own, which makes it no other bag."""
    if stored is None:
        return bag
    return replace(
        bag, label=bag.label if stored.state == "open" else None, group=stored.group, meta=stored.meta
    )


def _counted(source: Source, numbers: list[int], progress: bool) -> Iterator[Bag]:
    """Counts bags as they are made: one upload may hold minutes of featurizing."""
    from tqdm import tqdm

    hidden = None if progress else True
    yield from tqdm(source.bags(numbers), total=len(numbers), unit=" bags", disable=hidden, delay=0.5)
    if len(source.unreadable) == len(source):
        raise InputError(f"No bag of {source.name} can be read: {listing(source.unreadable.values(), 3)}")
