"""A session as a Label Studio project: its labeling config, its tasks, and their results as labels."""

import base64
import itertools
import re
from collections import Counter
from dataclasses import dataclass
from html import escape
from typing import Any, Self
from xml.etree import ElementTree

from nextbag.bag import Media
from nextbag.display import shown_meta, viewer_link
from nextbag.errors import InputError
from nextbag.label_studio.api import LabelStudio
from nextbag.readers.rows import cell_text
from nextbag.replies import Query, ShownLabel, Status
from nextbag.session import Session

SAMPLED_BAGS = 1000
TITLE_CHARACTERS = 50

_MEDIA_TAGS = {
    "image": ("Image", {"zoomControl": "true", "maxHeight": "65vh"}),
    "audio": ("Audio", {}),
    "text": ("Text", {"valueType": "text"}),
}
# Label Studio's viewers show an error in place of a missing file: one clear pixel, and one silent sample.
_BLANK = {
    "image": "data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7",
    "audio": "data:audio/wav;base64,UklGRiYAAABXQVZFZm10IBAAAAABAAEAQB8AAIA+AAACABAAZGF0YQIAAAAAAA==",
    "text": " ",
}


@dataclass(frozen=True)
class Project:
    id: int
    created_at: str
    media_kind: str | None
    """The kind that has a viewer of its own. Any other is shown among the bag's details."""
    status: Status

    @classmethod
    def of(cls, session: Session, studio: LabelStudio) -> Self:
        """Finds the session's project by a mark in its description, or creates it."""
        status = session.status()
        mark = f"[nextbag {status.id} {status.created_at:%Y%m%dT%H%M%S.%f}]"

        def find() -> dict[str, Any] | None:
            marked = (project for project in studio.projects() if mark in (project["description"] or ""))
            return min(marked, key=lambda project: project["id"], default=None)

        while (found := find()) is None:
            if not status.counts.bags:
                raise InputError(f"The session {status.id} has no bags yet. Import some first.")
            studio.create_project(
                title=f"Nextbag: {status.id}"[:TITLE_CHARACTERS],
                description=f"Fed by Nextbag, which finds this project by the mark {mark}",
                label_config=labeling_config(status, _usual_media_kind(session)),
                show_collab_predictions=False,
            )
        kind = next((kind for kind in _MEDIA_TAGS if f"${kind}" in found["label_config"]), None)
        return cls(found["id"], found["created_at"], kind, status)

    def task(self, query: Query, media: Media | None) -> dict[str, Any]:
        """Media travel inside the task, so that neither server nor browser has to fetch anything."""
        details = [f"<b>{escape(query.bag_id)}</b>"]
        details += [f"{escape(key)}: {escape(cell_text(value))}" for key, value in shown_meta(query).items()]
        if link := viewer_link(self.status, query):
            details.append(f'<a href="{escape(link)}" target="_blank" rel="noopener">Open in the viewer</a>')
        data = {"bag_id": query.bag_id}
        if self.media_kind:
            data[self.media_kind] = _BLANK[self.media_kind]
        if media and _kind(media.content_type) == self.media_kind:
            data[self.media_kind] = _content(media)
        elif media:
            details.append(_as_html(media))
        return {"data": data | {"details": "<br>".join(details)}, "meta": {"bag_id": query.bag_id}}

    def label(self, result: list[dict[str, Any]]) -> ShownLabel:
        """None if the result is no label of this session."""
        classes = _choices(self.status)
        parts = (part for part in result if part.get("from_name") == "label")
        chosen = {choice for part in parts for choice in part.get("value", {}).get("choices", ())}
        names = [name for choice, name in classes.items() if choice in chosen]
        if len(names) < len(chosen):
            return None
        return names if self.status.multi_label else names[0] if len(names) == 1 else None


def labeling_config(status: Status, media_kind: str | None) -> str:
    view = ElementTree.Element("View")
    if media_kind:
        tag, attributes = _MEDIA_TAGS[media_kind]
        ElementTree.SubElement(view, tag, attributes, name=media_kind, value=f"${media_kind}")
    ElementTree.SubElement(
        view, "HyperText", name="details", value="$details", inline="true", clickableLinks="true"
    )
    if status.multi_label:
        ElementTree.SubElement(view, "Header", value="Choose every class that applies, or none.", size="5")
    choices = ElementTree.SubElement(
        view,
        "Choices",
        name="label",
        toName=media_kind or "details",
        choice="multiple" if status.multi_label else "single-radio",
        required="false" if status.multi_label else "true",
        showInline="true",
    )
    for choice in _choices(status):
        ElementTree.SubElement(choices, "Choice", value=choice)
    ElementTree.indent(view)
    return ElementTree.tostring(view, encoding="unicode")


def _choices(status: Status) -> dict[str, str]:
    """Each class by the text of its choice. In a config, `$x` would stand for the task's field x."""
    choices: dict[str, str] = {}
    for name in status.classes:
        choice = re.sub(r"[\s\x00-\x1f]+", " ", name).strip().replace("$", "\N{FULLWIDTH DOLLAR SIGN}")
        while not choice or choice in choices:
            choice += "*"
        choices[choice] = name
    return choices


def _kind(content_type: str) -> str:
    return content_type.partition("/")[0]


def _usual_media_kind(session: Session) -> str | None:
    bags = itertools.islice(session.bags(), SAMPLED_BAGS)
    return Counter(_kind(bag.media_type) if bag.media_type else None for bag in bags).most_common(1)[0][0]


def _content(media: Media) -> str:
    if _kind(media.content_type) == "text":
        return media.data.decode(errors="replace")
    return f"data:{media.content_type};base64,{base64.b64encode(media.data).decode()}"


def _as_html(media: Media) -> str:
    return {
        "image": '<img src="{}" style="max-width: 100%">',
        "audio": '<audio controls src="{}"></audio>',
        "text": '<p style="white-space: pre-wrap">{}</p>',
    }[_kind(media.content_type)].format(escape(_content(media)))
