from nextbag.replies import AuditCounts
from tests.pools import label_queries


def test_skips_are_listed_while_their_bags_are_open(server, client, cli, session):
    for bag_id in ("bag-003", "bag-001", "bag-002", "bag-004"):
        last = session.skip(bag_id, annotator="a")
    session.skip("bag-005", annotator="b")
    session.answer("bag-002", 0, annotator="b")
    session.undo(last)

    with server.client(client.issue_token("a", session=session.id).token) as invited:
        assert [skip.bag_id for skip in invited.session(session.id).skips()] == ["bag-003", "bag-001"]
    assert list(session.skips()) == []
    assert "bag-005" in cli("skips", session.id, "--annotator", "b").output


def test_the_advice_tells_when_only_skipped_bags_are_left(session, truth):
    session.answer_many({"bag_id": bag_id, "label": truth[bag_id]} for bag_id in list(truth)[2:])
    session.skip("bag-000")
    assert "skipped" not in session.progress().stopping.advice
    session.skip("bag-001")
    assert session.progress().stopping.advice.startswith("Only skipped bags are left: 2.")


def test_the_status_counts_the_audits_bags_however_they_stand(session, truth):
    assert session.status().audit is None
    session.update(answers_per_bag=2)
    session.start_audit(6)
    assert "the audit comes first" in session.progress().stopping.advice
    agreed, tied, excluded, *_ = label_queries(session, truth, 5, "a")
    session.answer(agreed, truth[agreed], annotator="b")
    session.answer(tied, truth[tied] == "negative", annotator="b")
    session.exclude(excluded)
    assert session.status().audit == AuditCounts(size=5, labeled=1, waiting=2, review=1)
    session.end_audit()
    assert session.status().audit is None
