"""The two private Redis servers behind `nextbag serve`: one that keeps the labels, one for the queue."""

import asyncio
import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import click
import platformdirs
from filelock import FileLock

from nextbag_store.connection import OLDEST_REDIS

VALKEY_SPEC = "valkey-server >=8,<10"
SOCKET_PATH_BYTES = 100  # the kernel's limit is 104 or 108

_DURABLE = {
    "appendonly": "yes",
    "appendfsync": "always",  # `everysec` loses acknowledged writes on kill -9 when the disk is busy
    "aof-use-rdb-preamble": "no",  # so that Redis and Valkey can read each other's log
}


async def _install(spec: str, prefix: Path) -> None:
    import rattler

    packages = await rattler.solve(["conda-forge"], [spec], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(packages, prefix, show_progress=False)


def from_conda_forge(program: str, spec: str) -> str:
    """Installs it into the user's cache the first time."""
    prefix = platformdirs.user_cache_path("nextbag", ensure_exists=True) / program
    with FileLock(f"{prefix}.lock"):
        if not (prefix / "installed").exists():
            click.echo(f"Installing {program} from conda-forge into {prefix}", err=True)
            asyncio.run(_install(spec, prefix))
            (prefix / "installed").touch()
    return str(prefix / "bin" / program)


def _is_recent(server: str) -> bool:
    version = re.search(rb"v=(\d+)", subprocess.run([server, "--version"], capture_output=True).stdout)
    return version is not None and int(version[1]) >= OLDEST_REDIS


def find_server() -> str:
    """A recent server on PATH, or else conda-forge's Valkey."""
    for name in ("valkey-server", "redis-server"):
        if (on_path := shutil.which(name)) and _is_recent(on_path):
            return on_path
    try:
        return from_conda_forge("valkey-server", VALKEY_SPEC)
    except Exception as error:  # rattler's errors share no base class
        raise click.ClickException(
            f"Could not install Valkey: {error}\n"
            f"Put valkey-server or redis-server {OLDEST_REDIS} or later on PATH, or give --redis-url."
        ) from error


def socket_path(data_dir: Path, name: str) -> Path:
    path = data_dir / f"{name}.sock"
    if len(os.fsencode(path)) <= SOCKET_PATH_BYTES:
        return path
    folder = Path(tempfile.gettempdir()) / f"nextbag-{hashlib.sha256(os.fsencode(data_dir)).hexdigest()[:16]}"
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.lstat().st_uid != os.getuid():
        raise click.ClickException(f"{folder} belongs to another user. Use a shorter --data-dir.")
    return folder / path.name


def socket_url(data_dir: Path, name: str) -> str:
    return socket_path(data_dir, name).as_uri().replace("file://", "unix://", 1)


def clear_unfinished_rewrites(folder: Path) -> None:
    """A Redis that is killed in a rewrite leaves it for ever, with data that may be deleted later."""
    for abandoned in folder.glob("temp-*.aof"):
        abandoned.unlink()


def server_command(server: str, data_dir: Path, name: str, *, durable: bool) -> list[str]:
    """Also makes the server's folder."""
    folder = data_dir / name
    folder.mkdir(mode=0o700, exist_ok=True)
    settings = {
        "port": "0",
        "unixsocket": str(socket_path(data_dir, name)),
        "unixsocketperm": "600",
        "dir": str(folder),
        "save": "",
        "logfile": "server.log",
        "crash-log-enabled": "no",  # a crash report quotes the last command, with its ids and labels
    } | (_DURABLE if durable else {})
    return [server, *(word for setting, value in settings.items() for word in (f"--{setting}", value))]
