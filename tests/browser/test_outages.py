"""No answer is dropped, and none is recorded twice."""

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import button, give_name, press, shown_bag
from tests.browser.displays import picture, standing, trained_session
from tests.pools import witness_pool
from tests.servers import Server, wait_for

pytestmark = pytest.mark.browser

SENDING = "**/answers?next=*"


def expect_unsaved(page, bag_id):
    expect(page.locator("#alerts")).to_contain_text(f"Your answer for {bag_id} (positive) is not saved yet")


def test_labeling_goes_on_across_a_crash_of_the_service(visit, tmp_path):
    with Server(tmp_path, "--workers=1") as server, server.client() as client:
        session = client.create_session(model="nsk")
        session.add_bags(witness_pool()[0])
        page = visit(session.link(), "annotator-1")
        before = press(page, "1")
        shown_bag(page)
        server.kill()
        during = press(page, "2")
        expect_unsaved(page, during)
        page.keyboard.press("1")
        server.start()
        after = press(page, "1")
        shown_bag(page)
        expect(page.locator("#alerts")).to_be_empty()
        labels = [(before, "negative"), (during, "positive"), (after, "negative")]
        assert [answer[:2] for answer in standing(session)] == labels


def test_a_retry_after_a_lost_reply_does_not_revive_an_answer(page, session):
    def lose_the_reply(route):
        session.undo(route.fetch().json()["answers"][0]["id"])
        route.abort()

    page.route(SENDING, lose_the_reply, times=1)
    press(page, "2")
    shown_bag(page)
    assert [answer.undone for answer in session.history()] == [True]


def test_an_unsaved_answer_outlives_its_tab(page, session):
    shown_bag(page)
    profile = page.context
    profile.set_offline(True)
    bag_id = press(page, "2")
    expect_unsaved(page, bag_id)
    page.close()
    profile.set_offline(False)
    assert standing(session) == []

    page = profile.new_page()
    page.goto(session.link())
    give_name(page, "annotator-1")
    assert shown_bag(page) != bag_id
    assert standing(session) == [(bag_id, "positive", "annotator-1")]


def test_an_answer_under_a_revoked_token_is_sent_with_the_next_one(visit, client, session):
    token = client.issue_token("annotator-2", session=session.id)
    page = visit(session.link(token.token))
    shown_bag(page)
    client.revoke_token(token.id)
    bag_id = press(page, "2")
    expect(page.get_by_text("You are signed out")).to_be_visible()
    page.get_by_label("Link or token").fill(
        session.link(client.issue_token("annotator-2", session=session.id).token)
    )
    page.keyboard.press("Enter")
    shown_bag(page)
    assert standing(session) == [(bag_id, "positive", "annotator-2")]


def test_a_refused_answer_waits_for_a_decision(page, session):
    page.route(SENDING, lambda route: route.fulfill(status=403, json={"detail": "Not today."}), times=2)
    bag_id = press(page, "2")
    expect(page.locator("#alerts")).to_contain_text("Not today.")
    button(page, "Discard the answer").click()
    assert press(page, "1") == bag_id
    button(page, "Retry now").click()
    shown_bag(page)
    page.reload()
    shown_bag(page)
    assert standing(session) == [(bag_id, "negative", "annotator-1")]


def test_media_that_never_comes_does_not_hold_up_the_queue(visit, client):
    session = trained_session(client, picture())
    page = visit(session.link())
    page.route("**/media?*", lambda route: route.fulfill(status=503))
    give_name(page, "annotator-1")
    expect(button(page, "positive")).to_be_disabled()
    button(page, "Go on without the media").click()
    page.unroute("**/media?*")
    assert press(page, "s") != shown_bag(page)
    expect(page.locator(".stage img")).to_be_visible()


def test_a_media_request_that_hangs_says_so(visit, client):
    page, held = visit(trained_session(client, picture()).link()), []
    page.route("**/media?*", lambda route: held.append(route))
    give_name(page, "annotator-1")
    expect(page.locator("#alerts")).to_contain_text("It is taking longer than usual.")
    button(page, "Go on without the media").click()
    shown_bag(page)
    held[0].abort()


def test_media_can_be_given_up_while_a_retry_hangs(visit, client):
    page, held = visit(trained_session(client, picture()).link()), []
    page.route("**/media?*", lambda route: held.append(route))
    page.route("**/media?*", lambda route: route.fulfill(status=503), times=1)
    give_name(page, "annotator-1")
    wait_for(lambda: page.wait_for_timeout(0) or held)
    button(page, "Go on without the media").click()
    expect(page.get_by_text("media could not be fetched")).to_be_visible()
    held[0].abort()


def test_labeling_goes_on_after_bags_are_deleted_under_it(page, session):
    for bag_id in (press(page, "1"), shown_bag(page)):
        session.delete_bag(bag_id)
    page.keyboard.press("2")
    button(page, "Discard the answer").click()
    shown = press(page, "u")
    button(page, "Close").click()
    assert shown_bag(page) == shown
