"""Descriptions of classes, as people type them."""

from collections.abc import Iterable, Sequence

from nextbag_ingest.errors import Option, ReadError


def descriptions_from(typed: Iterable[str], classes: Sequence[str], positive: str | None) -> dict[str, str]:
    """By class. Each is `CLASS=WORDS`, or words alone for the one class that is sought."""
    descriptions = {}
    for text in typed:
        named = max((name for name in classes if text.startswith(f"{name}=")), key=len, default=None)
        if (name := named or positive or (classes[0] if len(classes) == 1 else None)) is None:
            raise ReadError(
                "Say which class is described, as in ", Option("describe", f"{classes[0]}={text}")
            )
        descriptions[name] = text.removeprefix(f"{named}=" if named else "").strip()
    return descriptions
