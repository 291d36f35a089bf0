"""Recordings as bags of overlapping windows."""

from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from nextbag_ingest.contents import Contents, Loaded, Matrix
from nextbag_ingest.errors import attempt
from nextbag_ingest.featurizers import SoundFeaturizer, make_featurizer
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.readers.file_bags import file_contents
from nextbag_ingest.readers.sound import check_sound, playable, windows

BATCH_WINDOWS = 16
LEVEL = 0.05
SILENCE = 1e-6
"""Deviations of the samples, where full scale is 1."""


def read_recordings(folder: Path, files: list[Path], options: ReadOptions) -> Contents:
    featurizer: SoundFeaturizer = make_featurizer("recordings", options)

    def load(path: Path) -> Loaded:
        return Loaded(*describe_recording(path, featurizer), attempt(playable, path))

    return file_contents("recordings", folder, files, featurizer, load, check_sound, playable)


def describe_recording(path: Path, featurizer: SoundFeaturizer) -> tuple[Matrix, list[dict[str, Any]]]:
    stream, instances, places = windows(path, featurizer.rate), [], []
    while batch := list(islice(stream, BATCH_WINDOWS)):
        instances.append(featurizer.describe(_levelled([samples for samples, _ in batch])))
        places += [{"window": seconds} for _, seconds in batch]
    return np.concatenate(instances), places


def _levelled(samples: list[Matrix]) -> Matrix:
    """All windows equally loud, so that a recorder's gain and offset change nothing."""
    centred: Matrix = samples - np.mean(samples, axis=1, keepdims=True)
    centred *= LEVEL / (centred.std(axis=1, keepdims=True) + SILENCE)
    return centred
