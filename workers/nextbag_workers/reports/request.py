from dataclasses import dataclass

from nextbag_store.session import StoredSession
from nextbag_workers.scheduling import Job
from nextbag_workers.version import SessionVersion


@dataclass(frozen=True)
class ReportRequest:
    session: SessionVersion
    stored: StoredSession
    job: Job
