"""Where an import of uploaded files stands, and which worker has which of its bags.

One worker reads the files and begins. From then on each takes a slice of the bags at a time.
"""

from typing import Any

import msgspec

from nextbag_store.packs import Pack

QUEUED, RUNNING, WAITING = "queued", "running", "waiting"
DONE, FAILED, CANCELLED = ENDED = "done", "failed", "cancelled"

TRIES = 3  # of reading the files, or one bag, where that ends the process each time
MOST_DEATHS = 60
KEPT_PROBLEMS = 1000  # of each kind, so that duplicates crowd out no unreadable file


class Problem(msgspec.Struct):
    kind: str
    name: str | None
    parts: list[str | dict[str, str | None]]
    """Runs of text, and between them the options that the message points to."""


class Slice(msgspec.Struct):
    start: int
    stop: int
    deaths: int = 0


class ImportState(msgspec.Struct):
    id: str
    session_uid: str
    session_id: str
    created_at: int
    name: str
    files: int
    pack: Pack
    options: dict[str, Any]
    round: int = 0
    """Rises when the options are changed, which ends all work for the earlier ones."""
    changed_at: int = 0
    status: str = QUEUED

    # What reading the files has shown:
    understood: dict[str, Any] | None = None
    columns: dict[str, Any] | None = None
    tables: list[str] = []
    preview: dict[str, Any] | None = None
    total: int | None = None
    shared: dict[str, Any] | None = None
    """If several workers are worth it: what each needs in order to read the files as the first did."""

    hands: dict[str, Slice | None] = {}
    """By worker."""
    given_out: int = 0
    given_back: list[Slice] = []
    deaths: int = 0

    done: int = 0
    readable: int = 0
    added: int = 0
    unchanged: int = 0
    labeled: int = 0
    problem_counts: dict[str, int] = {}
    new_problems: list[Problem] = []
    """On their way to a list of their own."""

    @property
    def is_active(self) -> bool:
        return self.status in (QUEUED, RUNNING)

    @property
    def preview_uid(self) -> str:
        return f"{self.id}-{self.round}"

    def start_over(self, options: dict[str, Any]) -> None:
        """After a preview, which has stored no bags."""
        self.options, self.round, self.status = options, self.round + 1, QUEUED
        self.understood = self.columns = self.preview = self.total = None
        self.hands, self.deaths, self.problem_counts = {}, 0, {}

    def wants(self, worker: str) -> bool:
        has_spare = self.shared is not None and (self.given_back or self.given_out < (self.total or 0))
        return self.is_active and worker not in self.hands and bool(has_spare or not self.hands)

    def is_held_by(self, worker: str, round: int) -> bool:
        return self.is_active and self.round == round and worker in self.hands

    def join(self, worker: str) -> bool:
        if joins := self.wants(worker):
            self.status, self.hands[worker] = RUNNING, None
        return joins

    def take(self, worker: str, size: int) -> Slice | None:
        """A fair share of what is left at most, so that the workers finish together, but never a crumb."""
        left = (self.total or 0) - self.given_out
        if self.given_back:
            self.hands[worker] = self.given_back.pop(0)
        elif left:
            size = min(size, left, max(1, size // 8, left // len(self.hands)))
            self.hands[worker] = Slice(self.given_out, self.given_out + size)
            self.given_out += size
        return self.hands[worker]

    def is_turn_of(self, taken: Slice) -> bool:
        """Bags go into the pool in their order, however many workers there are."""
        return not any(other and other.start < taken.start for other in self.hands.values())

    def finish(self, worker: str, counts: dict[str, int], problems: list[Problem]) -> None:
        taken, self.hands[worker] = self.hands[worker], None
        assert taken is not None
        for name, count in counts.items():
            setattr(self, name, getattr(self, name) + count)
        self.report(problems)
        self.done += taken.stop - taken.start
        if self.done == self.total and self.readable:
            self.status = DONE
        elif self.done == self.total:
            self.fail(["None of the bags can be read."])

    def leave(self, worker: str, *, died: bool) -> None:
        """A slice that ends its process is halved, until the one bag that does so can be left out."""
        if worker not in self.hands:
            return
        taken = self.hands.pop(worker)
        self.deaths += died
        if taken and died and taken.stop - taken.start > 1:
            middle = (taken.start + taken.stop) // 2
            self.given_back += [Slice(taken.start, middle), Slice(middle, taken.stop)]
        elif taken:
            self.given_back.append(Slice(taken.start, taken.stop, taken.deaths + died))
        self.given_back.sort(key=lambda each: each.start)
        if self.is_active and self.deaths >= (TRIES if self.total is None else MOST_DEATHS):
            self.fail(
                [f"Reading the files ended its process {self.deaths} times. They may need more memory."]
            )

    def report(self, problems: list[Problem]) -> None:
        for problem in problems:
            self.problem_counts[problem.kind] = self.problem_counts.get(problem.kind, 0) + 1
            if self.problem_counts[problem.kind] <= KEPT_PROBLEMS:
                self.new_problems.append(problem)

    def fail(self, parts: list[Any]) -> None:
        """In a preview this is a question, which other options may answer."""
        self.status = WAITING if self.options.get("preview") else FAILED
        self.report([Problem("error", None, parts)])
