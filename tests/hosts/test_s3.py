"""The bucket is far away, or not there."""

import os

import httpx
import obstore
import pytest
from obstore.store import S3Store

from nextbag import Bag, Media
from nextbag_ingest.readers.slide import slide_media
from nextbag_store import s3
from tests.hosts.cluster import S3_URL
from tests.hosts.nginx import nginx
from tests.hosts.relay import Relay
from tests.ingest.samples import recording
from tests.ingest.slides import slide
from tests.servers import Server, refusal

pytestmark = [pytest.mark.integration, pytest.mark.timeout(600), pytest.mark.usefixtures("bucket")]


def test_a_large_file_goes_up_a_slow_link(monkeypatch, tmp_path):
    """48 MiB at 10 Mbit/s, with the clock running fifteen times as fast."""
    for name in ("SILENCE", "PART_TIMEOUT"):
        monkeypatch.setattr(s3, name, getattr(s3, name) / 15)
    direct, content = S3Store.from_url(S3_URL), os.urandom(48 * 2**20)
    with Relay(httpx.URL(os.environ["AWS_ENDPOINT_URL"]).port, 15 * 10e6 / 8) as link:
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{link.port}")
        files = s3.S3Files(S3_URL, tmp_path, 0)
        with files.scratch_file() as path:
            path.write_bytes(content)
            files.put("large", path)
    assert obstore.get(direct, "large").bytes() == content


def test_a_missing_bucket_is_named(monkeypatch, tmp_path):
    """SeaweedFS would make the bucket, so nginx gives the answer that S3 documents."""
    site = "server { listen 443; return 404 '<Error><Code>NoSuchBucket</Code></Error>'; }"
    with nginx(tmp_path, site) as port:
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{port}")
        message = refusal("serve", "--port=0", f"--data-dir={tmp_path}", "--s3-url=s3://misspelt/files")
    assert "no bucket 'misspelt'" in message


def test_media_is_shown_without_fetching_its_files(tmp_path):
    long = recording(tmp_path / "a.wav", seconds=360, rate=48_000)
    variables = {name: value for name, value in os.environ.items() if name.startswith("AWS_")}
    with (
        Server(tmp_path / "data", "--workers=0", f"--s3-url={S3_URL}", env=variables) as server,
        server.client() as client,
        server.http() as http,
    ):
        tiled = Media(*slide_media(slide(tmp_path / "a.svs")))
        bags = [Bag("sound", [[1]], media=Media("audio/wav", long)), Bag("slide", [[1]], media=tiled)]
        client.create_session("far").add_bags(bags)
        cache = tmp_path / "data" / "file-cache"
        for path in cache.glob("?" * 64):
            path.unlink()

        url, across = "/v1/sessions/far/media", {"Range": f"bytes={2**25 - 2}-{2**25 + 1}"}
        assert http.get(f"{url}?bag_id=sound", headers=across).content == long.read_bytes()[2**25 - 2 :][:4]
        for view in "spectrogram?bag_id=sound&start=340&end=360", "tile?bag_id=slide&level=0&column=2&row=1":
            assert http.get(f"{url}/{view}").headers["Content-Type"] == "image/jpeg"
        assert not list(cache.glob("?" * 64))
