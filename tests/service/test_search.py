"""Describing a class, and searching by words and by examples."""

import numpy as np
import pytest
from PIL import Image

from nextbag import Bag, InvalidRequest, Media
from tests.pools import witness_pool

TEXTS = {
    "tumours": "Mice were weighed. New blood vessels fed the tumour. Angiogenesis followed.",
    "vessels": "The vessel left the harbour. It carried coal.",
    "café": "Un CAFÉ noir, s'il vous plaît. Merci.",
    "birds": "夜に梟が鳴いた。朝には静かだった。",
    "school": "Education matters. Pupils learn to read.",
} | {f"filler-{n}": f"Trains run on line {n}. Tickets cost money." for n in range(12)}


@pytest.fixture
def documents(client, cli, tmp_path):
    (tmp_path / "texts").mkdir()
    for name, text in TEXTS.items():
        (tmp_path / "texts" / f"{name}.txt").write_text(text, encoding="utf-8")
    session = client.create_session()
    assert cli("import", session.id, tmp_path / "texts").exit_code == 0
    return session


def names(found):
    return [bag.bag_id.removesuffix(".txt") for bag in found]


def test_words_find_documents_and_the_sentence_that_has_them(documents):
    found = documents.search("blood vessel")
    assert names(found) == ["tumours", "vessels"]
    start, end = found[0].key_instances[0].meta["span"]
    assert TEXTS["tumours"][start:end] == "New blood vessels fed the tumour."
    for words, expected in {"cafe": ["café"], "梟": ["birds"], "cat": [], "?!": []}.items():
        assert names(documents.search(words)) == expected
    assert len(documents.search("trains", limit=5)) == 5


def test_words_find_ids_metadata_and_later_bags_and_media(session):
    assert names(session.search("bag-017"))[0] == "bag-017"
    meta, places = {"site": {"name": "Loch Awe"}}, [{}, {"call": "tawny owl"}]
    session.add_bags([Bag("late", np.ones((2, 6)), meta=meta, instance_meta=places)])
    assert [(bag.bag_id, bag.key_instances) for bag in session.search("loch")] == [("late", [])]
    assert session.search("owl")[0].key_instances[0].index == 1
    session.add_media({"bag-003": Media("text/plain", b"Heard by the loch.")})
    assert set(names(session.search("loch"))) == {"late", "bag-003"}
    session.delete_bag("late")
    assert names(session.search("loch")) == ["bag-003"]


def test_more_like_an_instance_or_an_outside_example(session, truth, http):
    pool = {bag.bag_id: bag.instances for bag in witness_pool()[0]}
    like = session.search(like="bag-000", instance=len(pool["bag-000"]) - 1, limit=5)
    outside = session.search(example=[[5.0, 5, 0, 0, 0, 0]], limit=5)
    for found in (like, outside):
        assert [truth[bag.bag_id] for bag in found] == 5 * ["positive"]
        assert all(bag.key_instances[0].index == len(pool[bag.bag_id]) - 1 for bag in found)
    assert "bag-000" not in names(session.search(like="bag-000"))
    as_json = http.post(f"/v1/sessions/{session.id}/search?limit=5", json={"instances": [[5, 5, 0, 0, 0, 0]]})
    assert [bag["bag_id"] for bag in as_json.json()["bags"]] == names(outside)


def test_a_file_finds_what_is_like_it(client, cli, documents, tmp_path):
    (tmp_path / "example.txt").write_text("A ship with coal is in the harbour.")
    assert names(documents.search(example=tmp_path / "example.txt"))[0] == "vessels"

    (tmp_path / "photos").mkdir()
    noise = np.random.default_rng(0).integers(0, 60, (6, 96, 96, 3), np.uint8)
    noise[4, :, ::8, 0] = 255
    for number, pixels in enumerate(noise):
        Image.fromarray(pixels).save(tmp_path / "photos" / f"{number}.png")
    Image.fromarray(noise[4, ::-1]).save(tmp_path / "stripes.png")
    photos = client.create_session()
    assert cli("import", photos.id, tmp_path / "photos", "--featurizer=textures").exit_code == 0
    assert (
        cli("search", photos.id, "--example", tmp_path / "stripes.png").output.splitlines()[1].startswith("4")
    )
    with pytest.raises(InvalidRequest, match="The file"):
        photos.search(example=tmp_path / "example.txt")


@pytest.mark.parametrize(
    ("sought", "cause"),
    [
        ({"like": "bag-000", "instance": 99}, "no instance 99"),
        ({"words": "a", "instance": 0}, "Needs the id of its bag"),
        ({"example": [[1.0]]}, "1 features"),
        ({"example": __file__}, "made elsewhere"),
    ],
)
def test_a_search_that_cannot_work_says_why(session, sought, cause):
    with pytest.raises(InvalidRequest, match=cause):
        session.search(**sought)


def test_an_annotator_searches_without_the_guess_the_audit_or_others_answers(server, client, session, truth):
    session.answer_many({"bag_id": each, "label": truth[each], "note": "x"} for each in list(truth)[:10])
    session.start_audit(10)
    audited = {query.bag_id for query in session.next_query(10, annotator="bob")}
    ann = server.client(token=client.issue_token("ann", session=session.id).token).session(session.id)
    for found in (ann.search("bag"), ann.search(like="bag-000")):
        assert len(found) >= 49 and audited.isdisjoint(names(found))
        assert {(bag.prediction, bag.probability, bag.label, bag.note) for bag in found} == {(None,) * 4}
    assert {each.score for each in ann.instances("bag-000")} == {None}
    assert {each.score for each in session.instances(min(audited))} == {None}
    [query] = ann.next_query()
    assert ann.instances(query.bag_id)[0].score == pytest.approx(query.key_instances[0].score)


def test_a_description_chooses_the_first_query_and_is_no_label(client, cli, documents):
    assert cli("sessions", "set", documents.id, "--describe", "angiogenesis and blood").exit_code == 0
    shared = client.create_session(pool_from=documents.id, descriptions={"positive": "pupils in education"})
    for session, first in ((documents, "tumours"), (shared, "school")):
        [query] = session.next_query()
        assert (names([query]), query.reason, query.prediction) == ([first], "described", None)
        assert names(session.ranking(1)) == [first]
        counts = session.status().counts
        assert (counts.bags, counts.labeled, list(session.history())) == (len(TEXTS), 0, [])
    cli("sessions", "set", documents.id, "--describe", "positive=")
    assert documents.status().descriptions == {}


def test_features_that_take_no_words_point_to_search_by_example(client, session):
    words = {"descriptions": {"positive": "an owl"}}
    for attempt in (
        lambda: session.update(**words),
        lambda: client.create_session(pool_from=session.id, **words),
        lambda: client.create_session(**words).add_bags(witness_pool()[0]),
    ):
        with pytest.raises(InvalidRequest, match="search by example"):
            attempt()
    with pytest.raises(InvalidRequest, match="'owl' is not one of the classes"):
        client.create_session(descriptions={"owl": "an owl"})
