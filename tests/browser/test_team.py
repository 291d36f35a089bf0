import pytest
from playwright.sync_api import expect

from tests.browser.chromium import button, give_name, go_to, press, shown_bag
from tests.browser.displays import standing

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
