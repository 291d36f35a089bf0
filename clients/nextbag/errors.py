"""Everything the SDK raises."""

from collections.abc import Mapping, Sequence


class NextbagError(Exception):
    """The root of the SDK's errors. The message says what to fix."""


class InputError(NextbagError):
    """A file or array cannot be used as it is. Nothing was sent."""


class Unavailable(NextbagError):
    """The service could not be reached, or stayed busy through every retry."""


class ApiError(NextbagError):
    """The service refused the request. `faults` names each field and bag at fault."""

    def __init__(self, message: str, status: int = 0, faults: Sequence[Mapping[str, str]] = ()) -> None:
        super().__init__(message)
        self.status = status
        self.faults = faults


class NotAllowed(ApiError):
    """The token is missing, wrong, or not enough for this call."""


class NotFound(ApiError):
    pass


class Conflict(ApiError):
    pass


class InvalidRequest(ApiError):
    pass
