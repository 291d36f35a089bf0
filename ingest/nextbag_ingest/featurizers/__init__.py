"""What turns a photograph, a recording or a document into instances, and the registry of them.

A featurizer learns nothing from the data it is given, so a bag's features do not depend on the bags that
came with it. Its `record` holds everything they do depend on.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Protocol

from nextbag_ingest.contents import Matrix
from nextbag_ingest.errors import Option, ReadError
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.registry import Registry

if TYPE_CHECKING:
    from PIL.Image import Image

Record = Mapping[str, Any]


WINDOW_SECONDS = 2
INSTALL_DEEP = "run make deep, or pip install '.[deep]'"


class Featurizer(Protocol):
    record: Record
    features: int


class PictureFeaturizer(Featurizer, Protocol):
    def describe(self, picture: "Image") -> tuple[Matrix, list[dict[str, Any]]]:
        """The instances of an RGB picture, and the place of each. Called from several threads."""


class SoundFeaturizer(Featurizer, Protocol):
    rate: int
    """In samples a second."""

    def describe(self, windows: Matrix) -> Matrix:
        """An instance for each row of mono samples. Called from several threads."""


class TextFeaturizer(Featurizer, Protocol):
    def describe(self, passages: Sequence[str], titles: int = 0) -> Matrix:
        """An instance for each passage of a document. The first `titles` of them are its title."""


@dataclass(frozen=True, slots=True)
class FeaturizerKind:
    name: str
    describes: str
    """What a reader asks for, such as "photographs" or "documents"."""
    factory: str
    """As `module:name`, and imported on first use. It takes the record that is wanted.

    That is a session's record, or else just the `name`, with `model` and `split` if options give them.
    """
    takes: Sequence[str] = ()
    """Which of the options `weights` and `split` apply."""
    needs_deep: bool = False
    deep_gains: str = ""
    """For a default that stands in for a pretrained one: what that one would do better."""


# The default is the first that takes the options given and has what it needs.
FEATURIZERS = Registry(
    "nextbag.featurizers",
    FeaturizerKind,
    [
        FeaturizerKind("patches", "photographs", f"{__name__}.patches:Patches", ["weights"], needs_deep=True),
        FeaturizerKind(
            "textures",
            "photographs",
            f"{__name__}.textures:Textures",
            deep_gains="know objects and materials, and need several times fewer labels for them",
        ),
        FeaturizerKind("regions", "photographs", f"{__name__}.regions:Regions"),
        FeaturizerKind("dinov2", "photographs", f"{__name__}.patches:Dinov2", ["weights"], needs_deep=True),
        FeaturizerKind("encoder", "recordings", f"{__name__}.encoder:Encoder", ["weights"], needs_deep=True),
        FeaturizerKind(
            "modulations",
            "recordings",
            f"{__name__}.modulations:Modulations",
            deep_gains="tell similar sounds apart with fewer labels",
        ),
        FeaturizerKind("terms", "documents", f"{__name__}.terms:Terms", ["split"]),
        FeaturizerKind("words", "documents", f"{__name__}.words:Words", ["split"]),
        FeaturizerKind(
            "minilm", "documents", f"{__name__}.pretrained:MiniLm", ["weights", "split"], needs_deep=True
        ),
    ],
)
_RECORD_KEYS = {"weights": "model", "split": "split"}


def make_featurizer(describes: str, options: ReadOptions) -> Any:
    given = {name: value for name in _RECORD_KEYS if (value := getattr(options, name)) is not None}
    kinds = [kind for kind in FEATURIZERS if kind.describes == describes]
    default = min(kinds, key=lambda kind: (not given.keys() <= set(kind.takes), _lacks_deep(kind)))
    choice = options.featurizer
    record = choice if isinstance(choice, Mapping) else {"name": choice or default.name}
    kind = FEATURIZERS.get(record.get("name"))
    if kind is None or kind not in kinds:
        whose = "The session's featurizer" if record is choice else "The featurizer"
        names = ", ".join(kind.name for kind in kinds)
        raise ReadError(f"{whose}, {record.get('name')}, does not describe {describes}; {names} do")
    for name in given.keys() - set(kind.takes):
        raise ReadError(Option(name), f" does not apply to the featurizer {kind.name}")
    if _lacks_deep(kind):
        raise ReadError(f"The featurizer {kind.name} needs the deep extra: {INSTALL_DEEP}")
    return resolve_name(kind.factory)({**record, **{_RECORD_KEYS[name]: given[name] for name in given}})


def has_deep() -> bool:
    return all(map(find_spec, ("torch", "transformers")))


def _lacks_deep(kind: FeaturizerKind) -> bool:
    return kind.needs_deep and not has_deep()


def advice_on(record: Record) -> dict[str, str]:
    """A line for an import's summary, if better features are one install away."""
    kind = FEATURIZERS.get(record["name"])
    if kind is None or not kind.deep_gains or has_deep():
        return {}
    return {"better features": f"Pretrained ones {kind.deep_gains}. For them, {INSTALL_DEEP}."}


def same_features(one: Record | None, other: Record | None) -> bool:
    """Pretrained weights are known by their checksum, wherever they were loaded from."""
    return {**(one or {}), "model": None} == {**(other or {}), "model": None}


def describe_record(record: Record | None) -> str:
    if not record:
        return "features made elsewhere"
    details = ", ".join(f"{key} {value}" for key, value in record.items() if key != "name")
    return f"{record.get('name')} ({details})"
