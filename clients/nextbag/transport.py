"""HTTP with safe retries, and the service's problems as exceptions."""

import contextlib
import random
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import httpx
import orjson

from nextbag.disk import written_whole
from nextbag.errors import ApiError, Conflict, InputError, InvalidRequest, NotAllowed, NotFound, Unavailable

FIRST_CONTACT_SECONDS = 2.0  # a service that has never answered is more likely absent than restarting
FIRST_PAUSE_SECONDS = 0.05
LONGEST_PAUSE_SECONDS = 1.0
TIMEOUT = httpx.Timeout(connect=5, read=3600, write=120, pool=None)  # an export is computed before it is sent
PAGE_SIZE = 1000
SLICE_BYTES = 1024**2
LOOPBACK = ("127.0.0.1", "localhost", "::1")

_TRY_AGAIN = {408, 429, 502, 503, 504}
_ERRORS = {400: InvalidRequest, 401: NotAllowed, 403: NotAllowed, 404: NotFound, 409: Conflict}
_ERRORS |= {413: InvalidRequest, 422: InvalidRequest}

T = TypeVar("T")


def to_json(value: Any) -> bytes:
    def plain(unknown: Any) -> Any:
        if isinstance(unknown, Mapping):
            return dict(unknown)
        if hasattr(unknown, "tolist"):
            return unknown.tolist()
        raise TypeError

    try:
        return orjson.dumps(value, default=plain, option=orjson.OPT_NON_STR_KEYS)
    except TypeError as error:
        raise InputError(f"This cannot be sent as JSON: {error}") from None


def given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def http_client(url: str, service: str, timeout: httpx.Timeout | float) -> httpx.Client:
    if not url.startswith(("http://", "https://")):
        raise InputError(f"{service}'s URL must start with http:// or https://, which {url!r} does not.")
    try:
        host = httpx.URL(url).host
    except httpx.InvalidURL as error:
        raise InputError(f"{service}'s URL {url!r} cannot be used. {error}") from None
    verify = url.startswith("https")  # loading the certificates costs more than ten calls
    try:
        # A transport of our own is the way to keep SSL_CERT_FILE and leave out the environment's proxies.
        direct = httpx.HTTPTransport(verify=verify) if host in LOOPBACK else None
        return httpx.Client(base_url=url, timeout=timeout, verify=verify, transport=direct)
    except OSError as error:
        raise InputError(f"The certificates in SSL_CERT_FILE cannot be read: {error.strerror}") from None
    except (ValueError, httpx.InvalidURL):  # its message may quote a password
        raise InputError(
            "The proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY cannot be used. "
            "Each must be a URL that starts with http://, https://, socks5:// or socks5h://."
        ) from None


def refused_by_proxy(response: httpx.Response) -> str:
    """For a 413 that is not in the service's own words."""
    size = response.request.headers.get("Content-Length")
    request = f"a request of {int(size):,} bytes" if size else "a request"
    return (
        f"A proxy at {response.url.host} refused {request} as too large (413). "
        "Have its limit raised; in nginx, that is client_max_body_size."
    )


def in_slices(content: bytes) -> Iterator[bytes]:
    """httpx copies all that is left of a body after each write, which is slow for a large one."""
    return (content[start : start + SLICE_BYTES] for start in range(0, len(content), SLICE_BYTES))


class _Busy(Exception):
    pass


def _hint(error: Exception) -> str:
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return " To trust a private certificate, name its file in SSL_CERT_FILE."
    return "" if isinstance(error, _Busy) else " Is `nextbag serve` running there?"


def _raise_for_problem(response: httpx.Response) -> None:
    if response.is_success:
        return
    content = response.read()
    problem = orjson.loads(content) if "problem+json" in response.headers.get("Content-Type", "") else {}
    detail = (
        problem.get("detail") or f"{response.status_code} {response.reason_phrase} from {response.url.host}"
    )
    if response.status_code == 413 and not problem:
        detail = refused_by_proxy(response)
    if response.status_code in _TRY_AGAIN:
        raise _Busy(detail)
    raise _ERRORS.get(response.status_code, ApiError)(detail, response.status_code, problem.get("errors", ()))


