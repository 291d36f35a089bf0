"""From files to a session, with no terminal."""

import csv
import io

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import button, confirm, give_name, go_to, press, shown_bag
from tests.browser.displays import picture
from tests.browser.sessions import write_documents

pytestmark = pytest.mark.browser

ROWS = [
    f"r{number},caf\u00e9 {number} serves {drink},{verdict}"
    for number, (drink, verdict) in enumerate([("tea", 1), ("beer", 0), ("wine", ""), ("milk", "")])
]


def table(name, header="ref,text,verdict", encoding="utf-8"):
    return {"name": name, "mimeType": "text/csv", "buffer": "\n".join([header, *ROWS]).encode(encoding)}


@pytest.fixture
def start(visit, server):
    def upload(chooser, files):
        page = visit(f"{server.url}/#token={server.token}")
        page.get_by_role("link", name="New session").click()
        page.get_by_label(chooser).set_input_files(files)
        button(page, "Continue").click()
        return page

    return upload


def import_them(page):
    button(page, "Start the import").click()
    expect(page.get_by_role("heading", name="Imported")).to_be_visible(timeout=120_000)


def test_a_folder_becomes_a_described_search_and_takes_more_files(start, client, tmp_path):
    folder = write_documents(tmp_path / "field notes")
    (folder / "empty.txt").touch()
    page = start("Choose a folder", folder)
    expect(page.locator(".gallery .text").first).to_contain_text("This is note", timeout=120_000)
    page.get_by_label("What you look for", exact=True).fill("owl")
    page.get_by_label("All the rest").fill("")
    page.get_by_label("Describe what you look for").fill("owls that hoot = what I want")
    page.get_by_label("Find them all").check()
    import_them(page)
    expect(page.get_by_role("listitem").filter(has_text="Left out")).to_contain_text("empty")

    status = client.session("field-notes").status()
    assert (status.classes, status.strategy, status.counts.bags) == (["not owl", "owl"], "most_positive", 12)
    assert status.descriptions == {"owl": "owls that hoot = what I want"}
    page.get_by_role("link", name="Start labeling").click()
    give_name(page, "annotator-1")
    assert press(page, "2").startswith("owl")
    shown_bag(page)

    go_to(page, "Manage")
    page.get_by_role("link", name="Add files").click()
    expect(page.get_by_role("row", name="field notes")).to_contain_text("Imported")
    dropped = page.evaluate_handle("""() => {
        const dropped = new DataTransfer();
        dropped.items.add(new File(["One more note. It is short."], "late.txt"));
        return dropped;
    }""")
    page.dispatch_event(".drop", "drop", {"dataTransfer": dropped})
    import_them(page)
    assert client.session("field-notes").status().counts.bags == 13


def test_a_tables_encoding_and_columns_are_corrected_and_it_comes_back_labeled(start, client):
    file = table("cafes.csv", encoding="cp1252")
    page = start("Choose files", file)
    expect(page.get_by_role("heading", name="One question first")).to_be_visible(timeout=120_000)
    page.get_by_role("button", name="Encoding: cp1252").click()
    expect(page.locator(".gallery .text").first).to_contain_text("caf\u00e9 0")
    for column, role in [("ref", "Bag id"), ("verdict", "Label")]:
        page.locator(f"select[name='column {column}']").select_option(role)
    expect(page.locator(".summary")).to_contain_text("label columnverdict")
    page.reload()
    page.get_by_label("What you look for", exact=True).fill("sober")
    page.get_by_label("All the rest").fill("tipsy")
    import_them(page)
    session = client.session("cafes")
    assert {bag.bag_id: bag.label for bag in session.bags()} == {
        "r0": "sober",
        "r1": "tipsy",
        "r2": None,
        "r3": None,
    }

    session.answer("r3", "sober")
    go_to(page, "Results")
    give_name(page, "annotator-1")
    with page.expect_download() as references:
        button(page, "RIS").click()
    assert references.value.path().read_text().count("TY  -") == 4
    button(page, "Your own file").click()
    page.get_by_label("The table or RIS file").set_input_files(file)
    with page.expect_download() as labeled:
        button(page, "Download").click()
    *_, last = csv.reader(io.StringIO(labeled.value.path().read_text("utf-8-sig", "replace")))
    assert (labeled.value.suggested_filename, last[0], "sober" in last) == ("cafes-labeled.csv", "r3", True)


def test_cancelling_a_new_sessions_import_leaves_nothing(start, client):
    page = start("Choose files", table("unwanted.csv"))
    confirm(page, "Cancel the import", "Stop it")
    expect(page.get_by_role("heading", name="New session")).to_be_visible()
    assert "unwanted" not in [session.id for session in client.sessions()]


def test_another_question_is_asked_of_the_same_bags(page, client, session):
    go_to(page, "Manage", "Keep or delete")
    page.get_by_label("Any number of classes").check()
    page.get_by_role("textbox", name="Classes").fill("owl\n\n wren ")
    button(page, "Make the session").click()
    expect(button(page, "wren")).to_be_enabled()
    status = client.session(f"{session.id}-2").status()
    assert (status.classes, status.multi_label, status.counts.bags) == (["owl", "wren"], True, 60)


def test_the_summary_of_photographs_names_no_command(start):
    page = start("Choose files", {"name": "a.png", "mimeType": "image/png", "buffer": picture().data})
    expect(page.locator(".gallery img")).to_be_visible(timeout=120_000)
    expect(page.locator("main")).not_to_contain_text("pip install")
