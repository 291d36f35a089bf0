"""Servers, campaigns and timers that every part of the speed benchmark uses."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator

import numpy as np
import psutil

from benchmarks.speed.pools import Pool, as_bags
from nextbag import Session
from tests.servers import Server, clean_environment

MB = 1e6
PATIENCE_SECONDS = 300
FLOOR_CAP_MS = 13.0


@contextlib.contextmanager
def fresh_server(*options: str) -> Iterator[Server]:
    os.sync()  # the files of the part before would slow this one's writes
    with tempfile.TemporaryDirectory() as folder, Server(folder, *options) as server:
        yield server


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median time."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return float(np.median(times))


def own_memory(process: psutil.Process) -> int:
    """Resident memory less mapped files, which the kernel can drop at any time."""
    memory = process.memory_info()
    return memory.rss - memory.shared


def upload(server: Server, pool: Pool) -> Session:
    session = server.client().create_session(model="nsk", seed=pool.seed)
    session.add_bags(as_bags(pool), progress=False)
    return session


class Campaign:
    """A session on an uploaded pool, labeled truthfully from one bag of each class onwards."""

    def __init__(self, server: Server, pool: Pool, uploaded: Session, **settings):
        self.truth = pool.truth
        self.session = server.client().create_session(pool_from=uploaded.id, seed=pool.seed, **settings)
        self.labels = 0
        self._answer([int(np.argmax(self.truth)), int(np.argmin(self.truth))])

    def _answer(self, bags):
        self.session.answer_many([{"bag_id": str(bag), "label": self.truth[bag]} for bag in bags])
        self.labels += len(bags)

    def label_up_to(self, labels: int) -> "Campaign":
        while self.labels < labels:
            batch = min(labels - self.labels, max(10, self.labels // 3))
            self._answer(
                [int(query.bag_id) for query in self.session.next_query(batch, wait=PATIENCE_SECONDS)]
            )
        return self

    def rounds(self, count: int, thinking: float = 0, annotator: str | None = None) -> np.ndarray:
        """Milliseconds from sending each answer to holding the next query, from a model that includes it."""
        reply, times = self.session.next_query(wait=PATIENCE_SECONDS, annotator=annotator), []
        for _ in range(count):
            time.sleep(thinking)
            bag_id, before = reply.queries[0].bag_id, reply.model_version
            started = time.perf_counter()
            reply = self.session.answer_and_next(
                bag_id, self.truth[int(bag_id)], wait=PATIENCE_SECONDS, annotator=annotator
            )
            times.append(1000 * (time.perf_counter() - started))
            assert reply.model_version > before and not reply.stale, self.session.status()
        self.labels += count
        return np.array(times)

    def rounds_around(self, labels: int, count: int, thinking: float = 0) -> np.ndarray:
        return self.label_up_to(labels - count // 2).rounds(count, thinking)


@contextlib.contextmanager
def floor_server() -> Iterator[Server]:
    """A server whose model does nothing."""
    with fresh_server("--workers=0") as server:
        command = [sys.executable, "-m", "benchmarks.speed.idle_worker"]
        environment = clean_environment(NEXTBAG_DATA_DIR=str(server.data_dir))
        with subprocess.Popen(command, env=environment) as worker:
            try:
                yield server
            finally:
                worker.terminate()


def measure_floor(pool: Pool, thinking: float = 0, count: int = 180) -> np.ndarray:
    with floor_server() as server:
        return Campaign(server, pool, upload(server, pool)).rounds_around(100, count, thinking)
