"""The models, by the name that a session's settings use."""

from typing import Any

from .auto import Auto
from .base import Method
from .milic import Milic
from .nsk import Nsk

MODELS: dict[str, type[Method[Any]]] = {"nsk": Nsk, "milic": Milic, "auto": Auto}
