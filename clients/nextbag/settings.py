"""The keyword arguments that make and change a session. `docs/sessions.md` explains each."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict


class Changes(TypedDict, total=False):
    classes: Sequence[str]
    model: Literal["auto", "nsk", "milic"]
    model_options: Mapping[str, Any]
    smile: Mapping[str, float]
    strategy: Literal["simple_margin", "random", "most_positive"]
    lease_seconds: int
    seed: int
    answers_per_bag: int
    stopping: Mapping[str, Any]
    viewer_url: str | None
    featurizer: Mapping[str, Any] | None
    descriptions: Mapping[str, str]
    ask: Literal["bags", "instances"]


class Settings(Changes, total=False):
    positive_class: str | None
    multi_label: bool
    pool_from: str
