"""The progress and results views."""

import csv

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import button, go_to
from tests.browser.displays import standing
from tests.pools import label_queries
from tests.servers import wait_for

pytestmark = pytest.mark.browser


def set_label(page, name):
    button(page.get_by_role("dialog"), name).click()


def test_progress_follows_the_labels(page, session, truth):
    go_to(page, "Progress")
    expect(page.get_by_text("the model needs examples of two classes")).to_be_visible()
    label_queries(session, truth, 30, "annotator-2")
    progress = session.progress()
    expect(page.get_by_role("row", name="annotator-2 30 0")).to_be_visible()
    expect(page.get_by_text(progress.stopping.advice)).to_be_visible()
    latest = progress.history[-1]
    captions = [f"Cross-validated AUC {latest.cross_validated_auc:.2f}", f"Stability {latest.stability:.2f}"]
    expect(page.locator("figcaption")).to_have_text(captions)

    button(page, "Audit about 100 bags").click()
    expect(button(page, "Skip")).to_be_enabled()
    assert session.progress().audit.size > 0


def test_failed_training_is_shown_with_its_cause(page, session):
    def fail(route):
        route.fulfill(json=route.fetch().json() | {"training_error": "The disk is full."})

    expect(button(page, "Skip")).to_be_enabled()
    page.route(f"**/sessions/{session.id}?*", fail)
    go_to(page, "Progress")
    expect(page.get_by_role("heading", name="Training failed")).to_be_visible()
    expect(page.get_by_text("The disk is full.")).to_be_visible()
    page.unroute_all(behavior="wait")


def test_the_gallery_pages_through_the_ranking(page, session, truth):
    label_queries(session, truth, 12)
    ranked = [bag.bag_id for bag in session.ranking(labeled=False)]
    go_to(page, "Results")
    cards = page.locator(".gallery button")
    expect(cards).to_have_text(ranked[:24])
    button(page, "Next").click()
    expect(cards).to_have_text(ranked[24:])
    expect(button(page, "Next")).to_be_disabled()
    button(page, "Previous").click()
    expect(cards).to_have_text(ranked[:24])

    page.get_by_label("Best for").select_option("negative")
    page.get_by_label("Among").select_option("Labeled")
    expect(cards).to_have_text([bag.bag_id for bag in session.ranking(class_name="negative", labeled=True)])


def test_the_history_corrects_and_undoes(page, session):
    session.answer("bag-000", "negative", annotator="annotator-2")
    go_to(page, "Results", "History")
    button(page, "Correct bag-000").click()
    set_label(page, "positive")
    expect(page.get_by_role("row").nth(1)).to_contain_text("positive correction")
    assert session.bag("bag-000").label == "positive"

    button(page, "Undo bag-000").first.click()
    expect(page.get_by_role("row").nth(1)).to_contain_text("undone")
    assert standing(session) == [("bag-000", "negative", "annotator-2")]


def test_a_tie_is_settled_in_the_review_queue(page, session):
    session.update(answers_per_bag=2)
    session.answer("bag-000", "negative", annotator="annotator-2")
    session.answer("bag-000", "positive", annotator="annotator-3")
    go_to(page, "Results", "Review")
    expect(page.get_by_text("annotator-3: positive")).to_be_visible()
    button(page, "bag-000").click()
    expect(button(page, "positive")).to_be_enabled()
    page.keyboard.press("2")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert session.bag("bag-000").label == "positive"


def test_a_doubted_label_is_corrected(page, session, truth):
    wrong = truth | {"bag-006": "negative"}
    session.answer_many([{"bag_id": bag_id, "label": label} for bag_id, label in wrong.items()])
    doubted = [bag.bag_id for bag in session.doubts(24)]
    go_to(page, "Results", "Doubts")
    expect(page.locator(".gallery button")).to_have_text(doubted)
    button(page, "bag-006").click()
    set_label(page, "positive")
    expect(button(page, "bag-006")).to_have_count(0)
    wait_for(lambda: session.bag("bag-006").label == "positive")


def test_exports_are_saved_as_files(page, session, truth):
    label_queries(session, truth, 8)
    go_to(page, "Results")
    names = []
    for title in ("Model", "Parquet", "JSON Lines", "CSV"):
        with page.expect_download() as download:
            button(page, title).click()
        names.append(download.value.suggested_filename.removeprefix(session.id))
    assert names == ["-model.npz", ".parquet", ".jsonl", ".csv"]
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [row["bag_id"] for row in rows] == list(truth)
