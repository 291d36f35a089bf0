"""Moves a session's labels to other features of the same files: the work behind `nextbag refeaturize`."""

from dataclasses import dataclass, replace
from typing import Any

from nextbag import replies
from nextbag.bag import Bag
from nextbag.client import Client
from nextbag.display import CHECKSUM
from nextbag.errors import Conflict, InputError
from nextbag.importing import counted, find_session
from nextbag.reading import Source, sdk_bag, using_ingest
from nextbag.session import Session
from nextbag.settings import Settings


@dataclass(frozen=True, slots=True)
class Moved:
    session: Session
    source: Source
    answers: int
    missing: list[str]
    """The old session's bags that the new one still lacks."""


def _as_before(bag: Bag, old: Session, before: replies.BagInfo) -> Bag:
    if before.meta.get(CHECKSUM) not in (None, bag.meta.get(CHECKSUM)):
        raise Conflict(
            f"The file of {bag.bag_id!r} has changed since it was imported, so its label may not fit."
        )
    media = bag.media or (old.media(bag.bag_id) if before.media_type else None)
    return replace(bag, label=None, group=before.group, meta={**before.meta, **bag.meta}, media=media)


@using_ingest()
def refeaturize(
    client: Client, old_id: str, new_id: str, data: Any, *, progress: bool = True, **options: Any
) -> Moved:
    """Makes a session with the old one's settings, bags and answers, which stays as it is. Safe to repeat.

    `data` and `options` are those of `read`. Only the files of the old session's bags are read.
    """
    from nextbag_ingest import ReadOptions, record_of
    from nextbag_ingest.opening import read_unlabeled

    old, source = client.session(old_id), Source(read_unlabeled(data, ReadOptions(**options)))
    known, record = {bag.bag_id: bag for bag in old.bags()}, record_of(source.ingested)
    if new_id == old_id:
        raise InputError("Give the new session another id: the old one stays as it is.")
    if known.keys().isdisjoint(source.bag_ids):
        raise InputError(
            f"{source.ingested.name} holds none of the bags of {old_id}. Read it as it was imported."
        )
    settings: Any = {
        name: value for name, value in vars(old.status()).items() if name in Settings.__annotations__
    }
    new = find_session(client, new_id) or client.create_session(new_id, **settings | {"featurizer": record})
    if new.status().featurizer != record:
        raise Conflict(f"The session {new_id!r} already exists, with other features.")

    due = known.keys() - {bag.bag_id for bag in new.bags()}
    numbers = [number for number, bag_id in enumerate(source.bag_ids) if bag_id in due]
    bags = map(sdk_bag, counted(source, source.ingested.bags(numbers), len(numbers), progress))
    new.add_bags((_as_before(bag, old, known[bag.bag_id]) for bag in bags), progress=False)
    arrived = {bag.bag_id for bag in new.bags()}
    return Moved(new, source, new.copy_answers(old_id), [bag_id for bag_id in known if bag_id not in arrived])
