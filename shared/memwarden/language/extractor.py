"""Finds the claims in one turn of a conversation, with the models on this machine.

The screen says which sentences are worth keeping, in any language. The tagger has the second say
on those in English, and cuts them into claims; the screen cuts the others. `wording` then makes
each one stand alone. What is in no language that they understand is kept whole.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from memwarden.language import screen
from memwarden.language.labels import Being, SkipReason
from memwarden.language.languages import (
    Language,
    is_all_english,
    is_all_understood,
    sentence_languages,
)
from memwarden.language.pieces import Piece, Wording, piece_at
from memwarden.language.screen import Screen
from memwarden.language.selection import Scores, kept_pieces
from memwarden.language.sentences import (
    blank_machine_text,
    cut_to_size,
    last_question,
    sentence_spans,
    trimmed,
)
from memwarden.language.shapes import (
    Section,
    assents_for_good,
    others_speaking,
    picked_option,
    sections,
)
from memwarden.language.subjects import parse_subject, without_clitic
from memwarden.language.tagger import Tagger, Tags
from memwarden.language.times import temporal_context, valid_until
from memwarden.language.traits import (
    Topics,
    confidence_of,
    reasoning_of,
    screened_sensitivity,
    sensitivity_of,
)
from memwarden.language.voice import SPEAKS_OF_SELF
from memwarden.language.wording import said_by, under_title, word_claims
from memwarden.model.base import MAX_CLAIM_CHARS, Span
from memwarden.model.claims import Claim, ClaimKind, Extraction, Setting, Turn
from memwarden.model.memory import LASTING
from memwarden.rules.corrections import retraction_in

_PLACEHOLDER = re.compile(r"\[REDACTED[^\]]*\]")
_GIVES_SECRET = re.compile(
    r"(?:\b(?:is|to|es|ist|est|é|è)|[:=—是はー는은])\s*[\"'`]?\[REDACTED[^\]]*\]\w{0,4}\W*$"
)
_LACKS_ITS_VERB = re.compile(
    r"(?:(?:yes|no),? )?(?:i|we|s?he|they)(?:['’]m| used to| (?:am|do|does|did|ha[sv]e?|ca|can|was)"
    r"(?:n['’]?t)?)(?: not)?(?: either| too| anymore)?",
    re.IGNORECASE,
)
_NOT_UNDERSTOOD = "Kept as it was said: the models do not understand its language."

_MAYBE_A_PERSON = re.compile(r"\b(?:(?:work|liv)\w* with|is|are)(?: now)?( [A-ZÀ-Þ]\w+)")
_SURELY = 0.8
_NO_MODELS = "Kept as it was said: the language models were not available."


class LocalExtractor:
    def __init__(self, screen: Screen, tagger: Tagger, topics: Topics) -> None:
        self._screen = screen
        self._tagger = tagger
        self._topics = topics

    @classmethod
    def load(cls, cache_dir: Path) -> Self:
        return cls(Screen.load(cache_dir), Tagger.load(cache_dir), Topics.load(cache_dir))

    def extract(self, turn: Turn, earlier: Sequence[Turn] = ()) -> Extraction:
        if turn.atomic:
            spans = cut_to_size(turn.content, (0, len(turn.content)))
            return Extraction(claims=[self.describe(turn, span) for span in spans])
        if turn.role != "user":
            return Extraction(skipped={turn.role: 1})
        prose, skipped = blank_machine_text(turn.content)
        return gathered(self._read_prose(turn, prose, earlier, skipped), skipped)

    def describe(self, turn: Turn, span: Span, text: str | None = None) -> Claim:
        text = text or turn.content[slice(*span)]
        if not is_all_understood(text):
            return _unread(turn, span, text, self._screen.tag(text))
        tags = (self._tagger if is_all_english(text) else self._screen).tag(text)
        piece = piece_at(text, (0, len(text)), tags, first=True)
        subject = without_clitic(text[slice(*piece.subject)]) if piece.subject else None
        return self._weigh(turn, span, Wording(text, subject, piece.is_person), tags)

    def _read_prose(
        self, turn: Turn, text: str, earlier: Sequence[Turn], skipped: list[str]
    ) -> list[Claim]:
        reply_to, sentences = said_before(turn, earlier), sentence_spans(text)
        if not sentences:
            return []
        picks = (
            self._picked(turn, text, reply_to)
            or self._assented(turn, text, sentences[0], reply_to)
            or _retractions(turn, text, sentences)
        )
        for pick in picks:
            text = _blanked(text, pick.span)
        text, unread = self._set_aside_unread(turn, text, skipped)
        picks, sentences = picks + unread, sentence_spans(text)
        screened = self._screen.tag(text, turn.setting, reply_to, pasted=bool(skipped))
        best = max((screened.within(each).worth() for each in sentences), default=0.0)
        doubted = best < screen.MIN_WORTH[turn.setting] - screen.SECOND_LOOK
        # The screen can overlook one sentence in a long text.
        is_personal = any(SPEAKS_OF_SELF.match(text, start) for start, _ in sentences)
        if doubted and not is_personal and turn.setting is not Setting.NOTES:
            skipped += [screened.within(each).best(SkipReason).value for each in sentences]
            return picks
        question = last_question(reply_to)
        english, foreign = _set_aside_foreign(text)
        tagged = self._tagger.tag(english, question)
        in_company = best >= screen.PLAINLY_WORTH and screen.MIN_WORTH[turn.setting] > 0
        benefit = screen.BENEFIT_OF_COMPANY if in_company else 0.0
        scores = Scores(self._screen, text, screened, tagged, foreign, turn.setting, benefit)
        outline = sections(text)
        pieces = kept_pieces(scores, outline, skipped, may_answer=bool(question))
        own_words = " ".join(each.content for each in earlier if _same_voice(each, turn))
        wordings = word_claims(text, pieces, question, own_words)
        others = list(others_speaking(text))
        return picks + [
            self._claim(turn, scores, outline, others, piece, wording)
            for piece, wording in zip(pieces, wordings, strict=True)
        ]

    def _set_aside_unread(
        self, turn: Turn, text: str, skipped: list[str]
    ) -> tuple[str, list[Claim]]:
        """All that is in other languages makes one card, unless it is plainly a mere request."""
        spans = [span for span, own in sentence_languages(text).items() if own is Language.OTHER]
        if not spans:
            return text, []
        screened, whole = self._screen.tag(text, turn.setting), (spans[0][0], spans[-1][1])
        rest = _blanked(text, whole)
        if max(screened.within(span).worth() for span in sentence_spans(text)) < screen.PLAINLY_NOT:
            skipped += [screened.within(span).best(SkipReason).value for span in spans]
            return rest, []
        return rest, [
            _unread(turn, span, text[slice(*span)].strip(), screened.within(span))
            for span in cut_to_size(text, whole)
        ]

    def _names_person(self, text: str) -> bool:
        if (name := _MAYBE_A_PERSON.search(text)) is None:
            return False
        return self._tagger.tag(text).within(name.span(1)).shares(Being)[Being.PERSON] >= _SURELY

    def _picked(self, turn: Turn, text: str, offer: str) -> list[Claim]:
        """The models judge "go with option 2" with the option in the place of its number."""
        if not (picked := picked_option(text, offer)):
            return []
        (start, end), option = picked
        span = trimmed(text, next(each for each in sentence_spans(text) if start < each[1]))
        spelt_out = f"{text[span[0] : start]}{option}{text[end : span[1]]}"
        screened, tags = self._screen.tag(spelt_out, turn.setting), self._tagger.tag(spelt_out)
        scores = Scores(self._screen, spelt_out, screened, tags, [], turn.setting)
        if not scores.keeps((0, len(spelt_out))):
            return []
        words = f"{text[span[0] : end]} ({option}){text[end : span[1]]}"
        note = "The option in brackets comes from the turn before."
        return [self._weigh(turn, span, Wording(words, None, True, note), tags)]

    def _assented(self, turn: Turn, text: str, sentence: Span, offer: str) -> list[Claim]:
        if not (offer and assents_for_good(text[slice(*sentence)])):
            return []
        span = trimmed(text, sentence)
        meant = last_question(offer) or offer[slice(*sentence_spans(offer)[-1])]
        words = f"{text[slice(*span)]} ({meant})"
        wording = Wording(words, None, True, "The words in brackets come from the turn before.")
        claim = self._weigh(turn, span, wording, self._tagger.tag(words))
        return [claim.model_copy(update={"kind": ClaimKind.INSTRUCTION, "confidence": LASTING})]

    def _claim(
        self,
        turn: Turn,
        scores: Scores,
        outline: list[Section],
        others: list[tuple[Span, str]],
        piece: Piece,
        wording: Wording,
    ) -> Claim:
        text, start = scores.text, piece.span[0]
        for section in outline:
            title = section.title(text)
            if title and any(_holds(line, start) for line in section.lines):
                is_person = scores.best_tags(section.lead).best(Being) is Being.PERSON
                wording = under_title(wording, title, section, is_person=is_person)
        speaker = next((who for span, who in others if _holds(span, start)), None)
        wording = said_by(wording, speaker) if speaker else wording
        if len(wording.text) > MAX_CLAIM_CHARS:
            wording = replace(wording, text=text[slice(*piece.span)], note=None)
        tags, screened = scores.best_tags(piece.span), scores.screened.within(piece.span)
        claim = self._weigh(turn, piece.span, wording, tags, screened)
        return claim.model_copy(update={"speaker": speaker})

    def _weigh(
        self, turn: Turn, span: Span, wording: Wording, tags: Tags, screened: Tags | None = None
    ) -> Claim:
        text, kind = wording.text[:MAX_CLAIM_CHARS], tags.best(ClaimKind)
        sensitivity = sensitivity_of(tags, self._topics.shares(text), screened)
        return Claim(
            text=text,
            names_person=self._names_person(text),
            span=span,
            reasoning=reasoning_of(tags, sensitivity, wording.note),
            subject=parse_subject(wording.subject, text, is_person=wording.is_person),
            confidence=confidence_of(tags),
            kind=kind,
            sensitivity=sensitivity,
            temporal_context=temporal_context(text, turn.said_at, past=kind is ClaimKind.EVENT),
            valid_until=valid_until(text, turn.said_at),
        )


def _retractions(turn: Turn, text: str, sentences: list[Span]) -> list[Claim]:
    """They go on as they are, for the gate to find what they take back."""
    if turn.setting is Setting.NOTES:
        return []
    told = (trimmed(text, each) for each in sentences if text[each[1] - 1] != "?")
    found = ((start, retraction_in(text[start:end])) for start, end in told)
    reasoning = "It takes back something said before."
    return [
        Claim(text=match[0], span=(start, start + match.end()), reasoning=reasoning)
        for start, match in found
        if match
    ]


def extract_without_models(turn: Turn) -> Extraction:
    """Keep every sentence of a person's prose whole, so that nothing is lost."""
    spans, skipped = list(cut_to_size(turn.content, (0, len(turn.content)))), list[str]()
    if turn.atomic:
        return Extraction(claims=[_verbatim(turn, span) for span in spans], degraded=True)
    if turn.role != "user":
        return Extraction(skipped={turn.role: 1})
    text, skipped = blank_machine_text(turn.content)
    spans = [span for span in sentence_spans(text) if re.search(r"\w", text[slice(*span)])]
    claims = [_verbatim(turn, span) for span in spans]
    return gathered(claims, skipped).model_copy(update={"degraded": True})


