"""Proxies on either side: nginx in front of the service, and those that a client's environment names."""

import os
import subprocess
import threading

import httpx
import numpy as np
import pytest

from nextbag import ApiError, Client, InputError, InvalidRequest, Unavailable
from nextbag.label_studio import LabelStudio
from tests.hosts.nginx import DEFAULT, IMPATIENT_SECONDS, SHIPPED, nginx
from tests.hosts.relay import SocksProxy
from tests.pools import label_queries, witness_pool
from tests.servers import NEXTBAG, Server, clean_environment, files_holding, self_signed, wait_for


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def behind_nginx(monkeypatch, tmp_path):
    """A server, and a client that reaches it through the shipped configuration."""
    folder = tmp_path / "nginx"
    _, certificate = self_signed(folder)
    with (
        Server(tmp_path / "data", "--workers=1") as server,
        nginx(folder, SHIPPED.read_text(), server.port) as port,
    ):
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        yield server, Client(f"https://127.0.0.1:{port}", server.token, retry_seconds=0)


@pytest.mark.integration
def test_the_shipped_nginx_passes_large_files_and_long_waits(behind_nginx, tmp_path):
    server, client = behind_nginx
    pool, truth = witness_pool()
    session = client.create_session(model="nsk")
    session.add_bags(pool)
    label_queries(session, truth, 4)

    [worker] = server.part("worker")
    worker.suspend()
    threading.Timer(2 * IMPATIENT_SECONDS, worker.resume).start()
    assert not session.answer_and_next("bag-059", truth["bag-059"], wait=60).stale

    large, longest_id = client.create_session(model="nsk"), "é" * 1024
    large.add_bags({longest_id: np.random.default_rng(0).random((80_000, 128), np.float32)})
    large.backup(tmp_path / "backup.tar")
    assert (tmp_path / "backup.tar").stat().st_size > 40e6
    assert client.restore(tmp_path / "backup.tar", "copy").bag(longest_id).size == 80_000
    assert httpx.get(f"{client.url}/page/main.js").is_success

    wait_for(lambda: files_holding(tmp_path / "nginx", "/page/main.js"))
    assert files_holding(tmp_path / "nginx", "bag_id") == []


@pytest.mark.integration
def test_an_untrusted_certificate_is_named(behind_nginx, monkeypatch):
    server, client = behind_nginx
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(Unavailable, match="SSL_CERT_FILE"):
        Client(client.url, server.token, retry_seconds=0).create_session()


@pytest.mark.integration
@pytest.mark.parametrize("megabytes", [3, 30])
def test_a_proxy_that_refuses_an_upload_is_named(server, tmp_path, megabytes):
    instances = np.ones((megabytes * 2000, 128), np.float32)
    np.savez(tmp_path / "bags.npz", instances=instances, offsets=[0, len(instances)], bag_ids=["a"])
    with nginx(tmp_path, DEFAULT, server.port) as port:
        url, cause = f"http://127.0.0.1:{port}", "proxy.*client_max_body_size"
        session = Client(url, server.token).create_session(model="nsk")
        with pytest.raises(InvalidRequest, match=cause):
            session.add_bags({"a": instances})
        with pytest.raises(ApiError, match=cause):
            LabelStudio(url, "token").import_task(1, {"data": "x" * megabytes * 10**6})
        ended = subprocess.run(
            [*NEXTBAG, "import", session.id, tmp_path / "bags.npz"],
            env=clean_environment(NEXTBAG_URL=url, NEXTBAG_TOKEN=server.token),
            capture_output=True,
            text=True,
        )
        assert (ended.returncode, "client_max_body_size" in ended.stderr) == (1, True)


@pytest.mark.parametrize("scheme", ["socks5", "socks5h"])
def test_a_socks_proxy_is_used_for_other_machines_only(monkeypatch, server, session, scheme):
    with SocksProxy(server.port) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:{proxy.port}")
        server.client().session(session.id)
        assert proxy.asked_for is None
        assert Client("http://nextbag.invalid", server.token).session(session.id).status().counts.bags == 60
        assert proxy.asked_for == "nextbag.invalid"
        with pytest.raises(ApiError, match="unlike Label Studio"):
            LabelStudio("http://studio.invalid", "token").users()
        assert proxy.asked_for == "studio.invalid"


@pytest.mark.parametrize("connect", [Client, LabelStudio])
@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("ALL_PROXY", "socks4://name:secret@127.0.0.1:1"),
        ("HTTPS_PROXY", "http://name:secret@127.0.0.1:port"),
        ("SSL_CERT_FILE", "missing.pem"),
        ("SSL_CERT_FILE", __file__),
    ],
)
def test_a_variable_that_cannot_be_used_is_named(monkeypatch, connect, variable, value):
    monkeypatch.setenv(variable, value)
    with pytest.raises(InputError, match=variable) as refusal:
        connect("https://nextbag.invalid", "token")
    assert "secret" not in str(refusal.value)
