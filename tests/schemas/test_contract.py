import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from marshmallow import ValidationError

from nextbag_learning import MODELS, STRATEGIES, LearnerConfig, ShuffleOptions
from nextbag_schemas import options
from nextbag_schemas.instances import matrix_from_lists
from nextbag_schemas.sessions import SessionChanges, changed_settings, new_settings

OPENAPI = Path(__file__).parents[2] / "openapi.yaml"


def test_options_are_the_learners_own():
    wire = {name: options.defaults(schema) for name, schema in options.MODEL_OPTIONS.items()}
    assert wire == {name: asdict(method.Options()) for name, method in MODELS.items()}
    assert options.defaults(options.Smile) == asdict(ShuffleOptions())
    assert set(options.STRATEGIES) == set(STRATEGIES)
    assert LearnerConfig.from_settings(new_settings({})) == LearnerConfig.from_settings({})


def test_openapi_file_is_current():
    generated = subprocess.check_output([sys.executable, "-m", "nextbag_service"], text=True)
    assert generated == OPENAPI.read_text(), "Run `make docs`."


@settings(derandomize=True, max_examples=50)
@given(
    arrays(
        np.float32, st.tuples(st.integers(1, 5), st.integers(1, 5)), elements=st.floats(-1e9, 1e9, width=32)
    )
)
def test_a_matrix_survives_json_lists(matrix):
    assert np.array_equal(matrix_from_lists(matrix.tolist()), matrix)


@settings(derandomize=True, max_examples=200)
@given(st.recursive(st.none() | st.booleans() | st.floats() | st.text(max_size=3), st.lists, max_leaves=8))
def test_any_json_is_a_finite_matrix_or_a_value_error(value):
    try:
        matrix = matrix_from_lists(value)
    except ValueError as error:
        assert str(error).endswith(".")
    else:
        assert np.isfinite(matrix).all()
        assert all(type(number) is float for row in value for number in row)


@pytest.mark.parametrize(
    ("classes", "positive"),
    [
        (["Yes", "no"], "Yes"),
        (["0", "1"], "1"),
        (["cat", "dog"], None),
        (["yes", "true"], None),
        (["0", "1", "2"], None),
    ],
)
def test_the_positive_class_follows_from_names_never_from_order(classes, positive):
    assert new_settings({"classes": classes})["positive_class"] == positive


@pytest.mark.parametrize("name", ["id", "positive_class", "multi_label"])
def test_a_fixed_setting_is_not_called_unknown(name):
    assert "pool_from" in SessionChanges().faults({name: "x"})[name][0]


def test_a_class_cannot_be_appended_beside_a_positive_class():
    with pytest.raises(ValidationError, match=r"'classes'.*has the positive class"):
        changed_settings(new_settings({}), {"classes": ["negative", "positive", "unsure"]})
