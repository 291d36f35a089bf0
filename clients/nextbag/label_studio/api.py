"""The few calls of Label Studio's API that the connector makes."""

import itertools
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Self

import httpx
import orjson

from nextbag.errors import ApiError, InputError, NotAllowed, NotFound, Unavailable
from nextbag.transport import http_client, refused_by_proxy

PAGE_SIZE = 100
TIMEOUT = httpx.Timeout(60, connect=5)
ACCESS_TOKEN_SECONDS = 240  # of the 300 that one lasts

_ERRORS = {401: NotAllowed, 403: NotAllowed, 404: NotFound}
_PROJECT_FIELDS = ("id", "description", "created_at", "label_config")  # the others include passwords
# These leave out a task's data, which holds its media. They also select the fields of its annotations.
_TASK_FIELDS = "id,meta,overlap,updated_at,annotations,result,was_cancelled,completed_by"


@dataclass(frozen=True)
class Annotation:
    id: int
    user: int | None
    skipped: bool
    result: list[dict[str, Any]]
    updated_at: datetime


@dataclass(frozen=True)
class Task:
    id: int
    bag_id: str | None
    """None for a task that somebody else put in the project."""
    overlap: int
    annotations: list[Annotation]
    updated_at: datetime

    @classmethod
    def from_json(cls, task: Mapping[str, Any]) -> Self:
        annotations = [
            Annotation(
                id=annotation["id"],
                user=annotation["completed_by"],
                skipped=annotation["was_cancelled"],
                result=annotation["result"] or [],
                updated_at=datetime.fromisoformat(annotation["updated_at"]),
            )
            for annotation in task["annotations"]
        ]
        return cls(
            id=task["id"],
            bag_id=(task["meta"] or {}).get("bag_id"),
            overlap=task["overlap"],
            annotations=sorted(annotations, key=lambda annotation: annotation.updated_at),
            updated_at=datetime.fromisoformat(task["updated_at"]),
        )

    @property
    def is_open(self) -> bool:
        return (
            len({annotation.user for annotation in self.annotations if not annotation.skipped}) < self.overlap
        )


class LabelStudio:
    """Takes a personal access token or a legacy token.

    No call is tried again: Label Studio would import a task twice. An outage raises `Unavailable`.
    """

    def __init__(self, url: str, token: str) -> None:
        self._token = token.strip()
        if not (self._token.isascii() and self._token.isprintable() and self._token):
            raise InputError("This is not a Label Studio token. Copy one from its Account & Settings page.")
        self.url = url.rstrip("/")
        self._access_token, self._refresh_at = "", 0.0
        self._http = http_client(self.url, "Label Studio", TIMEOUT)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._http.close()

    def _send(self, method: str, path: str, **request: Any) -> Any:
        try:
            response = self._http.request(method, path, **request)
        except httpx.TransportError as error:
            raise Unavailable(f"Label Studio at {self.url} is not available: {error}") from error
        status = response.status_code
        if status >= 500 or status in (408, 429):
            raise Unavailable(
                f"Label Studio at {self.url} is not available: {status} {response.reason_phrase}"
            )
        if "application/json" not in response.headers.get("Content-Type", ""):
            if status == 413:
                raise ApiError(refused_by_proxy(response), status)
            reason = f"{status} {response.reason_phrase}"
            raise ApiError(f"{self.url}{path} answered {reason}, unlike Label Studio. Check the URL.", status)
        reply = response.json()
        if not response.is_success:
            detail = reply.get("validation_errors") or reply.get("detail")
            refused = "the token" if status == 401 else f"{method} {path}"
            raise _ERRORS.get(status, ApiError)(f"Label Studio refused {refused}: {detail}", status)
        return reply

    def _authorization(self) -> str:
        if self._token.count(".") != 2:  # a personal token is a JWT
            return f"Token {self._token}"
        if time.time() >= self._refresh_at:  # the wall clock, since it runs on while a laptop sleeps
            self._access_token = self._send("POST", "/api/token/refresh/", json={"refresh": self._token})[
                "access"
            ]
            self._refresh_at = time.time() + ACCESS_TOKEN_SECONDS
        return f"Bearer {self._access_token}"

    def _call(self, method: str, path: str, json: Any = None, **params: Any) -> Any:
        headers = {"Authorization": self._authorization()}
        return self._send(method, path, json=json, params=params, headers=headers)

    def users(self) -> dict[int, str]:
        return {user["id"]: user["email"] for user in self._call("GET", "/api/users/")}

    def projects(self) -> Iterator[dict[str, Any]]:
        for page in itertools.count(1):
            reply = self._call("GET", "/api/projects/", page=page, include=",".join(_PROJECT_FIELDS))
            yield from reply["results"]
            if not reply["next"]:
                return

    def create_project(self, **settings: Any) -> dict[str, Any]:
        project = self._call("POST", "/api/projects/", settings)
        return {name: project[name] for name in _PROJECT_FIELDS}

    def labeling_config(self, project: int) -> str:
        return str(self._call("GET", f"/api/projects/{project}/", include="label_config")["label_config"])

    def update_project(self, project: int, **settings: Any) -> None:
        self._call("PATCH", f"/api/projects/{project}/", settings)

    def import_task(self, project: int, task: Mapping[str, Any]) -> None:
        self._call("POST", f"/api/projects/{project}/import", [task])

    def count_tasks(self, project: int) -> int:
        return int(self._call("GET", "/api/tasks/", project=project, page_size=1, include="id")["total"])

    def tasks(self, project: int, *, after: int = 0, changed_since: datetime | None = None) -> Iterator[Task]:
        """In order of id. Each page starts after the last id, so a deletion meanwhile hides no other task."""
        while True:
            filters = [_filter("id", "Number", "greater", after)]
            if changed_since:
                moment = f"{changed_since.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%fZ}"
                filters.append(_filter("updated_at", "Datetime", "greater_or_equal", moment))
            query = {"filters": {"conjunction": "and", "items": filters}, "ordering": ["tasks:id"]}
            page = self._call(
                "GET",
                "/api/tasks/",
                project=project,
                query=orjson.dumps(query).decode(),
                page_size=PAGE_SIZE,
                fields="all",
                include=_TASK_FIELDS,
            )
            yield from map(Task.from_json, page["tasks"])
            if len(page["tasks"]) >= page["total"]:
                return
            after = page["tasks"][-1]["id"]


def _filter(column: str, kind: str, operator: str, value: object) -> dict[str, object]:
    return {"filter": f"filter:tasks:{column}", "type": kind, "operator": operator, "value": value}
