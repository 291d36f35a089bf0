"""Connects one session to one Label Studio project. It polls, and stores nothing of its own."""

import itertools
import logging
import threading
import time
from contextlib import AbstractContextManager
from datetime import datetime, timedelta

import platformdirs
from filelock import FileLock, Timeout

from nextbag.errors import NextbagError, Unavailable
from nextbag.label_studio.answers import Answers
from nextbag.label_studio.api import PAGE_SIZE, LabelStudio, Task
from nextbag.label_studio.feed import Feed
from nextbag.label_studio.project import Project
from nextbag.session import Session

POLL_SECONDS = 0.5
OUTAGE_PAUSE_SECONDS = 2.0
CHECK_SECONDS = 15.0
COMMIT_DELAY = timedelta(seconds=5)  # a change can become visible after one that was stamped later

log = logging.getLogger(__name__)


class Connector:
    """Creates the session's project if it is missing. `annotators` defaults to the number of users."""

    def __init__(self, session: Session, studio: LabelStudio, *, annotators: int | None = None) -> None:
        self._session, self._studio, self._annotators = session, studio, annotators
        status = session.status()
        folder = platformdirs.user_cache_path("nextbag", ensure_exists=True)
        self._lock = FileLock(folder / f"label-studio-{status.id}-{status.created_at.timestamp()}.lock")
        self._users = studio.users()
        with self._alone():
            self._project = Project(studio, status)
        self.project_id = self._project.id
        self.project_url = f"{studio.url}/projects/{self.project_id}/data"
        self._answers = Answers(session, self._project, self._name_of)
        self._feed = Feed(session, self._project)
        self._tasks: dict[int, Task] = {}
        self._changed_since: datetime | None = None
        self._check_at, self._checked_up_to, self._overlap = 0.0, 0, 0

    def _alone(self) -> AbstractContextManager[object]:
        """Two connectors would import every bag twice."""
        try:
            return self._lock.acquire(blocking=False)
        except Timeout:
            raise NextbagError(f"Another connector is running for the session {self._session.id}.") from None

    def run(self, stop: threading.Event | None = None) -> None:
        """Syncs until `stop` is set, waiting out any outage of either side."""
        stop, failing = stop or threading.Event(), False
        with self._alone():
            while not stop.is_set():
                try:
                    self.sync()
                except Unavailable as error:
                    if not failing:
                        log.warning("%s. Waiting for it.", str(error).rstrip(".?"))
                    failing = True
                else:
                    if failing:
                        log.info("Connected again.")
                    failing = False
                stop.wait(OUTAGE_PAUSE_SECONDS if failing else POLL_SECONDS)

    def sync(self) -> None:
        """Brings back what has changed in Label Studio, then tops up its tasks."""
        with self._alone():
            changed = list(self._studio.tasks(self.project_id, changed_since=self._changed_since))
            for task in changed:
                self._take(task)
            # Label Studio's own stamps, so that the two machines' clocks need not agree.
            if changed:
                self._changed_since = max(task.updated_at for task in changed) - COMMIT_DELAY
            if time.monotonic() >= self._check_at:
                self._check()
            open_tasks = [task for task in self._tasks.values() if task.bag_id and task.is_open]
            self._feed.top_up(open_tasks, self._annotators or len(self._users))

    def _take(self, task: Task) -> None:
        if task.bag_id and task != self._tasks.get(task.id):
            self._answers.take(task)
        self._tasks[task.id] = task

    def _check(self) -> None:
        """Looks for what polling cannot see: new users, new settings, deleted tasks and missed changes."""
        self._users = self._studio.users()
        if (overlap := self._session.status().answers_per_bag) != self._overlap:
            self._studio.update_project(self.project_id, maximum_annotations=overlap)
            self._overlap = overlap
        # One page at a time, so that a large project never holds up the feed.
        page = list(
            itertools.islice(self._studio.tasks(self.project_id, after=self._checked_up_to), PAGE_SIZE)
        )
        for task in page:
            self._take(task)
        self._checked_up_to = page[-1].id if len(page) == PAGE_SIZE else 0
        if self._studio.count_tasks(self.project_id) < len(self._tasks):
            left = {task.id for task in self._studio.tasks(self.project_id)}
            log.info("Tasks deleted in Label Studio: %d. Their answers stay.", len(self._tasks.keys() - left))
            self._tasks = {number: task for number, task in self._tasks.items() if number in left}
        self._check_at = time.monotonic() + CHECK_SECONDS

    def _name_of(self, user: int | None) -> str:
        if user not in self._users:
            self._users = self._studio.users()
        return self._users.get(user or 0, f"Label Studio user {user}")
