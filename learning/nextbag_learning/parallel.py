"""Spreads blocks of work over the cores.

BLAS's own threads gain little on products this thin, and spin while idle. These sleep, so every worker
on a machine can have all its cores.
"""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

BLOCKS_PER_THREAD = 3


@cache
def _executor(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads)


def map_in_order(compute: Callable[[Item], Result], items: Iterator[Item], threads: int) -> Iterator[Result]:
    """`items` is read in the caller's thread, a few ahead of the results, so it may pause or raise."""
    if threads == 1:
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
