"""The version of everything stored: Redis keys, events, files and backups."""

import contextlib
from pathlib import Path

from nextbag_store.errors import Unsafe

FORMAT_VERSION = 2


def check_format(found: object, where: str) -> None:
    if not str(found).isdecimal():
        raise Unsafe(f"{where} has no format version that Nextbag knows; nothing was changed.")
    if int(str(found)) > FORMAT_VERSION:
        raise Unsafe(
            f"{where} has format version {found}, and this Nextbag reads up to {FORMAT_VERSION}. "
            "Upgrade Nextbag; nothing was changed."
        )


def open_data_dir(data_dir: Path) -> None:
    marker, found = data_dir / "format", ""
    with contextlib.suppress(FileNotFoundError):
        found = marker.read_text().strip()
    if found:
        check_format(found, f"The data directory {data_dir}")
    if found != str(FORMAT_VERSION):  # its files need no change, but an older Nextbag must now keep out
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        marker.write_text(f"{FORMAT_VERSION}\n")