def said_before(turn: Turn, earlier: Sequence[Turn]) -> str:
    """What the other party last said. Nobody replies to themselves, or to a tool."""
    if not earlier or earlier[-1].role in ("system", "tool") or _same_voice(earlier[-1], turn):
        return ""
    return blank_machine_text(earlier[-1].content)[0].strip()


def gathered(claims: list[Claim], skipped: list[str]) -> Extraction:
    """The claims in the order said, less those that only told a secret, or say nothing alone."""
    faults = [_fault(claim.text) for claim in claims]
    kept = [claim for claim, fault in zip(claims, faults, strict=True) if fault is None]
    reasons = Counter([*skipped, *filter(None, faults)])
    return Extraction(claims=sorted(kept, key=lambda claim: claim.span), skipped=dict(reasons))


def _same_voice(one: Turn, other: Turn) -> bool:
    return (one.role, one.speaker) == (other.role, other.speaker)


def _holds(span: Span, position: int) -> bool:
    return span[0] <= position < span[1]


def _blanked(text: str, span: Span) -> str:
    return text[: span[0]] + "\n" * (span[1] - span[0]) + text[span[1] :]


def _set_aside_foreign(text: str) -> tuple[str, list[Span]]:
    foreign = [
        span for span, own in sentence_languages(text).items() if own is not Language.ENGLISH
    ]
    for span in foreign:
        text = _blanked(text, span)
    return text, foreign


def _fault(text: str) -> str | None:
    is_short = len(re.findall(r"[!-ԯ]+|\w\w?\w?", _PLACEHOLDER.sub("", text))) < 4
    if _PLACEHOLDER.search(text) and (is_short or _GIVES_SECRET.search(text)):
        return "secret"
    return SkipReason.CHATTER.value if _LACKS_ITS_VERB.fullmatch(text) else None


def _unread(turn: Turn, span: Span, text: str, screened: Tags) -> Claim:
    sensitivity = screened_sensitivity(screened)
    return Claim(text=text, span=span, reasoning=_NOT_UNDERSTOOD, sensitivity=sensitivity)


def _verbatim(turn: Turn, span: Span) -> Claim:
    text = turn.content[slice(*span)]
    when = temporal_context(text, turn.said_at)
    return Claim(text=text, span=span, reasoning=_NO_MODELS, temporal_context=when)
