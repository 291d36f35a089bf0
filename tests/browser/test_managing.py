"""What an owner does without a terminal."""

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import button, confirm, go_to, shown_bag
from tests.browser.sessions import session_with
from tests.pools import label_queries

pytestmark = pytest.mark.browser


def save(page, heading, **values):
    card = page.locator(".card", has=page.get_by_role("heading", name=heading, exact=True))
    for title, value in values.items():
        card.get_by_label(title).fill(value)
    button(card, "Save").click()
    return card.get_by_role("status")


def test_settings_are_read_and_changed_without_undoing_other_changes(page, session):
    session.update(stopping={"label_budget": 30, "stability": 0.9})
    go_to(page, "Manage")
    expect(page.get_by_label("Labels to give")).to_have_value("30")
    session.update(answers_per_bag=3)
    expect(save(page, "Stopping rules", Labels="", Percent="57")).to_have_text("Saved.")
    expect(save(page, "Asking", Minutes="2.5")).to_have_text("Saved.")
    expect(save(page, "Model", gamma="0")).to_contain_text("gamma")
    expect(save(page, "Model", gamma="0.5")).to_have_text("Saved.")

    status = session.status()
    rules = {name: value for name, value in status.stopping.items() if value}
    assert rules == {"stability": 0.9, "recall": 0.57, "combine": "any"}
    assert (status.lease_seconds, status.answers_per_bag, status.model_options["gamma"]) == (150, 3, 0.5)


def test_a_class_is_added(visit, client):
    session = session_with(client, 3, classes=["a", "b"])
    page = visit(f"{session.link()}&view=manage")
    page.get_by_label("New class").fill(" c ")
    confirm(page, "Add", "Add the class")
    expect(page.locator(".bars .name")).to_have_text(["a", "b", "c"])


def test_leases_are_seen_and_freed(page, session):
    go_to(page, "Manage")
    [query] = session.next_query(annotator="annotator-2")
    go_to(page, "Team")
    expect(page.get_by_role("row", name="annotator-2")).to_contain_text(query.bag_id)
    button(page, "Free the bags of annotator-2").click()
    expect(page.get_by_text("Freed 1 bag.")).to_be_visible()
    assert "annotator-2" not in [lease.annotator for lease in session.leases()]


def test_a_bag_is_found_excluded_brought_back_and_deleted(page, session):
    def find():
        page.get_by_label("Bag id").fill("bag-001")
        button(page, "Open").click()

    go_to(page, "Manage", "Bags")
    for action, excluded in [("Exclude", 1), ("Bring it back", 0)]:
        find()
        button(page, action).click()
        expect(page.get_by_label("Bag id")).to_be_empty()
        assert session.status().counts.excluded == excluded
    find()
    confirm(page, "Delete", "Cancel")
    assert session.status().counts.bags == 60
    confirm(page, "Delete", "Delete the bag")
    expect(page.get_by_label("Bag id")).to_be_empty()
    find()
    expect(page.get_by_text("Unknown bag")).to_be_visible()


def test_a_session_is_backed_up_deleted_and_restored(page, client, session, truth):
    labeled = label_queries(session, truth, 4)
    shown_bag(page)
    go_to(page, "Manage", "Keep or delete")
    with page.expect_download() as download:
        button(page, "Download a backup").click()
    confirm(page, "Delete the session", "Delete for good")
    button(page, "Restore a backup").click()
    assert session.id not in [each.id for each in client.sessions()]

    page.get_by_label("Backup file").set_input_files(download.value.path())
    button(page, "Restore").click()
    expect(page.get_by_role("heading", name="Progress")).to_be_visible()
    assert [answer.bag_id for answer in session.history()] == labeled


def test_long_names_leave_every_column_readable_on_a_phone(visit, client):
    long = "Featherstonehaugh" * 8
    session = session_with(client, 3, classes=[long, "other"])
    session.answer("bag-000", long, annotator=long)
    client.issue_token(long, session=session.id)
    page = visit(session.link(), "annotator-1", viewport={"width": 360, "height": 640})
    for links in (["Progress"], ["Results", "History"], ["Manage", "Team"]):
        go_to(page, *links)
        expect(page.get_by_role("heading", name=links[0], exact=True)).to_be_visible()
        expect(page.get_by_role("cell", name=long).first).to_be_visible()
        cells = page.locator("td").evaluate_all(
            "all => all.map((cell) => [cell.innerText.length, cell.offsetWidth])"
        )
        assert [(letters, width) for letters, width in cells if width < min(60, 7 * letters)] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
