"""A worker's host driven in this process, against a real Redis that has no other worker."""

import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from unittest.mock import patch

import pytest

from nextbag_learning import Learner
from nextbag_store import model as model_module
from nextbag_store import queue as queue_module
from nextbag_workers import host as host_module
from nextbag_workers.host import Host
from tests.pools import witness_pool
from tests.servers import Server, wait_for


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("data"), "--workers=0") as running:
        yield running


@pytest.fixture
def store(server):
    store = server.store()
    store.queue.redis.flushall()
    return store


@pytest.fixture
def new_session(server, store):
    def make(model="nsk"):
        session = server.client().create_session(model=model)
        session.add_bags(witness_pool()[0])
        session.answer_many([{"bag_id": f"bag-00{number}", "label": number % 3 == 0} for number in range(6)])
        return session, store.session(session.id).uid

    return make


@pytest.fixture
def fits(monkeypatch):
    """The labels of every model that is really fitted."""
    calls, fit = [], Learner.fit
    monkeypatch.setattr(
        Learner, "fit", lambda self, labels, groups: calls.append(labels) or fit(self, labels, groups)
    )
    return calls


def test_with_no_worker_a_query_is_stale_rather_than_stuck(server, store, new_session):
    session, uid = new_session()
    reply = session.next_query(wait=0)
    assert (reply.status, reply.stale, reply.queries[0].reason) == ("ok", True, "random")
    assert session.status().training
    assert server.http().get("/readyz").status_code == 503

    Host(store, 10**9).train(uid)
    reply = session.answer_and_next(reply.queries[0].bag_id, 0, wait=0)
    assert (reply.stale, reply.queries[0].reason, reply.model_version) == (True, "margin", 8)


@pytest.mark.parametrize("model", ["nsk", "milic", "auto"])
def test_a_model_prepared_ahead_asks_what_a_cold_rebuild_asks(store, new_session, truth, fits, model):
    session, uid = new_session(model)
    warm = Host(store, 10**9)
    warm.train(uid)
    for _ in range(8):
        [query] = session.next_query()
        store.queue.redis.flushall()
        warm.prepare_ahead()
        session.answer(query.bag_id, truth[query.bag_id])
        fits.clear()
        warm.train(uid)
        assert fits == []
        [prepared] = session.next_query()

        session.release()
        store.queue.redis.flushall()
        store.redis.delete(store.by_uid(uid).key("model"))
        Host(store, 10**9).train(uid)
        [rebuilt] = session.next_query()
        assert (rebuilt.bag_id, rebuilt.score) == (prepared.bag_id, pytest.approx(prepared.score, abs=1e-4))


def test_preparing_ahead_gives_way_to_a_waiting_job(store, new_session):
    _, uid = new_session("milic")
    host = Host(store, 10**9)
    host.train(uid)
    assert store.queue.depth("training") > 0
    host.prepare_ahead()
    assert host.has_plans
    store.queue.redis.flushall()
    host.prepare_ahead()
    assert not host.has_plans


def test_long_training_lets_other_sessions_train(monkeypatch, store, new_session):
    (slow, slow_uid), (quick, quick_uid) = new_session("milic"), new_session()
    monkeypatch.setattr(host_module, "TURN_SECONDS", 0)
    host, waiting, seen = Host(store, 10**9), [quick_uid, slow_uid], []

    def run_waiting(queues):
        if waiting:
            host.train(waiting.pop(0))
            seen.append((slow.status().training, quick.status().training))
        return False

    host.run_waiting = run_waiting
    host.train(slow_uid)
    assert (True, False) in seen
    assert not slow.status().training


def test_one_job_absorbs_every_pending_answer_and_a_surplus_job_fits_nothing(store, new_session, fits):
    _, uid = new_session()
    host = Host(store, 10**9)
    host.train(uid)
    host.train(uid)
    assert [len(labels) for labels in fits] == [6]


def test_the_least_recently_used_session_leaves_a_full_cache(store, new_session, fits):
    (_, first), (_, second) = new_session(), new_session()
    for budget, expected_fits in ((10**9, 2), (1, 3)):
        store.queue.redis.flushall()
        fits.clear()
        host = Host(store, budget)
        for uid in (first, second, first):
            host.train(uid)
        assert len(fits) == expected_fits


