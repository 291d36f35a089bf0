import uuid
from pathlib import Path

import pytest

BACKUP = Path(__file__).parents[1] / "fixtures" / "format-1-disputes" / "backup.tar"


@pytest.fixture
def documents(tmp_path):
    for number in range(12):
        (tmp_path / f"{number:02}.txt").write_text(
            f"The {('owl', 'wren')[number % 2]} sang. It was day {number}."
        )
    return tmp_path


@pytest.fixture
def old(client, cli, documents):
    session_id = uuid.uuid4().hex
    assert cli("import", session_id, documents, "--featurizer", "words").exit_code == 0
    return client.session(session_id)


def summary(session):
    answers = [
        (each.bag_id, each.annotator, each.label, each.created_at)
        for each in session.history()
        if not each.undone
    ]
    return [(bag.bag_id, bag.state, bag.label) for bag in session.bags()], answers


def test_a_session_moves_to_the_default_features_with_all_that_people_said(client, cli, old, documents):
    bag_ids = [bag.bag_id for bag in old.bags()]
    old.update(answers_per_bag=2, stopping={"recall": 0.9})
    for number, (first, second) in enumerate([(1, 1), (0, 0), (0, 1)]):
        old.answer(bag_ids[number], first, annotator="ann")
        old.answer(bag_ids[number], second, annotator="bob")
    old.undo(old.answer(bag_ids[3], 1))
    old.exclude(bag_ids[4])
    old.delete_bag(bag_ids[5])

    held_back = (documents / "00.txt").rename(documents / "00.away")
    result = cli("refeaturize", old.id, f"{old.id}-2", documents)
    assert (result.exit_code, repr(bag_ids[0]) in result.output) == (3, True)
    held_back.rename(documents / "00.txt")
    for _ in range(2):
        assert cli("refeaturize", old.id, f"{old.id}-2", documents).exit_code == 0

    new = client.session(f"{old.id}-2")
    assert list(map(sorted, summary(new))) == list(map(sorted, summary(old)))
    assert new.status().featurizer["name"] != "words"
    assert (new.status().stopping, new.media(bag_ids[1])) == (old.status().stopping, old.media(bag_ids[1]))
    assert new.next_query().queries[0].reason == "margin"


def test_a_file_that_has_changed_does_not_get_the_old_label(cli, old, documents):
    (documents / "03.txt").write_text("Something else.")
    assert "has changed since" in cli("refeaturize", old.id, f"{old.id}-2", documents).output


def test_answers_given_under_an_earlier_rule_keep_their_outcome(client):
    old = client.restore(BACKUP, uuid.uuid4().hex)
    new = client.create_session(pool_from=old.id)
    assert [new.copy_answers(old.id) > 100, new.copy_answers(old.id)] == [True, 0]
    assert summary(new) == summary(old)
