"""A tool that follows the feed hears of every write once, and of new models."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from nextbag import InvalidRequest


def writes(session, limit):
    cursor, seen = None, []
    while (page := session.events(cursor, limit=limit)).next_cursor != cursor:
        cursor, seen = page.next_cursor, seen + [event for event in page if event.kind != "model"]
    return seen


@pytest.mark.parametrize("limit", [1, 100])
def test_every_write_is_told_once_and_in_order(session, limit):
    session.update(answers_per_bag=2)
    session.answer("bag-000", "positive", marks=[0])
    session.update(answers_per_bag=1)
    session.undo(session.answer("bag-001", "negative"))
    size = session.start_audit(10)
    session.answer("bag-002", "negative")
    session.delete_bag("bag-002")
    told = writes(session, limit)
    assert [(event.kind, event.bag_id or event.bags, event.label) for event in told] == [
        ("settings", None, None),
        ("bags", 60, None),
        ("settings", None, None),
        ("answer", "bag-000", None),
        ("settings", None, None),
        ("settle", "bag-000", "positive"),
        ("answer", "bag-001", "negative"),
        ("undo", "bag-001", None),
        ("audit", size, None),
        ("delete", None, None),
    ]
    assert [told[3].answer, told[7].answer] == list(session.history())


def test_a_long_poll_ends_with_the_answer_and_then_its_model(session):
    session.next_query()
    cursor = session.events().next_cursor
    assert session.events(cursor, wait=0.01).events == []
    with ThreadPoolExecutor() as beside:
        polling = beside.submit(session.events, cursor, wait=250)
        answer = session.answer("bag-000", "positive")
        page = polling.result()
    assert page.events[0].answer == answer
    last = [*page, *(() if page.events[-1].kind == "model" else session.events(page.next_cursor, wait=250))][
        -1
    ]
    assert (last.kind, last.version) == ("model", answer.id)


def test_a_cursor_from_elsewhere_is_refused(session):
    with pytest.raises(InvalidRequest, match="past the session's last event"):
        session.events("999-0")


def test_the_command_prints_json_lines(cli, session):
    kinds = [json.loads(line)["kind"] for line in cli("events", session.id).stdout.splitlines()]
    assert kinds[:2] == ["settings", "bags"]
