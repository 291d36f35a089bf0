"""The sessions that one worker has claimed and keeps warm, within its memory budget."""

import threading
import uuid
from functools import partial

from nextbag_learning import Learner
from nextbag_store.store import Store
from nextbag_workers.warm import WarmSession

COUNTED_SHARE = 0.8  # of the budget; Python's own objects and the allocator's gaps take the rest
THREAD_BYTES = 8 * 2**20  # the blocks that a thread works on, which the allocator keeps for it
LEARNER_SHARE = 0.7  # of the budget; models and the replayed log need room too


class WarmSessions:
    def __init__(self, store: Store, cache_bytes: int, threads: int = 1) -> None:
        self.store = store
        self.worker = uuid.uuid4().hex
        self._counted_bytes = COUNTED_SHARE * cache_bytes - threads * THREAD_BYTES
        self._new_learner = partial(Learner, cache_bytes=int(cache_bytes * LEARNER_SHARE), threads=threads)
        self._warm: dict[str, WarmSession] = {}  # least recently used first
        self._lock = threading.Lock()

    def all(self) -> dict[str, WarmSession]:
        with self._lock:
            return dict(self._warm)

    def claim(self, uid: str) -> WarmSession | str:
        """The session, or else the name of the worker that has it."""
        [claimant] = self.store.queue.claim(self.worker, [uid])
        with self._lock:
            warm = self._warm.pop(uid, None)
            if claimant != self.worker:
                return claimant
            self._warm[uid] = warm or WarmSession(self.store.by_uid(uid), self._new_learner)
            return self._warm[uid]

    def forget(self, uid: str) -> None:
        with self._lock:
            self._warm.pop(uid, None)

    def keep_to_budget(self, changed: str, in_use: set[str]) -> None:
        warm = self.all()
        if changed in warm:
            warm[changed].measure()
        memory = sum(each.nbytes for each in warm.values())
        # A mapped file keeps its disk space even after the S3 cache has evicted it.
        mapped = sum(each.feature_bytes for each in warm.values())
        for uid, coldest in warm.items():
            if memory <= self._counted_bytes and mapped <= self.store.blobs.files.cache_bytes:
                return
            if uid not in in_use:
                self.forget(uid)
                memory, mapped = memory - coldest.nbytes, mapped - coldest.feature_bytes
