import os
from functools import partialmethod
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from nextbag import Session
from nextbag_cli.main import main
from tests.pools import witness_pool
from tests.servers import Server

settings.load_profile("ci")  # the same examples everywhere, and no failure for being slow


@pytest.fixture(scope="session", autouse=True)
def patient_queries():
    """Past the service's default wait a reply is stale, which no test should get from a slow machine."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("next_query", "answer_and_next"):
            patch.setattr(Session, name, partialmethod(getattr(Session, name), wait=60))
        yield


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets, which may not be redistributed with the project."""
    folder = os.environ.get("NEXTBAG_PUBLIC_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("NEXTBAG_PUBLIC_DATA does not name a folder of public data sets")
    return Path(folder)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One real `nextbag serve` for all the tests that do not stop or kill any part of it."""
    with Server(tmp_path_factory.mktemp("data"), "--workers=2") as running:
        yield running


@pytest.fixture(scope="session")
def client(server):
    with server.client() as connected:
        yield connected


@pytest.fixture(scope="session")
def http(server):
    with server.http() as connected:
        yield connected


@pytest.fixture
def truth():
    return witness_pool()[1]


@pytest.fixture
def session(client):
    """A fresh session with the 60 unlabeled bags whose labels `truth` gives."""
    made = client.create_session(model="nsk")
    made.add_bags(witness_pool()[0])
    return made


@pytest.fixture
def cli(server):
    """Runs the `nextbag` command against the server, and returns click's result."""

    def run(*arguments, **options):
        environment = {"NEXTBAG_URL": server.url, "NEXTBAG_TOKEN": server.token}
        return CliRunner().invoke(
            main, list(map(str, arguments)), env=environment, catch_exceptions=False, **options
        )

    return run
