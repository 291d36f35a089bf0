"""Starts processes, restarts those that die, and never leaves one behind."""

import contextlib
import logging
import os
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

POLL_SECONDS = 0.05
RESTART_SECONDS = 1.0  # the least time between two starts of one child
STOP_SECONDS = 25

# The child's standard input is a pipe from the supervisor. If that closes, as it does on kill -9, the
# watcher kills the child's process group: an orphaned Redis would go on writing to the data directory.
_WITH_LIFELINE = 'exec 3<&0; (read -r _ <&3; kill -s KILL 0) & exec "$@" </dev/null 3<&-'

logger = logging.getLogger(__name__)


@dataclass
class Child:
    name: str
    command: Sequence[str]
    environment: Mapping[str, str] = field(default_factory=dict)
    descriptors: Sequence[int] = ()
    before_start: Callable[[], None] = lambda: None
    started_at: float = 0.0
    process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        self.started_at = time.monotonic()
        self.before_start()
        self.process = subprocess.Popen(
            ["/bin/sh", "-c", _WITH_LIFELINE, "nextbag-lifeline", *self.command],
            stdin=subprocess.PIPE,
            env={**os.environ, **self.environment},
            pass_fds=self.descriptors,
            start_new_session=True,  # Ctrl-C reaches only the supervisor, which stops things in order
        )

    def is_alive(self) -> bool:
        return self.process is not None and self.process.poll() is None

    def clear_away(self) -> None:
        """Ends whatever is left of the child's process group, such as gunicorn's workers."""
        if self.process and self.process.stdin:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.stdin.close()
            self.process.wait()
            self.process = None


class Stopped(Exception):
    """Ctrl-C or SIGTERM."""


class Supervisor:
    def __init__(self) -> None:
        self._tiers: list[tuple[Sequence[Child], Callable[[], None]]] = []
        self._signals = 0

    def __enter__(self) -> "Supervisor":
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN or number != signal.SIGHUP:  # nohup ignores it
                signal.signal(number, self._on_signal)
        return self

    def __exit__(self, kind: type[BaseException] | None, *exception: object) -> bool:
        """Later tiers stop first, so the API and the workers finish while Redis is still there."""
        for tier, after_stop in reversed(self._tiers):
            for child in tier:
                if child.process:
                    child.process.terminate()
            deadline = time.monotonic() + STOP_SECONDS
            while any(map(Child.is_alive, tier)) and time.monotonic() < deadline and self._signals < 2:
                time.sleep(POLL_SECONDS)
            for child in tier:
                child.clear_away()
            if self._signals < 2:
                after_stop()
        return kind is Stopped

    def _on_signal(self, *arguments: object) -> None:
        self._signals += 1

    def start(self, *tier: Child, after_stop: Callable[[], None] = lambda: None) -> None:
        self._tiers.append((tier, after_stop))
        for child in tier:
            child.start()

    def _children(self) -> list[Child]:
        return [child for tier, _ in self._tiers for child in tier]

    def _sleep(self) -> None:
        time.sleep(POLL_SECONDS)
        if self._signals:
            raise Stopped

    def wait_until(self, is_ready: Callable[[], bool]) -> Child | None:
        """Returns the child that died first, if one does: at the start, that is a fault to report."""
        while not is_ready():
            if dead := next((child for child in self._children() if not child.is_alive()), None):
                return dead
            self._sleep()
        return None

    def keep_running(self) -> None:
        while True:
            for child in self._children():
                if child.process and not child.is_alive():
                    logger.warning(
                        "%s ended with status %s; restarting it", child.name, child.process.returncode
                    )
                    child.clear_away()
                if not child.process and time.monotonic() - child.started_at >= RESTART_SECONDS:
                    try:
                        child.start()
                    except OSError as error:  # memory is short, most likely: no reason to stop the rest
                        logger.warning("%s could not be started: %s", child.name, error)
            self._sleep()
