"""Picking among many classes, on any screen and any keyboard."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from nextbag import Media
from tests.browser.chromium import button, press, shown_bag
from tests.browser.displays import picture, silence, standing
from tests.browser.sessions import session_with
from tests.pools import witness_pool

pytestmark = pytest.mark.browser

BIRDS = [
    "cuckoo",
    "dunnock",
    *(f"warbler {letter}{other}" for letter in "ab" for other in "abcdefghijklmnopqrs"),
]


def with_media(client, media, **settings):
    session = client.create_session(model="nsk", **settings)
    session.add_bags(replace(bag, media=media) for bag in witness_pool(4)[0])
    return session


def labels(page, session):
    shown_bag(page)
    return [label for _, label, _ in standing(session)]


def test_the_bag_and_every_button_fit_any_screen(visit, client):
    page = visit(with_media(client, picture(), classes=BIRDS, multi_label=True).link(), "annotator-1")
    press(page, "/")
    page.keyboard.type("warbler bs\n")
    for width, height, share in [(375, 553, 0.3), (360, 640, 0.3), (640, 360, 0.3), (1366, 650, 0.5)]:
        page.set_viewport_size({"width": width, "height": height})
        for name in ("Save", "Skip", "Undo", "Untick warbler bs"):
            expect(button(page, name)).to_be_in_viewport(ratio=1)
        button(page, "Save").click(trial=True)
        stage = page.locator(".stage").bounding_box()
        assert stage["width"] * stage["height"] > share * width * height


def test_the_finder_keeps_the_keys_and_never_unticks(visit, client):
    session = session_with(client, 6, classes=BIRDS, multi_label=True)
    page = visit(session.link(), "annotator-1")
    press(page, "Enter")
    press(page, "/")
    page.keyboard.type("cuck\ndunn\ncuckoo\nwarbler b")
    for key in ("ArrowDown", "ArrowDown", "ArrowUp", "Enter", "d"):
        page.keyboard.press(key)
    button(page, "Save").click()
    assert labels(page, session) == [[], ["cuckoo", "dunnock", "warbler bb"]]
    expect(page.locator(".class:visible")).to_have_count(len(BIRDS))

    press(page, "/")
    for key in ("x", "Escape", "2", "Enter"):
        page.keyboard.press(key)
    assert labels(page, session)[-1] == ["dunnock"]


@pytest.mark.parametrize(
    ("classes", "keys"),
    [
        (["0", "1", "2", "3", "4"], "01234"),
        (["grade 3", "grade 4", "benign"], "34a"),
        (["10", "20"], "ab"),
        (["no 9", "has a 9"], "12"),
    ],
)
def test_a_digit_gives_the_class_of_that_number(visit, client, classes, keys):
    session = session_with(client, 6, classes=classes)
    page = visit(session.link(), "annotator-1")
    for key in keys:
        press(page, key)
    assert labels(page, session) == classes


def test_keys_work_on_french_and_russian_layouts(page, session):
    for key, code in [("\u00e9", "Digit2"), ("\u044b", "KeyS")]:
        shown_bag(page)
        page.dispatch_event("body", "keydown", {"key": key, "code": code})
    assert labels(page, session) == ["positive", None]


def test_keys_work_after_a_click_on_the_player(visit, client):
    session = with_media(client, silence(5))
    page = visit(session.link(), "annotator-1")
    shown_bag(page)
    page.locator(".stage audio").click(position={"x": 25, "y": 27})
    page.keyboard.press("2")
    assert labels(page, session) == ["positive"]


def test_page_down_scrolls_a_long_text(visit, client):
    page = visit(with_media(client, Media("text/plain", b"A line.\n" * 300)).link(), "annotator-1")
    press(page, "PageDown")
    expect(page.locator(".stage .text")).not_to_have_js_property("scrollTop", 0)
