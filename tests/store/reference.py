"""What a session's answers amount to, said as simply as possible."""

from collections import Counter
from dataclasses import dataclass, replace


@dataclass(eq=False)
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
    latest = sorted({said.annotator: said for said in labels}.values(), key=labels.index)
    on_their_own = {said.label for said in latest if said.needed == 1}
    votes = [said for said in latest if said.needed > 1]
    state, claims = "open", {said.label for said in votes}
    if votes and len(votes) >= votes[-1].needed:
        [(label, backers)] = Counter(said.label for said in votes).most_common(1)
        state, claims = ("labeled", {label}) if 2 * backers > len(votes) else ("review", claims)
    if not on_their_own and state != "labeled":
        return state, None
    claims |= on_their_own
    return ("labeled", *claims) if len(claims) == 1 else ("review", None)


def predecessor(said, answers):
    """The standing answer whose place this one takes."""
    rivals = [each for each in answers if not each.undone and each.action == said.action]
    if said.final:
        return ([each for each in rivals if each.final] or rivals or [None])[-1]
    return ([each for each in rivals if each.annotator == said.annotator and not each.final] or [None])[-1]


def weighed(said, answers):
    """An admin's answer as it is recorded: a correction weighs as much as what it corrects."""
    finals = [each.annotator for each in answers if each.final and not each.undone]
    if said.action != "label":
        return said
    if said.final or (said.needed == 1 and finals[-1:] == [said.annotator]):
        return replace(said, final=True, needed=1)
    return replace(said, needed=(predecessor(said, answers) or said).needed)
