"""The Python SDK of Nextbag, an active-learning labeling service for multiple-instance data."""

from nextbag.awaitable import AsyncClient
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
from nextbag.extras import NotInstalled
from nextbag.reading import read
from nextbag.replies import Answer, Prediction, Queries, Query
from nextbag.session import Session

__all__ = [
    "Answer",
    "ApiError",
    "AsyncClient",
    "Bag",
    "Client",
    "Conflict",
    "InputError",
    "InvalidRequest",
    "Media",
    "NextbagError",
    "NotAllowed",
    "NotFound",
    "NotInstalled",
    "Prediction",
    "Queries",
    "Query",
    "Session",
    "Unavailable",
    "read",
]
