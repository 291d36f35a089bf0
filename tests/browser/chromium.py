"""The labeling page in a real Chromium, for tests and benchmarks."""

import contextlib
import shutil

from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)


@contextlib.contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert program, "Chromium is not on PATH. On Debian: apt-get install chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def confirm(page, name, answer=None):
    """Presses a button that asks first, and goes ahead."""
    button(page, name).click()
    button(page.get_by_role("dialog").last, answer or name).click()


def give_name(page, name):
    page.get_by_label("Your name").fill(name)
    page.keyboard.press("Enter")


def shown_bag(page):
    """Waits until the labeling view takes an answer, and returns the id of the bag that it would be for."""
    expect(button(page, "Skip")).to_be_enabled()
    return page.locator("h1").text_content()


def press(page, key):
    """Presses a key once a bag is ready, and returns that bag's id."""
    bag_id = shown_bag(page)
    page.keyboard.press(key)
    return bag_id


def go_to(page, *links):
    for name in links:
        page.get_by_role("navigation").get_by_role("link", name=name, exact=True).click()
