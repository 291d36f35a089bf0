"""From users' files into a session: the work behind `nextbag import` and `nextbag predict`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeVar

from nextbag import replies
from nextbag.bag import Bag, Label, Media
from nextbag.client import Client
from nextbag.display import CHECKSUM
from nextbag.errors import Conflict, InputError, NotFound
from nextbag.reading import Source, sdk_bag, using_ingest
from nextbag.session import Session

if TYPE_CHECKING:
    import nextbag_ingest

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Outcome:
    """What an import did or, after a dry run, would do."""

    uploaded: replies.Uploaded
    left_out: Mapping[str, str]
    """The reason for each bag or file that could not be read."""
    without_media: Mapping[str, str]
    """The reason for each bag that went without its file from the `media` folder."""
    kept_labels: list[str]
    """Bags that keep the label they have in the session, although the input gives another."""
    suspect_values: list[str]
    """Features such as -999, which were imported as they are but may stand for missing values."""

    @property
    def complete(self) -> bool:
        return not (self.left_out or self.without_media)


@dataclass(frozen=True, slots=True)
class Imported(Outcome):
    session: Session


@dataclass(slots=True)
class _Plan:
    """Bags go by their numbers in the source."""

    send: list[int]
    known: dict[str, replies.BagInfo] = field(default_factory=dict)
    lack_media: list[int] = field(default_factory=list)
    labels: dict[str, Label] = field(default_factory=dict)
    """For bags that are not sent again."""
    kept_labels: list[str] = field(default_factory=list)


def find_session(client: Client, session_id: str) -> Session | None:
    try:
        return client.session(session_id)
    except NotFound:
        return None


@using_ingest()
def read_for(session: Session | None, data: Any, **options: Any) -> Source:
    """Read an input with the featurizer, features and classes that a session needs. None is a new one."""
    from nextbag_ingest import ReadOptions, read_for_new_session

    read = read_for_new_session if session is None else _destination(session).read
    return Source(read(data, ReadOptions(**options)))


@using_ingest()
def import_source(client: Client, session_id: str, source: Source, *, progress: bool = True) -> Imported:
    """Upload what `read_for` gave, making the session if it is missing. Safe to repeat."""
    session, ingested = find_session(client, session_id), source.ingested
    plan = _plan(ingested, session)
    bags = counted(source, ingested.inspected(plan.send), len(plan.send), progress)
    first = list(islice(bags, 1))  # An input with no readable bag leaves no session behind.
    session = _session_for(client, session_id, session, ingested)
    session.add_media((bag_id, Media(*media)) for bag_id, media in ingested.media(plan.lack_media))
    labeled = session.add_labels(plan.labels)
    sent = (_as_stored(sdk_bag(bag), plan.known.get(bag.bag_id)) for bag in chain(first, bags))
    uploaded = session.add_bags(sent, progress=False)
    uploaded += replies.Uploaded(unchanged=len(source) - len(plan.send), labeled=labeled)
    return Imported(uploaded, *_findings(source, plan), session)


@using_ingest()
def rehearse(session: Session | None, source: Source, *, progress: bool = True) -> Outcome:
    """A dry run of `import_source`: it reads every bag and sends nothing. None is a new session."""
    ingested = source.ingested
    plan = _plan(ingested, session)
    for _ in ingested.media([number for number in plan.lack_media if ingested.has_media_file(number)]):
        pass
    readable = set(counted(source, ingested.rehearse(plan.send), len(plan.send), progress))
    added = readable - plan.known.keys()
    is_open = added | {bag_id for bag_id in readable - added if plan.known[bag_id].state == "open"}
    labeled = sum(entry.label is not None and entry.bag_id in is_open for entry in ingested.entries)
    unchanged = len(source) - len(plan.send) + len(readable - added)
    uploaded = replies.Uploaded(added=len(added), unchanged=unchanged, labeled=labeled + len(plan.labels))
    return Outcome(uploaded, *_findings(source, plan))


def import_data(
    client: Client, session_id: str, data: Any, *, progress: bool = True, **options: Any
) -> Imported:
    """`nextbag import` in one call. `data` and `options` are those of `read`."""
    source = read_for(find_session(client, session_id), data, **options)
    return import_source(client, session_id, source, progress=progress)


@using_ingest()
def read_to_predict(session: Session, data: Any, **options: Any) -> Source:
    from nextbag_ingest import ReadOptions

    return Source(_destination(session).read_unlabeled(data, ReadOptions(**options)))


@using_ingest()
def predict(session: Session, source: Source, *, progress: bool = True) -> replies.Scored[replies.Prediction]:
    bags = counted(source, source.ingested.inspected(range(len(source))), len(source), progress)
    return session.predict(Bag(bag.bag_id, bag.instances, instance_meta=bag.instance_meta) for bag in bags)


def _session_for(
    client: Client, session_id: str, session: Session | None, source: nextbag_ingest.Source
) -> Session:
    from nextbag_ingest import record_of

    record = record_of(source)
    if session is None:
        classes = source.labels.classes
        return client.create_session(
            session_id,
            classes=list(classes.names),
            positive_class=classes.positive,
            multi_label=classes.multi_label,
            featurizer=record,
        )
    status = session.status()
    if status.counts.bags:
        _destination(session).check_featurizer(source)
    elif status.featurizer != record:
        session.update(featurizer=record)
    return session


def _findings(source: Source, plan: _Plan) -> tuple[dict[str, str], dict[str, str], list[str], list[str]]:
    return source.left_out, source.without_media, plan.kept_labels, source.ingested.suspect_values()


def _destination(session: Session) -> nextbag_ingest.Destination:
    from nextbag_ingest import Destination

    status, first = session.status(), next(session.bags(), None)
    return Destination(
        classes=status.classes,
        positive_class=status.positive_class,
        multi_label=status.multi_label,
        has_bags=status.counts.bags > 0,
        features=status.features,
        record=status.featurizer,
        meta=list(first.meta) if first else [],
    )


def _plan(source: nextbag_ingest.Source, session: Session | None) -> _Plan:
    """Features are not computed twice. Ready-made ones are sent again, for the service to compare."""
    numbers = {bag_id: number for number, bag_id in enumerate(source.bag_ids)}
    stored = session.bags() if session else ()
    known = dict(sorted((numbers[bag.bag_id], bag) for bag in stored if bag.bag_id in numbers))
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
        entry, label = source.entries[number], source.labels[number]
        if number in changed or entry.size not in (None, bag.size):
            raise Conflict(f"The session already has a bag {bag.bag_id!r} with other contents. Rename one.")
        if entry.group not in (None, bag.group):
            raise Conflict(
                f"Bag {bag.bag_id!r} is in the session already, and its group cannot change from "
                f"{bag.group or 'none'} to {entry.group}. Use a new session, "
                "or import the groups as metadata."
            )
        if label is not None and bag.label not in (None, list(label) if isinstance(label, tuple) else label):
            plan.kept_labels.append(bag.bag_id)
    for number in done:
        if known[number].media_type is None or source.has_media_file(number):
            plan.lack_media.append(number)
        if known[number].state == "open" and (label := source.labels[number]) is not None:
            plan.labels[known[number].bag_id] = label
    return plan


def _as_stored(bag: Bag, stored: replies.BagInfo | None) -> Bag:
    """A table of labels that comes later brings metadata of its own, which makes it no other bag."""
    if stored is None:
        return bag
    return replace(
        bag, label=bag.label if stored.state == "open" else None, group=stored.group, meta=stored.meta
    )


def counted(source: Source, bags: Iterable[T], total: int, progress: bool) -> Iterator[T]:
    """Counts bags as they are made: one upload may hold minutes of featurizing."""
    from tqdm import tqdm

    yield from tqdm(bags, total=total, unit=" bags", disable=None if progress else True, delay=0.5)
    if source.ingested.left_out.keys() >= set(source.bag_ids):
        first = source.ingested.left_out[source.bag_ids[0]]
        raise InputError(f"No bag of {source.ingested.name} can be read. The first: ", *first.parts)
