"""Set-ups that could lose labels are refused, and left as they were."""

import pytest
from click.testing import CliRunner
from redis import Redis

from nextbag_cli.main import main
from nextbag_cli.running import local_redis, logs
from nextbag_store.errors import Unsafe
from nextbag_store.format import FORMAT_VERSION
from nextbag_store.store import Store, StoreConfig
from tests.servers import external_redis, free_ports, refusal


@pytest.fixture(params=["api", "worker"])
def refused(request, monkeypatch, tmp_path):
    """Starts a part in this process, and returns why it would not."""
    monkeypatch.setattr(logs, "start_logging", lambda level: None)

    def start(*options):
        command = [request.param, f"--data-dir={tmp_path}", *options]
        result = CliRunner().invoke(main, command, env={"NEXTBAG_PORT": "0"})
        assert (result.exit_code, type(result.exception)) == (1, SystemExit)
        return result.stderr

    return start


@pytest.mark.parametrize(
    ("name", "unsafe", "safe"),
    [
        ("appendonly", "no", "yes"),
        ("appendfsync", "everysec", "always"),
        ("no-appendfsync-on-rewrite", "yes", "no"),
        ("maxmemory-policy", "allkeys-lru", "noeviction"),
    ],
)
def test_a_redis_that_could_lose_labels_is_refused_even_if_vouched_for(refused, tmp_path, name, unsafe, safe):
    with external_redis(tmp_path / "redis", f"--{name}", unsafe) as port:
        assert f"Set `{name} {safe}`" in refused(
            f"--redis-url=redis://127.0.0.1:{port}", "--redis-is-durable"
        )
        assert Redis("127.0.0.1", port).keys() == []


@pytest.mark.parametrize(
    "hiding",
    [("--rename-command", "CONFIG", ""), ("--user", "default", "on", "nopass", "~*", "+@all", "-@dangerous")],
)
def test_a_redis_that_hides_its_settings_needs_the_operators_word(refused, tmp_path, hiding):
    with external_redis(tmp_path / "redis", *hiding) as port:
        url = f"redis://127.0.0.1:{port}"
        message = refused(f"--redis-url={url}")
        assert "`appendfsync always`" in message
        assert "--redis-is-durable" in message
        Store(StoreConfig(url, url, tmp_path)).check(confirmed_durable=True, alone=False)


@pytest.mark.parametrize(
    ("name", "unsafe", "safe"),
    [("appendonly", "no", "yes"), ("maxmemory-policy", "allkeys-lru", "noeviction")],
)
def test_the_operators_word_does_not_stand_against_what_info_shows(refused, tmp_path, name, unsafe, safe):
    with external_redis(tmp_path / "redis", "--rename-command", "CONFIG", "", f"--{name}", unsafe) as port:
        message = refused(f"--redis-url=redis://127.0.0.1:{port}", "--redis-is-durable")
        assert f"it has `{name} {unsafe}`. Set `{name} {safe}`" in message


def test_serve_makes_the_same_checks(tmp_path):
    with external_redis(tmp_path / "redis", "--appendfsync", "no") as port:
        options = ["--port=0", f"--data-dir={tmp_path}", f"--redis-url=redis://127.0.0.1:{port}"]
        assert "Set `appendfsync always`" in refusal("serve", *options)


def test_a_cluster_is_refused(refused, tmp_path):
    with external_redis(
        tmp_path / "redis", "--cluster-enabled", "yes", "--cluster-port", *free_ports(1)
    ) as port:
        assert "cluster-enabled no" in refused(f"--redis-url=redis://127.0.0.1:{port}")


def test_a_bad_url_is_refused_without_showing_its_password(refused):
    message = refused("--redis-url=redis://:secret/word@127.0.0.1:1")
    assert ("Percent-encode" in message, "secret" in message) == (True, False)


def test_newer_data_in_redis_is_refused_untouched(refused, store, redis_url):
    store.redis.set("nextbag:format", FORMAT_VERSION + 1)
    assert f"format version {FORMAT_VERSION + 1}" in refused(f"--redis-url={redis_url}")
    assert store.redis.keys() == [b"nextbag:format"]
    assert int(store.redis.get("nextbag:format")) == FORMAT_VERSION + 1


@pytest.mark.parametrize(
    ("marker", "cause"), [(f"{FORMAT_VERSION + 1}\n", "Upgrade"), ("?", "no format version")]
)
def test_a_newer_data_directory_is_refused_untouched(tmp_path, marker, cause):
    (tmp_path / "format").write_text(marker)
    assert cause in refusal("serve", "--port=0", f"--data-dir={tmp_path}")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("format", marker)]


def test_a_host_that_cannot_see_the_files_is_refused(refused, store, redis_url):
    store.check(confirmed_durable=False, alone=False)
    assert "same shared --data-dir" in refused(f"--redis-url={redis_url}")


def test_serve_may_take_over_a_redis_only_while_it_has_no_session(store, redis_url, tmp_path):
    for each in (store, elsewhere := Store(StoreConfig(redis_url, redis_url, tmp_path / "elsewhere"))):
        each.check(confirmed_durable=False, alone=True)
    with elsewhere.creating("s"):
        pass
    with pytest.raises(Unsafe, match="not here"):
        store.check(confirmed_durable=False, alone=True)


@pytest.mark.parametrize(("version", "is_used"), [("6.0.16", False), ("7.0.15", True)])
def test_an_old_redis_on_the_path_is_passed_over(monkeypatch, tmp_path, version, is_used):
    (server := tmp_path / "redis-server").write_text(f"#!/bin/sh\necho Redis server v={version} sha=0\n")
    server.chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert (local_redis.find_server() == str(server)) == is_used
