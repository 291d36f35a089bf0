import pytest

from nextbag import Bag, Conflict, InvalidRequest, NotAllowed, NotFound
from tests.pools import witness_pool


@pytest.mark.parametrize(
    ("given", "label"), [(1, "apple"), (True, "apple"), ("1", "apple"), (0, "other"), (-1, "other")]
)
def test_codes_follow_the_positive_class_not_the_order(client, given, label):
    session = client.create_session(classes=["apple", "other"], positive_class="apple")
    session.add_bags({"a": [[1]]})
    assert session.answer("a", given).label == label


def test_an_annotators_latest_answer_stands_and_undo_restores_the_one_before(session):
    first = session.answer("bag-000", "positive", annotator="a")
    second = session.answer("bag-000", "negative", annotator="a")
    assert (first.replaced, second.replaced, session.bag("bag-000").label) == (False, True, "negative")
    session.undo(second)
    session.undo(second)
    assert session.status().counts.classes == {"negative": 0, "positive": 1}
    session.undo(first)
    assert (session.bag("bag-000").label, session.status().counts.labeled) == (None, 0)
    assert [(each.annotator, each.label, each.undone) for each in session.history(bag_id="bag-000")] == [
        ("a", "positive", True),
        ("a", "negative", True),
    ]
    with pytest.raises(NotFound):
        session.undo(1)


def test_a_retry_changes_nothing_even_after_a_correction(http, session):
    def send(label):
        body = {"bag_id": "bag-000", "label": label}
        return http.post(f"/v1/sessions/{session.id}/answers", json=body, headers={"Idempotency-Key": "k"})

    first = send("positive").json()
    session.answer("bag-000", "negative")
    assert send("positive").json() == first
    assert send("negative").status_code == 409
    assert session.bag("bag-000").label == "negative"
    assert session.answer("bag-000", "negative").id == first["answers"][0]["id"] + 1
    assert len(list(session.history())) == 2


@pytest.mark.parametrize(
    ("bad", "error", "cause"),
    [
        ({"bag_id": "nobody", "label": 1}, NotFound, "Unknown bag 'nobody'"),
        ({"bag_id": "bag-001", "label": "pear"}, InvalidRequest, "'bag-001'.*Unknown class 'pear'"),
        ({"bag_id": "bag-001"}, InvalidRequest, "exactly one"),
        ({"bag_id": "bag-001", "label": 1, "skip": True}, InvalidRequest, "exactly one"),
        ({"bag_id": "bag-001", "label": 1, "ref": "r"}, Conflict, "ref"),
    ],
)
def test_a_batch_with_a_fault_stores_nothing(session, bad, error, cause):
    with pytest.raises(error, match=cause):
        session.answer_many([{"bag_id": "bag-000", "label": 1, "ref": "r"}, bad])
    assert list(session.history()) == []


def test_the_history_pages_both_ways(http, session, truth):
    made = [
        answer.id for answer in session.answer_many([{"bag_id": bag, "label": 0} for bag in list(truth)[:5]])
    ]
    for order, expected in (("oldest", made), ("newest", made[::-1])):
        listed, cursor = [], "0"
        while cursor:
            params = {"limit": 2, "cursor": cursor, "order": order}
            page = http.get(f"/v1/sessions/{session.id}/answers", params=params).json()
            listed, cursor = listed + [answer["id"] for answer in page["answers"]], page["next_cursor"]
        assert listed == expected


def test_a_bag_goes_to_k_annotators_and_the_majority_labels_it(session):
    session.update(answers_per_bag=3)
    asked = [session.next_query(annotator=name).queries[0] for name in "abcd"]
    bag_id = asked[0].bag_id
    assert [query.bag_id == bag_id for query in asked] == [True, True, True, False]
    assert asked[0].reason == "explore"
    session.answer(bag_id, "positive", annotator="a")
    session.answer(bag_id, "negative", annotator="b")
    assert session.bag(bag_id).label is None
    assert session.next_query(annotator="a").queries[0].bag_id != bag_id
    session.answer(bag_id, "positive", annotator="c")
    assert session.bag(bag_id).label == "positive"


def test_a_half_answered_bag_is_asked_before_new_ones(session):
    session.update(answers_per_bag=2)
    session.answer("bag-007", "negative", annotator="a")
    [query] = session.next_query(annotator="b")
    assert (query.bag_id, query.reason) == ("bag-007", "second_opinion")


