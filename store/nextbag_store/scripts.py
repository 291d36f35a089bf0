"""The Redis scripts. Each is its own file in `lua/`, after the shared parts that it uses."""

from functools import cache
from importlib.resources import files

from redis import Redis
from redis.commands.core import Script

_STANDING = ("prelude", "polls", "rule", "standing")
_ALLOTMENT = ("model", "leases", "allotment")
_SHARED_PARTS = {
    "add_bags": (*_STANDING, "record", "files", "ids"),
    "add_media": ("prelude", "files"),
    "answer": (*_STANDING, "record"),
    "budget_status": ("prelude", "polls", *_ALLOTMENT),
    "configure": _STANDING,
    "copy_answers": _STANDING,
    "delete_bag": (*_STANDING, "leases", "files"),
    "drop_media_files": ("prelude", "files"),
    "keep_part": ("prelude", "files"),
    "lease": ("prelude", "polls", *_ALLOTMENT),
    "list_leases": ("prelude", "leases"),
    "model_status": ("prelude", "model"),
    "name_session": ("prelude",),
    "publish": ("prelude", "model"),
    "reindex": _STANDING,
    "release": ("prelude", "leases"),
    "renew": ("prelude", "polls", *_ALLOTMENT),
    "replay": _STANDING,
    "reserve_ids": ("prelude", "ids"),
    "set_audit": ("prelude",),
    "shortlist_request": ("prelude", "polls", *_ALLOTMENT),
    "undo": (*_STANDING, *_ALLOTMENT),
}


@cache
def script(redis: Redis, name: str) -> Script:
    parts = (*_SHARED_PARTS.get(name, ()), name)
    folder = files("nextbag_store") / "lua"
    return redis.register_script("\n".join((folder / f"{part}.lua").read_text("utf-8") for part in parts))
