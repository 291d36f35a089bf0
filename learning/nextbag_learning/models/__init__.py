"""The models, by the name that a session's settings use."""

from typing import Any

from ..pool.snapshot import Snapshot
from .auto import AutoMethod
from .base import Method
from .described import Described
from .milic import MilicMethod
from .nsk import NskMethod
from .terms import TermMethod

MODELS: dict[str, type[Method[Any]]] = {"nsk": NskMethod, "milic": MilicMethod, "auto": AutoMethod}


def method_for(model: str, options: Any, snapshot: Snapshot) -> Method[Any]:
    """`auto` has a recipe of its own for sparse instances."""
    kind = TermMethod if model == "auto" and snapshot.pool.sparse else MODELS[model]
    return Described(kind(options, snapshot))
