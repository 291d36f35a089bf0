"""axe-core's rules, contrast among them, on every view. `npm ci` installs it."""

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import button, give_name, go_to, press, shown_bag
from tests.browser.displays import picture, standing, trained_session

pytestmark = pytest.mark.browser

FIND_VIOLATIONS = """async () => {
    const { violations } = await axe.run();
    return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`));
}"""


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_every_view_passes_axe_and_fits_the_screen(visit, client, pytestconfig, scheme, width):
    axe = (pytestconfig.rootpath / "node_modules/axe-core/axe.min.js").read_text()
    session = trained_session(client, picture(), {"box": [0, 0, 1, 1]}, {"shelf": 3})
    page = visit(session.link(), color_scheme=scheme, viewport={"width": width, "height": 720})
    page.evaluate(axe)

    def check(landmark):
        expect(landmark.first).to_be_visible()
        assert page.evaluate(FIND_VIOLATIONS) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width

    check(page.get_by_label("Your name"))
    give_name(page, "annotator-1")
    press(page, "h")
    check(page.get_by_text("The model", exact=True))
    page.context.set_offline(True)
    page.keyboard.press("2")
    expect(page.locator(".stage .drawing")).to_have_css("opacity", "0.35")
    check(button(page, "Retry now"))
    page.context.set_offline(False)
    shown_bag(page)
    go_to(page, "Progress")
    check(page.locator(".chart"))
    go_to(page, "Results")
    check(page.locator(".gallery img"))
    page.locator(".gallery .open").first.click()
    expect(button(page, "positive")).to_be_enabled()
    check(page.locator("dialog img"))
    page.keyboard.press("Escape")
    go_to(page, "History")
    check(page.get_by_role("table"))
    go_to(page, "Search")
    page.get_by_label("Words to search for").fill("bag-000")
    page.keyboard.press("Enter")
    check(page.locator(".gallery img"))
    for link, landmark in [
        ("Manage", "select"),
        ("Bags", ".gallery img"),
        ("Team", ".card h2"),
        ("Keep or delete", "fieldset"),
    ]:
        go_to(page, link)
        check(page.locator(landmark))
    page.get_by_role("link", name="Add files").click()
    check(page.locator(".drop"))
    go_to(page, "Sessions")
    button(page, "Invite").first.click()
    page.keyboard.type("annotator-2\n")
    check(page.get_by_label("Link for"))
    page.keyboard.press("Escape")
    check(page.locator(".sessions"))


def test_tab_reaches_the_class_buttons(page, session):
    bag_id = shown_bag(page)
    for _ in range(20):
        page.keyboard.press("Tab")
        if button(page, "positive").evaluate("button => button === document.activeElement"):
            break
    page.keyboard.press("Space")
    shown_bag(page)
    expect(button(page, "positive")).to_be_focused()
    assert standing(session) == [(bag_id, "positive", "annotator-1")]
