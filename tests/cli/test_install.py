import pytest

from tests.installing import ROOT, Environment, repository, wheel
from tests.servers import Server


@pytest.mark.integration
@pytest.mark.timeout(900)
@pytest.mark.parametrize("source", [wheel, repository])
def test_an_installed_copy_runs_the_demo_outside_the_checkout(monkeypatch, tmp_path, source):
    monkeypatch.chdir(tmp_path)
    installed = Environment(tmp_path / "env")
    installed.install(source(ROOT, tmp_path))

    with Server(tmp_path / "data", command="demo", program=[installed.program("nextbag")]) as server:
        session = server.client().session("digits")
        [query] = session.next_query(wait=60)
        assert not session.answer_and_next(query.bag_id, "has a 9", wait=60).stale
        for path in ("/", "/page/main.js", "/docs", "/docs/start.js"):
            assert server.http().get(path).status_code == 200
