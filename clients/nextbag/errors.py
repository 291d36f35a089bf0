"""Everything the SDK raises."""

from collections.abc import Callable, Mapping, Sequence


class NextbagError(Exception):
    """The root of the SDK's errors. The message says what to fix."""


def _as_keyword(name: str, value: str | None) -> str:
    if value is not None and name == "relabel":
        old, _, new = value.rpartition("=")
        return f"`{name}={ {old: new or None} }`"
    return f"`{name}`" if value is None else f"`{name}={value!r}`"


class InputError(NextbagError):
    """A file or array cannot be used as it is. Nothing was sent.

    `parts` is the message: runs of text and, for each option that it points to, a name and a value or None.
    """

    def __init__(self, *parts: str | tuple[str, str | None]) -> None:
        super().__init__(*parts)
        self.parts = parts

    def __str__(self) -> str:
        return self.worded(_as_keyword)

    @property
    def options(self) -> list[str]:
        """The keywords of `read` that the message points to."""
        return [part[0] for part in self.parts if not isinstance(part, str)]

    def worded(self, spell: Callable[[str, str | None], str]) -> str:
        return "".join(part if isinstance(part, str) else spell(*part) for part in self.parts)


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
