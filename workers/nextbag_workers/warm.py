"""One session that a worker keeps in memory."""

import contextlib
import logging
import threading
import time

from redis import RedisError

from nextbag_learning import LearnerConfig
from nextbag_store import leases, metrics, model
from nextbag_store.errors import Conflict, Missing
from nextbag_store.events import Event
from nextbag_store.session import StoredSession
from nextbag_store.state import SessionState
from nextbag_workers.ahead import prepare_ahead
from nextbag_workers.pool import OpenPool
from nextbag_workers.scheduling import Job
from nextbag_workers.shortlist import build_shortlist
from nextbag_workers.trainer import NewLearner, Trainer
from nextbag_workers.version import SessionVersion

FATAL_ATTEMPTS = 3
ANSWER_BYTES = 1500  # a rough size for one remembered answer

logger = logging.getLogger(__name__)


class WarmSession:
    """One job at a time trains it. Reports work on the last version that has a model, which never changes."""

    def __init__(self, stored: StoredSession, new_learner: NewLearner) -> None:
        self.stored = stored
        self.is_prepared = True
        self.nbytes = 0
        self._new_learner = new_learner
        self._training, self._next_in_line = threading.Lock(), threading.Lock()
        self._error = ""
        self._start_over()

    def _start_over(self) -> None:
        self._state = SessionState()
        self._last_event: Event | None = None
        self._pool = OpenPool(self.stored.blobs.files)
        self._trainer: Trainer | None = None
        self._trained: SessionVersion | None = None

    @property
    def feature_bytes(self) -> int:
        return self._pool.feature_bytes

    def measure(self) -> None:
        trainer = self._trainer
        answers = len(self._state.answers) + sum(len(each.answers) for each in self._state.at_audit_ends)
        self.nbytes = (trainer.nbytes if trainer else 0) + self._pool.nbytes + ANSWER_BYTES * answers

    def train(self, job: Job) -> None:
        """A job that is already waiting to train will absorb this one's events too."""
        if not self._next_in_line.acquire(blocking=False):
            return
        with contextlib.ExitStack() as in_line:
            in_line.callback(self._next_in_line.release)
            with job.holding(self._training):
                in_line.close()
                self._catch_up()

    def _trained_since(self, version: int) -> SessionVersion | None:
        trained = self._trained
        return trained if trained and trained.state.version >= version else None

    def at_least(self, version: int, job: Job) -> SessionVersion:
        """The newest version that has a model, after training if that is older than the one asked for."""
        if trained := self._trained_since(version):
            return trained
        with job.holding(self._training):
            if not self._trained_since(version):
                self._catch_up()
            if self._trained is None:
                raise Conflict(f"The session has no model, because training failed: {self._error}")
            return self._trained

    def _absorb_events(self) -> None:
        events = self.stored.events(after=max(0, self._state.version - 1))
        # A Redis that was put back from a snapshot, or replaced by its replica, has another log.
        if self._last_event and next(events, None) != self._last_event:
            self._start_over()
            events = self.stored.events()
        for event in events:
            # A deletion has also changed the events before it.
            if event["kind"] == "delete" and self._state.unlabeled.get(event["bag"]) != "deleted":
                self._start_over()
                return self._absorb_events()
            self._state.apply(event)
            self._last_event = event
        return None

    def _catch_up(self) -> None:
        """Absorbs every pending event, and publishes the shortlist or the reason that there is none."""
        stored, started = self.stored, time.perf_counter()
        before = self._state.version
        self._absorb_events()
        version = self._state.version
        if not version:
            raise Missing("The session has been deleted.")
        if stored.queue.begin_attempt(stored.uid, version) >= FATAL_ATTEMPTS:
            self._fail(version, f"Training ended {FATAL_ATTEMPTS} workers in a row; they may lack memory.")
            return

        try:
            session = self._latest()
            shortlist = build_shortlist(session, leases.shortlist_request(stored))
        except (RedisError, Missing):
            raise
        except Exception as error:
            logger.exception("Training failed", extra={"session_uid": stored.uid, "version": version})
            self._fail(version, f"{type(error).__name__}: {error}")
        else:
            published_at = model.publish(stored, version, shortlist)
            self._trained = session
            self.is_prepared = False
            session.trainer.keep_only(session.training_set)
            if before < version:
                seconds = {"retrain": time.perf_counter() - started}
                if before:  # a cold rebuild may come days after the last write
                    seconds["round"] = (published_at - self._state.changed_at) / 1000
                metrics.observe(stored.queue.redis, **seconds)
        finally:
            stored.queue.end_attempt(stored.uid, version)

    def prepare_ahead(self) -> None:
        """If it is cancelled, it stays due."""
        trained = self._trained
        try:
            if trained and trained.state.version == self._state.version:
                prepare_ahead(trained, leases.shortlist_request(self.stored))
        except Exception:  # the real round will meet the same fault, and report it
            logger.info("Could not prepare ahead", exc_info=True, extra={"session_uid": self.stored.uid})
        self.is_prepared = trained is self._trained

    def _latest(self) -> SessionVersion:
        self._pool.extend(self._state.segments)
        config = LearnerConfig.from_settings(self._state.settings)
        if self._trainer is None or self._trainer.config != config:
            self._trainer = Trainer(config, self._pool, self._new_learner)
        return SessionVersion(self._state.copy(), self._trainer)

    def _fail(self, version: int, error: str) -> None:
        self._error = error
        model.publish_failure(self.stored, version, error)
        metrics.count_failure(self.stored.queue.redis)
