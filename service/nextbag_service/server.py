"""Runs the application under gunicorn."""

import socket
import struct
from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication

from nextbag_service.context import THREADS

SILENCE_SECONDS = 60  # a client that stops sending or reading for this long loses its connection
KEEP_ALIVE_SECONDS = 75  # above the 60 of common proxies, and an annotator's thinking time
GRACE_SECONDS = 20


def _limit_silence(arbiter: Any) -> None:
    """gunicorn's threads wait for a client for ever. Accepted sockets inherit these limits."""
    for listener in arbiter.LISTENERS:
        for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
            listener.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", SILENCE_SECONDS, 0))


class Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, app: Flask, bind: str, processes: int) -> None:
        self._app = app
        self._options = {
            "bind": bind,
            "workers": processes,
            "worker_class": "gthread",
            "threads": THREADS,
            "worker_connections": 2 * THREADS,
            "keepalive": KEEP_ALIVE_SECONDS,
            "graceful_timeout": GRACE_SECONDS,
            "limit_request_line": 8190,  # the most it allows; bag ids travel in query strings
            "control_socket_disable": True,
            "loglevel": "warning",
            "when_ready": _limit_silence,
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        return self._app
