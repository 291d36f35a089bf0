"""One session that a worker keeps in memory."""

import logging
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
from nextbag_workers.shortlist import build_shortlist
from nextbag_workers.trainer import NewLearner, Trainer
from nextbag_workers.view import View

FATAL_ATTEMPTS = 3
ANSWER_BYTES = 1500  # a rough size for one remembered answer

logger = logging.getLogger(__name__)


class WarmSession:
    def __init__(self, stored: StoredSession, new_learner: NewLearner) -> None:
        self.stored = stored
        self._new_learner = new_learner
        self._error = ""
        self._start_over()

    def _start_over(self) -> None:
        self.feature_bytes = 0
        self._state = SessionState()
        self._last_event: Event | None = None
        self._pool = OpenPool(self.stored.blobs.files)
        self._trainer: Trainer | None = None
        self._trained: View | None = None

    @property
    def nbytes(self) -> int:
        caches = self._trainer.nbytes if self._trainer else 0
        return caches + self._pool.nbytes + ANSWER_BYTES * len(self._state.answers)

    def latest(self) -> View:
        """The newest version that has a model."""
        if self._trained is None:
            raise Conflict(f"The session has no model, because training failed: {self._error}")
        return self._trained

    def has_model_of(self, version: int) -> bool:
        return self._trained is not None and self._trained.state.version >= version

    def _absorb_events(self) -> None:
        events = self.stored.events(after=max(0, self._state.version - 1))
        # A Redis that was put back from a snapshot, or replaced by its replica, has another log.
        if self._last_event and next(events, None) != self._last_event:
            self._start_over()
            events = self.stored.events()
        for event in events:
            self._state.apply(event)
            self._last_event = event

    def catch_up(self) -> None:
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
            view = self._view()
            shortlist = build_shortlist(view, leases.demand(stored))
        except (RedisError, Missing):
            raise
        except Exception as error:
            logger.exception("Training failed", extra={"session_uid": stored.uid, "version": version})
            self._fail(version, f"{type(error).__name__}: {error}")
        else:
            published_at = model.publish(stored, version, shortlist)
            self._trained = view
            view.trainer.keep_only([view.fitted])
            if before < version:
                seconds = {"retrain": time.perf_counter() - started}
                if before:  # a cold rebuild may come days after the last write
                    seconds["round"] = (published_at - self._state.changed_at) / 1000
                metrics.observe(stored.queue.redis, **seconds)
        finally:
            stored.queue.end_attempt(stored.uid, version)

    def prepare_ahead(self) -> None:
        if self._trained and self._trained.state.version == self._state.version:
            prepare_ahead(self._trained, leases.demand(self.stored))

    def _view(self) -> View:
        opened = len(self._pool.segments)
        try:
            self._pool.extend(self._state.segments)
        finally:
            self.feature_bytes += sum(segment.instances.nbytes for segment in self._pool.segments[opened:])
        config = LearnerConfig.from_settings(self._state.settings)
        if self._trainer is None or self._trainer.config != config:
            self._trainer = Trainer(config, self._pool, self._new_learner)
        return View(self._state.copy(), self._trainer)

    def _fail(self, version: int, error: str) -> None:
        self._error = error
        model.publish_failure(self.stored, version, error)
        metrics.count_failure(self.stored.queue.redis)
