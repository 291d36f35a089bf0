"""The figures in a report must be true, and its advice possible to follow."""

import orjson
import pytest
from sklearn.metrics import roc_auc_score

from tests.pools import label_queries, witness_pool


@pytest.fixture
def small(client):
    session = client.create_session(model="nsk")
    session.add_bags(witness_pool(6)[0])
    return session


def advice(session):
    return session.progress().stopping.advice


def test_nobody_is_told_to_keep_labeling_when_no_bag_is_open(small, truth):
    small.exclude("bag-005")
    small.update(answers_per_bag=2)
    label_queries(small, truth, 9, "a")
    assert "Bags that wait for another annotator: 5" in advice(small)
    label_queries(small, truth | {"bag-004": "positive"}, 9, "b")
    assert "review queue" in advice(small)
    small.answer("bag-004", "negative", final=True)
    assert advice(small) == "Every bag has a label or is excluded."


def test_a_budget_that_is_full_of_half_answered_bags_asks_for_another_annotator(session, truth):
    label_queries(session, truth, 10)
    session.update(answers_per_bag=2, stopping={"label_budget": 13})
    assert len(label_queries(session, truth, 9)) == 3
    assert "Bags that wait for another annotator: 3" in advice(session)


def test_an_empty_session_asks_for_bags(client):
    assert "Add" in advice(client.create_session())


def test_an_audit_with_no_model_to_judge_gives_no_figures(session, truth):
    label_queries(session, truth, session.start_audit(100))
    progress = session.progress()
    [quality] = progress.audit.quality
    assert (quality.auc, quality.recall) == (None, None)
    assert "no model" in quality.note
    assert "End the audit" in progress.stopping.advice


def test_a_skipped_bag_does_not_fill_the_budget_in_the_advice(session, truth):
    label_queries(session, truth, 10)
    session.update(answers_per_bag=2, stopping={"label_budget": 11})
    [bag_id] = label_queries(session, truth, 9, "a")
    session.skip(bag_id, annotator="b")
    assert advice(session).startswith("Keep labeling")
    assert session.next_query(annotator="a").status == "ok"


@pytest.fixture
def audited(client):
    """A model that makes mistakes, an audit of it, and the truth."""
    session, (pool, truth) = client.create_session(model="nsk"), witness_pool(600, features=40)
    session.add_bags(pool)
    session.add_labels(dict(list(truth.items())[:30]))
    session.start_audit(100)
    return session, truth


def test_an_audit_counts_no_bag_that_was_picked_by_its_score(audited, tmp_path):
    session, truth = audited
    session.export(tmp_path / "all.jsonl")
    rows = sorted(map(orjson.loads, (tmp_path / "all.jsonl").open()), key=lambda row: -row["model_score"])
    sample = [row["bag_id"] for row in rows if row["in_audit"]]
    assert {bag.bag_id for bag in session.ranking(None)} == truth.keys() - sample

    session.answer_many([{"bag_id": bag_id, "label": truth[bag_id], "final": True} for bag_id in sample[:40]])
    audit = session.progress().audit
    assert (audit.answered, audit.counted < 5, audit.quality[0].auc) == (40, True, None)
    label_queries(session, truth, len(sample) - 40)
    audit = session.progress().audit
    auc = roc_auc_score([truth[row["bag_id"]] == "positive" for row in rows], [-n for n in range(len(rows))])
    assert audit.counted == len(sample)
    assert audit.quality[0].auc.low < auc < audit.quality[0].auc.high


def test_skipping_the_models_mistakes_does_not_flatter_its_intervals(audited):
    session, truth = audited
    guesses = {bag.bag_id: bag.prediction for bag in session.predict(witness_pool(600, features=40)[0])}
    sample = [query.bag_id for query in session.next_query(session.status().audit.size)]
    session.answer_many(
        {"bag_id": each} | ({"label": truth[each]} if guesses[each] == truth[each] else {"skip": True})
        for each in sample
    )
    recall = session.progress().audit.quality[0].recall
    positives = [bag_id for bag_id in truth if truth[bag_id] == "positive"]
    assert recall.low < sum(guesses[each] == "positive" for each in positives) / len(positives) < recall.value


def test_an_audit_that_has_ended_keeps_its_figures(client, audited, tmp_path):
    session, truth = audited
    label_queries(session, truth, 60)
    running = session.progress().audit
    session.end_audit()
    session.update(model="milic")
    label_queries(session, truth, 3)
    session.backup(tmp_path / "backup.tar")
    for each in (session, client.restore(tmp_path / "backup.tar", f"{session.id}-copy")):
        [ended] = each.progress().past_audits
        assert (ended.labels, ended.counted, each.progress().audit) == (30, 60, None)
        assert ended.quality == running.quality != []


def test_doubts_show_an_unbiased_guess_cover_the_audit_and_drop_what_was_checked(client):
    session, (pool, truth) = client.create_session(), witness_pool(200)
    session.add_bags(pool)
    session.add_labels(dict(list(truth.items())[:90]) | {"bag-000": "negative"})
    session.start_audit(20)
    audited = next(query.bag_id for query in session.next_query(20) if truth[query.bag_id] == "positive")
    session.answer(audited, "negative")
    doubted = {bag.bag_id: bag for bag in session.doubts()}
    assert {"bag-000", audited} <= doubted.keys()
    assert all(bag.prediction != bag.label for bag in doubted.values())
    session.answer("bag-000", "negative", final=True)
    assert {bag.bag_id for bag in session.doubts()} & {"bag-000", audited} == {audited}


def test_a_search_that_has_found_every_positive_is_stable(client):
    session, (pool, truth) = client.create_session(strategy="most_positive"), witness_pool(300)
    kept = [bag for number, bag in enumerate(pool) if number % 3 or number < 24]
    session.add_bags(kept)
    session.add_labels({bag.bag_id: truth[bag.bag_id] for bag in kept[:2]})
    label_queries(session, truth, 68)
    progress = session.progress()
    assert progress.counts.classes["positive"] == 8
    assert progress.history[-1].stability > 0.9
    session.update(strategy="simple_margin")
    assert advice(session).startswith("You could stop")