def test_mapped_pools_keep_to_the_file_cache(store, new_session, fits):
    (_, first), (_, second) = new_session(), new_session()
    store.blobs.files.cache_bytes = 1.5 * sum(bag.instances.nbytes for bag in witness_pool()[0])
    host = Host(store, 10**9)
    for uid in (first, first, second, first):
        host.train(uid)
    assert len(fits) == 3


def test_a_deleted_session_leaves_the_worker(store, new_session):
    (deleted, uid), (_, kept_uid) = new_session(), new_session()
    host = Host(store, 10**9)
    host.train(kept_uid)
    host.train(uid)
    deleted.delete()
    host.tidy()
    assert list(host._warm) == [kept_uid]


def test_a_log_that_was_rolled_back_is_read_anew(store, new_session, fits):
    session, uid = new_session()
    host, redis = Host(store, 10**9), store.redis
    snapshot = {key: redis.dump(key) for key in redis.keys(store.by_uid(uid).key("*"))}
    session.answer("bag-010", "negative")
    host.train(uid)

    redis.delete(*redis.keys(store.by_uid(uid).key("*")))
    for key, value in snapshot.items():
        redis.restore(key, 0, value)
    session.answer("bag-020", "negative")
    host.train(uid)
    assert sorted(fits[-1]) == [0, 1, 2, 3, 4, 5, 20]


def test_a_worker_that_leaves_hands_its_sessions_over(monkeypatch, store, new_session):
    for module in (queue_module, host_module):
        monkeypatch.setattr(module, "CLAIM_MS", 3600_000)
    _, uid = new_session()
    host = Host(store, 10**9)
    with host.on_duty():
        host.train(uid)
        assert store.queue.claim("next", [uid]) == [host.name]
    assert (store.queue.claim("next", [uid]), store.queue.workers()) == (["next"], ["next"])


def test_a_job_goes_on_to_the_worker_that_has_the_session(store, new_session, fits):
    _, uid = new_session()
    store.queue.redis.set(f"nextbag:claim:{uid}", "other")
    Host(store, 10**9).train(uid)
    assert (fits, store.queue.queue("training", "other").count) == ([], 1)


def test_a_failed_retrain_shows_its_reason_and_queries_go_on(monkeypatch, store, new_session):
    session, uid = new_session()
    host = Host(store, 10**9)
    with monkeypatch.context() as broken:
        broken.setattr(Learner, "fit", lambda *arguments: 1 / 0)
        host.train(uid)
    status, reply = session.status(), session.next_query(wait=300)
    assert (status.training, status.training_error) == (False, "ZeroDivisionError: division by zero")
    assert (reply.status, reply.stale) == ("ok", True)
    host.train(uid)
    assert session.status().training_error is None


def test_a_version_that_ended_three_workers_is_marked_failed(store, new_session, fits):
    session, uid = new_session()
    for _ in range(3):
        store.queue.begin_attempt(uid, store.by_uid(uid).version())
    Host(store, 10**9).train(uid)
    assert (fits, "ended 3 workers" in session.status().training_error) == ([], True)


def asked_while_a_shortlist_is_made(store, host, session, n, first=lambda: None):
    """The reply to the annotator "late", who asks between a shortlist's making and its publication."""
    uid, publish, asked = store.session(session.id).uid, model_module.publish, []

    def ask_first(*arguments):
        first()
        store.queue.redis.flushall()
        asked.append(threads.submit(session.next_query, n, annotator="late", wait=60))
        wait_for(lambda: store.queue.depth("training"))
        return publish(*arguments)

    with ThreadPoolExecutor() as threads:
        with patch.object(model_module, "publish", ask_first):
            host.train(uid)
        signal = store.by_uid(uid).run("model_status")["signal"]
        wait_for(lambda: asked[0].done() or store.queue.redis.keys(f"nextbag:requested:*:{signal}:late"))
        host.train(uid)
    return {query.bag_id for query in asked[0].result()}


