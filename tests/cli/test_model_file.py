"""`nextbag predict --model` scores raw files as the session would, with no service."""

import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from nextbag_cli.main import main
from nextbag_learning import load_model

FORMAT_1 = Path(__file__).parents[1] / "learning" / "format_1"


def offline(tmp_path, *arguments):
    """With no address, no token and an empty data directory."""
    environment = {"NEXTBAG_URL": None, "NEXTBAG_TOKEN": None, "NEXTBAG_DATA_DIR": str(tmp_path / "none")}
    return CliRunner().invoke(
        main, ["predict", *map(str, arguments)], env=environment, catch_exceptions=False
    )


@pytest.fixture
def texts(tmp_path):
    (folder := tmp_path / "texts").mkdir()
    for number in range(12):
        (folder / f"{number}.txt").write_text(
            f"Night {number}.\n\n{'An owl called' if number % 2 else 'It rained'}."
        )
    return folder


def test_the_file_scores_documents_as_its_session_does(client, cli, texts, tmp_path):
    session = client.create_session()
    cli("import", session.id, texts, "--split=paragraphs")
    session.answer_many(
        {"bag_id": bag.bag_id, "label": bag.bag_id[0] in "13579"} for bag in list(session.bags())[:8]
    )
    downloaded = session.download_model(file := tmp_path / "model.npz")
    model, status = load_model(file), session.status()
    assert (model.featurizer, model.classes) == (status.featurizer, status.classes)
    assert model.model_version == downloaded.model_version and model.nextbag_version

    results = offline(tmp_path, "--model", file, texts, "--json"), cli("predict", session.id, texts, "--json")
    local, served = ([json.loads(line) for line in result.stdout.splitlines()] for result in results)
    assert len(local) == 12 and [row["score"] for row in local] == pytest.approx(
        [row["score"] for row in served]
    )
    assert local[1]["key_instances"][0]["meta"] == served[1]["key_instances"][0]["meta"]


def test_a_released_file_scores_features_and_asks_how_to_read_documents(texts, tmp_path):
    model = load_model(file := FORMAT_1 / "auto.npz")
    (folder := tmp_path / "features").mkdir()
    np.save(folder / "new.npy", bag := np.ones((3, model.width), np.float32))
    row = json.loads(offline(tmp_path, "--model", file, folder, "--json").stdout)
    assert row["score"] == pytest.approx(model.predict([bag])[0].score)
    assert "--featurizer" in offline(tmp_path, "--model", file, texts).output
    assert "not a Nextbag model" in offline(tmp_path, "--model", texts / "0.txt", folder).output
