"""What every view can reach."""

import threading
from dataclasses import dataclass, field

from flask import current_app

from nextbag_store.store import Store

THREADS = 1024  # started only as needed
WAITING_REQUESTS = 768  # the other threads are kept for answers and health checks


@dataclass(frozen=True)
class Service:
    store: Store
    admin_digest: str
    waiting_room: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(WAITING_REQUESTS))


def service() -> Service:
    found: Service = current_app.extensions["nextbag"]
    return found
