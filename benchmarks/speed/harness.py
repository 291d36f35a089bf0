"""Servers, campaigns and timers that every part of the speed benchmark uses."""

import contextlib
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import psutil

from benchmarks.speed.pools import DigitPool, Pool, Sival, as_bags
from nextbag import Session
from tests.servers import Server, clean_environment, running

MB = 1e6
PATIENCE_SECONDS = 300
MODELS = ("auto", "nsk", "milic")


@contextlib.contextmanager
def fresh_server(*options: str) -> Iterator[Server]:
    os.sync()  # the files of the part before would slow this one's writes
    with tempfile.TemporaryDirectory() as folder, Server(folder, *options) as server:
        yield server


@contextlib.contextmanager
def server_with(*workers: Sequence[str]) -> Iterator[Server]:
    with fresh_server("--workers=0") as server, contextlib.ExitStack() as stack:
        environment = clean_environment(NEXTBAG_DATA_DIR=str(server.data_dir))
        for command in workers:
            stack.enter_context(running(*command, env=environment))
        yield server


def floor_server() -> contextlib.AbstractContextManager[Server]:
    """A server whose model does nothing."""
    return server_with([sys.executable, "-m", "benchmarks.speed.idle_worker"])


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The mean time."""
    started = time.perf_counter()
    for _ in range(repeats):
        work()
    return (time.perf_counter() - started) / repeats


def milliseconds(work: Callable[[], object], repeats: int) -> float:
    """The mean time, after a first call that is not timed."""
    work()
    return 1000 * seconds(work, repeats)


def own_memory(process: psutil.Process) -> float:
    """Resident MB less mapped files, which the kernel can drop at any time."""
    memory = process.memory_info()
    return (memory.rss - memory.shared) / MB


def fresh_worker(server: Server) -> psutil.Process:
    server.stop()
    [worker] = server.start().part("worker")
    return worker


def upload(server: Server, pool: Pool) -> Session:
    session = server.client().create_session(model="nsk", seed=pool.seed)
    session.add_bags(as_bags(pool), progress=False)
    return session


class Campaign:
    """A session that is labeled truthfully, from one bag of each class onwards."""

    def __init__(self, session: Session, truth: np.ndarray):
        self.session, self.truth, self.labels = session, truth.tolist(), 0
        self._answer(np.unique(truth, return_index=True)[1][::-1].tolist())

    @classmethod
    def on(cls, server: Server, pool: Pool, uploaded: Session, **settings) -> "Campaign":
        session = server.client().create_session(pool_from=uploaded.id, seed=pool.seed, **settings)
        return cls(session, pool.truth)

    def _answer(self, bags: list[int]) -> None:
        self.session.answer_many([{"bag_id": str(bag), "label": self.truth[bag]} for bag in bags])
        self.labels += len(bags)

    def query(self, n: int = 1, annotator: str | None = None):
        return self.session.next_query(n, wait=PATIENCE_SECONDS, annotator=annotator)

    def label_up_to(self, labels: int) -> "Campaign":
        while self.labels < labels:
            batch = min(labels - self.labels, max(10, self.labels // 2), 1000)
            self._answer([int(query.bag_id) for query in self.query(batch)])
        return self

    def _label(self, query) -> dict:
        return {"label": self.truth[int(query.bag_id)]}

    def rounds(
        self, count: int, thinking: float = 0, annotator: str | None = None, say: Callable | None = None
    ) -> np.ndarray:
        """Milliseconds from sending each answer to holding the next query, from a model that includes it."""
        reply, times = self.query(annotator=annotator), []
        for _ in range(count):
            time.sleep(thinking)
            query, before = reply.queries[0], reply.model_version
            answer = (say or self._label)(query)
            started = time.perf_counter()
            reply = self.session.answer_and_next(
                query.bag_id, **answer, wait=PATIENCE_SECONDS, annotator=annotator
            )
            times.append(1000 * (time.perf_counter() - started))
            assert reply.model_version > before and not reply.stale, self.session.status()
        self.labels += count
        return np.array(times)

    def mean_round(self, labels: int = 100, count: int = 30, thinking: float = 0) -> float:
        return float(self.label_up_to(labels - count // 2).rounds(count, thinking).mean())


@dataclass
class Run:
    data_dir: Path
    seed: int
    shrink: int

    @cached_property
    def sival(self) -> Sival:
        return Sival(self.data_dir, self.seed)

    def digits(self, bags: int, instances: int, features: int, dtype: type = np.float32) -> DigitPool:
        return DigitPool(bags // self.shrink, instances, features, self.seed, dtype)

    def floor(self, count: int = 180, thinking: float = 0) -> float:
        with floor_server() as server:
            return Campaign.on(server, self.sival, upload(server, self.sival)).mean_round(
                100, count, thinking
            )
