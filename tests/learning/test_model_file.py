"""Model files that users have stored keep their scores. `format_1/` was written by version 0.1.0."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from nextbag_learning import Bags, load_model

FORMAT_1 = Path(__file__).with_name("format_1")
PREDICTIONS = json.loads((FORMAT_1 / "predictions.json").read_text())


@pytest.mark.parametrize("name", PREDICTIONS)
def test_a_file_of_format_1_predicts_as_it_did(name):
    with np.load(FORMAT_1 / "bags.npz") as arrays:
        predictions = load_model(FORMAT_1 / f"{name}.npz").predict(Bags(**arrays))
    for found, (score, probability, prediction, key) in zip(predictions, PREDICTIONS[name], strict=True):
        assert found.score == pytest.approx(score, rel=1e-4, abs=1e-4)
        assert found.probability == pytest.approx(probability, abs=1e-4)
        assert (found.prediction, found.key_instances[0].index) == (prediction, key)


def test_a_model_file_needs_no_scikit_learn():
    program = """
import sys
sys.modules["sklearn"] = None
from nextbag_learning import load_model
for file in sys.argv[1:]:
    load_model(file).predict([[[0, 1, 2, 3]] * 300])
"""
    files = [FORMAT_1 / f"{name}.npz" for name in PREDICTIONS]
    subprocess.run([sys.executable, "-c", program, *files], check=True)
