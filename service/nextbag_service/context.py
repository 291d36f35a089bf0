"""What every view can reach."""

import contextlib
import threading
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from flask import current_app

from nextbag_store.store import Store

WAITING_REQUESTS = 256  # each polls Redis four times a second
WAITING_PER_SESSION = 128


class WaitingRoom:
    """Bounds the requests that wait for a worker, so they crowd out neither answers nor other sessions."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: Counter[str] = Counter()

    @contextlib.contextmanager
    def seat(self, uid: str) -> Iterator[bool]:
        """Yields whether there was one."""
        with self._lock:
            seated = self._waiting.total() < WAITING_REQUESTS and self._waiting[uid] < WAITING_PER_SESSION
            taken = Counter({uid: int(seated)})
            self._waiting += taken
        try:
            yield seated
        finally:
            with self._lock:
                self._waiting -= taken


@dataclass(frozen=True)
class Service:
    store: Store
    admin_digest: str
    waiting_room: WaitingRoom = field(default_factory=WaitingRoom)
    large_json: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(1))


def service() -> Service:
    found: Service = current_app.extensions["nextbag"]
    return found
