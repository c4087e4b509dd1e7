"""What the adapters predict, in the order of their outputs."""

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


class Worth(StrEnum):
    """Whether a sentence holds anything that is worth knowing a month later."""

    NOTHING = "nothing"
    SOMETHING = "something"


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
    Worth,
)

COLUMNS = {
    head: slice(end - len(head), end)
    for head, end in zip(_HEADS, accumulate(map(len, _HEADS)), strict=True)
}
"""Which of a tagger's outputs belong to which question."""

TAGGER_OUTPUTS = sum(map(len, _HEADS))


def position(label: StrEnum) -> int:
    return list(type(label)).index(label)
