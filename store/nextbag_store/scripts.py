"""The Redis scripts. Each is its own file in `lua/`, after the shared parts that it uses."""

from functools import cache
from importlib.resources import files

from redis import Redis
from redis.commands.core import Script

_SHARED_PARTS = {
    "add_bags": ("prelude", "rule", "hold"),
    "add_media": ("prelude", "hold"),
    "answer": ("prelude", "rule"),
    "change_leases": ("prelude", "leases"),
    "configure": ("prelude", "rule"),
    "demand": ("prelude", "leases"),
    "lease": ("prelude", "model", "leases"),
    "model_status": ("prelude", "model"),
    "name_session": ("prelude",),
    "publish": ("prelude", "model"),
    "set_audit": ("prelude",),
    "undo": ("prelude", "rule", "leases"),
    "unname_session": ("prelude",),
}


@cache
def script(redis: Redis, name: str) -> Script:
    parts = (*_SHARED_PARTS.get(name, ()), name)
    folder = files("nextbag_store") / "lua"
    return redis.register_script("\n".join((folder / f"{part}.lua").read_text("utf-8") for part in parts))
