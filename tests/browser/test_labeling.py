import pytest
from playwright.sync_api import expect

from tests.browser.chromium import button, give_name, go_to, press, shown_bag
from tests.browser.displays import standing
from tests.browser.sessions import session_with
from tests.pools import witness_pool
from tests.servers import wait_for

pytestmark = pytest.mark.browser


def test_keys_and_clicks_label_and_skip(page, session):
    first, second, skipped = press(page, "2"), press(page, "1"), press(page, "S")
    clicked = shown_bag(page)
    button(page, "positive").click()
    assert len({first, second, skipped, clicked, shown_bag(page)}) == 5
    assert standing(session) == [
        (first, "positive", "annotator-1"),
        (second, "negative", "annotator-1"),
        (skipped, None, "annotator-1"),
        (clicked, "positive", "annotator-1"),
    ]
    expect(page.locator(".total")).to_have_text("3 of 60 bags")


def test_undo_brings_the_bags_back_in_order(page, session):
    first, second = press(page, "1"), press(page, "s")
    waiting = press(page, "u")
    assert press(page, "u") == second
    assert shown_bag(page) == first
    assert standing(session) == []
    assert [press(page, "2"), press(page, "1"), shown_bag(page)] == [first, second, waiting]
    assert standing(session) == [(first, "positive", "annotator-1"), (second, "negative", "annotator-1")]


def test_quick_presses_of_undo_all_count(page, session):
    kept, first, *_ = (press(page, "1") for _ in range(4))
    page.keyboard.type("uuu")
    wait_for(lambda: len(standing(session)) == 1)
    assert (standing(session)[0][0], shown_bag(page)) == (kept, first)


def test_skipped_bags_are_offered_again(visit, client):
    session = session_with(client, 3)
    page = visit(session.link(), "annotator-1")
    first, _, second = (press(page, key) for key in "s1s")
    button(page, "Go through the 2 skipped bags").click()
    assert [press(page, "2"), press(page, "s")] == [first, second]
    expect(button(page, "Go through the 1 skipped bag")).to_be_visible()
    assert session.bag(first).label == "positive"


def test_an_audit_shows_its_count_and_its_end(visit, client, session):
    session.start_audit(2)
    page = visit(session.link(client.issue_token("annotator-2", session=session.id).token))
    for answered in range(2):
        expect(page.locator(".banner")).to_have_text(f"Audit · {answered} of 2 bags answered")
        press(page, "1")
    expect(page.locator(".banner")).to_contain_text("Your part of the audit is done · 2 of 2")


def test_undo_reaches_back_past_a_reload(page, session):
    first = press(page, "1")
    shown_bag(page)
    page.reload()
    press(page, "u")
    assert shown_bag(page) == first
    assert standing(session) == []


@pytest.mark.parametrize("key", ["1", "Enter"])
def test_a_held_key_labels_one_bag(page, session, key):
    shown_bag(page)
    button(page, "negative").focus()
    for _ in range(4):
        page.keyboard.down(key)  # repeats after the first
        shown_bag(page)
    assert len(standing(session)) == 1


def test_a_slow_double_click_labels_one_bag(page, session):
    shown_bag(page)
    button(page, "positive").hover()
    for click_count in (1, 2):
        page.mouse.down(click_count=click_count)
        page.mouse.up(click_count=click_count)
        shown_bag(page)
    assert len(standing(session)) == 1


def test_a_press_as_the_next_bag_appears_is_ignored(page, session):
    shown_bag(page)
    page.evaluate("""() => {
        const event = new KeyboardEvent("keydown", {key: "2", bubbles: true});
        const press = () => document.body.dispatchEvent(event);
        new MutationObserver(() => requestAnimationFrame(press))
            .observe(document.querySelector(".stage"), {childList: true});
    }""")
    held = []
    page.route("**/answers?next=*", lambda route: held.append(route), times=1)
    first = press(page, "1")
    page.keyboard.press("2")
    wait_for(lambda: page.wait_for_timeout(0) or held)[0].continue_()
    shown_bag(page)
    assert standing(session) == [(first, "negative", "annotator-1")]


def test_browser_shortcuts_label_nothing(page, session):
    assert press(page, "Control+1") == press(page, "Alt+2") == shown_bag(page)
    assert standing(session) == []


def test_a_phone_labels_by_touch_without_scrolling(visit, session):
    phone = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
    page = visit(session.link(), "annotator-1", **phone)
    bag_id = shown_bag(page)
    for name in ("negative", "positive", "Skip", "Undo"):
        expect(button(page, name)).to_be_in_viewport(ratio=1)
    button(page, "positive").tap()
    shown_bag(page)
    assert standing(session) == [(bag_id, "positive", "annotator-1")]


