"""Keeps a session's answers equal to a project's annotations.

Each answer's ref names the annotation that it came from, so the session's history is all the memory needed.
"""

import logging
import re
import zlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from nextbag.errors import InvalidRequest, NotFound
from nextbag.label_studio.api import Annotation, Task
from nextbag.label_studio.config import label_of
from nextbag.label_studio.project import Project
from nextbag.label_studio.regions import marks_of
from nextbag.replies import Answer
from nextbag.session import Session
from nextbag.transport import given, to_json

log = logging.getLogger(__name__)


class Answers:
    def __init__(self, session: Session, project: Project, name_of: Callable[[int | None], str]) -> None:
        self._session, self._project, self._name_of = session, project, name_of
        # Ids start again from 1 in a new Label Studio, so the project is known by its time of creation.
        self._prefix = f"label-studio/{project.created_at}/"
        self._sent: dict[int, list[tuple[int, Answer]]] = defaultdict(list)
        """By task, oldest first: an annotation's id, and the answer that one version of it became."""
        for answer in session.history():
            if answer.ref and answer.ref.startswith(self._prefix):
                task, annotation, _ = answer.ref.removeprefix(self._prefix).split("/")
                self._sent[int(task)].append((int(annotation), answer))

    def take(self, task: Task) -> None:
        """Safe to repeat, and to interrupt at any point."""
        try:
            self._undo_deleted(
                task, {annotation.id: self._send(task, annotation) for annotation in task.annotations}
            )
        except NotFound:
            self._session.status()  # raises if it is the session that is gone
            log.warning("Task %d is ignored: the session has no bag %r.", task.id, task.bag_id)

    def _send(self, task: Task, annotation: Annotation) -> Answer:
        label = None if annotation.skipped else label_of(self._project.status, annotation.result)
        earlier = [answer for source, answer in self._sent[task.id] if source == annotation.id]
        marks = [] if label is None else marks_of(self._project.status, annotation.result)
        regions = f"#{zlib.crc32(to_json(marks)):08x}" if marks else ""
        regions_before = "".join((earlier[-1].ref or "").partition("#")[1:]) if earlier else ""
        # Saving an annotation as it was must not overrule a correction made since in Nextbag.
        if earlier and (earlier[-1].label, regions_before) == (label, regions):
            return earlier[-1]
        if label is None and not annotation.skipped:
            log.warning("The annotation on task %d holds no label of this session: a skip.", task.id)
        ref = f"{self._prefix}{task.id}/{annotation.id}/{annotation.updated_at.isoformat()}{regions}"
        said = given(
            bag_id=task.bag_id,
            label=label,
            skip=label is None,
            annotator=self._name_of(annotation.user),
            ref=ref,
        )
        # An answer that only repeats an earlier one comes back with that one's ref.
        answer = replace(self._answer(said, marks if regions or regions_before else None), ref=ref)
        self._sent[task.id].append((annotation.id, answer))
        log.info("%r: %s, by %r", answer.bag_id, "skipped" if answer.skip else repr(label), answer.annotator)
        return answer

    def _answer(self, said: dict[str, Any], marks: list[dict[str, Any]] | None) -> Answer:
        """A region that makes no mark must not cost the label."""
        while True:
            try:
                return self._session.answer_many([said | given(marks=marks)])[0]
            except InvalidRequest as error:
                at_fault = re.search(r"marks(?:\[(\d+)\])?", error.faults[0]["field"] if error.faults else "")
                if not (marks and at_fault):
                    raise
                log.warning("A region is left out. %s", error)
                del marks[int(at_fault[1] or -1)]

    def _undo_deleted(self, task: Task, current: dict[int, Answer]) -> None:
        """Every version of a deleted annotation is undone, or the one before its last edit would stand."""
        # Two annotations that say the same are one answer to Nextbag.
        needed = {answer.id for answer in current.values()}
        sent = self._sent[task.id]
        for position, (source, answer) in enumerate(sent):
            lives_on = source in current and current[source].skip == answer.skip
            if not (lives_on or answer.undone or answer.id in needed):
                sent[position] = source, self._session.undo(answer)
                log.info("%r: undid the answer by %r", answer.bag_id, answer.annotator)
