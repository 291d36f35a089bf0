"""A search is told how much of the pool's positives it has found."""

import pytest

from nextbag import Conflict, NextbagError
from tests.pools import label_queries, witness_pool


@pytest.fixture
def search(client):
    """Of 320 bags, 20 are positive. One of each class is known."""
    session, (pool, truth) = client.create_session(model="nsk", strategy="most_positive"), witness_pool(450)
    kept = [bag for number, bag in enumerate(pool) if number % 3 or number < 60]
    session.add_bags(kept)
    session.add_labels({"bag-000": "positive", "bag-001": "negative"})
    return session, {bag.bag_id: truth[bag.bag_id] for bag in kept}


def test_the_recall_rule_stops_a_search_that_has_dried_up(search, cli, tmp_path):
    session, truth = search
    assert cli("sessions", "set", session.id, "--recall", 0.9).exit_code == 0
    asked = label_queries(session, truth, 10)
    early = session.progress()
    assert early.recall.lower_bound < early.recall.found / 20 < 0.6
    assert early.stopping.advice.startswith("Keep labeling: you have found at least")

    asked += label_queries(session, truth, 320)
    progress = session.progress()
    assert (session.next_query().status, len(asked) < 215) == ("stopped", True)
    assert 0.9 <= progress.recall.lower_bound <= progress.recall.estimate <= 1
    assert progress.recall.found >= 18
    curve = [(point.read, point.found) for point in progress.found_curve]
    assert (curve[0], curve[-1]) == ((0, 1), (len(asked), progress.recall.found))

    assert f"Found {progress.recall.found}:" in cli("progress", session.id).output
    cli("report", session.id, tmp_path / "report.md")
    report = (tmp_path / "report.md").read_text("utf-8")
    assert (
        f"{len(asked) + 2} of 320 records were labeled, and {progress.recall.found} were relevant" in report
    )
    assert "Stopping rule, met: Recall is at least" in report


def test_negatives_that_someone_picked_do_not_look_like_a_dry_search(search):
    session, truth = search
    session.update(stopping={"recall": 0.9})
    asked = label_queries(session, truth, 8)
    picked = [bag_id for bag_id in truth if truth[bag_id] == "negative" and bag_id not in asked][1:270]
    session.answer_many([{"bag_id": bag_id, "label": "negative"} for bag_id in picked])
    progress = session.progress()
    assert (progress.stopping.stopped, progress.found_curve[-1].read) == (False, 8)
    assert progress.recall.lower_bound <= progress.recall.found / 20


def test_recall_needs_something_that_is_sought(client, tmp_path):
    session = client.create_session(classes=["owl", "wren", "jay"])
    assert session.progress().recall is None
    with pytest.raises(NextbagError, match="recall needs a positive class"):
        session.update(stopping={"recall": 0.95})
    with pytest.raises(Conflict, match="positive class"):
        session.download_report(tmp_path / "report.md")
