"""A label that someone settled stands, and nobody's label is overwritten by another's."""

import pytest

from nextbag import Bag, Conflict, NotAllowed, NotFound

BAG = "bag-000"


@pytest.fixture
def as_annotator(server, client, session):
    def connect(name):
        return server.client(token=client.issue_token(name, session=session.id).token).session(session.id)

    return connect


def outcome(session, bag_id=BAG):
    bag = session.bag(bag_id)
    return bag.state, bag.label


@pytest.mark.parametrize("answers_per_bag", [1, 2])
def test_a_final_answer_stands_whatever_an_annotator_does(session, as_annotator, answers_per_bag):
    session.update(answers_per_bag=answers_per_bag)
    ann = as_annotator("ann")
    first = ann.answer(BAG, "negative")
    final = session.answer(BAG, "positive", annotator="ann", final=True)  # even under her own name
    assert final.final
    ann.undo(first)
    ann.answer(BAG, "negative")
    with pytest.raises(NotAllowed, match="final"):
        ann.undo(final)
    assert outcome(session) == ("labeled", "positive")
    assert [each.label for each in session.history()] == ["negative", "positive", "negative"]


@pytest.mark.parametrize("answers_per_bag", [1, 3])
def test_an_annotator_who_contradicts_an_uploaded_label_sends_it_to_review(
    session, as_annotator, answers_per_bag
):
    session.update(answers_per_bag=answers_per_bag)
    session.add_bags([Bag("known", [[0.0] * 6], "positive")])
    answer = as_annotator("ann").answer("known", "negative")
    [disputed] = session.review()
    assert {(vote.annotator, vote.label) for vote in disputed.votes} == {
        (None, "positive"),
        ("ann", "negative"),
    }
    assert (outcome(session, "known"), answer.replaced) == (("review", None), False)
    session.undo(answer)
    assert outcome(session, "known") == ("labeled", "positive")


def test_each_annotator_corrects_only_their_own_answer(session):
    session.answer(BAG, "negative", annotator="ann")
    assert session.answer(BAG, "positive", annotator="ann").replaced
    session.answer(BAG, "positive", annotator="bob")
    assert outcome(session) == ("labeled", "positive")
    session.answer(BAG, "negative", annotator="bob")
    assert outcome(session) == ("review", None)
    session.answer(BAG, "negative", annotator="ann")
    assert outcome(session) == ("labeled", "negative")


@pytest.mark.parametrize("final", [False, True])
def test_a_script_corrects_its_own_uploads_and_answers(session, final):
    session.add_bags([Bag("known", [[0.0] * 6], "positive")])
    for label, is_final in (("negative", final), ("positive", False), ("negative", False)):
        session.answer("known", label, final=is_final)
        assert outcome(session, "known") == ("labeled", label)


def test_a_correction_counts_after_the_number_of_opinions_has_changed(session, tmp_path):
    session.answer("bag-001", "negative", annotator="ann")
    session.update(answers_per_bag=2)
    session.answer("bag-001", "positive", annotator="ann")
    session.answer(BAG, "negative", annotator="owner", final=True)
    session.update(answers_per_bag=1)
    session.answer(BAG, "positive", annotator="reviewer", final=True)
    session.export(tmp_path / "all.csv")
    rows = [line.split(",")[:4] for line in (tmp_path / "all.csv").read_text().splitlines()[1:3]]
    assert rows == [[BAG, "", "labeled", "positive"], ["bag-001", "", "labeled", "positive"]]


def test_corrections_are_not_disagreement(session, truth):
    for number, bag_id in enumerate(list(truth)[:12]):
        session.answer(bag_id, "negative", annotator="ann")
        session.answer(bag_id, truth[bag_id], annotator="owner", final=number % 2 == 0)
    progress = session.progress()
    assert progress.agreement is None
    assert [(each.annotator, each.labels) for each in progress.annotators] == [("ann", 12), ("owner", 12)]


def test_labels_added_later_count_as_uploaded_ones(session):
    session.update(answers_per_bag=3, stopping={"negative_run": 2})
    session.answer(BAG, "positive", annotator="ann")
    session.answer("bag-003", "positive", final=True)
    labels = {BAG: "negative", "bag-001": "negative", "bag-002": "negative"}
    assert [session.add_labels(labels), session.add_labels(labels)] == [2, 0]
    assert [outcome(session, bag_id) for bag_id in labels] == [("open", None)] + 2 * [("labeled", "negative")]
    assert not session.progress().stopping.stopped
    with pytest.raises(Conflict, match="another label"):
        session.add_labels({"bag-001": "positive"})
    with pytest.raises(NotFound, match="nowhere"):
        session.add_labels({"bag-004": "positive", "nowhere": "positive"})
    assert outcome(session, "bag-004") == ("open", None)
