"""Which row of a label table, or which media file, belongs to which bag."""

import re
from collections import defaultdict
from collections.abc import Sequence

from nextbag_ingest.errors import ReadError
from nextbag_ingest.files import AUDIO_TYPES, FEATURE_SUFFIXES, IMAGE_SUFFIXES, SLIDE_SUFFIXES, TEXT_SUFFIXES
from nextbag_ingest.text import listing, tidy

# Only known extensions: slide names such as TCGA-2V-A95S-01Z-00-DX1.9DFA6FC7 contain dots of their own.
_SLIDES = (*SLIDE_SUFFIXES, ".dcm", ".vsi", ".isyntax", ".qptiff", ".ome")
_SUFFIXES = (*IMAGE_SUFFIXES, *TEXT_SUFFIXES, *AUDIO_TYPES, *FEATURE_SUFFIXES, *_SLIDES, ".pt")
_EXTENSION = re.compile(f"({'|'.join(map(re.escape, _SUFFIXES))}){{1,2}}$", re.IGNORECASE)
_END_OF_WORD = re.compile(r"[\W_]|$")


class NoMatch(ReadError):
    pass


def match(bag_ids: Sequence[str], names: Sequence[str], where: object) -> dict[int, int]:
    """For each bag that has one, the position of its name.

    A name matches if it equals the id or, apart from extensions, one is the end of the other's path:
    `a/7.jpg` matches `7` and `/data/a/7.png`, but not `b/7.jpg`.
    """
    exact = {tidy(name): at for at, name in enumerate(names)}
    matches = {number: exact[bag_id] for number, bag_id in enumerate(bag_ids) if bag_id in exact}
    taken = set(matches.values())
    whole, ending = defaultdict(list), defaultdict(list)
    for at, name in enumerate(names):
        if at not in taken:
            path, *tails = _tails(name)
            whole[path].append(at)
            for tail in tails:
                ending[tail].append(at)

    owners: dict[int, str] = {}
    for number, bag_id in enumerate(bag_ids):
        if number in matches:
            continue
        path, *tails = _tails(bag_id)
        found = whole.get(path) or ending.get(path) or next((whole[t] for t in tails if t in whole), [])
        if len(found) > 1:
            raise ReadError(f"{where}: bag {bag_id!r} could be any of {listing(names[at] for at in found)}")
        if found:
            if owners.setdefault(found[0], bag_id) != bag_id:
                raise ReadError(
                    f"{where}: {names[found[0]]!r} could be bag {owners[found[0]]!r} or {bag_id!r}. "
                    "Give it the bag's whole path."
                )
            matches[number] = found[0]
    matches |= _without_zeros(bag_ids, names, matches)
    if not matches:
        raise NoMatch(
            f"Nothing in {where} matches a bag. It has {listing(names, 3) or 'nothing to match'}; "
            f"the bags are {listing(bag_ids, 3)}."
        )
    return matches


def match_prefixes(bag_ids: Sequence[str], names: Sequence[str]) -> dict[int, int]:
    """For each bag, the longest name that its id, or a part of its path, starts with: `P1` for `P1-b`."""
    positions, matches = {tidy(name): at for at, name in enumerate(names)}, {}
    for number, bag_id in enumerate(bag_ids):
        starts = (tail[: end.start()] for tail in _tails(bag_id) for end in _END_OF_WORD.finditer(tail))
        if found := max((start for start in starts if start in positions), key=len, default=None):
            matches[number] = positions[found]
    return matches


def _without_zeros(bag_ids: Sequence[str], names: Sequence[str], matches: dict[int, int]) -> dict[int, int]:
    """A spreadsheet makes `7` of `007`. That is undone where only one bag can be meant."""
    taken = set(matches.values())
    free = {name: at for at, name in enumerate(map(tidy, names)) if name.isdigit() and at not in taken}
    meant = defaultdict(list)
    for number, bag_id in enumerate(bag_ids if free else ()):
        if (digits := _tails(bag_id)[-1]).isdigit():
            meant[digits.lstrip("0") or "0"].append(number)
    alone = ((meant[name][0], at) for name, at in free.items() if len(meant[name]) == 1)
    return {number: at for number, at in alone if number not in matches}


def _tails(name: str) -> list[str]:
    parts = _EXTENSION.sub("", tidy(name)).replace("\\", "/").split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]
