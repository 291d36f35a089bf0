"""The main flows in Firefox, through an HTTPS proxy under a path prefix."""

import csv

import pytest
from selenium.webdriver import ActionChains, Keys

from tests.browser.displays import picture, silence, trained_session
from tests.browser.firefox import firefox
from tests.browser.sessions import marks_of, sentences_session, write_documents
from tests.servers import wait_for

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def window(downloads):
    with firefox(downloads) as opened:
        yield opened


@pytest.fixture
def enter(window, server, proxied):
    """Each proxy has a port of its own, so each test starts signed out."""
    return lambda route: window.driver.get(f"{proxied}#token={server.token}&{route}")


def saved(path):
    """Firefox makes an empty file first, and then puts the whole one in its place."""
    wait_for(lambda: path.exists() and path.stat().st_size)
    return path


def test_an_invited_annotator_marks_labels_undoes_and_searches(window, enter, client):
    session = sentences_session(client)
    enter(f"session={session.id}&view=manage&tab=team")
    window.field("Annotator's name").send_keys("annotator-2", Keys.ENTER)
    invitation = window.field("Link for").get_attribute("value")
    window.driver.switch_to.new_window("tab")
    window.driver.get(invitation)

    first = window.shown_bag()
    window.find("//*[@class='instance'][2]").click()
    window.type(f"nwet{Keys.ENTER}2")
    assert window.shown_bag() != first
    window.type("1u")
    wait_for(lambda: [answer.undone for answer in session.history()] == [False, True])
    bag = session.bag(first)
    assert (bag.label, marks_of(bag), bag.note) == ("positive", {1: "positive"}, "wet")

    window.click("Search")
    window.field("Words to search for").send_keys("bag-009", Keys.ENTER)
    window.find("//*[@aria-label='Label bag-009']/button[@title='positive']").click()
    wait_for(lambda: session.bag("bag-009").label == "positive")


@pytest.mark.parametrize(
    ("media", "place", "drawn"),
    [(picture(), {"box": [0, 0, 1, 1]}, "img"), (silence(2), {"window": [0, 1]}, "audio")],
    ids=["picture", "recording"],
)
def test_keys_work_after_a_click_on_the_media(window, enter, client, media, place, drawn):
    session = trained_session(client, media, place)
    enter(f"session={session.id}")
    window.field("Your name").send_keys("annotator-1", Keys.ENTER)
    bag_id = window.shown_bag()
    shown = window.find(f"//*[@class='stage']//{drawn}")
    ActionChains(window.driver).click(shown).send_keys("2").perform()
    wait_for(lambda: session.bag(bag_id).label == "positive")


def test_an_owner_downloads_and_restores(window, enter, client, downloads):
    session = trained_session(client, picture())
    enter(f"session={session.id}&view=results")
    window.field("Your name").send_keys("annotator-1", Keys.ENTER)
    window.click("CSV", "Manage", "Keep or delete", "Download a backup")
    table = saved(downloads / f"{session.id}.csv").read_text("utf-8-sig")
    assert len(list(csv.DictReader(table.splitlines()))) == 30

    backup = saved(downloads / f"{session.id}.tar")
    window.click("Delete the session", "Delete for good", "Restore a backup")
    window.field("Backup file").send_keys(str(backup))
    window.click("Restore")
    window.find("//h1[.='Progress']")
    assert session.status().counts.labeled == 27


def test_an_owner_starts_a_session_from_files(window, enter, client, tmp_path):
    enter("view=import")
    documents = sorted(write_documents(tmp_path / "notes").iterdir())
    window.field("Choose files").send_keys("\n".join(map(str, documents)))
    window.field("Name of the session").clear()
    window.field("Name of the session").send_keys("from-firefox", Keys.ENTER)
    window.click("Start the import")
    window.find("//h2[starts-with(., 'Imported')]")
    assert client.session("from-firefox").status().counts.bags == len(documents)
