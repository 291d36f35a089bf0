"""The progress and results views."""

import csv
import re

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import button, confirm, go_to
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
    expect(page.locator("figcaption")).to_have_text([f"Found {progress.recall.found}", *captions])

    button(page, "Start an audit").click()
    expect(button(page, "Skip")).to_be_enabled()
    assert session.progress().audit.size == 15


def test_an_audit_is_cancelled_or_ended_after_a_question(page, session, truth):
    session.update(answers_per_bag=2)
    go_to(page, "Progress")
    session.start_audit(4)
    expect(page.get_by_text("the audit comes first")).to_be_visible()
    confirm(page, "Cancel the audit")
    expect(button(page, "Start an audit")).to_be_visible()
    assert session.status().audit is None

    label_queries(session, truth, session.start_audit(4), "annotator-2")
    expect(page.get_by_text("4 of 4 bags answered, 4 awaiting a second opinion.")).to_be_visible()
    label_queries(session, truth, 4, "annotator-3")
    expect(page.get_by_text("4 of 4 bags answered.")).to_be_visible()
    confirm(page, "End the audit")
    expect(page.get_by_role("heading", name="Audit at")).to_have_count(1)


def test_progress_tells_uploaded_labels_from_none(page, session, truth):
    session.add_labels(dict(list(truth.items())[:12]))
    go_to(page, "Progress")
    expect(page.get_by_text("All 12 labels so far came with the files.")).to_be_visible()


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
    cards = page.locator(".gallery .open")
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
    expect(page.get_by_role("row").nth(1)).to_contain_text("positive final")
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
    expect(page.get_by_role("dialog").get_by_text("annotator-3: positive")).to_be_visible()
    expect(button(page, "positive")).to_be_enabled()
    page.keyboard.press("2")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert session.bag("bag-000").label == "positive"


def test_a_list_keeps_its_place_and_leaves_a_page_that_has_emptied(page, session, truth):
    session.answer_many(
        {"bag_id": bag_id, "label": label, "annotator": str(label)}
        for bag_id in list(truth)[:25]
        for label in (0, 1)
    )
    go_to(page, "Results", "Review")
    cards = page.locator(".gallery .open")
    button(page, "Next").click()
    for move, shown in [(page.reload, 1), (page.go_back, 24), (page.go_forward, 1)]:
        move()
        expect(cards).to_have_count(shown)
    button(page, "bag-024").click()
    set_label(page, "positive")
    expect(cards).to_have_count(24)


def test_a_doubted_label_is_corrected(page, session, truth):
    wrong = truth | {"bag-006": "negative"}
    session.answer_many([{"bag_id": bag_id, "label": label} for bag_id, label in wrong.items()])
    doubted = [bag.bag_id for bag in session.doubts(24)]
    go_to(page, "Results", "Doubts")
    expect(page.locator(".gallery .open")).to_have_text(doubted)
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


def test_an_export_waits_for_a_correction_and_outlives_its_view(page, session):
    session.answer("bag-000", "negative")
    go_to(page, "Results", "History")
    held = []
    page.route("**/answers?", lambda route: held.append(route), times=1)
    button(page, "Correct bag-000").click()
    set_label(page, "positive")
    button(page, "CSV").click()
    go_to(page, "Sessions")
    expect(page.get_by_text(f"Preparing {session.id}.csv")).to_be_visible()
    with page.expect_download() as download:
        held[0].continue_()
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert next(rows)["label"] == "positive"


@pytest.mark.parametrize("classes", [["negative", "positive"], ["negative", "positive", "other"]])
def test_a_cards_percentage_is_that_of_the_class_beside_it(visit, client, session, truth, classes):
    ranked = client.create_session(pool_from=session.id, classes=classes, model="nsk")
    ranked.answer_many([{"bag_id": bag_id, "label": truth[bag_id]} for bag_id in list(truth)[:40]])
    page = visit(f"{ranked.link()}&view=results&class=negative", "annotator-1")
    first, *_, last = ranked.ranking(class_name="negative", labeled=False)
    assert (first.prediction, last.prediction) == ("negative", "positive")
    chips = page.locator(".gallery .chip")
    expect(chips.first).to_have_text(re.compile(r"guess: negative \((over )?[6-9]\d%\)"))
    likely = r" \((over )?[6-9]\d%\)" if len(classes) == 2 else ""
    expect(chips.last).to_have_text(re.compile(f"guess: positive{likely}$"))


def test_an_excluded_bag_is_counted_and_takes_no_label(page, session):
    session.exclude("bag-000")
    go_to(page, "Progress")
    expect(page.locator(".tiles .card", has_text="excluded")).to_have_text("1excluded")
    go_to(page, "Results", "History")
    button(page, "Correct bag-000").click()
    expect(page.get_by_role("dialog").get_by_text("Excluded:")).to_be_visible()
    expect(button(page, "positive")).to_have_count(0)


def test_an_audit_that_is_refused_leaves_the_progress_on_the_screen(page, session, truth):
    session.answer_many([{"bag_id": bag_id, "skip": True} for bag_id in truth])
    go_to(page, "Progress")
    button(page, "Start an audit").click()
    expect(page.get_by_text("No bag is left for an audit")).to_be_visible()
    expect(page.get_by_role("heading", name="Progress")).to_be_visible()
