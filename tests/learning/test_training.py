from dataclasses import dataclass, replace

import numpy as np
import pytest

from nextbag_learning import TrainingSet

SET = TrainingSet(9, {1: (0,), 4: (1, 2)}, {1: "a"}, {0, 8})


def test_order_types_and_idle_entries_change_no_fingerprint():
    same = TrainingSet(
        np.int64(9), {np.int64(4): [2, 1], 1: (0,), 8: (1,)}, {7: "b", 1: "a"}, frozenset([8, 0])
    )
    assert (same, hash(same), same.fingerprint) == (SET, hash(SET), SET.fingerprint)


@pytest.mark.parametrize(
    "change",
    [
        {"pool_size": 10},
        {"labels": {1: (0,), 4: (1,)}},
        {"groups": {1: "b"}},
        {"excluded": {0}},
        {"marks": {2: {0: ()}}},
        {"descriptions": {0: np.ones((1, 2))}},
    ],
)
def test_every_field_enters_the_fingerprint(change):
    assert replace(SET, **change) != SET


def test_a_new_field_enters_by_itself_once_it_is_used():
    @dataclass(frozen=True, eq=False)
    class Noted(TrainingSet):
        notes: tuple = ()

    assert Noted(9) == TrainingSet(9) != Noted(9, notes=(1,))


def test_it_does_not_follow_what_it_was_made_from():
    labels = {1: (0,)}
    made = TrainingSet(9, labels)
    labels[2] = (1,)
    assert made.labels == {1: (0,)}
