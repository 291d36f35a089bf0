"""What is deleted leaves every reply, and every file of the data directory."""

import dataclasses
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import orjson
import pytest
from scipy import sparse

from nextbag import Bag, Media, NotFound
from nextbag_store import files
from tests.pools import label_queries, witness_pool
from tests.servers import files_holding, wait_for

FEATURES = np.frombuffer(b"features of a secret bag", np.float32)[None] % 1000


def with_media(bag):
    return dataclasses.replace(bag, media=Media("text/plain", bag.bag_id.encode()), meta={"id": bag.bag_id})


@pytest.fixture(params=[np.asarray, sparse.csr_array])
def secret(request, client, truth):
    """A labeled session, and the word in the id, metadata, media and ref of one bag in the middle of it."""
    word, pool = uuid.uuid4().hex, witness_pool()[0]
    pool.insert(30, Bag(word, np.vstack([FEATURES, FEATURES]), group=word, instance_meta=[{"a": word}] * 2))
    session = client.create_session(model="nsk")
    session.add_bags(
        with_media(dataclasses.replace(bag, instances=request.param(bag.instances))) for bag in pool
    )
    session.add_media({word: Media("text/plain", f"{word} again".encode())})
    for ref in ("first", "repeated"):
        session.answer_many([{"bag_id": word, "label": 1, "ref": f"{word} {ref}"}])
    session.undo(session.answer(word, 0))
    label_queries(session, truth, 8)
    return session, word


def test_a_deleted_bag_leaves_the_data_directory_and_the_rest_stays(server, client, secret, truth, tmp_path):
    session, word = secret
    others = [answer for answer in session.history() if answer.bag_id != word]
    before = session.status().counts
    assert files_holding(server.data_dir, word)
    session.delete_bag(word)

    session.backup(tmp_path / "backup.tar")
    assert FEATURES.tobytes() not in (tmp_path / "backup.tar").read_bytes()
    copies = [
        client.restore(tmp_path / "backup.tar", uuid.uuid4().hex),
        client.create_session(pool_from=session.id),
    ]
    for each in (session, *copies):
        counts = each.status().counts
        assert (counts.bags, counts.instances) == (before.bags - 1, before.instances - 2)
        assert [bag.bag_id for bag in each.bags()] == list(truth)
        assert all(each.media(bag_id).data == bag_id.encode() for bag_id in list(truth)[28:33])
        assert {query.bag_id for query in each.next_query(100)} | {a.bag_id for a in each.history()} == set(
            truth
        )
        each.export(tmp_path / "all.jsonl")
        assert [orjson.loads(row)["bag_id"] for row in (tmp_path / "all.jsonl").open()] == list(truth)
    assert list(session.history()) == list(copies[0].history()) == others
    assert session.status().counts.labeled == len(others)
    assert {bag.bag_id for bag in session.ranking(None)} == set(truth)
    wait_for(lambda: not files_holding(server.data_dir, word))


def test_the_model_forgets_a_deleted_bag_and_its_id_can_be_used_again(client, secret):
    session, word = secret
    session.exclude(word)
    scores = {bag.bag_id: bag.score for bag in session.ranking(None)}
    session.delete_bag(word)
    assert {bag.bag_id: bag.score for bag in session.ranking(None)} == pytest.approx(scores, abs=1e-4)
    for call in (session.delete_bag, session.media, session.bag, session.skip):
        with pytest.raises(NotFound):
            call(word)
    assert session.add_bags([Bag(word, np.ones((1, 6)), "negative")]).labeled == 1
    assert [answer.label for answer in session.history(bag_id=word)] == ["negative"]


def test_a_session_that_shares_the_bag_keeps_it(client, secret):
    session, word = secret
    other = client.create_session(pool_from=session.id, model="nsk")
    session.delete_bag(word)
    assert (other.bag(word).size, other.media(word).data) == (2, f"{word} again".encode())
    other.delete()


def test_bags_deleted_at_once_while_people_label_and_back_up(client, session, truth, tmp_path):
    doomed, kept = list(truth)[:6], list(truth)[6:]
    with ThreadPoolExecutor() as threads:
        deletions = [threads.submit(session.delete_bag, bag_id) for bag_id in doomed]
        for bag_id in kept[:6]:
            session.answer(bag_id, truth[bag_id])
            session.backup(tmp_path / bag_id)
            assert client.restore(tmp_path / bag_id, uuid.uuid4().hex).bag(bag_id).label == truth[bag_id]
    assert [deletion.result() for deletion in deletions] == [None] * 6
    assert {bag.bag_id for bag in session.ranking(None)} == set(kept)


def test_the_files_of_a_killed_process_go_while_those_of_a_live_one_stay(monkeypatch, server):
    script = (
        "import os, sys; from pathlib import Path; from nextbag_store import blobs, store;"
        "blobs.ABANDONED_SECONDS = 1; url = sys.argv[1];"
        "pins = blobs.Pins(store.Store(store.StoreConfig(url, url, Path(sys.argv[2]))).blobs);"
        "pins.write([sys.argv[3].encode()]); (pins.files.scratch / 'x').write_text(sys.argv[3]); os._exit(0)"
    )
    monkeypatch.setattr("nextbag_store.blobs.ABANDONED_SECONDS", 3)
    monkeypatch.setattr("nextbag_store.blobs.RENEW_SECONDS", 0.1)
    monkeypatch.setattr(files, "ABANDONED_SECONDS", 3)
    store, (dead, live) = server.store(), (uuid.uuid4().hex for _ in range(2))
    with store.blobs.pinned() as pins, pins.scratch_file() as scratch:
        pins.write([live.encode()])
        scratch.write_text(live)
        url = f"unix://{store.redis.connection_pool.connection_kwargs['path']}"
        subprocess.run([sys.executable, "-c", script, url, server.data_dir, dead], check=True)
        wait_for(lambda: store.collect() or not files_holding(server.data_dir / "files", dead))
        assert len(files_holding(server.data_dir / "files", live)) == 2
