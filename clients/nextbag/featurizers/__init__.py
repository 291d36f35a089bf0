"""What turns a photograph or a document into instances.

A featurizer learns nothing from the data it is given, so a bag's features do not depend on the bags that
came with it. Its `record` holds everything they do depend on.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from nextbag.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

Record = Mapping[str, Any]
Matrix = NDArray[np.floating[Any]]
PICTURE_FEATURIZERS = ("regions", "dinov2")
TEXT_FEATURIZERS = ("words", "minilm")
SPLITS = ("sentences", "paragraphs")


class PictureFeaturizer(Protocol):
    record: Record
    features: int

    def describe(self, picture: "Image") -> tuple[Matrix, list[dict[str, Any]]]:
        """The instances of an RGB picture, and the place of each. Called from several threads."""


class TextFeaturizer(Protocol):
    record: Record
    features: int

    def describe(self, passages: Sequence[str]) -> Matrix: ...


def picture_featurizer(
    choice: str | Record | None, weights: str | None, split: str | None
) -> PictureFeaturizer:
    if split is not None:
        raise InputError("--split applies to documents, not to photographs")
    record = _record(choice, weights, PICTURE_FEATURIZERS, "photographs")
    if record["name"] == "regions":
        from nextbag.featurizers.regions import Regions

        return Regions()
    from nextbag.featurizers.pretrained import Dinov2

    return Dinov2(weights or record.get("model"))


def text_featurizer(choice: str | Record | None, weights: str | None, split: str | None) -> TextFeaturizer:
    record = _record(choice, weights, TEXT_FEATURIZERS, "documents")
    split = split or record.get("split", SPLITS[0])
    if split not in SPLITS:
        raise InputError(f"Documents are split into {' or '.join(SPLITS)}, not {split!r}")
    if record["name"] == "words":
        from nextbag.featurizers.words import Words

        return Words(split)
    from nextbag.featurizers.pretrained import MiniLm

    return MiniLm(weights or record.get("model"), split)


def same_features(one: Record | None, other: Record | None) -> bool:
    """Pretrained weights are known by their checksum, wherever they were loaded from."""
    return {**(one or {}), "model": None} == {**(other or {}), "model": None}


def describe_record(record: Record | None) -> str:
    if not record:
        return "features made elsewhere"
    details = ", ".join(f"{key} {value}" for key, value in record.items() if key != "name")
    return f"{record.get('name')} ({details})"


def _record(choice: str | Record | None, weights: str | None, names: tuple[str, str], what: str) -> Record:
    built_in, pretrained = names
    record = (
        choice if isinstance(choice, Mapping) else {"name": choice or (pretrained if weights else built_in)}
    )
    if record.get("name") not in names:
        whose = "The session's featurizer" if record is choice else "The featurizer"
        raise InputError(
            f"{whose}, {record.get('name')}, does not describe {what}; {built_in} and {pretrained} do"
        )
    if weights and record["name"] == built_in:
        raise InputError(f"--weights applies to {pretrained}, not to {built_in}")
    return record
