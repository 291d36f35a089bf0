"""Measurements that every worker adds to in Redis, so any API process can report them for all hosts."""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import accumulate

from redis import Redis

BUCKET_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, float("inf"))
_KEY = "nextbag:metrics"


@dataclass(frozen=True)
class Histogram:
    cumulative_counts: list[int]
    total_seconds: float


def observe(redis: Redis, **seconds: float) -> None:
    with redis.pipeline(transaction=False) as pipeline:
        for name, value in seconds.items():
            pipeline.hincrby(_KEY, f"{name}:{bisect_left(BUCKET_SECONDS, value)}")
            pipeline.hincrbyfloat(_KEY, f"{name}:sum", value)
        pipeline.execute()


def histogram(redis: Redis, name: str) -> Histogram:
    total, *counts = redis.hmget(_KEY, [f"{name}:{part}" for part in ("sum", *range(len(BUCKET_SECONDS)))])
    return Histogram(list(accumulate(int(count or 0) for count in counts)), float(total or 0))


def count_failure(redis: Redis) -> None:
    redis.hincrby(_KEY, "failures")


def failures(redis: Redis) -> int:
    return int(redis.hget(_KEY, "failures") or 0)
