import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nextbag.display import viewer_link
from nextbag.label_studio.config import label_of, labeling_config, task_for
from nextbag.label_studio.regions import marks_of
from nextbag.replies import KeyInstance
from tests.label_studio import choosing
from tests.pools import witness_pool


@pytest.fixture(scope="module")
def status_and_query(client):
    session = client.create_session(model="nsk", viewer_url="https://viewer.example/?bag={bag_id}")
    session.add_bags(witness_pool(bags=2)[0])
    return session.status(), session.next_query().queries[0]


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.text("aA3 ()$<&\"'\n\x07é", min_size=1, max_size=5), min_size=2, max_size=6, unique=True))
def test_every_class_has_a_choice_that_leads_back_to_it(status_and_query, classes):
    status = replace(status_and_query[0], classes=classes)
    config = ElementTree.fromstring(labeling_config(status))
    choices = [choice.get("value") for choice in config.iter("Choice")]
    assert all(re.fullmatch(r"(?!\$)(?!.*\$\w).+", choice) for choice in choices)
    assert [label_of(status, choosing(choice)) for choice in choices] == classes


@pytest.mark.parametrize("result", [[], choosing(), choosing("other"), choosing("positive", "negative")])
def test_a_result_without_one_known_class_is_no_label(status_and_query, result):
    assert label_of(status_and_query[0], result) is None


def test_a_task_shows_users_text_as_text(status_and_query):
    status, query = status_and_query
    query = replace(query, bag_id='"><script>', meta={"<i>": "<u>"})
    data = task_for(status, query, {})["data"]
    assert not any(tag in data["details"] for tag in ("<script", "<i>", "<u>"))
    assert "&lt;i&gt;: &lt;u&gt;" in data["details"]
    assert 'href="https://viewer.example/?bag=%22%3E%3Cscript%3E"' in data["details"]


def test_a_wrong_address_is_named_as_the_cause(cli, server, session):
    result = cli("label-studio", session.id, f"--label-studio-url={server.url}", "--label-studio-token=any")
    assert result.exit_code == 1 and "Check the URL" in result.output


@pytest.mark.parametrize(
    ("viewer", "value", "place"),
    [
        ("text", {"start": 3, "end": 9}, {"span": [3, 9]}),
        ("audio", {"start": 0.5, "end": 2}, {"window": [0.5, 2]}),
        ("image", {"x": 10, "y": 20, "width": 30, "height": 40}, {"box": [0.1, 0.2, 0.4, 0.6]}),
        (
            "image",
            {"x": 50, "y": 20, "width": 10, "height": 40, "rotation": 90},
            {"box": [0.3, 0.2, 0.5, 0.4]},
        ),
        ("image", {"points": [[10, 50], [30, 20], [40, 60]]}, {"box": [0.1, 0.2, 0.4, 0.6]}),
    ],
)
def test_a_region_is_a_mark(status_and_query, viewer, value, place):
    region = {"to_name": viewer, "type": "labels", "value": value | {"labels": ["positive"]}}
    region |= {"original_width": 200, "original_height": 100}
    [(kind, numbers)] = place.items()
    marks = marks_of(status_and_query[0], [*choosing("positive"), region])
    assert marks == [{kind: pytest.approx(numbers), "label": "positive"}]


@pytest.mark.parametrize(("reason", "position"), [("margin", "3/512,1024/1.5-/"), ("audit", "/,/-/")])
def test_a_viewers_link_carries_the_key_instances_position(status_and_query, reason, position):
    status, query = status_and_query
    key = KeyInstance(index=3, score=0.9, meta={"coords": [512, 1024], "window": [1.5, "#"], "page": None})
    status = replace(
        status, viewer_url="https://viewer.example/{instance}/{x},{y}/{start}-{end}/{page}{other}"
    )
    link = viewer_link(status, replace(query, key_instances=[key], reason=reason))
    assert link == f"https://viewer.example/{position}{{other}}"
