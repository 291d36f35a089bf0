class StoreError(Exception):
    """The store refused, and changed nothing. The message names the cause."""


class Missing(StoreError):
    pass


class Conflict(StoreError):
    pass


class Invalid(StoreError):
    pass


class Unavailable(StoreError):
    """Worth trying again shortly."""


class Unsafe(StoreError):
    """Starting on this Redis or this data could lose labels."""


class Forbidden(StoreError):
    pass
