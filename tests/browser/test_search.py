"""Describing a class, and finding bags by words and by example."""

import pytest
from playwright.sync_api import expect

from nextbag.importing import import_data
from tests.browser.chromium import button, go_to, press, shown_bag
from tests.browser.displays import standing
from tests.browser.sessions import sentences_session, with_model, write_documents

pytestmark = pytest.mark.browser

OWLS = ["bag-000", "bag-003", "bag-006", "bag-009"]


def search(page, words):
    page.get_by_label("Words to search for").fill(words)
    page.keyboard.press("Enter")


def test_an_annotator_is_offered_search_first_and_labels_on_the_spot(visit, client):
    session = sentences_session(client)
    page = visit(session.link(client.issue_token("annotator-2", session=session.id).token))
    press(page, "f")
    search(page, "owl")
    expect(page.locator(".gallery .open")).to_have_text(OWLS)
    expect(page.locator(".gallery .best")).to_have_text(["Owl hoots"] * 4)
    for bag_id, is_pressed in [("bag-000", "true"), ("bag-003", "true"), ("bag-003", "false")]:
        label = button(page.get_by_role("group", name=f"Label {bag_id}"), "positive")
        label.click()
        expect(label).to_have_attribute("aria-pressed", is_pressed)

    button(page, "bag-006").click()
    expect(button(page.get_by_role("dialog"), "positive")).to_be_enabled()
    page.keyboard.type("k2")
    page.get_by_label("Only unlabeled bags").check()
    expect(page.locator(".gallery .open")).to_have_text(["bag-003", "bag-009"])
    assert standing(session) == [(each, "positive", "annotator-2") for each in ("bag-000", "bag-006")]
    assert [mark.instance for mark in session.bag("bag-006").marks] == [2]
    go_to(page, "Label")
    shown_bag(page)
    expect(page.locator(".banner")).to_be_empty()


def test_more_like_a_marked_instance_shows_an_annotator_no_guess(visit, client):
    session = with_model(sentences_session(client, strategy="most_positive"))
    page = visit(session.link(client.issue_token("annotator-2", session=session.id).token))
    example = press(page, "k")
    page.keyboard.press("l")
    expect(page.get_by_text(f"Like instance 2 of {example}")).to_be_visible()
    page.go_back()
    assert shown_bag(page) == example
    expect(page.locator(".stage .why")).to_have_text("Owl hoots")
    page.go_forward()
    page.reload()
    cards = page.locator(".gallery .open")
    expect(cards).to_have_count(11)
    assert {example, *cards.all_text_contents()[:3]} == set(OWLS)
    expect(page.locator(".quick [aria-pressed=true]")).to_have_count(0)
    cards.first.click()
    expect(page.get_by_role("dialog")).to_contain_text("No label yet.")
    expect(page.get_by_role("dialog")).not_to_contain_text("guess")


def test_documents_are_described_and_searched_by_a_file(visit, client, tmp_path):
    session = import_data(client, "described-on-the-page", write_documents(tmp_path / "notes")).session
    page = visit(session.link(), "annotator-1")
    page.get_by_role("link", name="Describe it").click()
    card = page.locator(".card", has=page.get_by_role("heading", name="Descriptions"))
    card.get_by_label("positive").fill("owls that hoot")
    button(card, "Save").click()
    expect(card).to_contain_text("Saved.")
    go_to(page, "Label")
    assert press(page, "h").startswith("owl")
    expect(page.get_by_text("it fits the description")).to_be_visible()

    go_to(page, "Search")
    chooser = page.get_by_label("Search by a file")
    chooser.set_input_files({"name": "a.png", "mimeType": "image/png", "buffer": b"no picture"})
    expect(page.locator("main .problem")).to_be_visible()
    chooser.set_input_files({"name": "a.txt", "mimeType": "text/plain", "buffer": b"The owls hoot at night."})
    expect(page.locator(".gallery .open").first).to_contain_text("owl")
