"""Media of any size: in, out, and seen through a tile or a spectrogram."""

import hashlib
import io
import os
import tracemalloc

import httpx
import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from nextbag import InputError, InvalidRequest, Media, NotFound
from nextbag import media as sending
from nextbag_store import media
from nextbag_store.files import Files
from nextbag_store.media import PART_BYTES
from tests.ingest.slides import slide
from tests.servers import wait_for
from tests.service.wire import head, reply_on, send

WAV = {"Content-Type": "audio/wav"}
BAG = {"bag_id": "bag-000"}


@pytest.fixture
def url(session):
    return f"/v1/sessions/{session.id}/media"


@pytest.fixture
def large(tmp_path):
    """Of two parts."""
    (tmp_path / "large.wav").write_bytes(os.urandom(1024) * (PART_BYTES // 1024) + os.urandom(1000))
    return tmp_path / "large.wav"


def stored_parts(server, path):
    content = path.read_bytes()
    digests = (hashlib.sha256(part).hexdigest() for part in (content[:PART_BYTES], content[PART_BYTES:]))
    return sum((server.data_dir / "files" / digest).exists() for digest in digests)


def test_a_large_file_comes_back_whole_or_by_range_and_survives_a_backup(client, http, session, url, large):
    session.add_media({"bag-000": Media("audio/wav", large), "bag-001": Media("text/plain", b"short")})
    content = large.read_bytes()
    across = http.get(url, params=BAG, headers={"Range": f"bytes={PART_BYTES - 5}-{PART_BYTES + 4}"})
    assert (across.status_code, across.content) == (206, content[PART_BYTES - 5 : PART_BYTES + 5])
    assert http.get(url, params=BAG, headers={"Range": "bytes=-7"}).content == content[-7:]
    assert http.get(url, params=BAG, headers={"Range": f"bytes={len(content)}-"}).status_code == 416

    session.delete_bag("bag-001")
    session.backup(large.with_suffix(".tar"))
    restored = client.restore(large.with_suffix(".tar"), f"{session.id}-copy")
    tracemalloc.start()
    restored.download_media("bag-000", large.with_suffix(".copy"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < PART_BYTES / 4
    assert large.with_suffix(".copy").read_bytes() == content


@pytest.mark.parametrize("how", ["replace", "delete the bag", "delete the session"])
def test_a_large_file_that_is_no_longer_needed_leaves_the_disk(server, http, session, url, large, how):
    with large.open("rb") as file:
        http.put(url, params=BAG, content=file, headers=WAV).raise_for_status()
    assert stored_parts(server, large) == 2
    if how == "replace":
        session.add_media({"bag-000": Media("text/plain", b"other")})
    else:
        session.delete_bag("bag-000") if how == "delete the bag" else session.delete()
    wait_for(lambda: stored_parts(server, large) == 0)


def test_an_interrupted_upload_sends_only_what_is_missing(monkeypatch, session, large):
    put_part, sent = sending._put_part, []

    def failing_once(call, digest, part):
        sent.append(len(part))
        if len(sent) == 2:
            raise KeyboardInterrupt
        put_part(call, digest, part)

    monkeypatch.setattr(sending, "_put_part", failing_once)
    with pytest.raises(KeyboardInterrupt):
        session.add_media({"bag-000": Media("audio/wav", large)})
    assert session.bag("bag-000").media_type is None
    session.add_media({"bag-000": Media("audio/wav", large)})
    assert sent == [PART_BYTES, 1000, 1000]
    assert session.media("bag-000").data == large.read_bytes()


def test_a_part_that_is_never_attached_is_deleted_in_time(monkeypatch, server, session):
    monkeypatch.setattr(media, "RESUME_SECONDS", 1)
    stored, content = server.store().session(session.id), os.urandom(100)
    media.add_part(stored, digest := hashlib.sha256(content).hexdigest(), [content])
    wait_for(lambda: not (server.data_dir / "files" / digest).exists())
    assert not media.has_part(stored, digest)


def test_parts_must_be_this_sessions_and_fit(client, http, session, url):
    digest = hashlib.sha256(b"twelve bytes").hexdigest()
    assert "damaged" in http.put(f"{url}/parts", params={"sha256": digest}, content=b"other").json()["detail"]
    http.put(
        f"/v1/sessions/{client.create_session().id}/media/parts",
        params={"sha256": digest},
        content=b"twelve bytes",
    )

    def attach(**place):
        return http.post(
            url, json={"media": [BAG | {"content_type": "text/plain", "parts": [digest]} | place]}
        )

    assert attach(size=12).status_code == 409
    http.put(f"{url}/parts", params={"sha256": digest}, content=b"twelve bytes")
    for place in (
        {},
        {"size": 13},
        {"size": 6, "start": 7},
        {"size": 24, "parts": [digest] * 2},
        {"size": 1, "data": ""},
    ):
        assert attach(**place).status_code == 422, place
    assert attach(start=7, size=5).status_code == 204
    assert session.media("bag-000").data == b"bytes"


def test_a_body_that_breaks_off_attaches_nothing(server, session, url):
    request = head(server, f"PUT {url}?bag_id=bag-000", "Content-Type: audio/wav", "Content-Length: 100")
    with send(server, request + "RIFF") as connection:
        connection.shutdown(1)
        assert reply_on(connection).status == 400
    assert session.bag("bag-000").media_type is None


def test_what_cannot_be_media_is_refused_with_its_cause(http, session, url, large):
    assert (
        http.put(url, params=BAG, content=b"<svg/>", headers={"Content-Type": "image/svg+xml"}).status_code
        == 415
    )
    with pytest.raises(InvalidRequest, match="A text has at most"):
        session.add_media({"bag-000": Media("text/plain", large)})
    with pytest.raises(NotFound, match="nobody"):
        session.add_media({"nobody": Media("audio/wav", large)})
    with pytest.raises(InputError, match=r"absent\.wav: No such file"):
        session.add_media({"bag-000": Media("audio/wav", large.with_name("absent.wav"))})


@pytest.mark.parametrize("kept", [0, 8, 5000, None])
def test_a_scanners_own_file_is_refused_for_its_label(tmp_path, session, kept):
    with pytest.raises(InvalidRequest, match="This TIFF cannot be shown"):
        session.add_media({"bag-000": Media("image/tiff", slide(tmp_path / "a.svs").read_bytes()[:kept])})
    assert session.bag("bag-000").media_type is None


def test_a_link_gives_one_bags_media_until_its_token_is_revoked(server, http, session):
    session.add_media({name: Media("text/plain", name.encode()) for name in ("bag-000", "bag-001")})
    token = http.post("/v1/tokens", json={"name": "a", "session": session.id}).json()
    with server.client(token["token"]) as annotator, httpx.Client(trust_env=False, verify=False) as player:
        link = annotator.session(session.id).media_info("bag-001").url
        assert player.get(link, headers={"Range": "bytes=4-"}).content == b"001"
        assert player.get(link[:-5]).status_code == 403
        http.delete(f"/v1/tokens/{token['id']}")
        assert player.get(link).status_code == 403
        own = session.media_info("bag-001").url
        assert player.get(own).content == b"bag-001"
        session.delete_bag("bag-001")
        assert player.get(own).status_code == 404


@pytest.mark.parametrize(("start", "end", "hertz"), [(0, 60, None), (44.5, 45.5, None), (40, 50, 4000)])
@pytest.mark.parametrize("kind", ["wav", "flac"])
def test_a_brief_tone_on_the_right_channel_is_drawn_in_its_place(http, session, url, start, end, hertz, kind):
    samples, file = np.random.default_rng(0).normal(0, 0.001, (60 * 16_000, 2)), io.BytesIO()
    samples[45 * 16_000 :][:400, 1] = 0.1 * np.sin(2 * np.pi * 3000 * np.arange(400) / 16_000)
    soundfile.write(file, samples, 16_000, format=kind)
    session.add_media({"bag-000": Media(f"audio/{kind}", file)})
    reply = http.get(f"{url}/spectrogram", params=BAG | {"start": start, "end": end, "hertz": hertz})
    darkness = 255 - np.asarray(Image.open(io.BytesIO(reply.content)))
    row, column = np.median(np.nonzero(darkness > 240), axis=1) / darkness.shape
    assert start + column * (end - start) == pytest.approx(45.01, abs=0.06)
    assert (1 - row) * (hertz or 8000) == pytest.approx(3000, abs=80)
    for wrong in {"start": 5, "end": 5}, {"start": 61, "end": 62}, {"start": 0, "end": 1e9}:
        assert http.get(f"{url}/spectrogram", params=BAG | wrong).status_code == 422


@settings(max_examples=60)
@given(st.lists(st.binary(max_size=25), max_size=6), st.integers(0, 70), st.integers(0, 70))
def test_any_range_of_a_file_in_parts_is_what_was_written(tmp_path_factory, blocks, start, size):
    files = Files(tmp_path_factory.mktemp("parts"))

    class Unpinned:
        def write(self, chunks):
            content = b"".join(chunks)
            (files.folder / (name := hashlib.sha256(content).hexdigest())).write_bytes(content)
            return name

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(media, "PART_BYTES", 10)
        parts, content = media._cut(Unpinned(), iter(blocks)), b"".join(blocks)
        assert len(parts.blobs) == max(1, -(-len(content) // 10))
        assert media.read(files, parts, start, size) == content[start : start + size]
