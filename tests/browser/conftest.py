import pytest

from tests.browser.chromium import chromium, give_name
from tests.hosts.nginx import SHIPPED, nginx
from tests.servers import self_signed


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser):
    """Opens a link in a fresh profile. A script error or a breach of the page's policy fails the test."""
    profiles, faults = [], []

    def note_breach(message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            faults.append(message.text)

    def open_link(link, name=None, **options):
        profile = browser.new_context(**options)
        profiles.append(profile)
        profile.on("weberror", lambda error: faults.append(error.error))
        profile.on("console", note_breach)
        page = profile.new_page()
        page.goto(link)
        if name:
            give_name(page, name)
        return page

    yield open_link
    for profile in profiles:
        profile.close()
    assert faults == []


@pytest.fixture
def page(visit, session):
    """The labeling view of `session`, with an admin's token."""
    return visit(session.link(), "annotator-1")


@pytest.fixture
def proxied(server, tmp_path):
    """The service's address through the shipped nginx site: HTTPS, and moved under a path prefix."""
    site = SHIPPED.read_text().replace("location / ", "location /tools/nextbag/ ")
    self_signed(tmp_path / "nginx")
    with nginx(tmp_path / "nginx", site.replace("http://nextbag;", "http://nextbag/;"), server.port) as port:
        yield f"https://127.0.0.1:{port}/tools/nextbag/"
