import subprocess
import sys
from pathlib import Path

import pytest

from tests.servers import Server

ROOT = Path(__file__).parents[2]
UV = Path(sys.executable).with_name("uv")


def wheel(folder):
    subprocess.run([UV, "build", "--quiet", "--out-dir", folder, ROOT], check=True)  # through the sdist
    return next(folder.glob("*.whl"))


def repository(folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.integration
@pytest.mark.timeout(900)
@pytest.mark.parametrize("source", [wheel, repository])
def test_an_installed_copy_runs_the_demo_outside_the_checkout(monkeypatch, tmp_path, source):
    monkeypatch.chdir(tmp_path)
    subprocess.run([UV, "venv", "--quiet", "--python", sys.executable, "env"], check=True)
    install = [UV, "pip", "install", "--quiet", "--python", "env", "--constraint", ROOT / "requirements.txt"]
    subprocess.run([*install, source(tmp_path)], check=True)

    with Server(tmp_path / "data", command="demo", program=[tmp_path / "env/bin/nextbag"]) as server:
        session = server.client().session("digits")
        [query] = session.next_query(wait=60)
        assert not session.answer_and_next(query.bag_id, "has a 9", wait=60).stale
        for path in ("/", "/page/main.js", "/docs", "/docs/start.js"):
            assert server.http().get(path).status_code == 200
