"""What the SDK can do only where all of Nextbag is installed."""

import contextlib
from collections.abc import Iterator

from nextbag.errors import NextbagError


class NotInstalled(NextbagError, ImportError):
    pass


@contextlib.contextmanager
def needs_full_install(task: str) -> Iterator[None]:
    """Goes around imports that the SDK alone does not bring."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise NotInstalled(
            f"{task} needs all of Nextbag, and only its SDK is installed. "
            "Run `pip install .` at the top of Nextbag's repository.",
            name=error.name,
        ) from error
