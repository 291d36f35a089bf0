"""Files on S3, read through a bounded local cache."""

import contextlib
import os
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import BinaryIO

import obstore
from obstore.exceptions import BaseError
from obstore.store import S3Store

from nextbag_store.errors import Unavailable
from nextbag_store.files import Files

RETRY_FOR = timedelta(seconds=5)  # obstore's own three minutes would hold up a worker's every session
SILENCE = timedelta(seconds=30)

# obstore takes the time spent sending for silence, so large uploads have a limit of their own.
# Both limits allow for a link of 0.3 Mbit/s.
SMALL_FILE_BYTES = 1024**2
PART_BYTES = 5 * 1024**2
PARTS_AT_ONCE = 4
PART_TIMEOUT = timedelta(minutes=10)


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
        self.cache_bytes = cache_bytes
        # Giving any client option makes obstore ignore the variables for all of them.
        allow_http = os.environ.get("AWS_ALLOW_HTTP", "").lower() in ("1", "true")
        with _reaching_s3():
            # A large download may take long, provided that it keeps coming.
            self._bucket = S3Store.from_url(
                url,
                client_options={"allow_http": allow_http, "timeout": "1h", "read_timeout": SILENCE},
                retry_config={"retry_timeout": RETRY_FOR},
            )
            self._bucket_for_large_uploads = S3Store.from_url(
                url,
                client_options={"allow_http": allow_http, "timeout": PART_TIMEOUT},
                retry_config={"retry_timeout": RETRY_FOR},
            )
            # A deletion that arrived late could hit the same file uploaded anew.
            self._bucket_for_deleting = S3Store.from_url(
                url,
                client_options={"allow_http": allow_http, "timeout": "10s"},
                retry_config={"max_retries": 0},
            )

    def open(self, digest: str) -> BinaryIO:
        with contextlib.suppress(FileNotFoundError):
            os.utime(self.folder / digest)  # the cache evicts by this time
            return super().open(digest)
        with self.scratch_file() as download, contextlib.ExitStack() as on_failure:
            with _reaching_s3(), download.open("wb") as file:
                file.writelines(obstore.get(self._bucket, digest))
            opened = on_failure.enter_context(download.open("rb"))  # before anyone can evict it
            self._cache(digest, download)
            on_failure.pop_all()
            return opened

    def read(self, digest: str, start: int, size: int) -> bytes:
        """Fetches no more than that: one tile is not worth its whole file."""
        with contextlib.suppress(FileNotFoundError):
            return super().read(digest, start, size)
        with _reaching_s3():
            return bytes(obstore.get_range(self._bucket, digest, start=start, length=size))

    def size(self, digest: str) -> int:
        with contextlib.suppress(FileNotFoundError):
            return super().size(digest)
        with _reaching_s3():
            return obstore.head(self._bucket, digest)["size"]

    def put(self, digest: str, written: Path) -> None:
        is_small = written.stat().st_size <= SMALL_FILE_BYTES
        bucket = self._bucket if is_small else self._bucket_for_large_uploads
        try:
            with _reaching_s3():
                obstore.put(bucket, digest, written, chunk_size=PART_BYTES, max_concurrency=PARTS_AT_ONCE)
        except FileNotFoundError as error:
            raise Unavailable(
                f"The file store has no bucket {bucket.config['bucket']!r}. Create it, or correct its name."
            ) from error
        self._cache(digest, written)

    def delete(self, digest: str) -> None:
        with _reaching_s3(), contextlib.suppress(FileNotFoundError):
            obstore.delete(self._bucket_for_deleting, digest)
        super().delete(digest)

    def _cache(self, digest: str, written: Path) -> None:
        super().put(digest, written)
        cached = []
        for path in self.folder.iterdir():
            with contextlib.suppress(FileNotFoundError):
                if path != self.scratch:
                    cached.append((path.stat(), path))
        room = self.cache_bytes
        for stat, path in sorted(cached, key=lambda entry: -entry[0].st_mtime):
            room -= stat.st_size
            if room < 0 and path.name != digest:
                path.unlink(missing_ok=True)