class Transport:
    def __init__(self, url: str, token: str, retry_seconds: float) -> None:
        self.url = url
        self.token = token.strip()
        if not self.token.isprintable():
            raise InputError("The token holds a line break or another stray character. Copy it again.")
        self._retry_seconds = retry_seconds
        self._has_answered = False
        self._http = http_client(url, "Nextbag", TIMEOUT)
        self._http.headers.update({b"Authorization": f"Bearer {self.token}".encode()})

    def close(self) -> None:
        self._http.close()

    def _retrying(self, attempt: Callable[[], T]) -> T:
        pause, failing_since = FIRST_PAUSE_SECONDS, None
        while True:
            try:
                return attempt()
            except (httpx.TransportError, _Busy) as error:
                failing_since = failing_since or time.monotonic()
                patience = self._retry_seconds
                if isinstance(error, httpx.ConnectError) and not self._has_answered:
                    patience = min(patience, FIRST_CONTACT_SECONDS)
                if time.monotonic() - failing_since >= patience:
                    raise Unavailable(
                        f"Nextbag at {self.url} is not available: {error}{_hint(error)}"
                    ) from error
            time.sleep(pause * random.uniform(0.5, 1.5))
            pause = min(2 * pause, LONGEST_PAUSE_SECONDS)

    def send(
        self,
        method: str,
        path: str,
        params: Mapping[str, Any] | None = None,
        *,
        json: Any = None,
        content: bytes | Callable[[], Iterable[bytes]] | None = None,
        content_type: str = "application/json",
    ) -> httpx.Response:
        """Every attempt carries the same Idempotency-Key, so a write that did arrive is not made twice."""
        headers = (
            {} if method == "GET" else {"Idempotency-Key": uuid.uuid4().hex, "Content-Type": content_type}
        )
        body = content if json is None else to_json(json)
        if isinstance(body, bytes) and len(body) > SLICE_BYTES:
            headers["Content-Length"] = str(len(body))
            body = partial(in_slices, body)

        def attempt() -> httpx.Response:
            sent = body() if callable(body) else body
            response = self._http.request(method, path, params=params, content=sent, headers=headers)
            self._has_answered = True
            _raise_for_problem(response)
            return response

        return self._retrying(attempt)

    def call(self, method: str, path: str, params: Mapping[str, Any] | None = None, **body: Any) -> Any:
        return orjson.loads(self.send(method, path, params, **body).content or b"null")

    def delete(self, path: str) -> None:
        """Deletes what exists. After a lost reply, the retry finds it already gone."""
        with contextlib.suppress(NotFound):
            self.send("DELETE", path)

    def pages(
        self, path: str, params: Mapping[str, Any], limit: int | None = None, size: int = PAGE_SIZE
    ) -> Iterator[dict[str, Any]]:
        cursor, left = "0", limit
        while cursor is not None and (left is None or left > 0):
            page = self.call("GET", path, {**params, "cursor": cursor, "limit": min(left or size, size)})
            yield page
            cursor, left = page["next_cursor"], left and left - size

    def rows(self, path: str, name: str, **params: Any) -> Iterator[dict[str, Any]]:
        for page in self.pages(path, given(**params)):
            yield from page[name]

    def download(
        self,
        path: str,
        params: Mapping[str, Any],
        target: Path,
        content: Callable[[], Iterable[bytes]] | None = None,
        content_type: str = "",
    ) -> httpx.Headers:
        method, headers = ("POST", {"Content-Type": content_type}) if content else ("GET", {})

        def attempt() -> httpx.Headers:
            body = content() if content else None
            with (
                written_whole(target) as unfinished,
                self._http.stream(method, path, params=params, content=body, headers=headers) as response,
            ):
                _raise_for_problem(response)
                with unfinished.open("wb") as file:
                    file.writelines(response.iter_bytes())
            return response.headers

        return self._retrying(attempt)
