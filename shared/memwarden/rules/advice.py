"""Help a reviewer: order the queue, suggest an action, and offer a split or a better wording."""

import re
from dataclasses import dataclass

from memwarden.model import cosines
from memwarden.model.base import MAX_CLAIM_CHARS
from memwarden.model.claims import Sensitivity, TemporalContext
from memwarden.model.proposal import MemoryProposal, Suggestion
from memwarden.rules import corrections
from memwarden.rules.contrast import contrast
from memwarden.rules.policy import Facts
from memwarden.rules.words import FUNCTION_WORDS, stems, words

_SENTENCE_END = re.compile(r"(?<=\w{3}[.!])(?<!Mrs\.)(?<!Prof\.)\s+(?=[A-Z])|\s*[;\n]\s*")
_JOINER = re.compile(r"(?:,? (?:and|but|plus)(?: also)?|, also),? ", re.IGNORECASE)
_PRONOUN = re.compile(r"(?:i|we|he|she|they)(?:'?(?:m|ve|re|ll|s|d))?", re.IGNORECASE)
_AUXILIARY = re.compile(
    r"(?:is|are|was|were|has|have|had|does|do|did|will|can|must|should)(?:n't)?|won't|can't"
)
_DETERMINERS = frozenset({"the", "my", "our", "his", "her", "their", "all", "every"})
_SHORTEST_CLAUSE = 3

_CONTRACTIONS = re.compile(
    r"\b(?:(do|does|did|is|are|was|has|have|could|would|should)nt|(i)(m|ve)?)\b(?![./-])"
)
_RELATIVE_TIME = re.compile(
    r"\b(?:today|tonight|yesterday|tomorrow|ago|(?:last|next|this) \w+|on \w+day)\b", re.IGNORECASE
)
_DATE_FORMATS = {"day": "%Y-%m-%d", "week": "week of %Y-%m-%d", "month": "%B %Y", "year": "%Y"}


def parts_of(text: str) -> list[str]:
    """The independent statements in a text. A list of objects is one statement."""
    parts: list[str] = []
    for sentence in filter(None, _SENTENCE_END.split(text.strip())):
        start = 0
        for joiner in _JOINER.finditer(sentence):
            before, after = sentence[start : joiner.start()], sentence[joiner.end() :]
            if len(words(before)) >= _SHORTEST_CLAUSE and _opens_clause(words(after)):
                parts.append(before)
                start = joiner.end()
        parts.append(sentence[start:])
    return parts


def improved(text: str, when: TemporalContext) -> str | None:
    """Mend hasty typing, and pin down a time such as "last week". None if nothing needs it."""
    better = _CONTRACTIONS.sub(_spelled_out, " ".join(text.split()))
    if when.start and when.precision in _DATE_FORMATS and _RELATIVE_TIME.search(better):
        better = f"{better.rstrip('.!')} ({when.start.strftime(_DATE_FORMATS[when.precision])})"
    return better if better != text and len(better) <= MAX_CLAIM_CHARS else None


def _opens_clause(following: list[str]) -> bool:
    """Whether the words start with a subject of their own, followed by a verb."""
    if len(following) < _SHORTEST_CLAUSE:
        return False
    first = following[0]
    if _PRONOUN.fullmatch(first):
        return True
    if first.casefold() in _DETERMINERS:
        candidates = following[2:4]
    elif first[0].isupper():
        candidates = following[1:3]
    else:
        return False
    # A word in -s or -ed with more to follow is far more often a verb than a noun here.
    return any(
        _AUXILIARY.fullmatch(word)
        or (re.fullmatch(r"[a-z]{2,}(?:s|ed)", word) and word not in FUNCTION_WORDS)
        for word in candidates
        if word != following[-1]
    )


def _spelled_out(match: re.Match[str]) -> str:
    negated, _, ending = match.groups()
    if negated:
        return f"{negated}n't"
    return f"I'{ending}" if ending else "I"


