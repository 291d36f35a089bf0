"""Finding the service that `nextbag serve` runs on this machine, through its data directory."""

import os
from pathlib import Path

import platformdirs

from nextbag.errors import NotAllowed

DEFAULT_URL = "http://127.0.0.1:8000"
URL_FILE = "url"
TOKEN_FILE = "token"


def default_data_dir() -> Path:
    return Path(os.environ.get("NEXTBAG_DATA_DIR") or platformdirs.user_data_dir("nextbag"))


def _read(path: Path) -> str | None:
    return path.read_text().strip() if path.is_file() else None


def _same_service(url: str, other: str) -> bool:
    return url.replace("//localhost:", "//127.0.0.1:") == other


def find_service(url: str | None, token: str | None, data_dir: Path | None) -> tuple[str, str]:
    """The URL and the token: as given, or from the environment, or from the data directory."""
    data_dir = data_dir or default_data_dir()
    local_url = _read(data_dir / URL_FILE) or DEFAULT_URL
    # The labeling page's link has a token in its fragment, which messages that name the URL must not show.
    url = (url or os.environ.get("NEXTBAG_URL") or local_url).partition("#")[0].rstrip("/")
    token = token or os.environ.get("NEXTBAG_TOKEN")
    # The local token is an admin's, so no other host may see it.
    if not token and _same_service(url, local_url):
        token = _read(data_dir / TOKEN_FILE)
    if not token:
        raise NotAllowed(
            f"No token for {url}. Start `nextbag serve` on this machine, or set NEXTBAG_TOKEN. "
            f"If it runs with another data directory than {data_dir}, set NEXTBAG_DATA_DIR."
        )
    return url, token
