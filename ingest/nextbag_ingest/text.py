"""Names and values as text."""

import math
import re
import unicodedata
from collections.abc import Iterable

import orjson


def tidy(text: str) -> str:
    """One spelling for ids and labels: macOS stores accents apart from their letters."""
    return unicodedata.normalize("NFC", text.strip())


def column_key(name: str) -> str:
    """`Bag ID`, `bagId` and `bag-id` are all `bag_id`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", tidy(name))
    return re.sub(r"[\W_]+", "_", spaced.casefold()).strip("_")


def listing(names: Iterable[object], limit: int = 6) -> str:
    shown = [str(name) for name in names]
    if len(shown) <= limit:
        return ", ".join(shown)
    return f"{', '.join(shown[: limit - 1])}, ... {shown[-1]} ({len(shown):,} in all)"


def cell_text(value: object) -> str:
    """A typed value as text. Spreadsheets and data frames hold the id 7 as 7.0."""
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bool | list | dict):
        return orjson.dumps(value, default=str).decode()
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
