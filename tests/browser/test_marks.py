"""Pointing at instances, writing notes, and answering about one instance."""

import csv

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import button, give_name, go_to, press, shown_bag
from tests.browser.sessions import marks_of, sentences_session, with_model

pytestmark = pytest.mark.browser


def sentence(page, index):
    return page.locator(".stage .instance").nth(index)


def test_marks_and_a_note_go_with_the_answer_and_come_back_with_its_undo(visit, client):
    session = sentences_session(client)
    page = visit(session.link(), "annotator-1")
    bag_id = shown_bag(page)
    for index in (2, 0, 0, 1, 1, 1):
        sentence(page, index).click()
    page.keyboard.type("nsure, 2 of us\n2")
    assert shown_bag(page) != bag_id
    bag = session.bag(bag_id)
    assert (bag.label, marks_of(bag), bag.note) == (
        "positive",
        {0: "negative", 2: "positive"},
        "sure, 2 of us",
    )
    expect(page.locator(".stage :is(.why, .against)")).to_have_count(0)

    page.keyboard.press("u")
    expect(page.get_by_role("textbox", name="Note")).to_have_value("sure, 2 of us")
    assert (shown_bag(page), session.bag(bag_id).marks) == (bag_id, [])
    sentence(page, 0).click()
    page.keyboard.press("2")
    shown_bag(page)
    go_to(page, "Results", "History")
    expect(page.get_by_role("row").nth(1)).to_contain_text("Marks: instance 2: positivesure, 2 of us")


def test_the_keyboard_alone_marks_and_accepts_the_key_instance(visit, client):
    session = with_model(sentences_session(client, strategy="most_positive"))
    page = visit(session.link(client.issue_token("annotator-2", session=session.id).token))
    accepted = press(page, "k")
    page.keyboard.press("2")
    pointed = press(page, "ArrowRight")
    for key in ("ArrowRight", "Space", "2"):
        page.keyboard.press(key)
    shown_bag(page)
    assert [marks_of(session.bag(each)) for each in (accepted, pointed)] == [{2: "positive"}, {1: "positive"}]


def test_marks_made_offline_outlive_the_tab(visit, client):
    session = sentences_session(client)
    page = visit(session.link(), "annotator-1")
    bag_id, profile = shown_bag(page), page.context
    profile.set_offline(True)
    sentence(page, 1).click()
    page.keyboard.type("nwhy\n2")
    expect(page.locator("#alerts")).to_contain_text("is not saved yet")
    page.close()
    profile.set_offline(False)
    page = profile.new_page()
    page.goto(session.link())
    give_name(page, "annotator-1")
    shown_bag(page)
    assert (marks_of(session.bag(bag_id)), session.bag(bag_id).note) == ({1: "positive"}, "why")


def test_a_mark_is_of_the_class_last_ticked_and_goes_with_its_tick(visit, client):
    session = sentences_session(client, classes=["owl", "rain", "snow"], multi_label=True)
    page = visit(session.link(), "annotator-1")
    bag_id = shown_bag(page)
    sentence(page, 2).click()
    for key, indices in [("2", (0, 2)), ("3", (1,))]:
        page.keyboard.press(key)
        for index in indices:
            sentence(page, index).click()
    page.keyboard.type("3\n")
    shown_bag(page)
    bag = session.bag(bag_id)
    assert (bag.label, marks_of(bag)) == (["owl", "rain"], {0: ["rain"], 2: ["owl", "rain"]})


def test_the_key_instance_is_accepted_for_its_own_class(visit, client):
    session = sentences_session(client, classes=["rain", "owl"], multi_label=True)
    session.add_labels(
        {f"bag-{number:03}": ["rain" if number % 3 else "owl"] for number in range(12) if number != 9}
    )
    session.ranking(1, class_name="owl")
    page = visit(session.link(), "annotator-1")
    press(page, "k")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing left to label")).to_be_visible()
    assert marks_of(session.bag("bag-009")) == {2: ["owl"]}


def test_a_labeled_bag_takes_another_mark(visit, client):
    session = sentences_session(client)
    session.answer("bag-000", "positive", marks=[2], annotator="annotator-2")
    page = visit(f"{session.link()}&view=results&tab=history", "annotator-1")
    button(page, "Correct bag-000").click()
    expect(button(page, "positive")).to_be_enabled()
    expect(page.locator("dialog .why")).to_have_count(1)
    sentence(page, 0).click()
    button(page, "Save marks and note").click()
    expect(page.get_by_role("row").nth(1)).to_contain_text("instance 0")
    assert marks_of(session.bag("bag-000")) == {0: "positive", 2: "positive"}


def test_a_no_to_an_instance_leaves_its_bag_open_and_a_yes_labels_it(visit, client):
    session = sentences_session(client, bags=1, ask="instances")
    page = visit(session.link(), "annotator-1")

    def asked():
        shown_bag(page)
        [query] = session.next_query(annotator="annotator-1")
        expect(page.locator(".stage .focus")).to_have_text(sentence(page, query.instance).text_content())
        return query.instance

    first = asked()
    page.keyboard.press("1")
    assert asked() != first
    assert session.bag("bag-000").state == "open"
    page.reload()
    press(page, "u")
    shown_bag(page)
    assert session.bag("bag-000").marks == []
    page.keyboard.press("2")
    expect(page.get_by_text("Nothing left to label")).to_be_visible()
    bag = session.bag("bag-000")
    assert (bag.label, marks_of(bag)) == ("positive", {first: "positive"})


def test_the_heat_map_follows_the_bags_but_not_into_an_audit(visit, client):
    session = with_model(sentences_session(client))
    page = visit(session.link(client.issue_token("annotator-2", session=session.id).token))
    press(page, "t")
    expect(page.locator(".stage .legend")).to_be_visible()
    press(page, "s")
    shown_bag(page)
    session.start_audit(1)
    expect(page.locator(".stage .legend")).to_be_visible()
    press(page, "s")
    expect(page.locator(".banner")).to_contain_text("Audit")
    press(page, "k")
    expect(page.locator(".stage :is(.legend, .why)")).to_have_count(0)


def test_instance_scores_are_downloaded(visit, client):
    page = visit(f"{with_model(sentences_session(client)).link()}&view=results", "annotator-1")
    button(page, "Instance scores").click()
    with page.expect_download() as download:
        button(page, "Download").click()
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert len([float(row["model_score"]) for row in rows]) == 36
