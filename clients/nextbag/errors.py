"""Everything the SDK raises."""


class NextbagError(Exception):
    """The root of the SDK's errors. The message says what to fix."""


class InputError(NextbagError):
    """A file or array cannot be used as it is. Nothing was sent."""