@dataclass(frozen=True)
class Precedent:
    """Cosines to the closest claims that a person approved and refused."""

    approved: float = 0.0
    refused: float = 0.0

    @property
    def favours(self) -> bool:
        return self.approved >= cosines.SIMILAR and not self.opposes

    @property
    def opposes(self) -> bool:
        return self.refused >= max(cosines.SIMILAR, self.approved)


def priority(facts: Facts, sources: int, precedent: Precedent) -> tuple[int, list[str]]:
    """From 0 to 100: how much is lost while this claim waits. Ties go to the longest waiting."""
    factors = [
        (facts.conflicts, 25, "Until it is decided, recall may give an outdated answer."),
        (facts.sensitivity is not Sensitivity.NONE, 10, "It would shape many answers."),
        (sources > 1, min(5 * (sources - 1), 15), f"It was said {sources} times."),
        (facts.confidence >= 0.8, 5, "It was stated plainly."),
        (precedent.favours, 10, "You approved similar claims."),
        (precedent.opposes, -25, "You rejected similar claims."),
        (facts.system_perspective, -5, "It is not in your own words."),
    ]
    applying = [(points, reason) for applies, points, reason in factors if applies]
    score = 35 + sum(points for points, _ in applying)
    reasons = [f"{reason} ({points:+d})" for points, reason in applying]
    return score, reasons or ["Nothing sets it apart, so it goes by age."]


def suggest(proposal: MemoryProposal, precedent: Precedent, *, foreign_order: bool) -> Suggestion:
    parts = parts_of(proposal.claim_text)
    better = improved(proposal.claim_text, proposal.temporal_context)
    if foreign_order:
        advice = Suggestion(action="reject", reason="It gives an order that did not come from you.")
    elif settling := _for_conflicts(proposal):
        advice = settling
    elif precedent.opposes:
        advice = Suggestion(action="reject", reason="You rejected a claim much like it.")
    elif any(cited.replaces for cited in proposal.cites):
        advice = Suggestion(action="approve", reason="It says what a memory says, and more.")
    elif len(parts) > 1:
        advice = Suggestion(action="split", reason="Its parts could change independently.")
    elif better:
        advice = Suggestion(action="edit", reason="A small edit would make it clearer later.")
    elif precedent.favours:
        advice = Suggestion(action="approve", reason="You approved a claim much like it.")
    else:
        advice = Suggestion(action="approve", reason="Nothing known speaks against it.")
    text = advice.text if advice.action == "supersede" else better
    return advice.model_copy(update={"text": text, "parts": parts if len(parts) > 1 else []})


def _for_conflicts(proposal: MemoryProposal) -> Suggestion | None:
    conflicts, said_at = proposal.conflicts, proposal.said_at
    if not conflicts:
        return None
    # Newer goes by when it was said: an old import must not replace what is true today.
    newer = [c for c in conflicts if said_at and c.said_at and c.said_at > said_at]
    if any(conflict.kind == "update" for conflict in newer):
        return Suggestion(action="dismiss", reason="Something said later has overtaken it.")
    if corrections.retracted(proposal.claim_text) is not None:
        return Suggestion(action="supersede", reason="It takes that back, and adds nothing new.")
    if any(conflict.kind == "update" for conflict in conflicts):
        reason = "It reads as newer news on the same matter."
        return Suggestion(action="supersede", reason=reason, text=_merged(proposal))
    return Suggestion(action="contradict", reason="Both cannot be true, and neither says why.")


def _merged(proposal: MemoryProposal) -> str | None:
    """The one claim that it changes, with the new value, if that says more than the claim does."""
    text, rivals = proposal.claim_text, proposal.conflicts
    changed = contrast(rivals[0].text, text) if len(rivals) == 1 else None
    if not (changed and changed.merged):
        return None
    says_more = len(stems(changed.merged) - stems(text)) > 1
    return changed.merged if says_more or corrections.corrects(text, rivals[0].text) else None
