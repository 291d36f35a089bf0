"""gunicorn's threaded worker, made safe to face slow clients without a proxy in front.

All use of gunicorn's internals is here. `tests/service/test_gunicorn.py` notices when they change.
"""

import contextlib
import socket
import struct
from concurrent.futures import Future
from http import HTTPStatus
from typing import Any

from gunicorn import util
from gunicorn.http.errors import LimitRequestHeaders, LimitRequestLine, ParseException
from gunicorn.workers.gthread import TConn, ThreadWorker

from nextbag_service.errors import PROBLEM_TYPE, problem_body

BUSY_CONNECTIONS = 768
SILENCE_SECONDS = 60  # a client that stops sending or reading for this long loses its connection

_STATUSES = {
    LimitRequestLine: HTTPStatus.REQUEST_URI_TOO_LONG,
    LimitRequestHeaders: HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE,
}


def _set_options(connection: socket.socket) -> None:
    """Not on the listener: a client that connected before gunicorn started would not inherit them."""
    with contextlib.suppress(OSError):  # the client may be gone already
        for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):  # or a thread waits for it for ever
            connection.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", SILENCE_SECONDS, 0))
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


class Worker(ThreadWorker):  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._busy: dict[TConn, None] = {}  # oldest first; only the main thread uses it

    def enqueue_req(self, conn: TConn) -> None:
        """A client that trickles keeps its thread for ever, so in a crowd the oldest request makes way."""
        if len(self._busy) >= BUSY_CONNECTIONS:
            oldest = next(iter(self._busy))
            del self._busy[oldest]
            with contextlib.suppress(OSError):
                oldest.sock.shutdown(socket.SHUT_RDWR)
        self._busy[conn] = None
        if not conn.initialized:
            _set_options(conn.sock)
        super().enqueue_req(conn)

    def handle(self, conn: TConn) -> Any:
        """Closing waits up to 2 s for the client. gunicorn would do that in the thread that accepts."""
        if not (kept := super().handle(conn)):
            util.close_graceful(conn.sock)
        return kept

    def finish_request(self, conn: TConn, fs: Future[Any]) -> None:
        self._busy.pop(conn, None)
        if conn.sock.fileno() < 0:
            self.nr_conns -= 1
        else:
            super().finish_request(conn, fs)

    def handle_error(self, req: Any, client: socket.socket, addr: Any, exc: BaseException) -> None:
        """Requests that never reach the application are refused in its format too."""
        if not isinstance(exc, ParseException):
            super().handle_error(req, client, addr, exc)
            return
        status = _STATUSES.get(type(exc), HTTPStatus.BAD_REQUEST)
        body = problem_body(status, f"This cannot be read as an HTTP request: {exc!s:.200}")
        headers = f"Connection: close\r\nContent-Type: {PROBLEM_TYPE}\r\nContent-Length: {len(body)}"
        with contextlib.suppress(OSError):
            client.sendall(f"HTTP/1.1 {status.value} {status.phrase}\r\n{headers}\r\n\r\n".encode() + body)
