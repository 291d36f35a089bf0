import csv
import json

import numpy as np
import pyarrow.parquet as pq
import pytest

from nextbag import Bag, Conflict, InvalidRequest, Media
from nextbag_learning import load_model
from tests.pools import label_queries, witness_pool


def test_the_ranking_is_best_first_filtered_and_paged(http, session, truth):
    labeled = label_queries(session, truth, 15)
    ranked = session.ranking(None)
    assert [bag.score for bag in ranked] == sorted((bag.score for bag in ranked), reverse=True)
    assert {truth[bag.bag_id] for bag in ranked[:10]} == {"positive"}
    assert {bag.bag_id for bag in session.ranking(labeled=True)} == set(labeled)
    assert session.ranking(1, class_name="negative")[0].bag_id == ranked[-1].bag_id
    page = http.get(f"/v1/sessions/{session.id}/ranking", params={"cursor": 50, "limit": 7}).json()
    assert ([bag["bag_id"] for bag in page["bags"]], page["next_cursor"]) == (
        [b.bag_id for b in ranked[50:57]],
        "57",
    )


def test_with_no_positive_class_each_class_has_a_score(client, truth):
    session = client.create_session(classes=["dog", "cat", "unseen"], model="nsk")
    session.add_bags(witness_pool()[0])
    label_queries(
        session, {bag_id: "cat" if label == "positive" else "dog" for bag_id, label in truth.items()}, 15
    )
    best = session.ranking(1, class_name="cat")[0]
    assert (best.prediction, best.score) == ("cat", pytest.approx(best.scores["cat"], abs=1e-5))
    as_dog = next(bag for bag in session.ranking(class_name="dog") if bag.bag_id == best.bag_id)
    assert as_dog.score == best.scores["dog"]
    assert as_dog.key_instances[-1].index == best.key_instances[0].index != as_dog.key_instances[0].index
    with pytest.raises(InvalidRequest, match="choose one of"):
        session.ranking()


@pytest.mark.parametrize("model", ["nsk", "milic", "auto"])
def test_the_downloaded_model_scores_exactly_as_the_service_does(session, truth, tmp_path, model):
    session.update(model=model)
    with pytest.raises(Conflict, match="no model yet"):
        session.download_model(tmp_path / "model.npz")
    label_queries(session, truth, 15)
    new = witness_pool(bags=9, seed=5, prefix="new")[0][::-1]
    served = session.predict(new)
    session.download_model(tmp_path / "model.npz")
    local = load_model(tmp_path / "model.npz").predict([bag.instances for bag in new])
    assert [each.bag_id for each in served] == [bag.bag_id for bag in new]
    assert [(each.score, each.probability) for each in served] == [
        (each.score, each.probability) for each in local
    ]
    assert session.status().counts.bags == 60
    with pytest.raises(InvalidRequest, match="wrong width"):
        session.predict({"narrow": [[1, 2]]})


def test_exports_agree_and_keep_labels_apart_from_predictions(session, truth, tmp_path):
    labeled = label_queries(session, truth, 15)
    session.add_bags([Bag("=A1", np.ones((1, 6)), meta={"é": 1}, instance_meta=[{"span": [0, 1]}])])
    for suffix in ("csv", "jsonl", "parquet"):
        assert not session.export(tmp_path / f"out.{suffix}").stale
    lines = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert {row["bag_id"]: row["label"] for row in lines if row["label"]} == {
        bag: truth[bag] for bag in labeled
    }
    assert all(row["model_prediction"] for row in lines)
    assert (lines[-1]["meta"], lines[-1]["model_key_instances"][0]["meta"]) == ({"é": 1}, {"span": [0, 1]})

    with (tmp_path / "out.csv").open(newline="", encoding="utf-8") as file:
        cells = list(csv.DictReader(file))
    table = pq.read_table(tmp_path / "out.parquet").to_pylist()
    assert (cells[-1]["bag_id"], table[-1]["bag_id"]) == ("'=A1", "=A1")
    scores = [row["model_score"] for row in lines]
    assert [float(row["model_score"]) for row in cells] == [row["model_score"] for row in table] == scores


def test_a_wrong_label_is_the_most_doubted(session, truth):
    session.answer_many([{"bag_id": bag_id, "label": label} for bag_id, label in truth.items()])
    wrong = session.ranking(1)[0].bag_id
    session.answer(wrong, "negative")
    assert session.doubts()[0].bag_id == wrong


def test_a_restored_session_is_whole_and_asks_the_same_question(client, session, truth, tmp_path):
    session.add_media({"bag-003": Media("text/plain", b"three")})
    label_queries(session, truth, 10, annotator="a")
    session.undo(session.answer("bag-059", "positive"))
    session.skip(session.next_query().queries[0].bag_id)
    session.start_audit(4)
    session.update(model="milic", seed=3)
    label_queries(session, truth, 9)
    session.backup(tmp_path / "backup.tar")

    restored = client.restore(tmp_path / "backup.tar", f"{session.id}-again")
    assert list(restored.history()) == list(session.history())
    assert list(restored.bags()) == list(session.bags())
    assert restored.progress().audit == session.progress().audit
    assert restored.media("bag-003").data == b"three"
    assert restored.next_query().queries[0].bag_id == session.next_query().queries[0].bag_id
    with pytest.raises(Conflict, match="already exists"):
        client.restore(tmp_path / "backup.tar")
