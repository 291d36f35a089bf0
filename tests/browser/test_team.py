import pytest
from playwright.sync_api import expect

from tests.browser.chromium import button, give_name, go_to, press, shown_bag
from tests.browser.displays import standing
from tests.servers import wait_for

pytestmark = pytest.mark.browser


def test_two_annotators_at_once_never_get_the_same_bag(page, visit, client, session):
    other = visit(session.link(client.issue_token("annotator-2", session=session.id).token))
    given = set()
    for _ in range(4):
        assert shown_bag(page) != shown_bag(other)
        given |= {
            (press(page, "1"), "negative", "annotator-1"),
            (press(other, "2"), "positive", "annotator-2"),
        }
    assert shown_bag(page) != shown_bag(other)
    assert set(standing(session)) == given
    assert session.status().counts.labeled == 8

    go_to(page, "Progress")
    expect(page.get_by_role("row", name="annotator-2 4 0")).to_be_visible()


def test_an_invitation_opens_only_the_labeling_view_until_it_is_revoked(page, visit, session):
    go_to(page, "Sessions")
    page.get_by_role("listitem").filter(has_text=session.id).get_by_role("button", name="Invite").click()
    page.keyboard.type("annotator-2\n")
    invited = visit(page.get_by_label("Link for annotator-2").input_value() + "&view=results")
    bag_id = press(invited, "2")
    shown_bag(invited)
    expect(invited.get_by_role("navigation")).to_have_count(0)
    assert standing(session) == [(bag_id, "positive", "annotator-2")]

    button(page, "Revoke annotator-2").click()
    expect(button(page, "Revoke annotator-2")).to_have_count(0)
    invited.reload()
    expect(invited.get_by_text("The token is wrong or has been revoked.")).to_be_visible()


@pytest.mark.parametrize("typed", [" r\u00e9viseur ", "re\u0301viseur", "invited"])
def test_a_name_in_use_must_be_confirmed(visit, client, session, typed):
    session.answer("bag-000", "positive", annotator="r\u00e9viseur")
    client.issue_token("invited", session=session.id)
    page = visit(session.link(), typed)
    expect(page.get_by_text("is already in this session")).to_be_visible()
    page.keyboard.press("Enter")
    shown_bag(page)


def test_signing_out_leaves_neither_token_nor_name(page, session, server):
    shown_bag(page)
    button(page, "Sign out").click()
    page.get_by_label("Link or token").fill(server.token)
    page.keyboard.press("Enter")
    give_name(page, "annotator-2")
    bag_id = press(page, "1")
    shown_bag(page)
    assert standing(session) == [(bag_id, "negative", "annotator-2")]


def test_a_link_to_a_missing_session_leads_to_the_list(visit, session):
    page = visit(session.link().replace(session.id, "missing"))
    page.get_by_role("link", name="Back to the start").click()
    expect(page.get_by_role("heading", name=session.id)).to_be_visible()


def test_an_undone_bag_goes_to_nobody_else_until_its_annotator_leaves(page, session):
    undone, waiting = press(page, "1"), press(page, "u")
    assert shown_bag(page) == undone
    assert {query.bag_id for query in session.next_query(60)}.isdisjoint({undone, waiting})
    with page.expect_response("**/leases/release*"):
        go_to(page, "Progress")
    assert len(session.next_query(60)) == 60


def test_closing_one_of_two_tabs_leaves_the_bag_with_the_other(visit, client, session):
    link = session.link(client.issue_token("annotator-2", session=session.id).token)
    first, second = visit(link), visit(link)
    bag_id = shown_bag(first)
    assert shown_bag(second) == bag_id
    with second.expect_response("**/leases/release*"):
        second.evaluate("dispatchEvent(new Event('pagehide'))")
    assert [lease.bag_id for lease in session.leases()] == [bag_id]
    first.goto("about:blank")
    wait_for(lambda: not list(session.leases()))


@pytest.mark.parametrize("is_taken", [False, True])
def test_a_lease_that_ended_offline_is_retaken_or_its_loss_is_told(page, session, is_taken):
    bag_id = shown_bag(page)
    page.context.set_offline(True)
    session.release(annotator="annotator-1")
    if is_taken:
        assert bag_id in {query.bag_id for query in session.next_query(60, annotator="annotator-2")}
    with page.expect_response("**/leases/renew*"):
        page.context.set_offline(False)
    [lease] = [lease for lease in session.leases() if lease.bag_id == bag_id]
    assert lease.annotator == ("annotator-2" if is_taken else "annotator-1")
    expect(page.get_by_text("while you were away")).to_have_count(int(is_taken))


def test_undoing_a_skip_does_not_bring_back_a_bag_that_someone_else_has(page, session):
    skipped, shown = press(page, "s"), shown_bag(page)
    assert skipped in {query.bag_id for query in session.next_query(60, annotator="annotator-2")}
    page.keyboard.press("u")
    expect(page.get_by_text("is no longer free")).to_be_visible()
    assert shown_bag(page) == shown
