"""What RQ calls. A job's arguments are JSON, so it finds the warm sessions through `current_host`."""

from contextvars import ContextVar
from typing import Any

from nextbag_workers.host import Host

current_host: ContextVar[Host] = ContextVar("current_host")


def train(uid: str) -> None:
    current_host.get().train(uid)


def report(uid: str, mailbox: str, version: int, name: str, arguments: dict[str, Any]) -> None:
    current_host.get().report(uid, mailbox, version, name, arguments)
