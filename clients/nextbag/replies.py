"""What the service answers, as typed objects. `openapi.yaml` describes each field."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Generic, Self, TypeVar

import msgspec

T = TypeVar("T")
ShownLabel = str | list[str] | None


class _Reply:
    @classmethod
    def from_json(cls, reply: Mapping[str, Any]) -> Self:
        """Fields that a newer service adds are left out."""
        return msgspec.convert(reply, cls)


@dataclass(frozen=True, kw_only=True)
class Counts(_Reply):
    bags: int
    instances: int
    labeled: int
    review: int
    excluded: int
    classes: dict[str, int]


@dataclass(frozen=True, kw_only=True)
class AuditCounts(_Reply):
    size: int
    labeled: int
    waiting: int
    review: int


@dataclass(frozen=True, kw_only=True)
class Status(_Reply):
    id: str
    created_at: datetime
    classes: list[str]
    positive_class: str | None
    multi_label: bool
    model: str
    model_options: dict[str, Any]
    smile: dict[str, Any]
    strategy: str
    lease_seconds: int
    seed: int
    answers_per_bag: int
    stopping: dict[str, Any]
    viewer_url: str | None
    featurizer: dict[str, Any] | None
    descriptions: dict[str, str]
    ask: str
    features: int | None
    counts: Counts
    audit: AuditCounts | None = None
    model_version: int
    training: bool
    training_error: str | None


@dataclass(frozen=True, kw_only=True)
class Uploaded(_Reply):
    added: int = 0
    unchanged: int = 0
    labeled: int = 0

    def __add__(self, other: "Uploaded") -> "Uploaded":
        return Uploaded(**{name: count + getattr(other, name) for name, count in vars(self).items()})


@dataclass(frozen=True, kw_only=True)
class Mark(_Reply):
    instance: int
    label: ShownLabel


@dataclass(frozen=True, kw_only=True)
class _Marked(_Reply):
    marks: list[Mark]
    note: str | None


@dataclass(frozen=True, kw_only=True)
class _BagSummary(_Marked):
    bag_id: str
    meta: dict[str, Any]
    media_type: str | None


@dataclass(frozen=True, kw_only=True)
class BagInfo(_BagSummary):
    label: ShownLabel
    state: str
    group: str | None
    size: int


@dataclass(frozen=True, kw_only=True)
class KeyInstance(_Reply):
    index: int
    score: float
    meta: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class ScoredInstance(_Reply):
    index: int
    score: float | None
    meta: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Prediction(_Reply):
    bag_id: str
    score: float | None
    prediction: ShownLabel
    probability: float | None
    key_instances: list[KeyInstance]
    scores: dict[str, float] | None = None


@dataclass(frozen=True, kw_only=True)
class Query(Prediction, _BagSummary):
    reason: str
    lease_expires_at: datetime
    size: int
    instance: int | None
    instance_meta: dict[str, Any] | None


@dataclass(frozen=True, kw_only=True)
class Queries(_Reply):
    status: str
    model_version: int
    stale: bool
    queries: list[Query]

    def __iter__(self) -> Iterator[Query]:
        return iter(self.queries)

    def __len__(self) -> int:
        return len(self.queries)


@dataclass(frozen=True, kw_only=True)
class RankedBag(Prediction, _BagSummary):
    label: ShownLabel
    doubt: float | None = None


class Scored(list[T], Generic[T]):
    """A list of bags that also says which model scored them, and whether that model was behind."""

    model_version = 0
    stale = False

    def take(self, reply: Mapping[str, Any], read: Callable[[Any], T], rows: str = "bags") -> None:
        self.extend(map(read, reply[rows]))
        self.model_version, self.stale = reply["model_version"], self.stale or reply["stale"]


@dataclass(frozen=True, kw_only=True)
class Answer(_Marked):
    id: int
    bag_id: str
    annotator: str | None
    label: ShownLabel
    skip: bool
    exclude: bool
    final: bool
    uploaded: bool
    replaced: bool
    undone: bool
    ref: str | None
    created_at: datetime


@dataclass(frozen=True, kw_only=True)
class Event(_Reply):
    kind: str
    version: int
    created_at: datetime | None = None
    answer: Answer | None = None
    bag_id: str | None = None
    state: str | None = None
    label: ShownLabel = None
    bags: int | None = None


@dataclass(frozen=True, kw_only=True)
class Events(_Reply):
    events: list[Event]
    next_cursor: str

    def __iter__(self) -> Iterator[Event]:
        return iter(self.events)


@dataclass(frozen=True, kw_only=True)
class Lease(_Reply):
    bag_id: str
    annotator: str | None
    expires_at: datetime


@dataclass(frozen=True, kw_only=True)
class Vote(_Marked):
    annotator: str | None
    label: ShownLabel


@dataclass(frozen=True, kw_only=True)
class TiedBag(_BagSummary):
    votes: list[Vote]


@dataclass(frozen=True, kw_only=True)
class Checkpoint(_Reply):
    labels: int
    classes: dict[str, int]
    stability: float | None
    cross_validated_auc: float | None
    audit_auc: float | None


@dataclass(frozen=True, kw_only=True)
class Rule(_Reply):
    rule: str
    met: bool
    detail: str


@dataclass(frozen=True, kw_only=True)
class StoppingAdvice(_Reply):
    stopped: bool
    rules: list[Rule]
    advice: str


@dataclass(frozen=True, kw_only=True)
class Estimate(_Reply):
    value: float
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class ClassQuality(_Reply):
    class_name: str
    positives: int
    auc: Estimate | None
    precision: Estimate | None
    recall: Estimate | None
    note: str | None


@dataclass(frozen=True, kw_only=True)
class Audit(_Reply):
    size: int
    answered: int
    counted: int
    labels: int
    quality: list[ClassQuality]


@dataclass(frozen=True, kw_only=True)
class PastAudit(Audit):
    ended_at: datetime


@dataclass(frozen=True, kw_only=True)
class Tally(_Reply):
    annotator: str | None
    labels: int
    skips: int


@dataclass(frozen=True, kw_only=True)
class Agreement(_Reply):
    bags: int
    observed: float
    alpha: float | None


@dataclass(frozen=True, kw_only=True)
class Recall(_Reply):
    found: int
    estimate: float | None
    lower_bound: float


@dataclass(frozen=True, kw_only=True)
class FoundSoFar(_Reply):
    read: int
    found: int


@dataclass(frozen=True, kw_only=True)
class Progress(_Reply):
    model_version: int
    stale: bool
    counts: Counts
    history: list[Checkpoint]
    stopping: StoppingAdvice
    recall: Recall | None
    found_curve: list[FoundSoFar]
    audit: Audit | None
    past_audits: list[PastAudit]
    annotators: list[Tally]
    agreement: Agreement | None


@dataclass(frozen=True, kw_only=True)
class ImportProblem(_Reply):
    kind: str
    name: str | None
    message: str
    parts: list[Any]


@dataclass(frozen=True, kw_only=True)
class Understood(_Reply):
    summary: list[list[str]]
    classes: list[str]
    positive_class: str | None
    multi_label: bool


@dataclass(frozen=True, kw_only=True)
class Columns(_Reply):
    names: list[str]
    roles: dict[str, str]


@dataclass(frozen=True, kw_only=True)
class Preview(_Reply):
    session: str
    bag_ids: list[str]


@dataclass(frozen=True, kw_only=True)
class Import(_Reply):
    id: str
    status: str
    created_at: datetime
    name: str
    files: int
    options: dict[str, Any]
    done: int
    total: int | None
    added: int
    unchanged: int
    labeled: int
    problems: list[ImportProblem]
    problem_count: int
    understood: Understood | None
    columns: Columns | None
    tables: list[str]
    preview: Preview | None


@dataclass(frozen=True, kw_only=True)
class Job(_Reply):
    id: str
    name: str
    status: str
    done: int
    total: int | None
    created_at: datetime


@dataclass(frozen=True, kw_only=True)
class Download:
    model_version: int
    stale: bool


@dataclass(frozen=True, kw_only=True)
class Token(_Reply):
    id: str
    role: str
    name: str | None
    session: str | None
    created_at: datetime
    token: str | None = field(default=None, repr=False)
    """The secret, which is shown only when the token is issued."""
