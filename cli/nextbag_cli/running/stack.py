"""Everything on one machine: Redis, the API and the workers, under one supervisor."""

import contextlib
import fcntl
import logging
import socket
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import click
import httpx
from redis import RedisError

from nextbag.local import URL_FILE
from nextbag_cli.running import local_redis
from nextbag_cli.running.deployment import Deployment
from nextbag_cli.running.supervisor import POLL_SECONDS, Child, Supervisor
from nextbag_store.connection import check_writable
from nextbag_store.errors import Unavailable
from nextbag_store.housekeeping import erase_from_log
from nextbag_store.store import Store

LOCK_SECONDS = 2.0  # the children of a killed supervisor take a moment to go
LAST_ERASURE_SECONDS = 20
NEXTBAG = (sys.executable, "-m", "nextbag_cli")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class StackOptions:
    host: str
    port: int
    token: str | None
    workers: int
    cache_mb: int
    api_processes: int
    allow_origin: Sequence[str]


@contextlib.contextmanager
def _locked(data_dir: Path) -> Iterator[IO[str]]:
    """Redis inherits the lock, so it holds for as long as anything may write to the log."""
    deadline = time.monotonic() + LOCK_SECONDS
    with (data_dir / "lock").open("a") as lock:
        while True:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise click.ClickException(
                        f"Another `nextbag serve` is already using {data_dir}."
                    ) from None
                time.sleep(POLL_SECONDS)
        yield lock


def _listen(host: str, port: int) -> socket.socket:
    """The supervisor owns the socket, so requests wait through a restart of gunicorn rather than fail."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise click.ClickException(
            f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port."
        ) from error


def _url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _redis_children(deployment: Deployment, lock: IO[str]) -> list[Child]:
    if deployment.redis_url:
        return []
    server, data_dir = local_redis.find_server(), deployment.data_dir
    return [
        Child(
            "redis",
            local_redis.server_command(server, data_dir, "redis", durable=True),
            descriptors=[lock.fileno()],
            before_start=lambda: local_redis.clear_unfinished_rewrites(data_dir / "redis"),
        ),
        Child(
            "queue",
            local_redis.server_command(server, data_dir, "queue", durable=False),
            descriptors=[lock.fileno()],
        ),
    ]


def _service_children(deployment: Deployment, chosen: StackOptions, token: str, listener: int) -> list[Child]:
    environment = deployment.as_environment() | {"OPENBLAS_NUM_THREADS": "1"}  # or it starts idle threads
    api = [*NEXTBAG, "api", f"--listener={listener}", f"--api-processes={chosen.api_processes}"]
    api += [f"--allow-origin={origin}" for origin in chosen.allow_origin]
    worker = [*NEXTBAG, "worker", f"--cache-mb={chosen.cache_mb}"]
    return [
        Child("The API", api, environment | {"NEXTBAG_TOKEN": token}, [listener]),
        *(Child(f"Worker {number + 1}", worker, environment) for number in range(chosen.workers)),
    ]


def _redis_is_up(store: Store) -> bool:
    try:
        return bool(store.redis.ping() and store.queue.redis.ping())
    except RedisError:
        return False


def _is_full(store: Store) -> bool:
    """Then nothing becomes ready before someone deletes a session, which takes the API."""
    try:
        check_writable(store.redis)
    except (RedisError, Unavailable) as error:
        logger.warning("%s", error)
        return True
    return False


def _erase_now(store: Store) -> None:
    """What was deleted a moment ago must not stay on the disk until the next start."""
    with contextlib.suppress(RedisError):
        erase_from_log(store.redis, LAST_ERASURE_SECONDS)


def _answers(http: httpx.Client, url: str) -> bool:
    try:
        return http.get(url).is_success
    except httpx.TransportError:
        return False


def _wait(supervisor: Supervisor, is_ready: Callable[[], bool], data_dir: Path) -> None:
    if dead := supervisor.wait_until(is_ready):
        log = data_dir / dead.name / "server.log"
        raise click.ClickException(f"{dead.name} did not start.{f' See {log}.' if log.exists() else ''}")


def _announce(path: Path, line: str) -> None:
    """Writes nothing at a restart, which may be on a full disk."""
    if not path.exists() or path.read_text() != line:
        path.write_text(line)


def run_stack(deployment: Deployment, chosen: StackOptions, on_ready: Callable[[str, str], None]) -> None:
    """Runs until Ctrl-C or SIGTERM. `on_ready` is given the URL and the admin's token."""
    store, data_dir = deployment.open_store(), deployment.data_dir
    with _locked(data_dir) as lock, _listen(chosen.host, chosen.port) as listener, Supervisor() as supervisor:
        url, token = _url_of(listener), deployment.admin_token(chosen.token)
        supervisor.start(*_redis_children(deployment, lock))
        if not deployment.redis_url:
            _wait(supervisor, lambda: _redis_is_up(store), data_dir)
        deployment.check(alone=True)

        services = _service_children(deployment, chosen, token, listener.fileno())
        supervisor.start(*services, after_stop=lambda: _erase_now(store))
        check = f"{url}/readyz" if chosen.workers and not _is_full(store) else f"{url}/healthz"
        with httpx.Client(timeout=1, trust_env=False, verify=False) as http:
            _wait(supervisor, lambda: _answers(http, check), data_dir)
        _announce(data_dir / URL_FILE, f"{url}\n")
        on_ready(url, token)
        supervisor.keep_running()
