"""The files of a folder, in an order that is the same on every system."""

import hashlib
import os
import re
import zipfile
from pathlib import Path

from nextbag_ingest.errors import ReadError, reading
from nextbag_ingest.text import tidy

IMAGE_SUFFIXES = (
    ".jpg",
    ".jpeg",
    ".jfif",
    ".png",
    ".webp",
    ".gif",
    ".bmp",
    ".tif",
    ".tiff",
    ".avif",
    ".heic",
    ".ppm",
    ".pgm",
)
SLIDE_SUFFIXES = (".svs", ".ndpi", ".mrxs", ".scn", ".bif", ".czi", ".vms", ".vmu", ".svslide")
TEXT_SUFFIXES = (".txt", ".md")
FEATURE_SUFFIXES = (".npy", ".h5", ".hdf5")
DOCUMENT_SUFFIXES = (".pdf", ".docx", ".html", ".htm", ".xhtml", ".eml", ".mbox", ".mbx")
TAGGED_SUFFIXES = (".ris", ".nbib", ".medline", ".ciw", ".enw")
BIRDNET_SUFFIX = ".birdnet.embeddings.txt"
AUDIO_TYPES = {
    ".wav": "audio/wav",
    ".mp3": "audio/mpeg",
    ".ogg": "audio/ogg",
    ".opus": "audio/ogg",
    ".flac": "audio/flac",
    ".m4a": "audio/mp4",
}
MAX_TEXT_BYTES = 32 * 2**20


def list_files(folder: Path) -> list[Path]:
    """Every file at any depth, with `2` before `10`. Hidden files and macOS's archive litter are left out."""
    if not folder.is_dir():
        raise ReadError(f"{folder} is not a folder")

    def refuse(error: OSError) -> None:
        raise ReadError(f"{error.filename} cannot be listed: {error.strerror}")

    files, visited = [], set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        real = Path(parent).resolve()
        if real in visited:  # A link back into the tree.
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        inside = Path(parent)
        files += [inside / name for name in names if not name.startswith(".")]
    return sorted(files, key=_natural)


def relative_name(path: Path, folder: Path) -> str:
    """Of a path inside the folder. `relative_to` takes longer than reading a small file."""
    return tidy(os.fsencode("/".join(path.parts[len(folder.parts) :])).decode(errors="backslashreplace"))


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def file_checksum(path: Path) -> str:
    """The `checksum` of a file of any size."""
    with reading(path, "a file"), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def read_bytes(path: Path) -> bytes:
    with reading(path, "a file"):
        return path.read_bytes()


def read_text(path: Path, codec: str = "utf-8-sig") -> str:
    with reading(path, "text"):
        return path.read_text(encoding=codec)


def check_size(path: Path, most_bytes: int) -> None:
    with reading(path, "a file"):
        if path.stat().st_size > most_bytes:
            raise ReadError(f"{path} is larger than {most_bytes // 2**20:,} MiB, the limit for its kind")


def check_unpacked(path: Path, most_bytes: int, part: str = "") -> None:
    """Of an Office file's parts whose names end in `part`. None unpacks past the size that it states."""
    if not zipfile.is_zipfile(path):
        raise ValueError("it is cut short, has a password, or is an older format under a new name")
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist() if member.filename.endswith(part))
    if size > most_bytes:
        raise ReadError(f"{path} unpacks to {size // 2**20:,} MiB; the limit is {most_bytes // 2**20:,} MiB")


def _natural(path: Path) -> tuple[list[str | int], str]:
    pieces = re.split(r"(\d+)", tidy(path.as_posix()))
    return [int(piece) if at % 2 else piece for at, piece in enumerate(pieces)], str(path)
