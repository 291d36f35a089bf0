"""Files on S3, read through a bounded local cache."""

import contextlib
import uuid
from collections.abc import Iterator
from pathlib import Path

import obstore
from obstore.exceptions import BaseError
from obstore.store import S3Store

from nextbag_store.errors import Unavailable
from nextbag_store.files import Files


@contextlib.contextmanager
def _reaching_s3() -> Iterator[None]:
    try:
        yield
    except BaseError as error:
        raise Unavailable(f"The file store failed: {str(error).splitlines()[0]}") from error


class S3Files(Files):
    """Credentials and the endpoint come from the usual AWS_* variables."""

    def __init__(self, url: str, cache: Path, cache_bytes: int) -> None:
        super().__init__(cache)
        self._bucket = S3Store.from_url(url)
        self._cache_bytes = cache_bytes

    def path(self, digest: str) -> Path:
        cached = super().path(digest)
        try:
            cached.chmod(0o600)  # renews its change time, by which the cache evicts
        except FileNotFoundError:
            download = self.scratch / uuid.uuid4().hex
            with _reaching_s3(), download.open("wb") as file:
                file.writelines(obstore.get(self._bucket, digest))
            self._cache(digest, download)
        return cached

    def put(self, digest: str, written: Path) -> None:
        with _reaching_s3():
            obstore.put(self._bucket, digest, written)
        self._cache(digest, written)

    def delete(self, digest: str) -> None:
        with _reaching_s3(), contextlib.suppress(FileNotFoundError):
            obstore.delete(self._bucket, digest)
        super().delete(digest)

    def _cache(self, digest: str, written: Path) -> None:
        cached = []
        for path in self.folder.iterdir():
            with contextlib.suppress(FileNotFoundError):
                if path != self.scratch:
                    cached.append((path.stat(), path))
        room = self._cache_bytes - written.stat().st_size
        for stat, path in sorted(cached, key=lambda entry: -entry[0].st_ctime):
            room -= stat.st_size
            if room < 0:
                path.unlink(missing_ok=True)
        super().put(digest, written)
