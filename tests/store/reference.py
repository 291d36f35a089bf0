"""What a session's answers amount to, said as simply as possible."""

from collections import Counter
from dataclasses import dataclass


@dataclass
class Said:
    bag_id: str
    annotator: str
    action: str  # label, skip or exclude
    label: str | None
    needed: int
    final: bool = False
    undone: bool = False


def outcome(answers):
    """The state and label of a bag, from its answers in order."""
    standing = [said for said in answers if not said.undone]
    labels = [said for said in standing if said.action == "label"]
    if any(said.action == "exclude" for said in standing):
        return "excluded", None
    if final := [said.label for said in labels if said.final]:
        return "labeled", final[-1]
    if decisive := [said.label for said in labels if said.needed == 1]:
        return "labeled", decisive[-1]
    votes = {said.annotator: said.label for said in labels}
    if not labels or len(votes) < labels[-1].needed:
        return "open", None
    [(label, backers)] = Counter(votes.values()).most_common(1)
    return ("labeled", label) if 2 * backers > len(votes) else ("review", None)
