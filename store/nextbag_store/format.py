"""The version of everything stored: Redis keys, events, files and backups."""

from pathlib import Path

from redis import Redis

from nextbag_store.errors import Unsafe

FORMAT_VERSION = 1


def check_format(found: int, where: str) -> None:
    if found > FORMAT_VERSION:
        raise Unsafe(
            f"{where} has format version {found}, and this Nextbag reads up to {FORMAT_VERSION}. "
            "Upgrade Nextbag; nothing was changed."
        )


def open_data_dir(data_dir: Path) -> None:
    marker = data_dir / "format"
    if marker.exists() and (found := marker.read_text()):
        check_format(int(found), f"The data directory {data_dir}")
    else:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        marker.write_text(f"{FORMAT_VERSION}\n")


def open_database(redis: Redis) -> None:
    found = redis.set("nextbag:format", FORMAT_VERSION, nx=True, get=True)
    check_format(int(found or FORMAT_VERSION), "The data in Redis")