def test_bags_given_back_while_a_shortlist_is_made_are_handed_out(monkeypatch, store, new_session):
    (session, uid), host = new_session(), Host(store, 10**9)
    monkeypatch.setattr("nextbag_workers.shortlist.SPARE_BAGS", 60)
    host.train(uid)
    given_back = [query.bag_id for query in session.next_query(54, annotator="a")][30:]
    session.answer("bag-000", "negative")
    assert session.next_query(annotator="late", wait=0).status == "all_leased"
    release = partial(session.release, given_back, annotator="a")
    assert asked_while_a_shortlist_is_made(store, host, session, 24, release) == set(given_back)


def test_a_newcomer_gets_the_second_opinion_that_fills_the_budget(store, new_session):
    (session, uid), host = new_session(), Host(store, 10**9)
    session.update(stopping={"label_budget": 7}, answers_per_bag=2)
    host.train(uid)
    [query] = session.next_query(annotator="a")
    session.answer(query.bag_id, "negative", annotator="a")
    assert asked_while_a_shortlist_is_made(store, host, session, 1) == {query.bag_id}


def attempt(stored, annotator, first=None):
    """One step of a waiting request: a reply without a status means that it goes on waiting."""
    since = {name: first["model"][name] for name in ("version", "signal")} if first else {}
    per_bag = stored.settings["answers_per_bag"]
    return stored.run("lease", annotator=annotator, n=1, seconds=60, answers_per_bag=per_bag, **since)


@pytest.mark.parametrize(("voted", "stopping"), [(60, {}), (30, {"label_budget": 30})])
def test_a_line_that_others_emptied_is_refilled(store, new_session, voted, stopping):
    (session, uid), host = new_session(), Host(store, 10**9)
    session.update(answers_per_bag=2, stopping=stopping)
    session.answer_many([{"bag_id": f"bag-{n:03}", "label": 0, "annotator": "x"} for n in range(6, voted)])
    stored = store.session(session.id)
    first = attempt(stored, "slow")
    host.train(uid)
    assert len(session.next_query(4, annotator="quick")) == 4
    assert "status" not in attempt(stored, "slow", first)
    host.train(uid)
    assert attempt(stored, "slow", first)["status"] == "ok"


def test_an_audit_answer_that_the_model_has_not_seen_does_not_fill_the_budget(store, new_session):
    (session, uid), host = new_session(), Host(store, 10**9)
    session.update(stopping={"label_budget": 7})
    stored = store.session(session.id)
    stored.set_audit("[[20, 1.0]]")
    first = attempt(stored, "slow")
    host.train(uid)
    session.answer("bag-020", 0)
    assert "status" not in attempt(stored, "slow", first)
    host.train(uid)
    assert attempt(stored, "slow", first)["status"] == "ok"


def test_a_vote_holds_its_place_in_the_budget_before_the_model_knows_of_it(store, new_session):
    session, uid = new_session()
    session.update(stopping={"label_budget": 7}, answers_per_bag=2)
    Host(store, 10**9).train(uid)
    [query] = session.next_query()
    assert session.answer_and_next(query.bag_id, 0, wait=0).status == "all_leased"


def test_a_stale_query_keeps_to_the_budget(store, new_session):
    session, uid = new_session()
    session.update(stopping={"label_budget": 7})
    Host(store, 10**9).train(uid)
    [query] = session.next_query()
    assert session.answer_and_next(query.bag_id, 0, wait=0).status == "stopped"


def test_a_ranking_that_will_not_wait_comes_from_the_last_model_during_training(
    monkeypatch, store, new_session
):
    session, uid = new_session("milic")
    host = Host(store, 10**9)
    host.train(uid)
    trained = session.answer("bag-009", "positive").id - 1
    monkeypatch.setattr(host_module, "TURN_SECONDS", 0)
    arguments = {"class_index": 1, "labeled": None, "cursor": 0, "limit": 3}
    waiting = [("last", trained), ("newest", trained + 1)]

    def run_waiting(queues):
        while waiting:
            host.report(uid, *waiting.pop(), "ranking", arguments)
        return False

    host.run_waiting = run_waiting
    host.train(uid)
    assert json.loads(store.queue.redis.lpop("last"))["result"]["model_version"] == trained
    assert store.queue.queue("lookups", host.name).count == 1  # the other waits for the training to end
