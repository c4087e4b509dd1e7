"""Take out of incoming text what must not be stored: secrets, and what is said off the record.

Each door does this once, before anything is written. Conversations pass through `TurnScrubber`,
and everything else through `scrub`.
"""

import re
from collections.abc import Iterable
from enum import Enum
from itertools import pairwise
from typing import Any, TypeVar

from pydantic import BaseModel

from memwarden.model.base import VERBATIM
from memwarden.model.claims import Turn
from memwarden.recalled import blank_out
from memwarden.rules import off_record
from memwarden.rules.redaction import REDACTED, redact

T = TypeVar("T")
Said = TypeVar("Said", bound=Turn)

SKIP_REASON = "off_the_record"

_TAG = re.compile(off_record.TAG)
_MID_SENTENCE = re.compile(r"[\w,:][a-z,.!?]")


def scrub(value: T) -> T:
    """A copy with no secret and no `<private>` part in any text, however deep it lies."""
    if not value or isinstance(value, Enum):
        return value
    scrubbed: Any = value
    if isinstance(value, str):
        scrubbed = redact(without_private(value)[0])
    elif isinstance(value, list):
        scrubbed = [scrub(each) for each in value]
    elif isinstance(value, dict):
        scrubbed = {name: scrub(each) for name, each in value.items()}
    elif isinstance(value, BaseModel):
        fields = type(value).model_fields
        texts = {name: old for name, old in value if VERBATIM not in fields[name].metadata}
        changed = {name: new for name, old in texts.items() if (new := scrub(old)) != old}
        scrubbed = value.model_copy(update=changed) if changed else value
    return value if scrubbed == value else scrubbed


class TurnScrubber:
    """Scrubs the turns of one conversation, which may come in several batches."""

    def __init__(self) -> None:
        self.skipped = 0
        """How many turns lost something that was off the record."""
        self.taken_back: str | None = None
        """If the user's last turn takes back the one before: its text, or "" if it is not here."""
        self._open_tags = 0
        self._drop_replies = False
        self._drop_next = False

    def kept(self, turns: Iterable[Said]) -> list[Said]:
        """Memories that were recalled into a turn are blanked too, so that none echoes back."""
        kept: list[Said] = []
        for turn in turns:
            if turn.role != "user":
                self._open_tags = 0
                # A reply is only context, and may well repeat what it answers.
                if self._drop_replies:
                    continue
            said = blank_out(turn.content)
            content, self._open_tags = without_private(said, self._open_tags)
            if turn.role == "user":
                content = "" if self._is_withheld(content, kept) else content
                self._drop_replies = content != said
            self.skipped += content != said
            if content.strip() or content == said:
                kept.append(scrub(turn.model_copy(update={"content": content})))
        return kept

    def _is_withheld(self, content: str, earlier: list[Said]) -> bool:
        request = off_record.request_in(content)
        announced, self._drop_next = self._drop_next, request == "next"
        self.taken_back = "" if request == "previous" else None
        while request == "previous" and earlier:
            if (turn := earlier.pop()).role == "user":
                self.taken_back = turn.content
                break
        return announced or request is not None


def without_private(text: str, depth: int = 0) -> tuple[str, int]:
    """Also returns how many tags are still open. A part that lost either tag runs to the edge."""
    tags = list(_TAG.finditer(text))
    if not (tags or depth):
        return text, 0
    pieces: list[str] = []
    position = 0
    for tag in tags:
        if depth == 0 and tag[1]:
            pieces.clear()
        elif depth == 0:
            pieces.append(text[position : tag.start()])
        depth, position = max(depth + (-1 if tag[1] else 1), 0), tag.end()
    pieces.append("" if depth else text[position:])
    rest = (_gap(before, after) + after for before, after in pairwise(pieces))
    return (pieces[0] + "".join(rest)).strip(), depth


def _gap(before: str, after: str) -> str:
    """A gap inside a sentence is marked, or the words around it would say something else."""
    return REDACTED if _MID_SENTENCE.match(before.rstrip()[-1:] + after.lstrip()[:1]) else ""
