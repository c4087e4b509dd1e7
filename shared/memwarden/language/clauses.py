"""Cuts a sentence that is not in English into claims, and only ever between its clauses."""

import re
from itertools import pairwise

from memwarden.language.labels import Weight
from memwarden.language.pieces import Piece, is_rule, piece_at
from memwarden.language.sentences import trimmed
from memwarden.language.subjects import is_speaker
from memwarden.language.tagger import Tags
from memwarden.model.base import Span

_JOINT = re.compile(
    r"(?:[,;] |[，、；]|(?= ¿)|(?<=[는인은]데) | (?=(?:y|und|et|e|и|pero|aber|mais|mas|ma|но) ))"
    r"\s*(?:(?:y|und|et|e|и|а|pero|aber|mais|mas|ma|но) |但是|而且)?"
)
# Words that are cut off cannot be seen on the card, so the model has to be sure.
_OUTSIDE_BEFORE, _OUTSIDE_AFTER = 0.1, 0.3
_BEGINS = 0.8
_LEAD_IN_CHARS = 12


def cut_clauses(text: str, sentence: Span, tags: Tags) -> list[Piece]:
    joints = [joint.span() for joint in _JOINT.finditer(text, *sentence)]
    edges = pairwise([(0, sentence[0]), *joints, (sentence[1], 0)])
    clauses = [(before[1], after[0]) for before, after in edges if before[1] < after[0]]
    while len(clauses) > 1 and tags.within(clauses[-1]).claim_share() < _OUTSIDE_AFTER:
        clauses.pop()
    while len(clauses) > 1 and _is_lead_in(clauses[0], tags):
        clauses.pop(0)
    if not any(tags.within(clause).claim_share() >= _OUTSIDE_AFTER for clause in clauses):
        clauses = [sentence]
    spans = clauses[:1]
    for clause in clauses[1:]:
        if _stands_apart(text, spans[-1], clause, tags):
            spans.append(clause)
        else:
            spans[-1] = spans[-1][0], clause[1]
    cut = [span for span in (trimmed(text, each) for each in spans) if span[0] < span[1]]
    return [piece_at(text, span, tags.within(span), first=True, is_whole=True) for span in cut]


def _is_lead_in(clause: Span, tags: Tags) -> bool:
    """What stands before a rule may be its scope."""
    is_short = clause[1] - clause[0] <= _LEAD_IN_CHARS
    return tags.within(clause).claim_share() < _OUTSIDE_BEFORE and (is_short or not is_rule(tags))


def _stands_apart(text: str, earlier: Span, later: Span, tags: Tags) -> bool:
    """Many languages leave the subject unsaid, which is plain only while it is the speaker."""
    first, second = tags.within(earlier), tags.within(later)
    if second.begin_share() < _BEGINS or first.best(Weight) is Weight.HEDGED or is_rule(first):
        return False
    subject, own = first.subject_span(text), second.subject_span(text)
    return own is not None or subject is None or is_speaker(text[slice(*subject)])
