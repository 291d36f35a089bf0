"""Keeps a project stocked with the bags that the model wants next, and with no others."""

import logging
import time
from collections import Counter
from collections.abc import Collection

from nextbag import limits
from nextbag.bag import Media
from nextbag.label_studio.api import Task
from nextbag.label_studio.project import Project
from nextbag.media import MediaInfo
from nextbag.replies import Query
from nextbag.session import Session

LEASE_HOLDER = "label-studio"
LEASE_SECONDS = 7 * 24 * 3600  # tasks can still be answered while the connector is down
RENEW_SECONDS = 3600
TASKS_PER_ANNOTATOR = 2  # the one on the screen, and the one that the page asks for right after a submit
IN_DOUBT_SECONDS = 10.0
IDLE_SECONDS = 3.0
WAIT_SECONDS = 2.0  # for the model; a longer wait would leave annotators without tasks

log = logging.getLogger(__name__)


class Feed:
    def __init__(self, session: Session, project: Project) -> None:
        self._session, self._project = session, project
        self._missing_since: dict[str, float] = {}
        self._renew_at = self._ask_at = 0.0
        self._status = "ok"

    def top_up(self, open_tasks: Collection[Task], annotators: int) -> None:
        # Nobody is offered a task that they have answered or skipped, so count for who has the fewest left.
        seen = Counter(user for task in open_tasks for user in {each.user for each in task.annotations})
        wanted = TASKS_PER_ANNOTATOR * annotators - len(open_tasks) + max(seen.values(), default=0)
        now = time.monotonic()
        if now < self._ask_at or (wanted <= 0 and now < self._renew_at):
            return

        leases = self._session.renew(annotator=LEASE_HOLDER, lease_seconds=LEASE_SECONDS)
        self._renew_at = now + RENEW_SECONDS
        held, offered = {lease.bag_id for lease in leases}, {task.bag_id for task in open_tasks}
        # A held bag with no task may be in an import whose reply was lost and which is still under way.
        self._missing_since = {bag_id: self._missing_since.get(bag_id, now) for bag_id in held - offered}
        in_doubt = {bag_id for bag_id, since in self._missing_since.items() if now - since < IN_DOUBT_SECONDS}
        if wanted > 0:
            self._import(wanted, len(held & offered) + len(in_doubt), passed_over=offered | in_doubt)

    def _media(self, query: Query) -> Media | MediaInfo | None:
        """A long recording would swamp a task, so the player streams it from Nextbag."""
        if (query.media_type or "").startswith("audio/"):
            info = self._session.media_info(query.bag_id)
            if info.size > limits.MEDIA_BYTES:
                return info
        return self._session.media(query.bag_id) if query.media_type else None

    def _import(self, wanted: int, held: int, passed_over: Collection[str | None]) -> None:
        """The service lists the bags that are already held first, so it is asked for those and more."""
        reply = self._session.next_query(
            min(held + wanted, limits.QUERIES_PER_CALL),
            annotator=LEASE_HOLDER,
            wait=WAIT_SECONDS,
            lease_seconds=LEASE_SECONDS,
        )
        queries = [query for query in reply if query.bag_id not in passed_over][:wanted]
        for query in queries:
            media = self._media(query)
            self._missing_since.pop(query.bag_id, None)  # if this import fails, the bag is in doubt afresh
            self._project.add_task(query, media)
        if not queries:
            self._ask_at = time.monotonic() + IDLE_SECONDS
        if reply.status not in ("ok", self._status):
            log.info(
                "No more bags to offer: %s. Edits are still brought back.", reply.status.replace("_", " ")
            )
        self._status = reply.status
