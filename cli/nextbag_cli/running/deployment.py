"""Where the data lives: the options of `serve`, `api` and `worker`, and the checks before starting."""

import contextlib
import fcntl
import functools
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nextbag.local import TOKEN_FILE
from nextbag_cli.options import Command, data_dir_option, option, options

if TYPE_CHECKING:
    from nextbag_store.store import Store

MIB = 1024**2
PATIENT_RETRIES = 20  # enough for a restart of Redis

token_option = option("--token", help="The admin's token. By default, one kept in the data directory.")
host_option = option("--host", default="127.0.0.1", help="The address to listen on.")
port_option = option("--port", default=8000, type=click.IntRange(0, 65535), help="0 picks a free port.")
api_options = options(
    option("--api-processes", default=1, type=click.IntRange(1), help="gunicorn processes."),
    option(
        "--allow-origin", multiple=True, metavar="URL", help="A web origin that may call the API. Repeatable."
    ),
)
cache_option = option(
    "--cache-mb", default=2048, type=click.IntRange(1), help="Each worker's budget for caches."
)


@contextlib.contextmanager
def _refusing_to_start() -> Iterator[None]:
    from redis import RedisError

    from nextbag_store.errors import StoreError

    try:
        yield
    except StoreError as error:
        raise click.ClickException(str(error)) from error
    except RedisError as error:
        raise click.ClickException(f"Cannot use Redis: {error}") from error
    except OSError as error:
        raise click.ClickException(
            f"Cannot use {error.filename or 'a file'}: {error.strerror or error}."
        ) from error


@dataclass(frozen=True)
class Deployment:
    data_dir: Path
    redis_url: str | None
    queue_url: str | None
    redis_is_durable: bool
    s3_url: str | None
    file_cache_mb: int
    log_level: str

    def as_environment(self) -> dict[str, str]:
        """For child processes. A command line would show Redis's password to every user."""
        return {
            f"NEXTBAG_{name.upper()}": str(value) for name, value in vars(self).items() if value is not None
        }

    def open_store(self, retries: int = 0) -> "Store":
        from nextbag_cli.running.local_redis import socket_url
        from nextbag_store.format import open_data_dir
        from nextbag_store.store import Store, StoreConfig

        with _refusing_to_start():
            open_data_dir(self.data_dir)
            redis_url = self.redis_url or socket_url(self.data_dir, "redis")
            queue_url = self.queue_url or self.redis_url or socket_url(self.data_dir, "queue")
            config = StoreConfig(redis_url, queue_url, self.data_dir, self.s3_url, self.file_cache_mb * MIB)
            return Store(config, retries)

    def check(self, *, alone: bool = False) -> None:
        """Waits a little for a Redis that is starting too."""
        with _refusing_to_start():
            self.open_store(PATIENT_RETRIES).check(confirmed_durable=self.redis_is_durable, alone=alone)

    def keep_house(self, store: "Store") -> None:
        from nextbag_store.housekeeping import keep_house

        keep_house(store, store.blobs.files.folder if self.s3_url else None)

    def admin_token(self, given: str | None) -> str:
        from nextbag_store.tokens import new_secret

        if given and given.strip():
            return given.strip()
        path = self.data_dir / TOKEN_FILE
        with _refusing_to_start():
            with open(path, "a", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                fcntl.flock(file, fcntl.LOCK_EX)  # hosts that share the directory may start together
                if not path.read_text().strip():
                    file.write(f"{new_secret()}\n")
            return path.read_text().strip()


def pass_deployment(log_level: str) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        @options(
            data_dir_option,
            option("--redis-url", help="Your own Redis, such as rediss://:password@host:6379."),
            option("--queue-url", help="A second Redis for the job queue; it need not keep anything."),
            option("--redis-is-durable", is_flag=True, help="Vouch for a Redis that hides its settings."),
            option(
                "--s3-url", help="Keep features and media at s3://bucket/prefix, not in the data directory."
            ),
            option(
                "--file-cache-mb",
                default=20_480,
                type=click.IntRange(1),
                help="Local disk for files from S3.",
            ),
            option(
                "--log-level",
                default=log_level,
                type=click.Choice(["debug", "info", "warning"]),
                help="On stderr.",
            ),
        )
        @functools.wraps(command)
        def deployed(**chosen: Any) -> None:
            from nextbag_cli.running.logs import start_logging

            deployment = Deployment(**{field.name: chosen.pop(field.name) for field in fields(Deployment)})
            start_logging(deployment.log_level)
            command(deployment, **chosen)

        return deployed

    return decorate
