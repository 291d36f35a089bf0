from collections.abc import Callable
from dataclasses import dataclass

from nextbag_store.blobs import Blobs
from nextbag_workers.view import View


@dataclass(frozen=True)
class ReportRequest:
    view: View
    blobs: Blobs
    give_way: Callable[[], None]
    """Lets waiting training run. A long report calls it between slices of its work."""
