"""Runs a model that labels each token of a text, and decodes its answers into spans."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Self, TypeVar

import numpy as np

from memwarden.language import layout
from memwarden.language.backbone import BACKBONES, Floats
from memwarden.language.decoding import Word, claim_spans
from memwarden.language.labels import COLUMNS, Boundary, Mention, Worth, position
from memwarden.language.runtime import Network, softmax
from memwarden.language.tokens import Token, Vocabulary
from memwarden.model.base import Span

Label = TypeVar("Label", bound=StrEnum)

_OUTSIDE, _BEGIN, _INSIDE = map(position, Boundary)
_ODDS_FOR_A_CLAIM = 1.2
# Kana, Han and Hangul, where particles and whole words run together.
_UNSPACED = re.compile("[ぁ-ヿ\u3400-\u9fff가-힣]")


@dataclass(frozen=True)
class Tags:
    """The tagger's logits for each token of a text."""

    tokens: list[Token]
    logits: Floats

    def within(self, span: Span) -> "Tags":
        rows = slice(*(bisect_left(self.tokens, at, key=attrgetter("start")) for at in span))
        return Tags(self.tokens[rows], self.logits[rows])

    def shares(self, head: type[Label]) -> dict[Label, float]:
        """How likely each of a head's labels is for these tokens taken together."""
        pooled = self.logits[:, COLUMNS[head]].sum(axis=0) / max(len(self.tokens), 1)
        return dict(zip(head, map(float, softmax(pooled)), strict=True))

    def best(self, head: type[Label]) -> Label:
        shares = self.shares(head)
        return max(shares, key=shares.__getitem__)

    def worth(self) -> float:
        """The log-odds that this sentence holds something worth keeping."""
        nothing, something = self.logits[:, COLUMNS[Worth]].sum(axis=0) / max(len(self.tokens), 1)
        return float(something - nothing)

    def claim_share(self) -> float:
        """How likely a token is, on average, to lie in a claim."""
        inside = 1 - softmax(self.logits[:, COLUMNS[Boundary]])[:, _OUTSIDE]
        return float(inside.sum()) / max(len(self.tokens), 1)

    def begin_share(self) -> float:
        """How likely it is that a claim begins at the first token, or the one after a space."""
        shares = softmax(self.logits[:2, COLUMNS[Boundary]])[:, _BEGIN]
        return float(shares.max(initial=0))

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
    def load(cls, cache_dir: Path, name: str = layout.TAGGER) -> Self:
        return cls(Vocabulary.load(cache_dir, BACKBONES[name]), Network.load(cache_dir, name))

    def tag(self, text: str, context: str | None = None) -> Tags:
        windows = list(self.vocabulary.windows(text, context))
        logits = [self._network.run(ids)[offset:][: len(own)] for ids, offset, own in windows]
        return Tags([token for each in windows for token in each.tokens], np.concatenate(logits))


def _continues(text: str, before: Token, token: Token) -> bool:
    """Whether a token belongs to the word before it. Closing punctuation is a word of its own."""
    if before.end < token.start or before.start == before.end:
        return False
    if _UNSPACED.match(text, token.start):
        return False
    tail = text[token.start : token.start + 8].split(maxsplit=1)
    return bool(tail and tail[0].strip(".,;:!?…"))
