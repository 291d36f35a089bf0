"""Marks and notes are as safe as labels, and say only what people meant."""

import json

import pytest

from nextbag import Bag, InvalidRequest
from tests.pools import witness_pool

BAG = "five"
NOT_IT = []


@pytest.fixture(autouse=True)
def bag_of_five(session):
    session.add_bags([five_sentences()])


def five_sentences(starts=(0, 10, 20, 30, 40), length=9):
    places = [{"span": [start, start + length]} for start in starts]
    return Bag(BAG, [[float(start)] * 6 for start in starts], instance_meta=places)


def marks_of(said):
    return {mark.instance: mark.label for mark in said.marks}


def test_marks_and_a_note_reach_the_history_the_export_and_a_backup(client, session, tmp_path):
    answer = session.answer(BAG, "positive", marks=[3, {"instance": 0, "label": NOT_IT}], note="=see 3")
    expected = {3: "positive", 0: "negative"}, "=see 3"
    session.backup(tmp_path / "backup.tar")
    restored = client.restore(tmp_path / "backup.tar", f"{session.id}-restored")
    for said in (answer, *session.history(), session.bag(BAG), restored.bag(BAG), *restored.history()):
        assert (marks_of(said), said.note) == expected

    restored.export(tmp_path / "all.jsonl")
    row = json.loads((tmp_path / "all.jsonl").read_text().splitlines()[-1])
    assert row["marks"][1] == {"instance": 3, "label": "positive", "meta": {"span": [30, 39]}}
    session.export(tmp_path / "all.csv")
    assert (tmp_path / "all.csv").read_text().endswith(",'=see 3\n")

    session.undo(answer)
    assert (session.bag(BAG).marks, session.bag(BAG).note) == ([], None)


def test_marks_alone_add_and_a_correction_replaces(session):
    session.answer(BAG, "positive", marks=[1])
    added = session.mark(BAG, 2)
    assert (added.label, added.replaced, session.mark(BAG, 2).id) == (None, False, added.id)
    session.answer(BAG, "positive")
    assert marks_of(session.bag(BAG)) == {1: "positive", 2: "positive"}
    session.answer(BAG, "positive", marks=[4])
    assert marks_of(session.bag(BAG)) == {2: "positive", 4: "positive"}
    session.undo(added)
    session.answer(BAG, "positive", marks=[])
    assert (session.bag(BAG).label, session.bag(BAG).marks) == ("positive", [])


def test_a_mark_does_not_outlive_the_label_that_it_supports(session):
    session.answer(BAG, "positive", marks=[1], annotator="ann")
    overruling = session.answer(BAG, "negative", final=True)
    assert session.bag(BAG).marks == []
    session.undo(overruling)
    assert marks_of(session.bag(BAG)) == {1: "positive"}


def test_marks_alone_leave_the_bag_open_and_leased(session):
    [query] = session.next_query(annotator="ann")
    session.mark(query.bag_id, 0, "negative", annotator="ann")
    session.answer(query.bag_id, note="unsure", annotator="ann")
    [again] = session.next_query(annotator="ann")
    assert (again.bag_id, marks_of(again), again.note) == (query.bag_id, {0: "negative"}, "unsure")
    assert session.status().counts.labeled == 0


def test_a_second_opinion_is_not_shown_the_first(session):
    session.update(answers_per_bag=2)
    session.answer(BAG, "positive", marks=[1], note="obvious", annotator="ann")
    [query] = session.next_query(annotator="bob")
    assert (query.bag_id, query.marks, query.note) == (BAG, [], None)
    session.answer(BAG, "positive", marks=[2, {"instance": 1, "label": NOT_IT}], annotator="bob")
    assert marks_of(session.bag(BAG)) == {2: "positive"}


def test_marks_are_by_class_in_a_multi_label_session(client):
    session = client.create_session(classes=["owl", "wren"], multi_label=True)
    session.add_bags([five_sentences()])
    marks = [
        {"instance": 0, "label": "owl"},
        {"instance": 0, "label": ["wren"]},
        {"instance": 1, "label": []},
    ]
    session.answer(BAG, ["owl", "wren"], marks=marks)
    session.mark(BAG, 2, "owl")
    session.mark(BAG, 2, "wren")
    assert marks_of(session.bag(BAG)) == {0: ["owl", "wren"], 1: [], 2: ["owl", "wren"]}


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"label": "positive", "marks": [1, 5]}, r"'five', marks\[1\].*no instance 5"),
        ({"label": "positive", "marks": [-1]}, r"marks\[0\].instance"),
        ({"label": "positive", "marks": [{"instance": 0, "label": "owl"}]}, "Unknown class 'owl'"),
        ({"label": "negative", "marks": [{"instance": 0, "label": "positive"}]}, "No instance can be"),
        ({"label": "positive", "marks": [1, {"instance": 1, "label": []}]}, "two different marks"),
        ({"label": "positive", "marks": [{"span": [60, 70]}]}, "No instance of the bag lies in the span"),
        ({"label": "positive", "marks": [{"label": "positive"}]}, "exactly one of instance, box"),
        ({"marks": [1]}, "no label for this mark to support"),
        ({"marks": []}, "exactly one of a label"),
    ],
)
def test_a_bad_mark_is_named_and_nothing_is_stored(session, answer, cause):
    with pytest.raises(InvalidRequest, match=cause):
        session.answer_many([{"bag_id": "bag-000", "label": "positive"}, {"bag_id": BAG} | answer])
    assert list(session.history()) == []


@pytest.mark.parametrize(("span", "instances"), [([12, 14], [1]), ([8, 31], [1, 2]), ([17, 29], [2])])
def test_a_mark_can_name_a_place(session, span, instances):
    assert sorted(marks_of(session.answer(BAG, "positive", marks=[{"span": span}]))) == instances


def test_marks_keep_their_place_when_the_features_change(client, session):
    session.answer(BAG, "positive", marks=[3])
    finer = client.create_session()
    finer.add_bags([five_sentences(range(0, 50, 5), length=4)])
    finer.copy_answers(session.id)
    assert marks_of(finer.bag(BAG)) == {6: "positive", 7: "positive"}


def test_a_mark_changes_the_model_and_its_undo_changes_it_back(client, truth):
    session = client.create_session(model="milic")
    session.add_bags(witness_pool()[0])
    session.answer_many({"bag_id": bag_id, "label": truth[bag_id]} for bag_id in list(truth)[:6])
    before = session.ranking()
    mark = session.mark("bag-000", 0)
    assert [bag.score for bag in session.ranking()] != [bag.score for bag in before]
    session.undo(mark)
    assert session.ranking() == before


def test_the_command_line_marks(cli, session):
    assert cli("answer", session.id, BAG, "positive", "--mark=2", "--not=0", "--note=why").exit_code == 0
    assert cli("answer", session.id, BAG, "--mark", "3=positive").exit_code == 0
    assert marks_of(session.bag(BAG)) == {0: "negative", 2: "positive", 3: "positive"}
    assert "why" in cli("history", session.id).output
