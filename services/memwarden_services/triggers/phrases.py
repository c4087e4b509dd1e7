"""Recognise the phrases by which a person tells memwarden to do something.

A phrase counts only where the person's words begin. So nothing that they quote, paste or report
("she said: forget the plan") can act in their name.
"""

import re
from dataclasses import dataclass

from memwarden.model.triggers import Trigger

_FLAGS = re.IGNORECASE | re.DOTALL
_LEAD_IN = re.compile(
    r"(?:(?:ok(?:ay)?|oh|hey|hi|and|also|so|now|just|please|actually|wait|no|memwarden|btw"
    r"|by the way|(?:can|could|would|will) you|i(?: want|'d like| need) you to)\b[\s,:!.]*)*",
    _FLAGS,
)
_POLITE_END = re.compile(r"(?:,? please|, thanks|, thank you)$", _FLAGS)
_QUESTION_WORD = r"(?:when|how|what|where|who|why|if|whether)\b"
_MEMORY = r"(?:(?:my|your|the|our) )?memor(?:y|ies)"
_GAP = r"[\s,:]++"
_KEEP = r"(?:remember|note(?= that\b|:)|(?:keep|bear) in mind|(?:don't|do not|never) forget)"
_DROP = r"(?:forget|disregard|scratch(?= that\b))"
_THAT = r"(?:that|this|it|what i (?:just )?said)"
_ABOUT = r"(?:(?:what i (?:said|told you) |everything |all )?about |(?:the fact )?that )"

# Each pattern must match all of the words, and the first that does decides.
_PHRASES = [
    (trigger, re.compile(pattern.replace(" ", r"\s++"), _FLAGS))
    for trigger, pattern in [
        (Trigger.RECALL, r"what (?:do|did) (?:i|we|you) (?:know|remember) (?:about|of) (.+)"),
        (Trigger.RECALL, r"(?:tell|show) me what (?:i|we|you) (?:know|remember) about (.+)"),
        (Trigger.RECALL, r"do you remember (?:anything about )?(.+)"),
        (Trigger.RECALL, rf"remember ({_QUESTION_WORD}.*)\?"),
        (Trigger.REMEMBER, rf"({_KEEP} to .+)"),
        (Trigger.REMEMBER, rf"{_KEEP}{_GAP}(?!{_THAT}\W*$)(?:that{_GAP}|this:\s*+)?(.+)"),
        (Trigger.FORGET, rf"{_DROP} (?:about )?{_THAT}(?:[,;.!].*)?"),
        (Trigger.FORGET, rf"{_DROP}{_GAP}{_ABOUT}?(.+)"),
        (Trigger.LINK, r"link (.+?) (?:to|with) (.+?)(?: as (.+))?"),
        (Trigger.REFLECT, rf"reflect(?: now| on {_MEMORY})?|consolidate {_MEMORY}"),
        (Trigger.CLEAN, rf"(?:clean|tidy)(?: up)? {_MEMORY}(?: up)?"),
        (Trigger.HEALTH, rf"(?:(?:check|show) )?{_MEMORY} health"),
    ]
]


@dataclass(frozen=True)
class Phrase:
    trigger: Trigger
    subjects: tuple[str, ...]
    """What it is about: nothing for "scratch that"; two ends and perhaps a relation for a link."""


def recognise(text: str) -> Phrase | None:
    spoken = text.strip()
    # The replacement keeps every offset, so the subjects can be cut from the words as given.
    plain = spoken.replace("’", "'")
    lead_in = _LEAD_IN.match(plain)
    start, end = lead_in.end() if lead_in else 0, len(_bare(plain))
    for trigger, pattern in _PHRASES:
        match = pattern.fullmatch(plain, start, end) or pattern.fullmatch(plain, start)
        if match:
            spans = (match.span(group) for group in range(1, pattern.groups + 1))
            if trigger is Trigger.REMEMBER and plain[match.end() :] == ".":
                return Phrase(trigger, (spoken[match.start(1) :],))
            return Phrase(trigger, tuple(spoken[a:b] for a, b in spans if a < b))
    return None


def _bare(text: str) -> str:
    """Without the punctuation and courtesy at its end."""
    return _POLITE_END.sub("", text.rstrip(".!? \t\r\n"))