def test_a_tie_waits_for_the_lead_and_agreement_is_reported(session):
    session.update(answers_per_bag=2)
    for bag_id, votes in {"bag-000": (1, 1), "bag-001": (0, 0), "bag-002": (0, 0), "bag-003": (1, 0)}.items():
        session.answer_many(
            [{"bag_id": bag_id, "label": v, "annotator": n} for n, v in zip("ab", votes, strict=True)]
        )
    [tied] = session.review()
    assert (tied.bag_id, [vote.label for vote in tied.votes]) == ("bag-003", ["positive", "negative"])
    assert "bag-003" not in [query.bag_id for query in session.next_query(60, annotator="c")]

    progress = session.progress()
    # By hand: 3 of 8 votes are positive, so alpha = 1 - (2/8) / (2 * 3 * 5 / (8 * 7)).
    assert (progress.agreement.observed, progress.agreement.alpha) == (0.75, pytest.approx(8 / 15))
    assert [(tally.annotator, tally.labels) for tally in progress.annotators] == [("a", 4), ("b", 4)]

    session.answer("bag-003", "positive", annotator="admin", final=True)
    assert session.progress().agreement == progress.agreement
    session.answer("bag-003", "negative", annotator="a")
    assert (session.bag("bag-003").label, list(session.review())) == ("positive", [])


def test_multi_label_answers_are_lists_and_are_voted_class_by_class(client):
    session = client.create_session(
        classes=["owl", "wren", "jay"], multi_label=True, answers_per_bag=3, model="nsk"
    )
    session.add_bags(witness_pool()[0])
    for name, label in zip("abc", (["wren", "owl"], ["owl"], ["jay", "wren"]), strict=True):
        session.answer("bag-000", label, annotator=name)
        session.answer("bag-001", [], annotator=name)
    assert [session.bag(bag_id).label for bag_id in ("bag-000", "bag-001")] == [["owl", "wren"], []]
    assert set(session.next_query().queries[0].scores) == {"owl", "wren", "jay"}


def test_an_annotators_token_acts_only_under_its_own_name(server, client, session):
    issued = client.issue_token("ann", session=session.id)
    own = server.client(issued.token).session(session.id)
    other = session.answer("bag-001", 0, annotator="bob")
    answer = own.answer(own.next_query().queries[0].bag_id, 1)
    assert [each.id for each in own.history()] == [answer.id]
    assert own.undo(answer).annotator == "ann"
    for forbidden in (
        lambda: own.answer("bag-000", 1, annotator="bob"),
        lambda: own.answer("bag-000", 1, final=True),
        lambda: own.exclude("bag-000"),
        lambda: own.next_query(lease_seconds=10**6),
        lambda: list(own.history(annotator="bob")),
        own.ranking,
    ):
        with pytest.raises(NotAllowed):
            forbidden()
    with pytest.raises(NotFound):
        own.undo(other)

    assert issued.token.encode() not in b"".join(server.redis().hvals("nextbag:tokens"))
    client.revoke_token(issued.id)
    with pytest.raises(NotAllowed, match="revoked"):
        own.next_query()


def test_a_deleted_session_takes_its_tokens_along_but_not_an_admins(server, client, session):
    annotator, admin = client.issue_token("ann", session=session.id), client.issue_token("admin", admin=True)
    session.delete()
    server.client(admin.token).create_session(session.id)
    with pytest.raises(NotAllowed):
        server.client(annotator.token).session(session.id)


def test_wanting_fewer_opinions_settles_the_bags_that_have_enough(client, session, tmp_path):
    session.update(answers_per_bag=2)
    session.answer_many([{"bag_id": f"bag-0{number:02}", "label": 0, "annotator": "a"} for number in (2, 10)])
    session.answer("bag-000", "positive", final=True)
    assert session.update(answers_per_bag=1).counts.classes == {"negative": 2, "positive": 1}
    session.answer("bag-000", "negative", annotator="late")
    session.backup(tmp_path / "backup.tar")
    restored = client.restore(tmp_path / "backup.tar", f"{session.id}-again")
    assert {bag.bag_id: bag.label for bag in restored.ranking(labeled=True)} == {
        "bag-000": "positive",
        "bag-002": "negative",
        "bag-010": "negative",
    }


def test_an_uploaded_label_neither_overrules_a_vote_nor_goes_with_an_undo(client):
    session = client.create_session(model="nsk")
    session.add_bags([Bag("a", [[1]], label=1), Bag("b", [[2]])])
    session.undo(session.answer("a", 1))
    session.update(answers_per_bag=2)
    session.answer("b", 1)
    session.add_bags([Bag("b", [[2]], label=0)])
    assert [bag.label for bag in session.bags()] == ["positive", None]


def test_undo_does_not_show_an_annotator_what_others_said(http, session):
    session.answer("bag-000", "positive", annotator="other")
    skipped = session.skip("bag-000", annotator="me")
    assert "positive" not in http.delete(f"/v1/sessions/{session.id}/answers/{skipped.id}").text


def test_a_retried_token_replaces_the_one_whose_reply_was_lost(http, client):
    body, key = {"role": "admin", "name": "retried"}, {"Idempotency-Key": "k"}
    ids = [http.post("/v1/tokens", json=body, headers=key).json()["id"] for _ in range(2)]
    assert [token.id for token in client.tokens() if token.name == "retried"] == ids[1:]
