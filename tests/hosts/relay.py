"""What stands between two hosts: an address that can be moved, a slow link, or a SOCKS proxy."""

import contextlib
import socket
import threading
import time
from socketserver import BaseRequestHandler, ThreadingTCPServer

BLOCK_BYTES = 16_384


class _Handler(BaseRequestHandler):
    def handle(self):
        self.server.greet(self.request)
        with socket.create_connection(("127.0.0.1", self.server.target)) as far:
            threading.Thread(target=self._copy, args=[far, self.request, lambda _: None], daemon=True).start()
            self._copy(self.request, far, self.server.take_time)

    def _copy(self, source, sink, take_time):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with contextlib.suppress(OSError):
            while block := source.recv(BLOCK_BYTES):
                take_time(len(block))
                sink.sendall(block)
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)


class Relay(ThreadingTCPServer):
    """Passes each new connection to the loopback port that is then its `target`."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, target, upload_bytes_per_second=float("inf")):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.port, self.target = self.server_address[1], target
        self._rate, self._link = upload_bytes_per_second, threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def greet(self, client):
        pass

    def take_time(self, size):
        with self._link:  # all connections share it
            time.sleep(size / self._rate)


class SocksProxy(Relay):
    """Notes the name that a client asks for, and connects it to the target whatever that is."""

    asked_for = None

    def greet(self, client):
        def read(size):
            return client.recv(size, socket.MSG_WAITALL)

        read(read(2)[1])
        client.sendall(b"\x05\x00")
        self.asked_for = read(read(5)[4] + 2)[:-2].decode()
        client.sendall(b"\x05\x00\x00\x01" + bytes(6))
