"""Every instance's score, from the API, the model file and the exports."""

import csv
import io
import json
import zipfile
from dataclasses import replace

import pytest
from PIL import Image

from nextbag import Conflict, Media
from nextbag_learning import load_model
from tests.pools import witness_pool


def trained(client, place, ids=lambda bag_id: bag_id):
    pool, truth = witness_pool(bags=12)
    session = client.create_session()
    session.add_bags(
        replace(
            bag,
            bag_id=ids(bag.bag_id),
            label=truth[bag.bag_id],
            instance_meta=list(map(place, range(len(bag.instances)))),
        )
        for bag in pool
    )
    return session, pool


def windows(index):
    return {"window": [index, index + 2]}


def test_scores_are_null_until_there_is_a_model(session):
    assert [(each.index, each.score) for each in session.instances("bag-000", limit=2)] == [
        (0, None),
        (1, None),
    ]


def test_the_api_the_model_file_and_the_table_agree(client, cli, tmp_path):
    session, pool = trained(client, windows)
    served = session.instances("bag-000")
    assert served[0].index == len(served) - 1 and served[0].meta == windows(served[0].index)
    assert session.instances("bag-000", limit=1) == served[:1]
    in_order = [each.score for each in sorted(served, key=lambda each: each.index)]
    session.download_model(tmp_path / "model.npz")
    assert load_model(tmp_path / "model.npz").instance_scores(pool[0].instances) == pytest.approx(in_order)

    assert cli("export-instances", session.id, tmp_path / "all.csv").exit_code == 0
    rows = list(csv.DictReader((tmp_path / "all.csv").open()))
    assert len(rows) == sum(len(bag.instances) for bag in pool)
    assert [float(row["model_score"]) for row in rows[: len(served)]] == pytest.approx(in_order)
    assert cli("instances", session.id, "bag-000").output.splitlines()[1].startswith(str(served[0].index))


def test_selections_for_raven_and_audacity(client, tmp_path):
    session, _ = trained(client, windows, ids=lambda bag_id: f"../night/{bag_id}.wav")
    session.mark(bag_id := "../night/bag-000.wav", 0, [])
    [best] = session.instances(bag_id, limit=1)
    session.export_instances(tmp_path / "one.txt", "audacity", bag_id=bag_id, min_score=best.score)
    assert (
        tmp_path / "one.txt"
    ).read_text() == f"{best.index:.6f}\t{best.index + 2:.6f}\tpositive {best.score:.4f}\n"

    session.export_instances(tmp_path / "all.zip", "raven")
    with zipfile.ZipFile(tmp_path / "all.zip") as archive:
        assert len(archive.namelist()) == 12 and not any("/" in name for name in archive.namelist())
        first = next(
            csv.DictReader(archive.read(archive.namelist()[0]).decode().splitlines(), delimiter="\t")
        )
    assert (first["Selection"], float(first["End Time (s)"]), first["Mark"]) == ("1", 2, "negative")
    with pytest.raises(Conflict, match="no coords"):
        session.export_instances(tmp_path / "one.geojson", bag_id=bag_id)


@pytest.mark.parametrize(
    "place",
    [
        lambda index: {"coords": [50 * index, 100]},
        lambda index: {"box": [index / 8, 0.5, (index + 1) / 8, 0.75]},
    ],
)
def test_geojson_is_in_pixels(client, tmp_path, place):
    session, _ = trained(client, place)
    Image.new("RGB", (400, 200)).save(picture := io.BytesIO(), "PNG")
    session.add_media({"bag-000": Media("image/png", picture.getvalue())})
    session.export_instances(tmp_path / "one.geojson", bag_id="bag-000")
    second = json.loads((tmp_path / "one.geojson").read_text())["features"][1]
    assert second["geometry"]["coordinates"] == [[[50, 100], [100, 100], [100, 150], [50, 150], [50, 100]]]
    scores = {each.index: each.score for each in session.instances("bag-000")}
    assert second["properties"]["measurements"] == {"score": scores[1]}
