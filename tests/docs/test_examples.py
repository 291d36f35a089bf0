"""Runs each page's `python` and `sh` blocks in order, in a folder of its own, against a fresh service."""

import os
import re
import runpy
import subprocess
import sys
from itertools import chain
from pathlib import Path

import pytest

from nextbag import Client
from nextbag_cli.demo import open_demo_session
from tests.servers import Server

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
SAMPLES = {"literature": "write_search", "recordings": "write_nights", "pictures": "write_panels"}


def examples(page):
    return re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def walkthrough_names(page):
    """Writes the page's sample files, and gives its hidden block what it needs to stand in for the reader."""
    wanted = runpy.run_path(str(page.with_name("samples.py")))[SAMPLES[page.stem]]()

    def label(session_id, name_of, answers):
        session = Client().session(session_id)
        found = set()
        for query in session.queries(limit=answers):
            session.answer(query.bag_id, name_of(query) in wanted)
            found |= {name_of(query)} & wanted
        return found

    return {"Client": Client, "label": label, "wanted": wanted}


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("data"), "--workers=1") as running:
        yield running


@pytest.mark.integration
@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(monkeypatch, server, tmp_path, page):
    with server.client() as client:
        for status in list(client.sessions()):
            client.session(status.id).delete()
        open_demo_session(client)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NEXTBAG_URL", server.url)
    monkeypatch.setenv("NEXTBAG_TOKEN", server.token)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)

    names = walkthrough_names(page) if page.parent.name == "walkthroughs" else {}
    for language, code in examples(page):
        if language == "python":
            exec(code, names)
        else:
            result = subprocess.run(["bash", "-euo", "pipefail", "-c", code], capture_output=True, text=True)
            assert result.returncode == 0, code + result.stderr
            assert not re.search(r'"status": ?[45]\d\d', result.stdout), code + result.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in readme] == []


def test_the_source_names_only_pages_that_exist():
    sources = ROOT.glob("[!.]*/nextbag*/**/*.py"), ROOT.glob("benchmarks/**/*.py")
    named = {name for each in chain(*sources) for name in re.findall(r"docs/[\w/-]+\.md", each.read_text())}
    assert [name for name in named if not (ROOT / name).exists()] == []
