"""Long work comes in blocks: it can be interrupted between them, and they can be spread over the cores."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import islice
from typing import Any, Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

BLOCK_VALUES = 2**19
"""Numbers in one block of work: few enough to stay in the processor's cache, and to be done in a moment."""

BLOCKS_PER_THREAD = 3

_check: ContextVar[Callable[[], object]] = ContextVar("check", default=lambda: None)
_is_helper = ContextVar("is_helper", default=False)


@contextmanager
def interruptible(check: Callable[[], object]) -> Iterator[None]:
    """Has this thread's learning call `check` between blocks of work, so it should be cheap.

    It may wait, or raise to abandon the work. No lock is held meanwhile, and finished blocks stay cached.
    """
    token = _check.set(check)
    try:
        yield
    finally:
        _check.reset(token)


def allow_interruption() -> None:
    _check.get()()


def interruptibly(items: Iterable[Item]) -> Iterator[Item]:
    for item in items:
        allow_interruption()
        yield item


def rows_per_block(work: int) -> int:
    """`work` is how many numbers are read or computed for a row."""
    return max(1, BLOCK_VALUES // max(1, work))


def slices(count: int, work: int) -> Iterator[slice]:
    """`count` rows, a block at a time."""
    step = rows_per_block(work)
    for start in range(0, count, step):
        allow_interruption()
        yield slice(start, min(start + step, count))


class lazy(Generic[Result]):
    """`cached_property` without Python 3.11's lock, with which one waiting thread would stop all others."""

    def __init__(self, compute: Callable[[Any], Result]) -> None:
        self._compute = compute

    def __get__(self, owner: object, kind: type) -> Result:
        if owner is None:
            return self  # type: ignore[return-value]
        value: Result = vars(owner).setdefault(self._compute.__name__, self._compute(owner))
        return value


@cache
def _executor(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, initializer=lambda: _is_helper.set(True))


def map_in_order(compute: Callable[[Item], Result], items: Iterator[Item], threads: int) -> Iterator[Result]:
    """`items` is read in the caller's thread, a few ahead of the results, so it may be interrupted.

    BLAS's own threads gain little on products this thin, and spin while idle. These sleep, so every worker
    on a machine can have all its cores.
    """
    if threads == 1 or _is_helper.get():  # helpers that waited for each other would never finish
        yield from map(compute, items)
        return
    window = BLOCKS_PER_THREAD * threads
    first = list(islice(items, window))
    if len(first) <= BLOCKS_PER_THREAD:  # not worth waking a thread for
        yield from map(compute, first)
        return
    executor = _executor(threads)
    running = deque(executor.submit(compute, item) for item in first)
    while running:
        yield running.popleft().result()
        running.extend(executor.submit(compute, item) for item in islice(items, 1))
