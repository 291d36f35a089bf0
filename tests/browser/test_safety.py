"""Users' text stays text, and tokens stay private."""

from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import Error, expect

from nextbag import Media
from tests.browser.chromium import give_name, go_to, press, shown_bag
from tests.browser.displays import picture, silence, standing, trained_session
from tests.pools import witness_pool

pytestmark = pytest.mark.browser

MARKUP = """"><img id=planted src=x onerror="document.title='ran'"> &amp; $& #?+%2F/../雪"""


def test_markup_is_shown_as_text_in_every_view(visit, client):
    classes = [f"a{MARKUP}", f"b{MARKUP}"]
    session = client.create_session(
        model="nsk", classes=classes, viewer_url="https://viewer.invalid/?id={bag_id}"
    )
    text = Media("text/plain", MARKUP.encode())
    bags = witness_pool(4, prefix=MARKUP)[0]
    session.add_bags(replace(bag, meta={MARKUP: MARKUP}, media=text) for bag in bags)
    page = visit(session.link(), MARKUP)

    bag_id = shown_bag(page)
    expect(page.locator(".stage :is(p, dt, dd)")).to_have_text([MARKUP] * 3)
    link = page.get_by_role("link", name="Open in viewer").get_attribute("href")
    assert parse_qs(urlsplit(link).query) == {"id": [bag_id]}
    page.keyboard.press("1")
    shown_bag(page)
    assert standing(session) == [(bag_id, classes[0], MARKUP)]

    for view, content in [
        ("Progress", "td"),
        ("Results", ".gallery .text"),
        ("History", "td"),
        ("Sessions", ".sessions .chip"),
    ]:
        go_to(page, view)
        expect(page.locator(content).filter(has_text=MARKUP).first).to_be_visible()
        expect(page.locator("#planted")).to_have_count(0)


def test_the_policy_forbids_parsing_strings_as_markup(browser, server):
    """The browser logs the refusal, so this needs a page whose console is not watched."""
    unwatched = browser.new_page()
    unwatched.goto(server.url)
    with pytest.raises(Error, match="TrustedHTML"):
        unwatched.evaluate("document.body.innerHTML = '<b>bold</b>'")
    unwatched.close()


def test_media_cannot_run_script(visit, client):
    drawing = b"<svg xmlns='http://www.w3.org/2000/svg'><script>document.title='ran'</script></svg>"
    page = visit(trained_session(client, Media("image/png", drawing)).link(), "annotator-1")
    expect(page.get_by_text("The browser cannot read this bag's media.")).to_be_visible()
    assert "ran" not in page.title().split()


def test_the_token_travels_only_in_the_authorization_header(visit, client, server):
    page = visit("about:blank")
    requests = []
    page.on("request", lambda request: requests.append(request))
    page.goto(trained_session(client, picture()).link())
    give_name(page, "annotator-1")
    press(page, "1")
    shown_bag(page)

    assert server.token not in page.url
    assert server.token not in page.evaluate("JSON.stringify(localStorage) + document.cookie")
    sent = [request for request in requests if not request.url.startswith("blob:")]
    assert any("/media" in request.url for request in sent)
    for request in sent:
        assert request.url.startswith(server.url)
        assert server.token not in request.url.partition("#")[0]
        assert not request.headers.get("referer")


def test_an_invitation_works_through_an_https_proxy_under_a_path_prefix(visit, client, server, proxied):
    session = trained_session(client, silence(2))
    link = session.link().replace(f"{server.url}/", proxied)
    owner = visit(f"{link}&view=manage&tab=team", ignore_https_errors=True)
    owner.get_by_label("Annotator's name").fill("annotator-2")
    owner.keyboard.press("Enter")
    invitation = owner.get_by_label("Link for").input_value()
    assert invitation.startswith(f"{proxied}#")

    page = visit(invitation, ignore_https_errors=True)
    expect(page.locator(".stage audio")).to_have_js_property("duration", 2)
    bag_id = press(page, "1")
    shown_bag(page)
    assert standing(session) == [(bag_id, "negative", "annotator-2")]


def test_the_api_reference_renders_under_its_policy(visit, server):
    page = visit(f"{server.url}/docs")
    page.get_by_text("Answer one bag or many").click()
    expect(page.get_by_text("Idempotency-Key").first).to_be_visible()
