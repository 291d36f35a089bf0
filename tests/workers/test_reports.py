"""The advice in a progress report must be possible to follow."""

import pytest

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
