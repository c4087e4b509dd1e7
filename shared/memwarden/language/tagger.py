"""Runs the tagger over a text, and decodes its answers into spans."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby
from pathlib import Path
from typing import Self, TypeVar

import numpy as np

from memwarden.language import layout
from memwarden.language.backbone import Floats
from memwarden.language.decoding import Word, claim_spans
from memwarden.language.labels import COLUMNS, Boundary, Mention, SkipReason, position
from memwarden.language.runtime import Network, softmax
from memwarden.language.sentences import sentence_spans
from memwarden.language.tokens import LINE_BREAK, SEPARATOR, Token, Vocabulary, ids_of
from memwarden.model.base import Span

Label = TypeVar("Label", bound=StrEnum)

WINDOW_TOKENS = 112
_FRAME_TOKENS = 24
_FRAMES = (SkipReason.QUOTED, SkipReason.ROLEPLAY, SkipReason.HYPOTHETICAL)
_OUTSIDE, _BEGIN, _INSIDE = map(position, Boundary)
_ODDS_FOR_A_CLAIM = 1.2


@dataclass(frozen=True)
class Tags:
    """The tagger's logits for each token of a text."""

    tokens: list[Token]
    logits: Floats

    def within(self, span: Span) -> "Tags":
        start, end = span
        rows = [row for row, token in enumerate(self.tokens) if start <= token.start < end]
        return Tags([self.tokens[row] for row in rows], self.logits[rows])

    def shares(self, head: type[Label]) -> dict[Label, float]:
        """How likely each of a head's labels is for these tokens taken together."""
        pooled = self.logits[:, COLUMNS[head]].sum(axis=0) / max(len(self.tokens), 1)
        return dict(zip(head, map(float, softmax(pooled)), strict=False))

    def best(self, head: type[Label]) -> Label:
        shares = self.shares(head)
        return max(shares, key=shares.__getitem__)

    def claim_share(self) -> float:
        """How likely a token is, on average, to lie in a claim."""
        inside = 1 - softmax(self.logits[:, COLUMNS[Boundary]])[:, _OUTSIDE]
        return float(inside.sum()) / max(len(self.tokens), 1)

    def claim_spans(self, text: str) -> list[Span]:
        """The likeliest way to cut one sentence into claims, never in the middle of a word."""
        logits = self.logits[:, COLUMNS[Boundary]]
        outside = softmax(logits)[:, _OUTSIDE]
        in_claim = (1 - outside) / (1 - outside + outside / _ODDS_FOR_A_CLAIM)
        begins = softmax(logits[:, [_BEGIN, _INSIDE]])[:, 0]
        words = [
            Word(text[slice(*span)], span, float(in_claim[rows].mean()), float(begins[rows[0]]))
            for span, rows in self._words(text)
            if span[0] < span[1]
        ]
        return claim_spans(words)

    def subject_span(self, text: str) -> Span | None:
        """The first run of words that name whom or what these tokens are about."""
        shares = softmax(self.logits[:, COLUMNS[Mention]])[:, position(Mention.SUBJECT)]
        for is_subject, run in groupby(self._words(text), lambda word: shares[word[1][0]] > 0.5):
            if is_subject:
                spans = [span for span, _ in run]
                return spans[0][0], spans[-1][1]
        return None

    def _words(self, text: str) -> Iterator[tuple[Span, list[int]]]:
        rows: list[int] = []
        for row, token in enumerate(self.tokens):
            if rows and not _continues(text, self.tokens[rows[-1]], token):
                yield (self.tokens[rows[0]].start, self.tokens[rows[-1]].end), rows
                rows = []
            rows.append(row)
        if rows:
            yield (self.tokens[rows[0]].start, self.tokens[rows[-1]].end), rows


class Tagger:
    def __init__(self, vocabulary: Vocabulary, network: Network) -> None:
        self.vocabulary = vocabulary
        self._network = network

    @classmethod
    def load(cls, cache_dir: Path) -> Self:
        folder = layout.encoders_folder(cache_dir)
        vocabulary = Vocabulary(layout.checked(folder, layout.TOKENIZER))
        return cls(vocabulary, Network(layout.checked(folder, layout.encoder_file(layout.TAGGER))))

    def tag(self, text: str, question: str | None = None) -> Tags:
        """Read a window of sentences at a time.

        An opening such as "Summarise this:" is repeated before every later window, because
        without it the rest of a pasted text would pass for the speaker's own words.
        """
        tokens = self.vocabulary.split(text)
        parts: list[Floats] = []
        prefix = self.vocabulary.message_prefix(question)
        for window in _windows(text, tokens):
            logits = self._network.run([*prefix, *ids_of(window), SEPARATOR])[len(prefix) : -1]
            if not parts:
                frame = window[:_FRAME_TOKENS] if _sets_frame(Tags(window, logits)) else []
                prefix = [*self.vocabulary.message_prefix(None), *ids_of(frame)]
            parts.append(logits)
        return Tags(tokens, np.concatenate(parts))


def _sets_frame(tags: Tags) -> bool:
    return tags.claim_share() < 0.1 and tags.best(SkipReason) in _FRAMES


def _windows(text: str, tokens: list[Token]) -> Iterator[list[Token]]:
    starts = {start for start, _ in sentence_spans(text)}
    while len(tokens) > WINDOW_TOKENS:
        cuts = (row for row in range(WINDOW_TOKENS, 0, -1) if tokens[row].start in starts)
        cut = next(cuts, WINDOW_TOKENS)
        yield tokens[:cut]
        tokens = tokens[cut:]
    yield tokens


def _continues(text: str, before: Token, token: Token) -> bool:
    """Whether a token belongs to the word before it. Closing punctuation is a word of its own."""
    if before.end < token.start or before.id == LINE_BREAK:
        return False
    tail = text[token.start : token.start + 8].split(maxsplit=1)
    return bool(tail and tail[0].strip(".,;:!?…"))
