"""Which labels may count as negative just because they are not the positive one.

A wrong negative teaches the model the opposite of the truth, so a label in doubt is asked about.
"""

import re
import unicodedata
from collections.abc import Collection
from difflib import SequenceMatcher

from nextbag_ingest.errors import Option, ReadError

_NO_ANSWER = re.compile(
    r"|n ?[adkr]|tb[acd]|unk|missing|blank|skip(ped)?|maybe|pending|to ?do|equivocal|borderline|ambiguous"
    r"|inconclusive|indeterminate|un(known|sure|certain|clear|decided|determined|specified|available|classified"
    r"|assigned|reviewed|rated|read)( .*)?|no (data|label|answer|result|information|diagnosis)"
    r"|(not|cannot|can t|don t|do not|to)( yet)?( be)? (available|applicable|known?|sure|done|given|tell|read"
    r"|(report|evaluat|assess|record|specifi|determin|stat|test|review|perform|label|annotat|decid|provid)\w*)"
)
_NEGATIVE = re.compile(
    r"normal|negative|neg|no|false|benign|healthy|control|absent|excluded?|irrelevant|background|none|other"
)
_NEGATION = re.compile(r"\b(no|non|not|without|free|negative|absent)\b")
ALIKE = 0.8
NEARLY_THE_SAME = 0.9


def says_no_answer(label: str) -> bool:
    """`not reported`, `[Not Available]`, `'--`. A lone `+` or `-` is a result."""
    return bool(_NO_ANSWER.fullmatch(_words(label))) and not re.fullmatch(r"\++|-|[^\x00-\x7f]", label)


def check_negatives(positive: str, others: Collection[str], vouched: Collection[str]) -> None:
    """`others` would count as negative. The user or the session has `vouched` for some names as classes."""
    vouched = {name.casefold() for name in vouched}
    names = {name.casefold() for name in others} | vouched - {positive.casefold()}
    plain = sorted(name for name in names if _is_plainly_negative(name, positive))
    for label in others:
        if label.casefold() in vouched or label.casefold() in plain:
            continue
        if says_no_answer(label):
            raise unclear_label(label, "may mean that there is no label")
        # A lone other label is the other class, even if it is `female` beside `male`.
        if _likeness(label, positive) >= (ALIKE if len(names) > 1 else NEARLY_THE_SAME):
            raise unclear_label(label, f"looks like {positive!r}", positive)
        if plain and not (label.isdigit() and int(label) <= len(names) + 1):  # classes may be numbered
            raise unclear_label(label, f"is neither {positive!r} nor {plain[0]!r}", plain[0])


def unclear_label(label: str, why: str, likely: str = "") -> ReadError:
    """Asks what a label means."""
    as_class: list[str | Option] = [Option("relabel", f"{label}={likely}"), f" reads it as {likely!r}, and "]
    return ReadError(
        f"The label {label!r} {why}. Say what it means: ",
        *(as_class if likely else []),
        Option("relabel", f"{label}="),
        " leaves its bags unlabeled. If it is a class of its own, list all the classes in ",
        Option("classes"),
        ".",
    )


def _words(label: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", label).casefold()))


def _is_plainly_negative(label: str, positive: str) -> bool:
    words, sought = _words(label), _words(positive)
    negated = _words(_NEGATION.sub("", words)) == sought != words
    return negated or bool(_NEGATIVE.fullmatch(words)) or (positive == "1" and label in ("0", "-1"))


def _likeness(label: str, positive: str) -> float:
    """Of spelling. Another number, a sign or a prefix (`atypical`) changes the meaning."""
    marks = [re.findall(r"\d+|[-+]$", name) for name in (label, positive)]
    one, other = _words(label), _words(positive)
    if marks[0] != marks[1] or not other:
        return 0
    if one != other and f" {other} " in f" {one} ":
        return ALIKE
    if one != other and (one.endswith(other) or other.endswith(one)):
        return 0
    return SequenceMatcher(None, one, other).ratio()
