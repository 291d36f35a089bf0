"""`connections.py` builds on gunicorn's internals. These notice when a release changes them."""

import inspect
import json
import socket
import sys

import pytest
from gunicorn.workers.gthread import ThreadWorker

from nextbag_service.connections import SILENCE_SECONDS, Worker
from tests.servers import running
from tests.service.wire import reply_on

TELLS_SOCKET_OPTIONS = """
import socket, struct, sys
from flask import Flask, request
from nextbag_service.server import Server

app = Flask("options")

@app.get("/")
def options():
    option = request.environ["gunicorn.socket"].getsockopt
    limits = [option(socket.SOL_SOCKET, name, 16) for name in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO)]
    seconds = [struct.unpack("ll", limit)[0] for limit in limits]
    return [bool(option(socket.IPPROTO_TCP, socket.TCP_NODELAY)), *seconds]

Server(app, f"fd://{sys.argv[1]}", 1, lambda: None).run()
"""


@pytest.mark.parametrize("name", [name for name in vars(Worker) if not name.startswith("_")])
def test_each_method_overrides_one_with_the_same_parameters(name):
    ours, theirs = (inspect.signature(getattr(each, name)) for each in (Worker, ThreadWorker))
    assert list(ours.parameters) == list(theirs.parameters)


def test_a_client_that_connects_before_gunicorn_runs_gets_no_delay_and_a_limit_on_silence():
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.create_connection(listener.getsockname(), 60) as early,
        running(sys.executable, "-c", TELLS_SOCKET_OPTIONS, listener.fileno(), pass_fds=[listener.fileno()]),
    ):
        early.sendall(b"GET / HTTP/1.1\r\nHost: a\r\n\r\n")
        assert json.load(reply_on(early)) == [True, SILENCE_SECONDS, SILENCE_SECONDS]
