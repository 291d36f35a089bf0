"""A worker's rounds, one step at a time, against a real Redis that has no other worker."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from unittest.mock import patch

import pytest

from nextbag_learning import Learner
from nextbag_store import model as model_module
from tests.pools import witness_pool
from tests.servers import wait_for
from tests.workers.idle import *  # noqa: F403
from tests.workers.idle import SteppedWorker, rq_worker


def test_with_no_worker_a_query_is_stale_rather_than_stuck(server, store, new_session):
    session, uid = new_session()
    reply = session.next_query(wait=0)
    assert (reply.status, reply.stale, reply.queries[0].reason) == ("ok", True, "random")
    assert session.status().training
    assert server.http().get("/readyz").status_code == 503

    SteppedWorker(store).train(uid)
    reply = session.answer_and_next(reply.queries[0].bag_id, 0, wait=0)
    assert (reply.stale, reply.queries[0].reason, reply.model_version) == (True, "margin", 8)


@pytest.mark.parametrize("model", ["nsk", "milic", "auto"])
def test_a_model_prepared_ahead_asks_what_a_cold_rebuild_asks(store, new_session, truth, fits, model):
    session, uid = new_session(model)
    warm = SteppedWorker(store)
    warm.train(uid)
    for _ in range(8):
        [query] = session.next_query()
        store.queue.redis.flushall()
        warm.all()[uid].prepare_ahead()
        session.answer(query.bag_id, truth[query.bag_id])
        fits.clear()
        warm.train(uid)
        assert fits == []
        [prepared] = session.next_query()

        session.release()
        store.queue.redis.flushall()
        store.redis.delete(store.by_uid(uid).key("model"))
        SteppedWorker(store).train(uid)
        [rebuilt] = session.next_query()
        assert (rebuilt.bag_id, rebuilt.score) == (prepared.bag_id, pytest.approx(prepared.score, abs=1e-4))


def test_one_job_absorbs_every_pending_answer_and_a_surplus_job_fits_nothing(store, new_session, fits):
    _, uid = new_session()
    worker = SteppedWorker(store)
    worker.train(uid)
    worker.train(uid)
    assert [len(labels) for labels in fits] == [6]


def test_the_least_recently_used_session_leaves_a_full_cache(store, new_session, fits):
    (_, first), (_, second) = new_session(), new_session()
    for budget, expected_fits in ((10**9, 2), (1, 3)):
        store.queue.redis.flushall()
        fits.clear()
        worker = SteppedWorker(store, budget)
        for uid in (first, second, first):
            worker.train(uid)
        assert len(fits) == expected_fits


def test_mapped_pools_keep_to_the_file_cache(store, new_session, fits):
    (_, first), (_, second) = new_session(), new_session()
    store.blobs.files.cache_bytes = 1.5 * sum(bag.instances.nbytes for bag in witness_pool()[0])
    worker = SteppedWorker(store)
    for uid in (first, first, second, first):
        worker.train(uid)
    assert len(fits) == 3


def test_a_log_that_was_rolled_back_is_read_anew(store, new_session, fits):
    session, uid = new_session()
    worker, redis = SteppedWorker(store), store.redis
    snapshot = {key: redis.dump(key) for key in redis.keys(store.by_uid(uid).key("*"))}
    session.answer("bag-010", "negative")
    worker.train(uid)

    redis.delete(*redis.keys(store.by_uid(uid).key("*")))
    for key, value in snapshot.items():
        redis.restore(key, 0, value)
    session.answer("bag-020", "negative")
    worker.train(uid)
    assert sorted(fits[-1]) == [0, 1, 2, 3, 4, 5, 20]


def test_a_job_goes_on_to_the_worker_that_has_the_session(store, new_session, fits):
    _, uid = new_session()
    store.queue.redis.set(f"nextbag:claim:{uid}", "other")
    SteppedWorker(store).train(uid)
    assert (fits, store.queue.queue("training", "other").count) == ([], 1)


def test_a_failed_retrain_shows_its_reason_and_queries_go_on(monkeypatch, store, new_session):
    session, uid = new_session()
    worker = SteppedWorker(store)
    with monkeypatch.context() as broken:
        broken.setattr(Learner, "fit", lambda *arguments: 1 / 0)
        worker.train(uid)
    status, reply = session.status(), session.next_query(wait=300)
    assert (status.training, status.training_error) == (False, "ZeroDivisionError: division by zero")
    assert (reply.status, reply.stale) == ("ok", True)
    worker.train(uid)
    assert session.status().training_error is None


def test_a_version_that_ended_three_workers_is_marked_failed(store, new_session, fits):
    session, uid = new_session()
    for _ in range(3):
        store.queue.begin_attempt(uid, store.by_uid(uid).version())
    SteppedWorker(store).train(uid)
    assert (fits, "ended 3 workers" in session.status().training_error) == ([], True)


def asked_while_a_shortlist_is_made(store, worker, session, n, first=lambda: None):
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
            worker.train(uid)
        signal = store.by_uid(uid).run("model_status")["signal"]
        wait_for(lambda: asked[0].done() or store.queue.redis.keys(f"nextbag:requested:*:{signal}:*"))
        worker.train(uid)
    return {query.bag_id for query in asked[0].result()}


def test_bags_given_back_while_a_shortlist_is_made_are_handed_out(monkeypatch, store, new_session):
    (session, uid), worker = new_session(), SteppedWorker(store)
    monkeypatch.setattr("nextbag_workers.shortlist.SPARE_BAGS", 60)
    worker.train(uid)
    given_back = [query.bag_id for query in session.next_query(54, annotator="a")][30:]
    session.answer("bag-000", "negative")
    assert session.next_query(annotator="late", wait=0).status == "all_leased"
    release = partial(session.release, given_back, annotator="a")
    assert asked_while_a_shortlist_is_made(store, worker, session, 24, release) == set(given_back)


def test_a_newcomer_gets_the_second_opinion_that_fills_the_budget(store, new_session):
    (session, uid), worker = new_session(), SteppedWorker(store)
    session.update(stopping={"label_budget": 7}, answers_per_bag=2)
    worker.train(uid)
    [query] = session.next_query(annotator="a")
    session.answer(query.bag_id, "negative", annotator="a")
    assert asked_while_a_shortlist_is_made(store, worker, session, 1) == {query.bag_id}


def attempt(stored, annotator, first=None):
    """One step of a waiting request: a reply without a status means that it goes on waiting."""
    return stored.run("lease", annotator=annotator, n=1, version=first and first["model"]["version"])


@pytest.mark.parametrize(("voted", "stopping"), [(60, {}), (30, {"label_budget": 30})])
def test_a_line_that_others_emptied_is_refilled(store, new_session, voted, stopping):
    (session, uid), worker = new_session(), SteppedWorker(store)
    session.update(answers_per_bag=2, stopping=stopping)
    session.answer_many([{"bag_id": f"bag-{n:03}", "label": 0, "annotator": "x"} for n in range(6, voted)])
    stored = store.session(session.id)
    first = attempt(stored, "slow")
    worker.train(uid)
    assert len(session.next_query(4, annotator="quick")) == 4
    assert "status" not in attempt(stored, "slow", first)
    worker.train(uid)
    assert attempt(stored, "slow", first)["status"] == "ok"


def test_an_audit_answer_that_the_model_has_not_seen_does_not_fill_the_budget(store, new_session):
    (session, uid), worker = new_session(), SteppedWorker(store)
    session.update(stopping={"label_budget": 7})
    stored = store.session(session.id)
    stored.set_audit("[[20, 1.0]]")
    first = attempt(stored, "slow")
    worker.train(uid)
    session.answer("bag-020", 0)
    assert attempt(stored, "slow", first)["status"] == "ok"


def test_a_vote_holds_its_place_in_the_budget_before_the_model_knows_of_it(store, new_session):
    session, uid = new_session()
    session.update(stopping={"label_budget": 7}, answers_per_bag=2)
    SteppedWorker(store).train(uid)
    [query] = session.next_query()
    assert session.answer_and_next(query.bag_id, 0, wait=0).status == "all_leased"


def test_a_stale_query_keeps_to_the_budget(store, new_session):
    session, uid = new_session()
    session.update(stopping={"label_budget": 7})
    SteppedWorker(store).train(uid)
    [query] = session.next_query()
    assert session.answer_and_next(query.bag_id, 0, wait=0).status == "stopped"


def test_one_new_bag_does_not_cost_the_history(store, client, fits):
    pool, truth = witness_pool(bags=700)
    session = client.create_session(model="nsk")
    session.add_bags(replace(bag, label=truth[bag.bag_id]) for bag in pool)
    with rq_worker(store):
        history = session.progress().history
        assert [each.labels for each in history][-5:] == [280, 300, 550, 600, 660]
        fits.clear()
        session.add_bags(witness_pool(bags=1, prefix="late")[0])
        assert session.progress().history == history
    assert min(map(len, fits)) >= 700
