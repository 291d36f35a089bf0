"""The Label Studio project that belongs to a session."""

from typing import Any

from nextbag.bag import Media
from nextbag.label_studio.api import LabelStudio
from nextbag.label_studio.config import labeling_config, media_value, task_for, viewers_in, with_viewer
from nextbag.media import MediaInfo
from nextbag.replies import Query, Status

TITLE_CHARACTERS = 50


class Project:
    """Found by a mark in its description, or created."""

    def __init__(self, studio: LabelStudio, status: Status) -> None:
        self._studio, self.status = studio, status
        mark = f"[nextbag {status.id} {status.created_at:%Y%m%dT%H%M%S.%f}]"
        marked = (project for project in studio.projects() if mark in (project["description"] or ""))
        found: dict[str, Any] | None = min(marked, key=lambda project: project["id"], default=None)
        found = found or studio.create_project(
            title=f"Nextbag: {status.id}"[:TITLE_CHARACTERS],
            description=f"Fed by Nextbag, which finds this project by the mark {mark}",
            label_config=labeling_config(status),
        )
        self.id: int = found["id"]
        self.created_at: str = found["created_at"]
        self._viewers = viewers_in(found["label_config"])

    def add_task(self, query: Query, media: Media | MediaInfo | None) -> None:
        shown = {}
        if media:
            kind = media.content_type.partition("/")[0]
            self._ensure_viewer(kind)
            shown[kind] = media.url if isinstance(media, MediaInfo) else media_value(media)
        self._studio.import_task(
            self.id, task_for(self.status, query, dict.fromkeys(self._viewers, "") | shown)
        )

    def _ensure_viewer(self, kind: str) -> None:
        """The config gains a viewer with the first bag that needs it, and keeps what people have added."""
        if kind in self._viewers:
            return
        config = self._studio.labeling_config(self.id)
        if kind not in viewers_in(config):
            config = with_viewer(config, kind, self.status)
            self._studio.update_project(self.id, label_config=config)
        self._viewers = viewers_in(config)