def test_multi_label_answers_are_ticked_and_sent(visit, client):
    session = session_with(client, 6, classes=["a", "b", "c"], multi_label=True)
    page = visit(session.link(), "annotator-1")
    for key in "3122":
        press(page, key)
    first = press(page, "Enter")
    button(page, "b").click()
    second, third = press(page, "Enter"), press(page, "Enter")
    shown_bag(page)
    assert [answer[:2] for answer in standing(session)] == [(first, ["a", "c"]), (second, ["b"]), (third, [])]


def test_classes_beyond_the_keys_are_found_by_name(visit, client):
    session = session_with(client, 6, classes=[f"species {number}" for number in range(50)])
    page = visit(session.link(), "annotator-1")
    press(page, "a")
    press(page, "/")
    page.keyboard.type("es 41\n")
    shown_bag(page)
    assert [label for _, label, _ in standing(session)] == ["species 10", "species 41"]


def test_a_class_added_meanwhile_gets_a_button(visit, client):
    session = session_with(client, 6, classes=["a", "b"])
    page = visit(session.link(), "annotator-1")
    shown_bag(page)
    session.update(classes=["a", "b", "c"])
    page.keyboard.press("1")
    expect(button(page, "c")).to_be_enabled()


def test_the_lease_is_renewed_while_looking_and_released_on_leaving(visit, client):
    session, page = session_with(client, 6), visit("about:blank")
    page.clock.install()
    page.goto(session.link())
    give_name(page, "annotator-1")
    shown_bag(page)
    [lease] = session.leases()
    page.clock.fast_forward("10:00")
    wait_for(lambda: next(session.leases()).expires_at > lease.expires_at)
    with page.expect_response("**/leases/release*"):
        go_to(page, "Progress")
    assert list(session.leases()) == []


def test_an_empty_session_waits_for_bags(visit, client):
    session = client.create_session(model="nsk")
    page = visit(session.link(), "annotator-1")
    expect(page.get_by_role("link", name="Add files")).to_be_visible()
    session.add_bags(witness_pool(1)[0])
    assert shown_bag(page) == "bag-000"


def test_the_last_answer_can_still_be_undone(visit, client):
    page = visit(session_with(client, 1).link(), "annotator-1")
    press(page, "1")
    expect(page.get_by_role("link", name="See the results")).to_be_visible()
    button(page, "Undo").click()
    assert shown_bag(page) == "bag-000"


def test_a_bag_that_is_given_back_appears(visit, client):
    session = session_with(client, 1)
    session.next_query(annotator="annotator-2")
    page = visit(session.link(), "annotator-1")
    expect(page.get_by_text("The remaining bags are with other annotators")).to_be_visible()
    session.release(annotator="annotator-2")
    assert shown_bag(page) == "bag-000"


def test_a_stopped_session_says_why(visit, client):
    page = visit(session_with(client, 6, stopping={"label_budget": 1}).link(), "annotator-1")
    press(page, "1")
    page.get_by_role("link", name="See why").click()
    expect(page.get_by_text("1 of 1 labels are given.")).to_be_visible()


@pytest.mark.parametrize("how", ["click", "keyboard"])
def test_enter_saves_the_ticks_whichever_button_was_used_before(visit, client, how):
    session = session_with(client, 6, classes=["a", "b"], multi_label=True)
    page = visit(session.link(), "annotator-1")
    shown_bag(page)
    button(page, "Skip").click() if how == "click" else button(page, "Skip").press("Enter")
    press(page, "2")
    ticked = press(page, "Enter")
    shown_bag(page)
    assert standing(session)[1:] == [(ticked, ["b"], "annotator-1")]


def test_space_after_a_click_labels_nothing(page, session):
    shown_bag(page)
    button(page, "positive").click()
    assert press(page, " ") == shown_bag(page)
    assert len(standing(session)) == 1


def test_an_undone_multi_label_answer_keeps_its_ticks(visit, client):
    session = session_with(client, 6, classes=["a", "b", "c"], multi_label=True)
    page = visit(session.link(), "annotator-1")
    for key in ("1", "2", "Enter", "u", "3"):
        press(page, key)
    bag_id = press(page, "Enter")
    shown_bag(page)
    assert standing(session) == [(bag_id, ["a", "b", "c"], "annotator-1")]


def test_a_budget_that_ties_have_filled_leads_to_the_review(visit, client):
    session = session_with(client, 6, answers_per_bag=2, stopping={"label_budget": 1})
    session.answer_many([{"bag_id": "bag-000", "label": label, "annotator": str(label)} for label in (0, 1)])
    page = visit(session.link(), "annotator-1")
    page.get_by_role("link", name="Settle the disputes").click()
    expect(button(page, "bag-000")).to_be_visible()
