"""The SDK installed by itself, and beside everything else."""

import subprocess
import tomllib

import pytest

from tests.installing import ROOT, Environment, repository, wheel

SDK = ROOT / "clients"
MOST_BYTES = 100e6

AS_ON_WINDOWS = """
import sys
sys.modules.update(fcntl=None, resource=None, pwd=None, grp=None, termios=None)
"""
LABELS_BAGS = """
import numpy as np
from nextbag import *
from nextbag.campaign import run_campaign, write_sheet
from nextbag.label_studio import Connector, LabelStudio

session = Client().create_session(model="nsk")
session.add_bags({f"bag-{at}": np.full((2, 3), at) for at in range(20)})
for query in session.queries(limit=6):
    session.answer(query.bag_id, int(query.bag_id[4:]) > 9)
session.export("out.csv")
write_sheet(session, "sheet.xlsx", 2)
print(session.status().counts.labeled, len(session.ranking(3)))
"""
NEEDS_MORE = """
import nextbag
from nextbag.campaign import read_sheet
from nextbag.importing import import_data

client = nextbag.Client()
session = client.create_session(model="nsk")
for attempt in (
    lambda: nextbag.read("out.csv"),
    lambda: import_data(client, "imported", "out.csv"),
    lambda: read_sheet(session, "sheet.xlsx"),
):
    try:
        attempt()
    except nextbag.NotInstalled as error:
        print(error)
"""


def test_the_whole_project_has_the_sdks_version_and_dependencies():
    whole, sdk = (tomllib.loads((folder / "pyproject.toml").read_text())["project"] for folder in (ROOT, SDK))
    assert (sdk["version"], sdk["requires-python"]) == (whole["version"], whole["requires-python"])
    assert set(sdk["dependencies"]) <= set(whole["dependencies"])
    assert (SDK / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()


@pytest.mark.integration
@pytest.mark.parametrize("source", [wheel, repository])
def test_the_sdk_alone_is_light_labels_bags_and_says_what_needs_more(monkeypatch, server, tmp_path, source):
    monkeypatch.chdir(tmp_path)
    bare = Environment(tmp_path / "env")
    bare.install(source(SDK, tmp_path), "--compile-bytecode")
    assert sum(path.lstat().st_size for path in bare.folder.rglob("*")) < MOST_BYTES

    def output(code):
        command = [bare.program("python"), "-c", AS_ON_WINDOWS + code]
        return subprocess.check_output(command, env=server.environment(), text=True).splitlines()

    assert output(LABELS_BAGS) == ["6 3"]
    assert ["pip install ." in hint for hint in output(NEEDS_MORE)] == [True] * 3


@pytest.mark.integration
@pytest.mark.timeout(900)
@pytest.mark.parametrize("order", [(SDK, ROOT), (ROOT, SDK)], ids=["SDK first", "SDK last"])
def test_the_sdk_and_the_whole_project_can_both_be_installed(monkeypatch, server, tmp_path, order):
    monkeypatch.chdir(tmp_path)
    both = Environment(tmp_path / "env")
    for project in order:
        both.install(project)
    (tmp_path / "table.csv").write_text("bag_id,x\na,1.5\nb,2.5\n")
    for command in (
        [both.program("python"), "-c", LABELS_BAGS],
        [both.program("nextbag"), "import", tmp_path.name, "table.csv"],
    ):
        subprocess.run(command, env=server.environment(), check=True)
    assert server.client().session(tmp_path.name).status().counts.bags == 2
