"""The bucket is far away, or not there."""

import os

import httpx
import obstore
import pytest
from obstore.store import S3Store

from nextbag_store import s3
from tests.hosts.cluster import S3_URL
from tests.hosts.nginx import nginx
from tests.hosts.relay import Relay
from tests.servers import refusal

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


def test_a_range_is_read_without_fetching_its_file(tmp_path):
    obstore.put(S3Store.from_url(S3_URL), "recording", b"0123456789")
    files = s3.S3Files(S3_URL, tmp_path, 2**20)
    assert (files.size("recording"), files.read("recording", 3, 4)) == (10, b"3456")
    assert not (tmp_path / "recording").exists()
