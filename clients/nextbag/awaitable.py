"""The SDK for asyncio. Each call is the ordinary one, run on a thread."""

import functools
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, Unpack, cast

from nextbag.client import DEFAULT_RETRY_SECONDS, Client
from nextbag.imports import Imports
from nextbag.session import Session, StrPath
from nextbag.settings import Settings

P = ParamSpec("P")
T = TypeVar("T")

CALLS_AT_ONCE = 64  # asyncio's own pool has so few threads that a handful of long polls would fill it

_threads = ThreadPoolExecutor(CALLS_AT_ONCE, "nextbag")
_END = object()


async def _on_a_thread(work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    import asyncio  # it would add a fifth to the time that every command takes to start

    return await asyncio.wrap_future(_threads.submit(work, *args, **kwargs))


def _awaited(
    method: Callable[Concatenate[Any, P], T],
) -> Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]:
    @functools.wraps(method)
    async def call(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await _on_a_thread(method, self.blocking, *args, **kwargs)

    return call


def _iterated(
    method: Callable[Concatenate[Any, P], Iterator[T]],
) -> Callable[Concatenate[Any, P], AsyncIterator[T]]:
    @functools.wraps(method)
    async def call(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> AsyncIterator[T]:
        items: Iterator[Any] = await _on_a_thread(method, self.blocking, *args, **kwargs)
        while (item := await _on_a_thread(next, items, _END)) is not _END:
            yield cast(T, item)

    return call


class AsyncImports:
    def __init__(self, blocking: Imports) -> None:
        self.blocking = blocking

    __aiter__ = _iterated(Imports.__iter__)
    follow = _iterated(Imports.follow)
    start = _awaited(Imports.start)
    get = _awaited(Imports.get)
    wait = _awaited(Imports.wait)
    resume = _awaited(Imports.resume)
    cancel = _awaited(Imports.cancel)


class AsyncSession:
    """`Session`'s calls. Await each, or use `async for` where it gives an iterator."""

    def __init__(self, blocking: Session) -> None:
        self.blocking, self.id, self.link = blocking, blocking.id, blocking.link
        self.imports = AsyncImports(blocking.imports)

    status = _awaited(Session.status)
    update = _awaited(Session.update)
    delete = _awaited(Session.delete)
    add_bags = _awaited(Session.add_bags)
    add_labels = _awaited(Session.add_labels)
    delete_bag = _awaited(Session.delete_bag)
    add_media = _awaited(Session.add_media)
    media = _awaited(Session.media)
    download_media = _awaited(Session.download_media)
    media_info = _awaited(Session.media_info)
    bags = _iterated(Session.bags)
    bag = _awaited(Session.bag)
    next_query = _awaited(Session.next_query)
    queries = _iterated(Session.queries)
    leases = _iterated(Session.leases)
    renew = _awaited(Session.renew)
    release = _awaited(Session.release)
    answer = _awaited(Session.answer)
    mark = _awaited(Session.mark)
    answer_and_next = _awaited(Session.answer_and_next)
    skip = _awaited(Session.skip)
    exclude = _awaited(Session.exclude)
    answer_many = _awaited(Session.answer_many)
    copy_answers = _awaited(Session.copy_answers)
    undo = _awaited(Session.undo)
    history = _iterated(Session.history)
    skips = _iterated(Session.skips)
    review = _iterated(Session.review)
    events = _awaited(Session.events)
    progress = _awaited(Session.progress)
    start_audit = _awaited(Session.start_audit)
    end_audit = _awaited(Session.end_audit)
    jobs = _awaited(Session.jobs)
    cancel_job = _awaited(Session.cancel_job)
    ranking = _awaited(Session.ranking)
    search = _awaited(Session.search)
    instances = _awaited(Session.instances)
    doubts = _awaited(Session.doubts)
    predict = _awaited(Session.predict)
    export = _awaited(Session.export)
    export_instances = _awaited(Session.export_instances)
    download_report = _awaited(Session.download_report)
    download_model = _awaited(Session.download_model)
    backup = _awaited(Session.backup)


class AsyncClient:
    """`Client`'s calls. Cancelling one stops the waiting, but a write that was sent may still be stored."""

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        data_dir: StrPath | None = None,
        retry_seconds: float = DEFAULT_RETRY_SECONDS,
    ) -> None:
        self.blocking = Client(url, token, data_dir=data_dir, retry_seconds=retry_seconds)
        self.url = self.blocking.url

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def create_session(self, id: str | None = None, **settings: Unpack[Settings]) -> AsyncSession:
        return AsyncSession(await _on_a_thread(self.blocking.create_session, id, **settings))

    async def session(self, id: str) -> AsyncSession:
        return AsyncSession(await _on_a_thread(self.blocking.session, id))

    async def restore(self, path: StrPath, id: str | None = None) -> AsyncSession:
        return AsyncSession(await _on_a_thread(self.blocking.restore, path, id))

    close = _awaited(Client.close)
    sessions = _iterated(Client.sessions)
    issue_token = _awaited(Client.issue_token)
    tokens = _iterated(Client.tokens)
    revoke_token = _awaited(Client.revoke_token)
