"""The Python SDK of Nextbag, an active-learning labeling service for multiple-instance data."""

from typing import TYPE_CHECKING, Any

from nextbag.bag import Bag, Media
from nextbag.client import Client
from nextbag.errors import (
    ApiError,
    Conflict,
    InputError,
    InvalidRequest,
    NextbagError,
    NotAllowed,
    NotFound,
    Unavailable,
)
from nextbag.replies import Answer, Prediction, Queries, Query
from nextbag.session import Session

if TYPE_CHECKING:
    from nextbag.readers import read

__all__ = [
    "Answer",
    "ApiError",
    "Bag",
    "Client",
    "Conflict",
    "InputError",
    "InvalidRequest",
    "Media",
    "NextbagError",
    "NotAllowed",
    "NotFound",
    "Prediction",
    "Queries",
    "Query",
    "Session",
    "Unavailable",
    "read",
]


def __getattr__(name: str) -> Any:
    """The readers load only when used, which keeps `import nextbag` fast."""
    if name == "read":
        from nextbag.readers import read

        return read
    raise AttributeError(f"module 'nextbag' has no attribute {name!r}")
