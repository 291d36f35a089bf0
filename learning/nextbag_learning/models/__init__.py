"""The models, by the name that a session's settings use."""

from typing import Any

from .auto import AutoMethod
from .base import Method
from .milic import MilicMethod
from .nsk import NskMethod

MODELS: dict[str, type[Method[Any]]] = {"nsk": NskMethod, "milic": MilicMethod, "auto": AutoMethod}
