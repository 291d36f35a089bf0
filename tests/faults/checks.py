"""Holds what the service has stored against what its clients were told."""

import hashlib
from collections import Counter, defaultdict

import numpy as np

from nextbag_store import pool
from tests.faults.clients import require, upload_of
from tests.store.reference import outcome


def _check_answers(session, ledger):
    stored = {each.id: (each.bag_id, each.annotator, each.label, each.undone) for each in session.history()}
    told = {id: (said.bag_id, said.annotator, said.label, said.undone) for id, said in ledger.answers.items()}
    require(not (lost := told.items() - stored.items()), f"{session.id} lost or changed {lost}")
    require(not (extra := stored.items() - told.items()), f"{session.id} has more than was sent: {extra}")
    details = {each.id: (each.note, [mark.instance for mark in each.marks]) for each in session.history()}
    require(details == ledger.details, f"{session.id} has lost or changed marks or notes")


def _check_labels(session, ledger):
    by_bag = defaultdict(list)
    for _, said in sorted(ledger.answers.items()):
        by_bag[said.bag_id].append(said)
    bags = list(session.bags())
    for bag in bags:
        require((bag.state, bag.label) == outcome(by_bag[bag.bag_id]), f"{session.id} is wrong about {bag}")
    counts, classes = session.status().counts, Counter(bag.label for bag in bags if bag.label)
    require(+Counter(counts.classes) == classes, f"{session.id} counts {counts}, but holds {classes}")


def _check_bags(session, stored, ledger):
    bag_ids = [bag.bag_id for bag in session.bags()]
    arrived = [name for name in ledger.doubtful_uploads if f"{name}/0" in bag_ids]
    sent = {bag_id: rows for name in ledger.uploads + arrived for bag_id, rows in upload_of(name).items()}
    require(sorted(bag_ids) == sorted(sent), f"{session.id} has lost, doubled or half-uploaded bags")
    for bag_id, (segment, position) in zip(bag_ids, pool.locate(stored, range(len(bag_ids))), strict=True):
        require(np.array_equal(segment.bag(position), sent[bag_id]), f"{bag_id} has other features")


def check_everything(server, books, *owners):
    store, session_ids = server.store(), set(books.ledgers).union(*(owner.SESSIONS for owner in owners))
    with server.client() as client:
        require({each.id for each in client.sessions()} == session_ids, "The sessions differ")
        for owner in owners:
            owner.check(client)
        for session_id, ledger in books.ledgers.items():
            session = client.session(session_id)
            _check_answers(session, ledger)
            _check_labels(session, ledger)
            _check_bags(session, store.session(session_id), ledger)
    for path in filter(lambda path: path.is_file(), store.blobs.files.folder.iterdir()):
        require(hashlib.sha256(path.read_bytes()).hexdigest() == path.name, f"{path.name} is half written")
