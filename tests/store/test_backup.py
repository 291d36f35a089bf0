import hashlib
import io
import itertools
import re
import tarfile
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import orjson
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nextbag import Bag, Media, Unavailable
from tests.pools import witness_pool
from tests.servers import wait_for, wait_for_deletions


@pytest.fixture(scope="module")
def backup(server, client, http):
    """Of a session that is gone, so that any file of it on the server comes from a restore."""
    session = client.create_session(model="nsk")
    session.add_bags(witness_pool(bags=11, seed=41, prefix="backed-up")[0])
    session.add_media({"backed-up-001": Media("text/plain", b"backed up")})
    session.answer("backed-up-000", "positive", annotator="ann")
    content = http.get(f"/v1/sessions/{session.id}/backup").content
    session.delete()
    wait_for(lambda: not files_left(server, content))  # a download keeps its pins past its last byte
    return content


def members(backup):
    with tarfile.open(fileobj=io.BytesIO(backup)) as archive:
        return {member.name: member for member in archive}


def files_left(server, backup):
    return [name for name in members(backup) if (server.data_dir / name).exists()]


def with_manifest(backup, change):
    """The backup with another manifest, under a checksum that fits it."""
    with tarfile.open(fileobj=io.BytesIO(backup)) as archive:
        contents = {member.name: archive.extractfile(member).read() for member in archive}
    manifest = orjson.loads(contents["session.json"])
    change(manifest)
    contents["session.json"] = encoded = orjson.dumps(manifest)
    contents["session.sha256"] = f"{hashlib.sha256(encoded).hexdigest()}  session.json\n".encode()
    rewritten = io.BytesIO()
    with tarfile.open(fileobj=rewritten, mode="w") as archive:
        for name, content in contents.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return rewritten.getvalue()


@pytest.fixture
def refusal(server, http, backup):
    """Restores, and returns why that was refused, having checked that it left nothing."""
    redis = server.redis()

    def attempt(content):
        reply = http.post("/v1/backups", params={"id": "refused"}, content=content)
        assert reply.status_code == 422, reply.text
        assert http.get("/v1/sessions/refused").status_code == 404
        wait_for_deletions(redis)
        assert not files_left(server, backup)
        assert not redis.exists("nextbag:unnamed")
        return reply.json()["detail"]

    return attempt


@settings(
    max_examples=40,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(data=st.data(), cut=st.booleans())
def test_a_backup_cut_short_or_with_one_bit_flipped_is_refused(backup, refusal, data, cut):
    member = list(members(backup).values())[data.draw(st.integers(0, 5))]
    at = member.offset_data + int(data.draw(st.floats(0, 0.999)) * member.size)
    flipped = bytes([backup[at] ^ 1 << data.draw(st.integers(0, 7))])
    assert "backup" in refusal(backup[:at] if cut else backup[:at] + flipped + backup[at + 1 :])


def test_a_changed_name_is_noticed_though_the_log_still_makes_sense(backup, refusal):
    assert "session.json is damaged" in refusal(backup.replace(b'"ann"', b'"amn"'))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda manifest: manifest.update(format=99, events=None), "format version 99.*Upgrade"),
        (lambda manifest: manifest["events"][-1].update(bag_label="0"), "contradicts itself"),
        (lambda manifest: manifest["events"].pop(1), "not a whole Nextbag backup"),
        (lambda manifest: manifest["media"][0][1].update(blob="../token"), "damaged"),
    ],
)
def test_a_newer_or_senseless_backup_is_refused(backup, refusal, change, cause):
    assert re.search(cause, refusal(with_manifest(backup, change)))


def test_a_huge_extended_header_is_not_read(refusal):
    header = tarfile.TarInfo("session.json")
    header.type, header.size = tarfile.XHDTYPE, 2**32
    assert "other than files" in refusal(header.tobuf())


def test_a_retried_restore_finds_its_own_session(http, backup):
    def restore(key):
        request = {"params": {"id": "retried"}, "headers": {"Idempotency-Key": key}}
        return http.post("/v1/backups", content=backup, **request).status_code

    assert [restore("a"), restore("a"), restore("b")] == [201, 201, 409]
    http.delete("/v1/sessions/retried")


def test_a_backup_taken_while_people_label_is_the_session_at_one_moment(client, session, truth, tmp_path):
    done = threading.Event()

    def label(annotator):
        for number in itertools.takewhile(lambda _: not done.is_set(), itertools.count()):
            pair = [f"{annotator}-{number}-{half}" for half in "ab"]
            picture = Media("text/plain", pair[0].encode())
            session.add_bags([Bag(bag_id, [[number] * 6], media=picture) for bag_id in pair], progress=False)
            session.answer_many([{"bag_id": bag_id, "label": 0, "annotator": annotator} for bag_id in pair])

    copies = []
    with ThreadPoolExecutor() as threads:
        annotators = [threads.submit(label, name) for name in ("ann", "bob")]
        try:
            for bag_id in list(truth)[:4]:
                acknowledged = session.answer(bag_id, truth[bag_id])
                session.backup(tmp_path / bag_id)
                copies.append((acknowledged, tmp_path / bag_id))
        finally:
            done.set()
    for annotator in annotators:
        annotator.result()

    history = list(session.history())
    for acknowledged, path in copies:
        copy = client.restore(path, uuid.uuid4().hex)
        copied, bags = list(copy.history()), list(copy.bags())
        assert acknowledged in copied
        assert copied == history[: len(copied)]
        assert len(bags) % 2 == sum(answer.annotator is not None for answer in copied) % 2 == 0
        labeled = [bag for bag in bags if bag.label and bag.bag_id not in truth]
        assert all(copy.media(bag.bag_id) == session.media(bag.bag_id) for bag in labeled)


def test_a_damaged_file_gives_no_backup_rather_than_a_useless_one(server, client, tmp_path):
    session, text = client.create_session(model="nsk"), uuid.uuid4().bytes.hex().encode()
    session.add_bags([Bag("a", [[1.0]], media=Media("text/plain", text))])
    (server.data_dir / "files" / hashlib.sha256(text).hexdigest()).write_bytes(text[::-1])
    with pytest.raises(Unavailable):
        server.client(retry_seconds=0).session(session.id).backup(tmp_path / "backup.tar")
    assert list(tmp_path.iterdir()) == []
    session.delete()
