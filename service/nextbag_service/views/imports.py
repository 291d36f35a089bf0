import hashlib
import uuid
from typing import Any

import msgspec

from nextbag_schemas.imports import Import, ImportOptions, Imports
from nextbag_service.context import service
from nextbag_service.forms import form_body, read_form
from nextbag_service.replies import Reply
from nextbag_service.routing import IDEMPOTENCY_KEY, Blueprint, idempotency_key
from nextbag_store.import_state import ImportState, Problem
from nextbag_store.imports import now
from nextbag_store.session import StoredSession

LISTED_PROBLEMS = 10

routes = Blueprint("Imports", "Files that the workers make into bags, as `nextbag import` does.")


def _worded(problem: Problem) -> Reply:
    def spelled(part: dict[str, str | None]) -> str:
        return f"`{part['option']}`" if part["value"] is None else f"`{part['option']}={part['value']}`"

    message = "".join(part if isinstance(part, str) else spelled(part) for part in problem.parts)
    return msgspec.structs.asdict(problem) | {"message": message}


def _describe(state: ImportState, most_problems: int = 0) -> Reply:
    problems = service().store.imports.problems(state, most_problems)
    told = {"problems": list(map(_worded, problems)), "problem_count": sum(state.problem_counts.values())}
    return msgspec.structs.asdict(state) | told


@routes.call(
    "POST",
    "/imports",
    reply=Import,
    status=202,
    parameters=[IDEMPOTENCY_KEY],
    requestBody=form_body(ImportOptions),
)
def start_import(session: StoredSession) -> Reply:
    """Upload files, and have the workers import them

    Each file is a part named `files`, whose filename is its path within the folder. Repeat a part for an
    option that is a list. Bags can be labeled as soon as they are added. The files are removed at the end.
    """
    key = idempotency_key() or uuid.uuid4().hex
    import_id = hashlib.sha256(f"{session.uid}{key}".encode()).hexdigest()[:16]
    with session.blobs.pinned() as pins:
        pack, names, options = read_form(pins, ImportOptions())
        name = names[0].partition("/")[0]
        state = ImportState(import_id, session.uid, session.id, now(), name, len(names), pack, options)
        return _describe(service().store.imports.add(session, state))


@routes.call("GET", "/imports", reply=Imports)
def list_imports(session: StoredSession) -> Reply:
    """List the imports of the last week, newest first, each with its first ten problems"""
    return {"imports": [_describe(state, LISTED_PROBLEMS) for state in service().store.imports.of(session)]}


@routes.call("GET", "/imports/<import_id>", reply=Import)
def get_import(session: StoredSession, import_id: str) -> Reply:
    """Get an import's progress and its problems, up to a thousand of each kind

    It ends as `done`, `failed` or `cancelled`. A preview is `waiting` instead, with what was understood or
    with an error, and is cancelled after a day.
    """
    return _describe(service().store.imports.get(session, import_id))


@routes.call("PUT", "/imports/<import_id>", body=ImportOptions, reply=Import, status=202)
def resume_import(options: dict[str, Any], session: StoredSession, import_id: str) -> Reply:
    """Go on after a preview, with options that replace the earlier ones

    Without `preview`, the files are imported.
    """
    imports = service().store.imports
    state = imports.get(session, import_id)
    if not (state.round and state.options == options):  # A request may be repeated.
        imports.restart(import_id, options)
    return _describe(imports.get(session, import_id))


@routes.call("DELETE", "/imports/<import_id>", reply=Import)
def cancel_import(session: StoredSession, import_id: str) -> Reply:
    """Cancel an import, unless it has ended

    The bags that it has added stay.
    """
    imports = service().store.imports
    imports.cancel(imports.get(session, import_id).id)
    return _describe(imports.get(session, import_id))
