"""Runs each page's `python` and `sh` blocks in order, in an empty folder, against a fresh demo session."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from nextbag_cli.demo import open_demo_session
from tests.servers import Server

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("data"), "--workers=1") as running:
        yield running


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

    names = {}
    for language, code in examples(page):
        if language == "python":
            exec(code, names)
        else:
            result = subprocess.run(["bash", "-euo", "pipefail", "-c", code], capture_output=True, text=True)
            assert result.returncode == 0, code + result.stderr
            assert not re.search(r'"status": ?[45]\d\d', result.stdout), code + result.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
