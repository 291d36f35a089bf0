"""Long and short jobs on one worker, which takes them from the real queues. No test here reads a clock."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from nextbag import Conflict, NotFound
from nextbag_learning import Learner, Model
from nextbag_learning.work import allow_interruption
from nextbag_store import queue as queue_module
from nextbag_workers import reports, upkeep, warm
from nextbag_workers.scheduling import Cancelled
from tests.pools import label_queries
from tests.servers import wait_for
from tests.workers.idle import *  # noqa: F403
from tests.workers.idle import rq_worker


class Endless:
    """Work that lasts until the test ends it. Unless it is `polite`, it never lets anything interrupt it."""

    def __init__(self):
        self.began, self.ended, self.was_cancelled = threading.Event(), threading.Event(), threading.Event()
        self.polite, self.steps = True, 0

    def __call__(self):
        self.began.set()
        try:
            while not self.ended.wait(0.001):
                self.steps += 1
                if self.polite:
                    allow_interruption()
        except Cancelled:
            self.was_cancelled.set()
            raise

    def slow_down(self, monkeypatch, owner, name, when=lambda *arguments: True):
        original = owner[name] if isinstance(owner, dict) else getattr(owner, name)

        def slowed(*arguments, **named):
            if when(*arguments):
                self()
            return original(*arguments, **named)

        (monkeypatch.setitem if isinstance(owner, dict) else monkeypatch.setattr)(owner, name, slowed)


@pytest.fixture
def threads():
    with ThreadPoolExecutor() as pool:
        yield pool


@pytest.fixture
def worker(store, threads):
    with rq_worker(store) as sessions:
        yield sessions


@pytest.fixture
def endless(worker):
    work = Endless()
    yield work
    work.ended.set()


def is_milic(learner, training_set):
    return learner.config.model == "milic"


@pytest.mark.parametrize("polite", [True, False])
def test_rounds_go_on_beside_another_sessions_endless_training(
    monkeypatch, new_session, truth, endless, polite
):
    endless.polite = polite
    endless.slow_down(monkeypatch, Learner, "fit", is_milic)
    slow, _ = new_session("milic")
    assert endless.began.wait(60)
    quick, _ = new_session()
    assert len(label_queries(quick, truth, 5)) == 5
    assert not quick.next_query().stale and slow.status().training


def test_a_round_ends_though_a_long_job_arrives_in_the_middle_of_it(monkeypatch, new_session, endless):
    def waits_for_the_long_job(learner, training_set):
        while not is_milic(learner, training_set) and not endless.began.wait(0.001):
            in_round.set()
            allow_interruption()
        return is_milic(learner, training_set)

    in_round = threading.Event()
    endless.slow_down(monkeypatch, Learner, "fit", waits_for_the_long_job)
    quick, _ = new_session()
    assert in_round.wait(60)
    slow, _ = new_session("milic")
    assert not quick.next_query().stale
    assert slow.status().training


def test_an_export_and_a_round_pass_their_sessions_endless_report(
    monkeypatch, new_session, truth, endless, threads, tmp_path
):
    session, _ = new_session()
    endless.slow_down(monkeypatch, reports.REPORTS_BY_NAME, "progress")
    report = threads.submit(session.progress)
    assert endless.began.wait(60)
    assert not session.export(tmp_path / "all.csv").stale
    assert len(label_queries(session, truth, 3)) == 3
    assert [job.name for job in session.jobs()] == ["progress"]
    endless.ended.set()
    assert report.result().counts.labeled == 9


def test_a_long_job_stands_back_for_a_younger_one_but_is_not_starved(
    monkeypatch, new_session, endless, threads
):
    session, _ = new_session()
    younger = Endless()
    endless.slow_down(monkeypatch, reports.REPORTS_BY_NAME, "progress")
    younger.slow_down(monkeypatch, reports.REPORTS_BY_NAME, "doubts")
    threads.submit(session.progress)
    wait_for(lambda: endless.steps > 1500)
    try:
        threads.submit(session.doubts)
        assert younger.began.wait(60)
        before = endless.steps
        wait_for(lambda: younger.steps > 600)
        assert 0 < endless.steps - before < younger.steps / 2
    finally:
        younger.ended.set()


def test_results_that_will_not_wait_come_from_the_last_model_during_training(
    monkeypatch, new_session, endless
):
    session, _ = new_session("milic")
    trained = session.next_query().model_version
    endless.slow_down(monkeypatch, Learner, "fit", lambda _, given: 9 in given.labels)
    session.answer("bag-009", "positive")
    assert endless.began.wait(60)
    for result in (session.ranking(3, wait=0), session.progress(wait=0), session.doubts(wait=0)):
        assert (result.model_version, result.stale) == (trained, True)


def test_an_export_shows_its_progress_and_can_be_cancelled(
    monkeypatch, new_session, endless, threads, tmp_path
):
    session, _ = new_session()
    monkeypatch.setattr("nextbag_workers.reports.export.SLICE_BAGS", 10)
    endless.slow_down(monkeypatch, Model, "explain", lambda _, bags, *rest: list(bags) == list(range(20, 30)))
    export = threads.submit(session.export, tmp_path / "all.csv")
    [job] = wait_for(lambda: [job for job in session.jobs() if job.done == 20])
    assert (job.name, job.status, job.total) == ("export", "running", 60)
    session.cancel_job(job.id)
    with pytest.raises(Conflict, match="cancelled"):
        export.result()
    assert endless.was_cancelled.wait(60)
    assert (session.jobs(), list(tmp_path.iterdir())) == ([], [])
    with pytest.raises(NotFound):
        session.cancel_job(job.id)


@pytest.mark.parametrize("long_one", ["training", "report"])
def test_deleting_a_session_stops_its_jobs(monkeypatch, new_session, worker, endless, threads, long_one):
    (session, _), (kept, kept_uid) = new_session("milic"), new_session()
    assert kept.next_query() and session.next_query()
    if long_one == "training":
        endless.slow_down(monkeypatch, Learner, "fit", lambda learner, given: learner.config.seed == 1)
        session.update(seed=1)
    else:
        endless.slow_down(monkeypatch, reports.REPORTS_BY_NAME, "progress")
    report = threads.submit(session.progress)
    assert endless.began.wait(60)
    session.delete()
    assert endless.was_cancelled.wait(60)
    with pytest.raises(NotFound):
        report.result()
    wait_for(lambda: list(worker.all()) == [kept_uid])


def test_preparing_ahead_is_dropped_for_real_work_and_taken_up_again(
    monkeypatch, new_session, worker, endless
):
    endless.slow_down(monkeypatch, warm, "prepare_ahead")
    session, uid = new_session()
    assert session.next_query() and endless.began.wait(60)
    assert len(session.ranking(3)) == 3
    assert endless.was_cancelled.wait(60)
    assert not worker.all()[uid].is_prepared
    endless.ended.set()
    wait_for(lambda: worker.all()[uid].is_prepared)


def test_a_worker_that_leaves_hands_its_sessions_over(monkeypatch, store, new_session):
    monkeypatch.setattr(queue_module, "CLAIM_MS", 3600_000)
    monkeypatch.setattr(upkeep, "CLAIM_MS", 3600_000)
    session, uid = new_session()
    with rq_worker(store) as sessions:
        assert session.next_query()
        assert store.queue.claim("next", [uid]) == [sessions.worker]
    assert (store.queue.claim("next", [uid]), store.queue.workers()) == (["next"], ["next"])
