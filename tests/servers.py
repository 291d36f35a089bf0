"""Real Nextbag processes for tests and benchmarks."""

import contextlib
import os
import signal
import socket
import stat
import subprocess
import sys
import time
from pathlib import Path

import httpx
import psutil
import redis

from nextbag import Client
from nextbag_cli.running.local_redis import find_server, socket_url
from nextbag_store.store import Store, StoreConfig

NEXTBAG = (sys.executable, "-m", "nextbag_cli")
TOKEN = "a-token-for-tests"

_given_ports = set()


def clean_environment(**variables):
    return {name: value for name, value in os.environ.items() if not name.startswith("NEXTBAG_")} | variables


def wait_for(condition, seconds=60):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "The condition never came true."
        time.sleep(0.02)
    return value


def all_gone(processes):
    def is_alive(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return not any(map(is_alive, processes))


def wait_for_deletions(database):
    """A worker that is collecting may get to a file first, and delete it after the API has replied."""
    wait_for(lambda: not database.keys("nextbag:collecting:*"))


def files_holding(folder, text):
    """Starts again if a file goes meanwhile, since its content may have moved to a new one."""
    while True:
        with contextlib.suppress(FileNotFoundError):
            paths = [path for path in folder.rglob("*") if stat.S_ISREG(path.stat().st_mode)]
            return [path.relative_to(folder) for path in paths if text.encode() in path.read_bytes()]


def self_signed(folder):
    """A key and a certificate for 127.0.0.1, in a new folder."""
    folder.mkdir()
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=tests -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        ["openssl", *request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True
    )
    return key, certificate


def free_ports(count):
    """Never the same one twice, since whoever got it first may not be listening yet."""
    ports = []
    while len(ports) < count:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            if (port := listener.getsockname()[1]) not in _given_ports:
                _given_ports.add(port)
                ports.append(port)
    return ports


def is_listening(port):
    with socket.socket() as connection:
        return connection.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def running(*command, **options):
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(psutil.NoSuchProcess):
                for each in [*psutil.Process(process.pid).children(recursive=True), process]:
                    each.kill()


@contextlib.contextmanager
def external_redis(folder, *settings, server=None, port_setting="--port"):
    """An operator's own Redis, durable unless `settings` say otherwise. Yields its port."""
    [port] = free_ports(1)
    folder.mkdir(exist_ok=True)
    durable = ["--appendonly", "yes", "--appendfsync", "always", "--save", ""]
    address = ["--bind", "127.0.0.1", "--port", 0, port_setting, port]
    with running(
        server or find_server(), *address, *durable, *settings, cwd=folder, stdout=subprocess.DEVNULL
    ):
        wait_for(lambda: is_listening(port))
        yield port


def refusal(*arguments, **variables):
    """What a `nextbag` command that must not start says."""
    ended = subprocess.run(
        [*NEXTBAG, *arguments],
        capture_output=True,
        text=True,
        env=clean_environment(**variables),
        timeout=120,
    )
    assert (ended.returncode, "Traceback" in ended.stderr) == (1, False), ended.stderr
    return ended.stderr


class Server:
    """`nextbag serve` on a free loopback port, which it keeps across restarts."""

    def __init__(
        self, data_dir, *options, command="serve", program=NEXTBAG, token=TOKEN, env=None, stderr=None
    ):
        self.data_dir = Path(data_dir)
        self.token = token
        self.port = 0
        self._command = [*program, command, f"--data-dir={data_dir}", *options]
        self._variables = ({"NEXTBAG_TOKEN": token} if token else {}) | (env or {})
        self._stderr = stderr

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        self.stop()

    def start(self):
        self.process = subprocess.Popen(
            [*self._command, f"--port={self.port}"],
            env=clean_environment(**self._variables),
            stdout=subprocess.PIPE,
            stderr=self._stderr,
            text=True,
        )
        self.announcement = self.process.stdout.readline()
        assert "ready" in self.announcement, "The server did not start."
        self.url = (self.data_dir / "url").read_text().strip()
        self.port = httpx.URL(self.url).port
        return self

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        self.process.communicate(timeout=90)

    def kill(self):
        """kill -9 of the supervisor and of everything that it started."""
        processes = [psutil.Process(self.process.pid), *self.children()]
        for process in processes:
            try:
                process.kill()
            except psutil.NoSuchProcess:
                continue
        self.process.communicate()

    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def part(self, name):
        """The supervisor's own children of one kind: "api", "worker", "redis" or "queue"."""
        found = []
        for child in psutil.Process(self.process.pid).children():
            try:
                words, folder = child.cmdline(), child.cwd()
            except psutil.Error:
                continue
            if name in words[3:4] or folder == str(self.data_dir / name):
                found.append(child)
        return found

    def client(self, token=None, **options):
        return Client(self.url, token or self.token, **options)

    def http(self, token=None):
        headers = {"Authorization": f"Bearer {token or self.token}"}
        return httpx.Client(base_url=self.url, headers=headers, timeout=120, verify=False, trust_env=False)

    def redis(self, name="redis"):
        return redis.Redis.from_url(socket_url(self.data_dir, name))

    def store(self):
        urls = [socket_url(self.data_dir, name) for name in ("redis", "queue")]
        return Store(StoreConfig(*urls, self.data_dir))

    def environment(self):
        """Points the `nextbag` command at this server."""
        return clean_environment(NEXTBAG_URL=self.url, NEXTBAG_TOKEN=self.token)
