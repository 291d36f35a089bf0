"""A session's settings, as far as learning goes."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from .models import MODELS
from .models.smile import ShuffleOptions
from .querying.strategies import STRATEGIES

DEFAULT_CLASSES = ("negative", "positive")
ASKS = ("bags", "instances")


@dataclass(frozen=True)
class LearnerConfig:
    classes: tuple[str, ...] = DEFAULT_CLASSES
    positive_class: str | None = "positive"
    multi_label: bool = False
    model: str = "auto"
    model_options: Any = None
    """The model's `Options`; its defaults if left out."""
    smile: ShuffleOptions = field(default_factory=ShuffleOptions)
    strategy: str = "simple_margin"
    seed: int = 0
    ask: str = "bags"

    def __post_init__(self) -> None:
        _require_one_of("model", self.model, MODELS)
        _require_one_of("strategy", self.strategy, STRATEGIES)
        _require_one_of("ask", self.ask, ASKS)
        if len(set(self.classes)) < max(len(self.classes), 1 if self.multi_label else 2):
            raise ValueError(f"classes must be two or more different names, not {list(self.classes)}")
        if self.positive_class is not None:
            _require_one_of("positive_class", self.positive_class, self.classes)
            if len(self.classes) != 2 or self.multi_label:
                raise ValueError("positive_class needs exactly two classes, and one label for each bag")
        if self.seed < 0:
            raise ValueError(f"seed must be 0 or more, not {self.seed}")
        if self.model_options is None:
            object.__setattr__(self, "model_options", MODELS[self.model].Options())

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> LearnerConfig:
        """From plain settings such as a session's. Keys that do not concern learning are ignored."""
        given = {each.name: settings[each.name] for each in fields(cls) if each.name in settings}
        given["classes"] = tuple(given.get("classes", DEFAULT_CLASSES))
        if given.get("multi_label") or set(given["classes"]) != set(DEFAULT_CLASSES):
            given.setdefault("positive_class", None)
        model = given.get("model", cls.model)
        _require_one_of("model", model, MODELS)
        for name, kind in (("model_options", MODELS[model].Options), ("smile", ShuffleOptions)):
            options = given.get(name) or {}
            for key in options:
                _require_one_of(f"a key of {name}", key, [each.name for each in fields(kind)])
            given[name] = kind(**options)
        return cls(**given)

    @property
    def targets(self) -> list[int]:
        """The classes that are modelled against the rest."""
        if self.positive_class is None:
            return list(range(len(self.classes)))
        return [self.classes.index(self.positive_class)]


def _require_one_of(name: str, value: str, known: Collection[str]) -> None:
    if value not in known:
        raise ValueError(f"{name} must be one of {list(known)}, not {value!r}")
