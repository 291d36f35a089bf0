import pytest
from playwright.sync_api import expect

from tests.browser.chromium import button, confirm, give_name, go_to, press, shown_bag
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
    expect(invited.get_by_role("navigation").get_by_role("link")).to_have_text(["Label", "Search"])
    assert standing(session) == [(bag_id, "positive", "annotator-2")]

    confirm(page, "Revoke annotator-2", "Revoke")
    expect(button(page, "Revoke annotator-2")).to_have_count(0)
    invited.reload()
    expect(invited.get_by_text("The token is wrong or has been revoked.")).to_be_visible()


@pytest.mark.parametrize("typed", [" r\u00e9viseur ", "re\u0301viseur", "INVITED"])
def test_a_name_in_use_must_be_confirmed(visit, client, session, typed):
    session.answer("bag-000", "positive", annotator="r\u00e9viseur")
    client.issue_token("invited", session=session.id)
    page = visit(session.link(), typed)
    expect(page.get_by_text("is already in this session")).to_be_visible()
    button(page, "It is the same person").click()
    shown_bag(page)
    expect(page.locator(".who .name")).to_have_text("invited" if typed.isupper() else "r\u00e9viseur")


@pytest.mark.parametrize("typed", ["annotator-1", "Annotator-1"])
def test_the_owners_name_is_not_invited_by_a_double_click(page, client, session, typed):
    go_to(page, "Manage", "Team")
    page.get_by_label("Annotator's name").fill(typed)
    for _ in range(2):
        button(page, "Make a link").dblclick()
        expect(page.get_by_text("“annotator-1” is already in this session")).to_be_visible()
    assert [token for token in client.tokens() if token.session == session.id] == []


def test_a_new_link_and_a_failed_revocation_stay_in_view(visit, client, session):
    for number in range(30):
        client.issue_token(f"earlier-{number}", session=session.id)
    page = visit(f"{session.link()}&view=sessions", viewport={"width": 800, "height": 600})
    page.get_by_role("listitem").filter(has_text=session.id).get_by_role("button", name="Invite").click()
    page.keyboard.type("annotator-2\n")
    confirm(page, "Revoke earlier-0", "Revoke")
    expect(button(page, "Revoke earlier-0")).to_have_count(0)
    page.route("**/tokens/*", lambda route: route.abort())
    confirm(page, "Revoke earlier-1", "Revoke")
    for kept in (page.get_by_text("cannot be reached"), page.get_by_label("Link for annotator-2")):
        expect(kept).to_be_in_viewport()


def test_an_invitation_in_the_owners_tab_does_not_sign_them_out(page, client, session):
    link = session.link(client.issue_token("annotator-2", session=session.id).token)
    shown_bag(page)
    page.goto(link)
    button(page, "Label under their name").click()
    bag_id = press(page, "1")
    shown_bag(page)
    button(page, "Back to your own view").click()
    go_to(page, "Progress")
    assert standing(session) == [(bag_id, "negative", "annotator-2")]

    page.goto(session.link("revoked"))
    button(page, "Go on as yourself").click()
    expect(page.locator(".who .name")).to_have_text("annotator-1")


def test_the_owners_browser_stays_signed_in_until_they_sign_out(page, server):
    shown_bag(page)
    profile = page.context
    page.close()
    page = profile.new_page()
    page.goto(server.url)
    page.get_by_label("Owner's name").fill("owner")
    button(page, "Make an owner's link").click()
    link = page.get_by_label("Link for owner").input_value()
    kept = page.evaluate("JSON.parse(localStorage['nextbag.kept/']).token")
    assert kept != server.token

    button(page, "Sign out").click()
    expect(page.get_by_text("You are signed out")).to_be_visible()
    with server.http(kept) as http:
        assert http.get("/v1/me").status_code == 401
    page.goto(link)
    button(page, "Stay signed in here").click()
    expect(page.get_by_text("This browser stays signed in")).to_be_visible()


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
