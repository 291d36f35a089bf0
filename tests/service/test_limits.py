"""Every stated limit, and what stays inside them yet would fill the memory, against an API that has 1 GiB."""

import base64
import io
import json
import re
import resource
import struct
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import pytest

from nextbag_schemas import limits
from nextbag_schemas.limits import GIB, MIB
from tests.servers import Server
from tests.service.wire import NPZ, head, npy_header, npz, reply_on, send

MANUAL = Path(__file__).parents[2] / "docs" / "api.md"
FORM = "multipart/form-data; boundary=b"
ZEROS = bytes(MIB)


def call(method, path, **options):
    return method, path if path.startswith("/v1") else f"/v1/sessions/capped{path}", options


def post(path, body):
    return call("POST", path, content=body if isinstance(body, bytes) else json.dumps(body))


def get(path, **params):
    return call("GET", path, params=params)


def settings(**given):
    return post("/v1/sessions", given)


def bag(**given):
    return post("/bags", {"bags": [{"bag_id": "a", "instances": [[1]]} | given]})


def upload(body, path="/bags"):
    return call("POST", path, content=body, headers=NPZ)


def many_bags(count, path="/bags", **more):
    ids = np.arange(count, dtype="u4")
    return upload(
        npz(instances=np.ones((count, 1), "u1"), offsets=np.arange(count + 1), bag_ids=ids, **more), path
    )


def sparse_bag(values, features):
    body, parts = io.BytesIO(), {"data": np.ones(values, "u1"), "indices": np.zeros(values, "u1")}
    np.savez(body, **parts, indptr=[0, values], shape=[1, features], offsets=[0, 1], bag_ids=["a"])
    return upload(body.getvalue())


def zeros(descr, shape, mebibytes):
    return npy_header(descr, shape), *[ZEROS] * mebibytes


def stating_size(name, size):
    """An npz whose index lies about an array's size."""
    body = bytearray(npz())
    struct.pack_into("<II", body, body.rindex(name.encode()) - 26, size, size)
    return upload(bytes(body))


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


