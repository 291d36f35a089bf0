"""Runs the application under gunicorn."""

import gc
import resource
from collections.abc import Callable
from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger

from nextbag_schemas import limits
from nextbag_service.connections import BUSY_CONNECTIONS, Worker
from nextbag_service.context import WAITING_REQUESTS

THREADS = BUSY_CONNECTIONS + WAITING_REQUESTS  # a request that was cut off waits on; started only as needed
KEEP_ALIVE_SECONDS = 75  # above the 60 of common proxies, and an annotator's thinking time
GRACE_SECONDS = 20


class _ToRootLogger(Logger):  # type: ignore[misc]
    def setup(self, cfg: Any) -> None:
        """So that gunicorn's lines have the format of all the others."""
        super().setup(cfg)
        self.error_log.handlers.clear()
        self.error_log.propagate = True


class Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, app: Flask, bind: str, processes: int, in_each_process: Callable[[], None]) -> None:
        self._app = app
        self._in_each_process = in_each_process
        open_files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        self._options = {
            "bind": bind,
            "workers": processes,
            "worker_class": Worker,
            "threads": THREADS,
            "worker_connections": max(2 * THREADS, open_files // 2),  # an idle one needs no thread
            "keepalive": KEEP_ALIVE_SECONDS,
            "graceful_timeout": GRACE_SECONDS,
            "limit_request_line": limits.URL_BYTES,
            "control_socket_disable": True,
            "logger_class": _ToRootLogger,
            "loglevel": "warning",
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        gc.freeze()  # or parsing a large body has the collector walk every module again and again
        self._in_each_process()
        return self._app
