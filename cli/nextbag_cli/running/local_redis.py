"""The two private Redis servers behind `nextbag serve`: one that keeps the labels, one for the queue."""

import asyncio
import hashlib
import os
import shutil
import tempfile
from pathlib import Path

import click
import platformdirs
from filelock import FileLock

VALKEY_SPEC = "valkey-server >=8,<10"
SOCKET_PATH_BYTES = 100  # the kernel's limit is 104 or 108

_DURABLE = {
    "appendonly": "yes",
    "appendfsync": "always",  # `everysec` loses acknowledged writes on kill -9 when the disk is busy
    "aof-use-rdb-preamble": "no",  # so that Redis and Valkey can read each other's log
}


async def _install_valkey(prefix: Path) -> None:
    import rattler

    packages = await rattler.solve(
        ["conda-forge"], [VALKEY_SPEC], virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(packages, prefix, show_progress=False)


def find_server() -> str:
    """A server on PATH, or else conda-forge's Valkey, installed once into the user's cache."""
    if on_path := shutil.which("valkey-server") or shutil.which("redis-server"):
        return on_path
    cache = platformdirs.user_cache_path("nextbag", ensure_exists=True)
    installed = cache / "valkey" / "installed"
    with FileLock(cache / "valkey.lock"):
        if not installed.exists():
            click.echo(f"Installing Valkey from conda-forge into {installed.parent}", err=True)
            try:
                asyncio.run(_install_valkey(installed.parent))
            except Exception as error:  # rattler's errors share no base class
                raise click.ClickException(
                    f"Could not install Valkey: {error}\n"
                    "Put valkey-server or redis-server on PATH, or give --redis-url."
                ) from error
            installed.touch()
    return str(installed.parent / "bin" / "valkey-server")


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


def server_command(server: str, data_dir: Path, name: str, *, durable: bool) -> list[str]:
    folder = data_dir / name
    folder.mkdir(mode=0o700, exist_ok=True)
    settings = {
        "port": "0",
        "unixsocket": str(socket_path(data_dir, name)),
        "unixsocketperm": "600",
        "dir": str(folder),
        "save": "",
        "logfile": "server.log",
    } | (_DURABLE if durable else {})
    return [server, *(word for setting, value in settings.items() for word in (f"--{setting}", value))]
