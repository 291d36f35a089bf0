"""Interleavings too rare for the fault test to hit, played out step by step."""

import errno
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import numpy as np
import pytest

from nextbag_schemas.sessions import new_settings
from nextbag_store import answers, blobs, jobs, model, uploads
from nextbag_store.blobs import Pins
from nextbag_store.errors import Missing, Unavailable
from nextbag_store.pool import find_numbers
from nextbag_store.queue import REPORTS
from nextbag_store.segments import IncomingBags, write_segment
from tests.servers import wait_for


def one_bag(value=1.0):
    rows = np.full((1, 2), value, np.float32)
    return IncomingBags([{"bag_id": str(value)}], np.array([0, 1]), 2, rows.dtype, [rows])


def files_of(store):
    return {path.name for path in store.blobs.files.folder.rglob("*") if path.is_file()}


@pytest.fixture
def session(store):
    with store.creating("s") as made:
        made.configure(new_settings({}))
    return made


def test_an_older_model_never_replaces_a_newer_one(session):
    uploads.add_bags(session, one_bag(), {})
    for version in (2, 1):
        model.publish(session, version, model.Shortlist(chosen=[0], reason=f"v{version}"))
    model.publish_failure(session, 1, "late")
    status = model.model_status(session)
    assert (status.model_version, status.error) == (2, None)
    assert b"v2" in session.redis.hget(session.key("model"), "shortlist")


def test_an_upload_that_arrives_after_its_files_were_cleared_is_refused(store, session):
    with store.blobs.pinned() as pins:
        segment = write_segment(pins, one_bag())
    with pytest.raises(Unavailable, match="again"):
        session.write("add_bags", segment=segment.entry, bag_ids=["late"], labels=[])
    assert (session.counts()["bags"], files_of(store)) == (0, set())


def test_a_pinned_file_outlives_its_session(store, session):
    uploads.add_bags(session, one_bag(), {})
    with store.blobs.pinned() as pins:
        session.pin_files(pins)
        store.delete(session)
        store.collect()
        assert len(files_of(store)) == 3
    assert files_of(store) == set()


def test_a_collector_that_stalled_leaves_the_file_alone(monkeypatch, store):
    pins = Pins(store.blobs)
    digest = pins.write([b"wanted again"])
    run = blobs.script

    def stalling(redis, name):
        def allow_and_stall(**request):
            may_delete = run(redis, name)(**request)
            Pins(store.blobs).write([b"wanted again"])  # waits for the bar to lift
            return may_delete

        return allow_and_stall if name == "begin_file_deletion" else run(redis, name)

    monkeypatch.setattr(blobs, "DELETE_SECONDS", 1)
    monkeypatch.setattr(blobs, "script", stalling)
    store.blobs.release(pins.name, [digest])
    assert files_of(store) == {digest}


def test_what_killed_processes_left_is_cleared_in_the_end(monkeypatch, store, session):
    uploads.add_bags(session, one_bag(), {})
    with patch.object(store.blobs, "release", side_effect=SystemExit), pytest.raises(SystemExit):
        store.delete(session)  # cut short
    monkeypatch.setattr(blobs, "ABANDONED_SECONDS", 0)
    write_segment(Pins(store.blobs), one_bag(2.0))  # an upload, cut short
    (half_written := store.blobs.files.scratch / "half").touch()
    os.utime(half_written, (0, 0))
    store.collect()
    assert files_of(store) == set()
    assert store.redis.keys("nextbag:session:*") == store.redis.keys("nextbag:holders:*") == []


def test_uploads_leave_the_last_of_the_disk_to_the_labels(monkeypatch, store, session):
    usage = shutil.disk_usage(store.blobs.files.folder)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage._replace(total=10**12, free=10**8))
    with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):
        uploads.add_bags(session, one_bag(), {})
    assert (session.counts()["bags"], files_of(store)) == (0, set())


def test_a_file_that_others_may_have_mapped_is_not_replaced(store):
    pins = Pins(store.blobs)
    path = store.blobs.files.folder / pins.write([b"twice"])
    with path.open("rb") as first:
        pins.write([b"twice"])
        assert os.path.samestat(os.fstat(first.fileno()), path.stat())


def test_a_report_whose_worker_died_is_asked_again(store):
    queue = store.queue

    def next_job():
        queue.claim("survivor", [])
        time.sleep(0.1)
        return [job.args[1] for job in queue.queue(REPORTS).jobs[1:]]

    with ThreadPoolExecutor() as threads:
        result = threads.submit(jobs.run, queue, "uid", 1, "progress", {})
        [job] = wait_for(lambda: queue.queue(REPORTS).jobs)
        jobs.note_progress(queue, "uid", job.args[1], "dead", 0, None)
        jobs.finish(queue, "uid", wait_for(next_job)[0], "done")
        assert result.result() == "done"


def bags_named(ids):
    rows = np.ones((len(ids), 2), np.float32)
    return IncomingBags([{"bag_id": each} for each in ids], np.arange(len(ids) + 1), 2, rows.dtype, [rows])


def test_a_large_upload_is_unseen_until_it_is_whole_and_blocks_nobody_once_dead(session, monkeypatch):
    monkeypatch.setattr(uploads, "IDS_PER_STEP", 2)
    session.run("reserve_ids", upload="other", start=0, bag_ids=["a", "b"])
    uploads.add_bags(session, bags_named("x"), {})
    assert find_numbers(session, ["a", "x"]) == [None, 0]
    with pytest.raises(Missing):
        answers.record(
            session, [{"bag_id": "a", "annotator": "", "action": "skip", "needed": 1}], by_admin=True
        )
    with pytest.raises(Unavailable, match="Another upload"):
        uploads.add_bags(session, bags_named("cdb"), {})

    session.redis.delete(session.key("upload:other"))
    assert uploads.add_bags(session, bags_named("cdxbe"), {3: (1,)}) == uploads.Uploaded(4, 1, 1)
    assert find_numbers(session, list("abcdex")) == [None, 3, 1, 2, 4, 0]
    [skip] = answers.record(
        session, [{"bag_id": "e", "annotator": "", "action": "skip", "needed": 1}], by_admin=True
    )
    assert skip["bag"] == 4
    with pytest.raises(Unavailable, match="took too long"):
        session.run("reserve_ids", upload="other", start=2, bag_ids=["f"])
