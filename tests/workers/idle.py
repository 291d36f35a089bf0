"""Fixtures for a service with no worker of its own, and workers that run in the test's process."""

import contextlib
import threading
from unittest.mock import patch

import pytest

from nextbag_learning import Learner
from nextbag_store.queue import TRAINING
from nextbag_workers import tasks
from nextbag_workers.scheduling import Job, Scheduler
from nextbag_workers.sessions import WarmSessions
from nextbag_workers.worker import work
from tests.pools import witness_pool
from tests.servers import Server

__all__ = ["client", "fits", "new_session", "server", "store"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("data"), "--workers=0") as running:
        yield running


@pytest.fixture
def client(server):
    with server.client(retry_seconds=0) as connected:
        yield connected


@pytest.fixture
def store(server):
    store = server.store()
    store.queue.redis.flushall()
    return store


@pytest.fixture
def new_session(client, store):
    def make(model="nsk"):
        session = client.create_session(model=model)
        session.add_bags(witness_pool()[0])
        session.answer_many([{"bag_id": f"bag-00{number}", "label": number % 3 == 0} for number in range(6)])
        return session, store.session(session.id).uid

    return make


@pytest.fixture
def fits(monkeypatch):
    """The labels of every model that is really fitted."""
    calls, fit = [], Learner.fit
    monkeypatch.setattr(Learner, "fit", lambda self, given: calls.append(given.labels) or fit(self, given))
    return calls


class SteppedWorker(WarmSessions):
    """Trains when it is told to, so that a test can choose what happens in between."""

    def __init__(self, store, cache_bytes=10**9):
        super().__init__(store, cache_bytes)

    def train(self, uid):
        tasks.running.set((self, Job(Scheduler(1), TRAINING, uid)))
        tasks.train(uid)
        self.keep_to_budget(uid, {uid})


@contextlib.contextmanager
def rq_worker(store):
    """The real loop, which takes its jobs from the queues. Only a main thread may handle signals."""
    sessions, stopping = WarmSessions(store, 10**9), threading.Event()
    thread = threading.Thread(target=work, args=[sessions, stopping], daemon=True)
    with patch("signal.signal"):
        thread.start()
        try:
            yield sessions
        finally:
            stopping.set()
            thread.join(60)
    assert not thread.is_alive()
