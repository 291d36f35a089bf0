"""From users' files into a session: the work behind `nextbag import` and `nextbag predict`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from nextbag import limits, replies
from nextbag.bag import Bag, Media
from nextbag.client import Client
from nextbag.display import CHECKSUM, listing
from nextbag.errors import Conflict, InputError, NotFound
from nextbag.reading import Source, using_ingest
from nextbag.session import Session

if TYPE_CHECKING:
    import nextbag_ingest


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


@using_ingest()
def read_for(status: replies.Status | None, data: Any, **options: Any) -> Source:
    """Read an input as this session needs it: with its featurizer, features and classes."""
    from nextbag_ingest import ReadOptions, read_for_new_session

    read = read_for_new_session if status is None else _destination(status).read
    return Source(read(data, ReadOptions(**options)))


@using_ingest()
def import_source(client: Client, session_id: str, source: Source, *, progress: bool = True) -> Imported:
    """Upload what `read_for` gave, making the session if it is missing. Safe to repeat."""
    from nextbag_ingest import record_of

    record, status = record_of(source.ingested), find_status(client, session_id)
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
            _destination(status).check_featurizer(source.ingested)
        elif status.featurizer != record:
            session.update(featurizer=record)

    plan = _plan(source.ingested, session)
    session.add_media((bag_id, Media(*media)) for bag_id, media in source.ingested.media(plan.lack_media))
    for start in range(0, len(plan.answers), limits.ANSWERS_PER_CALL):
        session.answer_many(plan.answers[start : start + limits.ANSWERS_PER_CALL])
    bags = (_as_stored(bag, plan.known.get(bag.bag_id)) for bag in _counted(source, plan.send, progress))
    uploaded = session.add_bags(bags, progress=False)
    uploaded += replies.Uploaded(unchanged=len(source) - len(plan.send), labeled=len(plan.answers))
    return Imported(session, uploaded, source.left_out, plan.relabeled)


def import_data(
    client: Client, session_id: str, data: Any, *, progress: bool = True, **options: Any
) -> Imported:
    """`nextbag import` in one call. `data` and `options` are those of `read`."""
    source = read_for(find_status(client, session_id), data, **options)
    return import_source(client, session_id, source, progress=progress)


@using_ingest()
def read_to_predict(session: Session, data: Any, **options: Any) -> Source:
    from nextbag_ingest import ReadOptions

    return Source(_destination(session.status()).read_unlabeled(data, ReadOptions(**options)))


def predict(session: Session, source: Source, *, progress: bool = True) -> replies.Scored[replies.Prediction]:
    bags = _counted(source, list(range(len(source))), progress)
    return session.predict(Bag(bag.bag_id, bag.instances, instance_meta=bag.instance_meta) for bag in bags)


def _destination(status: replies.Status) -> nextbag_ingest.Destination:
    from nextbag_ingest import Destination

    return Destination(
        classes=status.classes,
        positive_class=status.positive_class,
        multi_label=status.multi_label,
        has_bags=status.counts.bags > 0,
        features=status.features,
        record=status.featurizer,
    )


def _plan(source: nextbag_ingest.Source, session: Session) -> _Plan:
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
    if len(source.left_out) == len(source):
        raise InputError(
            f"No bag of {source.ingested.name} can be read: {listing(source.left_out.values(), 3)}"
        )
