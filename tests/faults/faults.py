"""The faults. Each returns once it is over, leaving restarts to the supervisor unless it killed that too."""

import contextlib
import time

import psutil
from redis import RedisError

from tests.servers import wait_for

# Some are longer than a claim, so that the session moves and a worker wakes up with an old model in hand.
PAUSE_SECONDS = (0.2, 3.0)
FULL_DISK_SECONDS = (0.5, 2.0)


def _gunicorn_workers(server):
    arbiters = server.part("api")
    return [child for arbiter in arbiters for child in arbiter.children() if child.name() == arbiter.name()]


def _victims(server, part, random):
    find = {
        "a worker": lambda: [random.choice(workers)] if (workers := server.part("worker")) else [],
        "all workers": lambda: server.part("worker"),
        "gunicorn": lambda: server.part("api"),
        "gunicorn's worker": lambda: _gunicorn_workers(server),
        "Redis": lambda: server.part("redis"),
        "the queue's Redis": lambda: server.part("queue"),
        "the supervisor": lambda: [psutil.Process(server.process.pid)],
    }
    return wait_for(find[part])


def _kill(part):
    def fault(server, random):
        for victim in _victims(server, part, random):
            victim.kill()

    return fault


def _pause(part):
    def fault(server, random):
        with contextlib.ExitStack() as stack:
            for victim in _victims(server, part, random):
                victim.suspend()
                stack.callback(victim.resume)
            time.sleep(random.uniform(*PAUSE_SECONDS))

    return fault


def _kill_the_supervisor(server, random):
    server.process.kill()
    server.process.communicate()
    server.start()


def _kill_everything(server, random):
    server.kill()
    server.start()


def _kill_redis_in_a_rewrite(server, random):
    with server.redis() as redis, contextlib.suppress(RedisError):  # one may be under way already
        redis.bgrewriteaof()
    time.sleep(random.uniform(0, 0.2))
    _kill("Redis")(server, random)


def _fill_the_disk(server, random):
    ballast = server.data_dir.parent / "ballast"
    until = time.monotonic() + random.uniform(*FULL_DISK_SECONDS)
    with ballast.open("wb", buffering=0) as file:
        while time.monotonic() < until:
            try:
                file.write(bytes(2**20))
            except OSError:
                time.sleep(0.01)
    ballast.unlink()


_PARTS = ("a worker", "all workers", "gunicorn", "gunicorn's worker", "Redis", "the queue's Redis")
FAULTS = {
    **{f"kill {part}": _kill(part) for part in _PARTS},
    "kill Redis in a rewrite": _kill_redis_in_a_rewrite,
    "kill the supervisor": _kill_the_supervisor,
    "kill everything": _kill_everything,
    **{f"pause {part}": _pause(part) for part in (*_PARTS, "the supervisor")},
    "fill the disk": _fill_the_disk,
}


def schedule(count, random):
    """Every kind comes once, in a random order, before any comes again."""
    rounds = (random.sample(list(FAULTS), len(FAULTS)) for _ in range(count // len(FAULTS) + 1))
    return [name for names in rounds for name in names][:count]
