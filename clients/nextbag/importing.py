"""From users' files into a session: the work behind `nextbag import` and `nextbag predict`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar

from nextbag import replies
from nextbag.bag import Bag, Label, Media
from nextbag.client import Client
from nextbag.errors import Conflict, InvalidRequest, NotFound
from nextbag.reading import Source, sdk_bag, using_ingest
from nextbag.session import Session

if TYPE_CHECKING:
    import nextbag_ingest

T = TypeVar("T")
Describe = str | Sequence[str]
"""Words for the positive class, or `CLASS=WORDS` for any."""


@dataclass(frozen=True, slots=True)
class Outcome:
    """What an import did or, after a dry run, would do."""

    uploaded: replies.Uploaded
    left_out: Mapping[str, str]
    """The reason for each bag or file that could not be read."""
    without_media: Mapping[str, str]
    """The reason for each bag that went without its file from the `media` folder."""
    duplicates: Mapping[str, str]
    """For each document that is a copy of another, the bag that stands for it."""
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


class _OverHttp:
    """The target of an import from this process."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def add_labels(self, labels: Mapping[str, Label]) -> int:
        return self._session.add_labels(labels)

    def add_bags(self, bags: Iterable[nextbag_ingest.Bag]) -> nextbag_ingest.Counts:
        from nextbag_ingest import Counts

        sent = self._session.add_bags(map(sdk_bag, bags), progress=False)
        return Counts(sent.added, sent.unchanged, sent.labeled)

    def add_media(self, media: Iterable[tuple[str, nextbag_ingest.Media]]) -> None:
        self._session.add_media((bag_id, Media(*file)) for bag_id, file in media)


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
def import_source(
    client: Client,
    session_id: str,
    source: Source,
    *,
    describe: Describe = (),
    strategy: str | None = None,
    progress: bool = True,
) -> Imported:
    """Upload what `read_for` gave, making the session if it is missing. Safe to repeat."""
    session, numbers = find_session(client, session_id), range(len(source))
    plan, changes = _plan(session, source), _changes(session, source, describe, strategy)
    due = plan.due(numbers)
    bags = counted(source, source.ingested.inspected(due), len(due), progress)
    first = list(islice(bags, 1))  # An input with no readable bag leaves no session behind.
    opened = _updated(session, changes) if session else client.create_session(session_id, **changes)
    try:
        counts = plan.store(_OverHttp(opened), numbers, chain(first, bags))
    except InvalidRequest:
        if session is None and not opened.status().counts.bags:
            opened.delete()
        raise
    return Imported(*_outcome(source, plan, counts), opened)


@using_ingest()
def rehearse(
    session: Session | None, source: Source, *, describe: Describe = (), progress: bool = True
) -> Outcome:
    """A dry run of `import_source`: it reads every bag and sends nothing. None is a new session."""
    _changes(session, source, describe, None)
    plan, numbers = _plan(session, source), range(len(source))
    due = plan.due(numbers)
    bags = counted(source, source.ingested.rehearse(due), len(due), progress)
    return Outcome(*_outcome(source, plan, plan.store(plan.rehearsal(), numbers, bags)))


def import_data(
    client: Client,
    session_id: str,
    data: Any,
    *,
    describe: Describe = (),
    strategy: str | None = None,
    progress: bool = True,
    **options: Any,
) -> Imported:
    """`nextbag import` in one call. `data` and `options` are those of `read`."""
    source = read_for(find_session(client, session_id), data, **options)
    return import_source(client, session_id, source, describe=describe, strategy=strategy, progress=progress)


@using_ingest()
def read_to_predict(session: Session, data: Any, **options: Any) -> Source:
    from nextbag_ingest import ReadOptions

    return Source(_destination(session).read_unlabeled(data, ReadOptions(**options)))


@using_ingest()
def predict(session: Session, source: Source, *, progress: bool = True) -> replies.Scored[replies.Prediction]:
    bags = counted(source, source.ingested.inspected(range(len(source))), len(source), progress)
    return session.predict(Bag(bag.bag_id, bag.instances, instance_meta=bag.instance_meta) for bag in bags)


def _changes(session: Session | None, source: Source, describe: Describe, strategy: str | None) -> Any:
    from nextbag_ingest import session_changes

    listed = [describe] if isinstance(describe, str) else describe
    return session_changes(source.ingested, _destination(session) if session else None, listed, strategy)


def _updated(session: Session, changes: Any) -> Session:
    status = session.status()
    changes |= {"descriptions": status.descriptions | changes.get("descriptions", {})}
    if changed := {name: value for name, value in changes.items() if getattr(status, name) != value}:
        session.update(**changed)
    return session


def _outcome(
    source: Source, plan: nextbag_ingest.Import, counts: nextbag_ingest.Counts
) -> tuple[replies.Uploaded, dict[str, str], dict[str, str], dict[str, str], list[str], list[str]]:
    uploaded, ingested = replies.Uploaded(**counts._asdict()), source.ingested
    findings = source.left_out, source.without_media, ingested.duplicates
    return uploaded, *findings, plan.kept_labels, ingested.suspect_values()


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


def _plan(session: Session | None, source: Source) -> nextbag_ingest.Import:
    from nextbag_ingest import Clash, Import, Stored

    stored = map(attrgetter(*Stored._fields), session.bags() if session else ())
    try:
        return Import(source.ingested, map(Stored._make, stored))
    except Clash as error:
        raise Conflict(str(error)) from None


def counted(source: Source, bags: Iterable[T], total: int, progress: bool) -> Iterator[T]:
    """Counts bags as they are made: one upload may hold minutes of featurizing."""
    from tqdm import tqdm

    yield from tqdm(bags, total=total, unit=" bags", disable=None if progress else True, delay=0.5)
    source.ingested.check_any_read()
