"""A session's labeling config, the tasks that fill it, and their results as labels."""

import base64
import re
from collections.abc import Mapping
from html import escape
from typing import Any
from xml.etree.ElementTree import Element, SubElement, fromstring, indent, tostring

from nextbag.bag import Media
from nextbag.display import shown_meta, shown_value, viewer_link
from nextbag.replies import Query, ShownLabel, Status

_VIEWERS = {
    "image": ("Image", {"zoomControl": "true", "maxHeight": "65vh"}),
    "audio": ("Audio", {}),
    "text": ("Text", {"valueType": "text"}),
}


def labeling_config(status: Status) -> str:
    view = Element("View")
    if status.multi_label:
        SubElement(view, "Header", value="Choose every class that applies, or none.", size="5")
    choices = SubElement(
        view,
        "Choices",
        name="label",
        toName="details",
        choice="multiple" if status.multi_label else "single-radio",
        required="false" if status.multi_label else "true",
        requiredMessage="Choose a class, or skip the task.",
        showInline="true",
    )
    for choice in choices_of(status):
        SubElement(choices, "Choice", value=choice)
    SubElement(view, "HyperText", name="details", value="$details", inline="true", clickableLinks="true")
    indent(view)
    return tostring(view, encoding="unicode")


def viewers_in(config: str) -> set[str]:
    return {kind for kind in _VIEWERS if f'"${kind}"' in config}


def with_viewer(config: str, kind: str, status: Status) -> str:
    """With a control for marking where in it a class shows."""
    view, (tag, attributes) = fromstring(config), _VIEWERS[kind]
    SubElement(view, "Header", value="Optional: mark where it shows.", size="6")
    control = "RectangleLabels" if kind == "image" else "Labels"
    labels = SubElement(view, control, name=f"{kind}_marks", toName=kind)
    for choice, name in choices_of(status).items():
        if status.positive_class in (None, name):
            SubElement(labels, "Label", value=choice)
    SubElement(view, tag, attributes, name=kind, value=f"${kind}")
    indent(view)
    return tostring(view, encoding="unicode")


def media_value(media: Media) -> str:
    """Media travel inside the task, so that neither Label Studio nor the browser has to reach Nextbag."""
    if media.content_type.startswith("text/"):
        return media.read().decode(errors="replace")
    # The audio player appends a parameter, which would spoil the data, to any URL whose query has no `sig`.
    query = ";query=?&sig=" if media.content_type.startswith("audio/") else ""
    return f"data:{media.content_type}{query};base64,{base64.b64encode(media.read()).decode()}"


def task_for(status: Status, query: Query, shown: Mapping[str, str]) -> dict[str, Any]:
    """`shown` has a value for each viewer."""
    details = [f"<b>{escape(query.bag_id)}</b>"]
    details += [f"{escape(key)}: {escape(shown_value(value))}" for key, value in shown_meta(query).items()]
    if link := viewer_link(status, query):
        details.append(f'<a href="{escape(link)}" target="_blank" rel="noopener">Open in the viewer</a>')
    data = {"bag_id": query.bag_id, "details": "<br>".join(details), **shown}
    return {"data": data, "meta": {"bag_id": query.bag_id}}


def label_of(status: Status, result: list[dict[str, Any]]) -> ShownLabel:
    """None if the result is no label of this session."""
    parts = (part for part in result if part.get("from_name") == "label")
    chosen = {choice for part in parts for choice in part.get("value", {}).get("choices", ())}
    names = [name for choice, name in choices_of(status).items() if choice in chosen]
    if len(names) < len(chosen):
        return None
    if status.multi_label:
        return names
    return names[0] if len(names) == 1 else None


def choices_of(status: Status) -> dict[str, str]:
    """Each class by the text of its choice. In a config, `$x` would stand for the task's field x."""
    choices: dict[str, str] = {}
    for name in status.classes:
        choice = re.sub(r"[\s\x00-\x1f]+", " ", name).strip().replace("$", "\N{WORD JOINER}$\N{WORD JOINER}")
        while not choice or choice in choices:
            choice += "*"
        choices[choice] = name
    return choices
