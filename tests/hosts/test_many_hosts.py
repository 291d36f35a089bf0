import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from nextbag import Bag, Media, Unavailable
from tests.faults.checks import check_everything
from tests.faults.clients import Annotator, Books
from tests.hosts.cluster import CACHE_MB, PASSWORD, S3_URL, SECRET_KEY, Cluster, redis_with_tls
from tests.ingest.samples import photo_folder, scene
from tests.pools import label_queries, witness_pool
from tests.servers import files_holding, refusal, wait_for, wait_for_deletions

pytestmark = [pytest.mark.integration, pytest.mark.timeout(600)]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, bucket):
    folder = tmp_path_factory.mktemp("hosts")
    with contextlib.ExitStack() as stack:
        yield Cluster(folder, stack.enter_context(redis_with_tls(folder / "redis")), stack)


def test_uploaded_files_are_imported_by_workers_on_other_hosts(cluster, tmp_path):
    before = cluster.objects()
    photo_folder(tmp_path)
    scene().resize((2000, 1500)).save(tmp_path / "larger_than_a_shared_blob.bmp")
    session = cluster.client(0).create_session("uploaded")
    started = session.imports.start(tmp_path, featurizer="textures")
    state = cluster.client(1).session("uploaded").imports.wait(started.id)
    assert (state.status, state.added, state.problems) == ("done", 5, [])
    session.delete()
    wait_for(lambda: cluster.objects() == before)


def test_files_reach_every_host_through_a_bounded_cache(cluster, client, tmp_path):
    before = cluster.objects()
    pool, truth = witness_pool(bags=120, features=3000)
    session = cluster.client(0).create_session("wide", model="nsk")
    for start in range(0, len(pool), 30):  # each segment is large enough to be mapped; all overflow the cache
        session.add_bags(pool[start : start + 30])
    session.add_media({"bag-007": Media("text/plain", b"seven")})

    elsewhere = cluster.client(1).session("wide")
    label_queries(elsewhere, truth, 10)
    assert elsewhere.media("bag-007").data == b"seven"
    assert elsewhere.add_bags(pool[15:45]).unchanged == 30
    ranked = {bag.bag_id: bag.score for bag in elsewhere.ranking(None)}
    assert session.predict(pool[:1])[0].score == pytest.approx(ranked["bag-000"], abs=1e-4)
    session.export(tmp_path / "out.csv")
    assert len((tmp_path / "out.csv").read_text("utf-8").splitlines()) == 121

    elsewhere.backup(tmp_path / "backup.tar")
    at_home = client.restore(tmp_path / "backup.tar")
    assert at_home.next_query(wait=60).queries[0].bag_id == session.next_query(wait=60).queries[0].bag_id

    for host in (cluster.folder / "hosts").iterdir():
        assert sum(path.stat().st_size for path in (host / "file-cache").iterdir()) <= CACHE_MB * 2**20
    assert cluster.objects() > before
    session.delete()
    wait_for_deletions(cluster.store().redis)
    assert cluster.objects() == before
    wait_for(lambda: not any(files_holding(cluster.folder / "hosts", word) for word in ("bag-007", "seven")))
    wait_for(lambda: not files_holding(cluster.folder / "redis", "bag-007"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda url: (url.replace(PASSWORD, "another-password"), S3_URL), "password"),
        (lambda url: (url.partition("?")[0], S3_URL), "certificate"),
        (lambda url: (url, f"{S3_URL}-misspelt"), "same --s3-url"),
    ],
)
def test_a_host_that_is_set_up_wrongly_does_not_join(cluster, tmp_path, change, cause):
    redis_url, s3_url = change(cluster.redis_url)
    message = refusal(
        "api", "--port=0", f"--data-dir={tmp_path}", f"--s3-url={s3_url}", NEXTBAG_REDIS_URL=redis_url
    )
    assert cause in message
    assert PASSWORD not in message


def test_labeling_goes_on_when_hosts_leave(cluster):
    books, done = Books(), threading.Event()
    annotators = [Annotator(cluster, books, f"client-{n}", f"team-{n % 2}", 1 + n % 2, 0) for n in range(4)]

    def all_get_current_queries():
        due = [len(each.current_queries) + 8 for each in annotators]
        wait_for(
            lambda: (
                [each.result() for each in clients if each.done()]
                or all(len(each.current_queries) >= n for each, n in zip(annotators, due, strict=True))
            ),
            120,
        )

    with ThreadPoolExecutor(len(annotators)) as threads:
        clients = [threads.submit(each.work, done) for each in annotators]
        try:
            all_get_current_queries()
            cluster.take_worker_of(annotators[0].session_id).kill()
            all_get_current_queries()
            [*cluster.apis.values()][-1].kill()
            all_get_current_queries()
            cluster.apis.popitem()
            leaving = cluster.take_worker_of(annotators[0].session_id)
            leaving.terminate()
            assert leaving.wait() == 0
            all_get_current_queries()
        finally:
            done.set()
    for each in clients:
        each.result()
    check_everything(cluster, books)
    assert not any(secret in cluster.log.read_text() for secret in (PASSWORD, SECRET_KEY))


def test_without_the_bucket_uploads_are_refused_and_answers_are_not(cluster, bucket):
    session = cluster.client(retry_seconds=0).create_session(model="nsk")
    session.add_bags(witness_pool()[0])
    session.next_query(wait=60)
    bucket.kill()
    with pytest.raises(Unavailable, match="file store failed"):
        session.add_bags([Bag("new", np.ones((1, 6)))])
    session.answer("bag-000", 1)
    counts = session.status().counts
    assert (counts.bags, counts.labeled) == (60, 1)
