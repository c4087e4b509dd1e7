"""Which stretches of a turn are worth keeping, by what the screen and the tagger made of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from memwarden.language import screen
from memwarden.language.clauses import cut_clauses
from memwarden.language.labels import SkipReason
from memwarden.language.pieces import Piece, cut_sentence, piece_at
from memwarden.language.screen import Screen
from memwarden.language.sentences import cut_to_size, sentence_spans, trimmed
from memwarden.language.shapes import Section
from memwarden.language.tagger import Tags
from memwarden.language.voice import SPEAKS_OF_SELF
from memwarden.model.base import Span
from memwarden.model.claims import Setting

_NAMES_PROCEDURE = re.compile(
    r"\b(?:steps?|process|procedure|workflow|routine|checklist|order|how|before|after)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Scores:
    """What both models made of a text. The tagger has not seen the sentences in `foreign`."""

    first_stage: Screen
    text: str
    screened: Tags
    tagged: Tags
    foreign: list[Span]
    setting: Setting
    benefit: float = 0.0

    def keeps(self, span: Span) -> bool:
        first, second = self.screened.within(span).worth(), self.best_tags(span).worth()
        if self.is_foreign(span) and first > -screen.SECOND_LOOK:
            # For want of the tagger, the second say is the screen's, on the sentence alone.
            first = second = (first + self.first_stage.tag(self.text[slice(*span)]).worth()) / 2
        worth = screen.SAY * first + (1 - screen.SAY) * second + self.benefit
        if worth >= screen.MIN_WORTH[self.setting]:
            return True
        # An order in a note is not for now: it was written down to be followed later.
        return self.setting is Setting.NOTES and self.reason(span) is SkipReason.COMMAND

    def reason(self, span: Span) -> SkipReason:
        return self.best_tags(span).best(SkipReason)

    def is_foreign(self, span: Span) -> bool:
        return any(start < span[1] <= end for start, end in self.foreign)

    def best_tags(self, span: Span) -> Tags:
        return (self.screened if self.is_foreign(span) else self.tagged).within(span)


def kept_pieces(
    scores: Scores, outline: list[Section], skipped: list[str], *, may_answer: bool
) -> list[Piece]:
    """The stretches of the text that become claims, in the order said."""
    text, pieces = scores.text, list[Piece]()
    wholes = [span for section in outline for span in _whole_lines(scores, section)]
    # A note's lines come one by one, each under a copy of its lead, which was read in its place.
    leads = [each.lead for each in outline if each.is_heading or scores.setting is Setting.NOTES]
    taken = wholes + leads
    for sentence in sentence_spans(text):
        if any(start < sentence[1] and sentence[0] < end for start, end in taken):
            continue
        found: list[Piece] = []
        if scores.keeps(sentence):
            tags, answers = scores.best_tags(sentence), may_answer and not pieces
            found = (
                cut_clauses(text, sentence, tags)
                if scores.is_foreign(sentence)
                else cut_sentence(text, sentence, tags, may_answer=answers)
            )
        if found and scores.setting is Setting.NOTES:
            # In a note, what stands before a dash is what the rest describes: a command, a file.
            start, end = found[0].span
            if text[sentence[0] : start].endswith((" - ", " – ", " — ")):
                found[0] = replace(found[0], span=trimmed(text, (sentence[0], end)), is_whole=True)
        pieces += found
        if not found:
            skipped.append(scores.reason(sentence).value)
    pieces += [
        piece_at(text, span, scores.best_tags(span), first=True, is_whole=True) for span in wholes
    ]
    return sorted(pieces, key=lambda piece: piece.span)


def _whole_lines(scores: Scores, section: Section) -> Iterator[Span]:
    """What is not to be cut: a procedure, and each entry of a list that completes its lead."""
    text = scores.text
    entries = [line for line in section.lines if not SPEAKS_OF_SELF.match(text, line[0])]
    if not section.is_list:
        return
    if section.numbered and len(section.lines) > 1:
        steps = [line for line in entries if not scores.tagged.within(line).subject_span(text)]
        is_named = _NAMES_PROCEDURE.search(text, *section.lead)
        if (is_named or 2 * len(steps) > len(section.lines)) and scores.keeps(section.span):
            yield from cut_to_size(text, section.span)
            return
    is_kept = section.title(text) and scores.keeps(section.lead) and scores.keeps(section.span)
    for line in entries:
        for start, end in sentence_spans(text[slice(*line)]):
            span = trimmed(text, (line[0] + start, line[0] + end))
            if re.search(r"\w", text[slice(*span)]) and (is_kept or scores.keeps(span)):
                yield span