def repeated(start, item, end, size):
    return start + item * ((size - len(start) - len(end)) // len(item)) + end


def announcing(path, length, *headers):
    return "RAW", f"POST {path}", [f"Content-Length: {length}", *headers]


def form_of(parts, size):
    part = b'--b\r\nContent-Disposition: form-data; name="classes"\r\n\r\n' + b"x" * size + b"\r\n"
    return call("POST", "/imports", content=part * parts + b"--b--", headers={"Content-Type": FORM})


# Each makes a request just past its limit.
PAST_THE_LIMIT = {
    "IMPORT_BYTES": lambda most: announcing("/v1/sessions/capped/imports", most + 1, f"Content-Type: {FORM}"),
    "FILES_PER_IMPORT": lambda most: form_of(most + 1, 0),
    "FORM_TEXT_BYTES": lambda most: form_of(1, most + 1),
    "JSON_BODY_BYTES": lambda most: announcing("/v1/sessions", most + 1),
    "JSON_UPLOAD_BYTES": lambda most: announcing("/v1/sessions/capped/bags", most + 1),
    "JSON_BODY_VALUES": lambda most: settings(classes=[0] * (most + 2)),
    "JSON_BODY_CONTAINERS": lambda most: settings(classes=[[]] * most),
    "JSON_UPLOAD_VALUES": lambda most: post("/bags", b"[" + b"0," * (most + 1) + b"0]"),
    "JSON_UPLOAD_CONTAINERS": lambda most: post("/bags", b"[" + b"{}," * most + b"0]"),
    "NPZ_BYTES": lambda most: announcing(
        "/v1/sessions/capped/bags", most + 1, "Content-Type: application/x-npz"
    ),
    "NPZ_SIDE_ARRAY_BYTES": lambda most: stating_size("bag_ids.npy", most + 1),
    "NPZ_INFLATION": lambda _: upload(
        npz(zipfile.ZIP_DEFLATED, instances=zeros("<f4", (100, MIB // 4), 100))
    ),
    "NPZ_FREE_INFLATION_BYTES": lambda most: stating_size("instances.npy", most + 1),
    "BACKUP_BYTES": lambda most: announcing("/v1/backups", most + 1),
    "MEDIA_BYTES": lambda most: post(
        "/media",
        {
            "media": [
                {
                    "bag_id": "a",
                    "content_type": "text/plain",
                    "data": base64.b64encode(bytes(most + 1)).decode(),
                }
            ]
        },
    ),
    "MEDIA_FILE_BYTES": lambda most: post(
        "/media",
        {"media": [{"bag_id": "a", "content_type": "audio/wav", "parts": ["0" * 64], "size": most + 1}]},
    ),
    "META_BYTES": lambda most: bag(meta={"a": "x" * most}),
    "INSTANCE_META_BYTES": lambda most: upload(
        npz(details=np.frombuffer(b'[{"instance_meta": [{"a": "' + b"x" * most + b'"}]}]', "u1"))
    ),
    "META_DEPTH": lambda most: bag(meta=nested(most + 1)),
    "BAG_ID_CHARACTERS": lambda most: bag(bag_id="x" * (most + 1)),
    "NAME_CHARACTERS": lambda most: get("/next-query", annotator="x" * (most + 1)),
    "URL_BYTES": lambda most: get("/bags", bag_id="x" * most),
    "FEATURES": lambda most: bag(instances=[[1] * (most + 1)]),
    "FEATURE_MAGNITUDE": lambda most: bag(instances=[[-1.01 * most]]),
    "INSTANCES_PER_BAG": lambda most: upload(
        npz(instances=np.ones((most + 1, 1), "u1"), offsets=[0, most + 1])
    ),
    "BAGS_PER_UPLOAD": lambda most: many_bags(most + 1),
    "LABELS_PER_UPLOAD": lambda most: many_bags(most + 1, labels=np.ones(most + 1, bool)),
    "BAGS_PER_PREDICTION": lambda most: many_bags(most + 1, "/predict"),
    "SPARSE_FEATURES": lambda most: sparse_bag(values=1, features=most + 1),
    "SPARSE_VALUES": lambda most: sparse_bag(values=most + 1, features=2),
    "MARKS_PER_ANSWER": lambda most: post("/answers", {"bag_id": "a", "marks": [{}] * (most + 1)}),
    "NOTE_CHARACTERS": lambda most: post("/answers", {"bag_id": "a", "note": "x" * (most + 1)}),
    "WORDS_CHARACTERS": lambda most: get("/search", q="x" * (most + 1)),
    "EXAMPLE_BYTES": lambda most: announcing(
        "/v1/sessions/capped/search", most + 1, "Content-Type: image/png"
    ),
    "ANSWERS_PER_CALL": lambda most: post("/answers", {"answers": [{}] * (most + 1)}),
    "MEDIA_PER_CALL": lambda most: post("/media", {"media": [{}] * (most + 1)}),
    "CLASSES": lambda most: settings(classes=list(range(most + 1))),
    "SHUFFLED_BAGS": lambda most: settings(smile={"bags": most + 1}),
    "QUERIES_PER_CALL": lambda most: get("/next-query", n=most + 1),
    "PAGE_SIZE": lambda most: get("/ranking", limit=most + 1),
    "AUDIT_BAGS": lambda most: post("/audit", {"size": most + 1}),
    "ANSWERS_PER_BAG": lambda most: settings(answers_per_bag=most + 1),
    "WAIT_SECONDS": lambda most: get("/next-query", wait=most + 1),
    "LEASE_SECONDS": lambda most: settings(lease_seconds=most + 1),
}

# Each with words that its refusal must hold.
WITHIN_THE_LIMITS = {
    "empty lists": lambda: (post("/bags", repeated(b'{"bags":[', b"[],", b"[]]}", 128 * MIB)), "lists"),
    "a million faulty bags": lambda: (
        post("/bags", b'{"bags":[' + b'{"a":1},' * 999_999 + b"1]}"),
        "bags[0]",
    ),
    "a million unknown fields": lambda: (settings(**dict.fromkeys(map(str, range(10**6)), 0)), "fields"),
    "a million faulty classes": lambda: (settings(classes=[None] * 10**6), "256"),
    "a million classes in a label": lambda: (
        post("/answers", {"bag_id": "a", "label": [1] * 10**6}),
        "label",
    ),
    "a million strings for numbers": lambda: (bag(instances=[["1"]] * 10**6), "not a number"),
    "deep nesting": lambda: (post("/bags", b"[" * 10**6), "not valid JSON"),
    "deep nesting in a label": lambda: (
        post("/answers", b'{"bag_id": "a", "label": ' + b'{"a":' * 900 + b"1" + b"}" * 901),
        "A class is",
    ),
    "one long text in instance_meta": lambda: (bag(instance_meta=[{"a": "x" * 60 * MIB}]), "One entry"),
    "a long text beside NaN": lambda: (bag(group="x" * 100 * MIB, label=float("nan")), "group"),
    "a long label": lambda: (bag(label="x" * 100 * MIB), "Unknown class"),
    "deep nesting in meta": lambda: (bag(meta=nested(300)), "deeper"),
    "a long number": lambda: (post("/bags", b"9" * 10**7), "not valid JSON"),
    "endless chunks": lambda: (call("POST", "/answers", content=iter([ZEROS] * 2048)), "larger than"),
    "endless chunks of bags": lambda: (call("POST", "/bags", content=iter([ZEROS] * 2048)), "larger than"),
    "a shape of terabytes": lambda: (upload(npz(instances=zeros("<f4", (10**9, 1000), 0))), "does not match"),
    "a shape too small": lambda: (upload(npz(instances=zeros("<f4", (1, 1), 1))), "does not match"),
    "endless empty rows": lambda: (
        upload(npz(instances=zeros("<f4", (10**15, 0), 0), offsets=[0, 10**15])),
        "instances",
    ),
    "endless empty ids": lambda: (upload(npz(bag_ids=zeros("<U0", (10**15,), 0))), "bag_ids"),
    "a header of gigabytes": lambda: (
        upload(npz(instances=(b"\x93NUMPY\2\0\xff\xff\xff\xff", ZEROS))),
        ".npy",
    ),
    "an index of many files": lambda: (
        upload(npz(**{f"{number:01000}": () for number in range(2000)})),
        "too many files",
    ),
    "other compression": lambda: (upload(npz(zipfile.ZIP_BZIP2)), "Compressed"),
    "details of empty lists": lambda: (
        upload(npz(details=np.frombuffer(repeated(b"[", b"[],", b"[]]", 100 * MIB), "u1"))),
        "lists",
    ),
}


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("Only Linux can limit another process's memory")
    with Server(tmp_path_factory.mktemp("capped"), "--workers=0") as server, server.http() as http:
        http.post("/v1/sessions", json={"id": "capped"}).raise_for_status()
        api = max(server.part("api")[0].children(), key=psutil.Process.num_threads)
        api.rlimit(resource.RLIMIT_DATA, (GIB, GIB))
        yield server
        assert api.is_running()
        assert http.get("/v1/sessions/capped").json()["counts"]["bags"] == 0
        assert not list((server.data_dir / "files" / "scratch").iterdir())


def refusal(server, method, target, options):
    if method == "RAW":
        with send(server, head(server, target, *options)) as connection:
            problem = json.load(reply_on(connection))
    else:
        with server.http() as http:
            problem = http.request(method, target, **options).json()
    assert problem["status"] in (400, 413, 414, 422), problem
    assert len(json.dumps(problem)) < 50_000
    return problem["detail"]


def test_the_manual_states_every_limit_and_each_is_tested():
    units = {"": 1, "KiB": limits.KIB, "MiB": MIB, "GiB": GIB}
    rows = re.findall(r"^\|[^|]+\| ([\d,e]+) ?(\w*) \| `([A-Z_]+)` \|$", MANUAL.read_text(), re.MULTILINE)
    documented = {name: float(number.replace(",", "")) * units[unit] for number, unit, name in rows}
    stated = {name: value for name, value in vars(limits).items() if isinstance(value, int | float)}
    assert documented | {"KIB": limits.KIB, "MIB": MIB, "GIB": GIB} == stated
    assert documented.keys() == PAST_THE_LIMIT.keys()


@pytest.mark.integration
@pytest.mark.parametrize("name", PAST_THE_LIMIT)
def test_a_request_past_a_limit_is_refused_with_the_limit(capped, name):
    most = getattr(limits, name)
    detail = refusal(capped, *PAST_THE_LIMIT[name](most))
    shown = limits.NPZ_INFLATION if name == "NPZ_FREE_INFLATION_BYTES" else most
    assert f"{shown:g}" in detail or str(shown) in detail.replace(",", "")


@pytest.mark.integration
@pytest.mark.parametrize("name", WITHIN_THE_LIMITS)
def test_a_body_made_to_blow_up_is_refused(capped, name):
    request, words = WITHIN_THE_LIMITS[name]()
    assert words in refusal(capped, *request)


@pytest.mark.integration
def test_large_bodies_sent_at_once_take_turns(capped):
    request, words = WITHIN_THE_LIMITS["a million faulty bags"]()
    with ThreadPoolExecutor(8) as clients:
        assert all(words in detail for detail in clients.map(lambda _: refusal(capped, *request), range(8)))


def a_million_tiny_bags(folder):
    count, file = limits.BAGS_PER_UPLOAD, folder / "pool.npz"
    rows = np.broadcast_to(np.float32(0.5), (10 * count, 32))
    np.savez(file, instances=rows, offsets=np.arange(count + 1) * 10, bag_ids=np.arange(count))
    assert file.stat().st_size > GIB
    with file.open("rb") as body:
        file.unlink()
        yield from iter(lambda: body.read(MIB), b"")


def the_largest_json(_):
    rows = json.dumps([[0.12345678901234567] * 64] * 100)
    bags = (
        f'{{"bag_id": "🐦{number}", "instances": {rows}}}' for number in range(128 * MIB // (len(rows) + 50))
    )
    yield f'{{"bags": [{",".join(bags)}]}}'.encode()


@pytest.mark.integration
@pytest.mark.parametrize(("body", "headers"), [(a_million_tiny_bags, NPZ), (the_largest_json, {})])
def test_the_largest_uploads_fit_in_that_memory(capped, tmp_path, body, headers):
    with capped.http() as http:
        path = f"/v1/sessions/{http.post('/v1/sessions').json()['id']}"
        reply = http.post(f"{path}/bags", content=body(tmp_path), headers=headers)
        assert reply.status_code == 201, reply.text
        http.delete(path).raise_for_status()
