"""What the two adapters predict, in the order of their outputs."""

from enum import StrEnum
from itertools import accumulate

from memwarden.model.claims import ClaimKind, Sensitivity


class Boundary(StrEnum):
    OUTSIDE = "outside"
    BEGIN = "begin"
    INSIDE = "inside"


class Mention(StrEnum):
    OTHER = "other"
    SUBJECT = "subject"


class Being(StrEnum):
    PERSON = "person"
    THING = "thing"


class Weight(StrEnum):
    LASTING = "lasting"
    PASSING = "passing"
    HEDGED = "hedged"


class SkipReason(StrEnum):
    GREETING = "greeting"
    CHATTER = "chatter"
    QUESTION = "question"
    COMMAND = "command"
    ONE_OFF = "one_off"
    HYPOTHETICAL = "hypothetical"
    FIGURATIVE = "figurative"
    ROLEPLAY = "roleplay"
    QUOTED = "quoted"
    CODE = "code"


class PairLabel(StrEnum):
    CONTRADICTION = "contradiction"
    UPDATE = "update"
    DUPLICATE = "duplicate"
    COMPATIBLE = "compatible"


_HEADS: tuple[type[StrEnum], ...] = (
    Boundary,
    Mention,
    Sensitivity,
    Weight,
    ClaimKind,
    SkipReason,
    Being,
)

# The shipped adapters have no output for `private`.
_WIDTHS = [len(head) - (head is Sensitivity) for head in _HEADS]

COLUMNS = {
    head: slice(end - width, end)
    for head, width, end in zip(_HEADS, _WIDTHS, accumulate(_WIDTHS), strict=True)
}
"""Which of the tagger's outputs belong to which question."""

TAGGER_OUTPUTS = sum(_WIDTHS)


def position(label: StrEnum) -> int:
    return list(type(label)).index(label)
