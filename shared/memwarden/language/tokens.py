"""Text as the encoders take it. Training and inference share this, so that they cannot drift."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, Self

from sentencepiece import SentencePieceProcessor
from tokenizers import Tokenizer

from memwarden.language import layout
from memwarden.language.backbone import MAX_TOKENS, Backbone
from memwarden.language.runtime import open_tokenizer
from memwarden.language.sentences import sentence_spans
from memwarden.model.base import Span

SEPARATOR, UNKNOWN = 2, 3
WINDOW_TOKENS = 112

_CONTEXT_TOKENS = 24
_OPENING_TOKENS = 20
_CLOSING_TOKENS = 14
_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_PLAIN = str.maketrans("’‘“”", "''\"\"") | dict.fromkeys(range(0xD800, 0xE000), ord("?"))


class Token(NamedTuple):
    id: int
    start: int
    end: int


class Window(NamedTuple):
    """One input to an encoder. `tokens` stand in `ids` from `offset` on; the rest is context."""

    ids: list[int]
    offset: int
    tokens: list[Token]


class Vocabulary:
    def __init__(self, backbone: Backbone, path: Path) -> None:
        # The multilingual vocabulary takes 70 MB as a SentencePiece model, and 280 MB as JSON.
        self._encode = (
            partial(_by_sentencepiece, SentencePieceProcessor(model_file=str(path)))
            if backbone.tokenizer == layout.SENTENCEPIECE
            else partial(_by_tokenizer, open_tokenizer(path))
        )
        self._start = backbone.start_id
        # The tokenizers read a line break as a space, so the otherwise unused mask stands for one.
        self._line_break = backbone.mask_id

    @classmethod
    @cache
    def load(cls, cache_dir: Path, backbone: Backbone) -> Self:
        folder = layout.encoders_folder(cache_dir, backbone.name)
        return cls(backbone, layout.checked(folder, backbone.tokenizer))

    def split(self, text: str) -> list[Token]:
        """The tokens of `text`, each with its place in it, less the space before it."""
        tokens: list[Token] = []
        for line in _LINE.finditer(text.translate(_PLAIN)):
            if tokens:
                tokens.append(Token(self._line_break, line.start(), line.start()))
            words = line[0]
            for token_id, (start, end) in self._encode(words):
                visible = len(words[start:end].lstrip())
                # Someone who types "[SEP]" does not get to end the message there.
                plain_id = token_id if SEPARATOR < token_id < self._line_break else UNKNOWN
                tokens.append(Token(plain_id, line.start() + end - visible, line.start() + end))
        return tokens

    def windows(self, text: str, context: str | None = None) -> Iterator[Window]:
        """A message, a few whole sentences at a time, after the end of its `context`.

        Every window also gets the message's first and last words. That is where "Summarise this"
        stands, without which the middle of a pasted text would pass for the speaker's own.
        """
        tokens, start = self.split(text), 0
        told = ids_of(self.split(context or ""))[-_CONTEXT_TOKENS:]
        prefix = [self._start, *told, SEPARATOR] if told else [self._start]
        for end in _window_ends(text, tokens):
            opening = ids_of(tokens[: min(start, _OPENING_TOKENS)])
            closing = ids_of(tokens[max(end, len(tokens) - _CLOSING_TOKENS) :])
            before = [*prefix, *opening, *[self._line_break] * (start > len(opening))]
            after = [*[self._line_break] * (len(tokens) - end > len(closing)), *closing, SEPARATOR]
            own = tokens[start:end]
            yield Window([*before, *ids_of(own), *after], len(before), own)
            start = end

    def alone(self, text: str) -> list[int]:
        """As much of a text as an encoder takes."""
        return [self._start, *ids_of(self.split(text))[: MAX_TOKENS - 2], SEPARATOR]

    def pair(self, first: str, second: str) -> list[int]:
        earlier, later = ids_of(self.split(first)), ids_of(self.split(second))
        return [self._start, *earlier, SEPARATOR, *later, SEPARATOR]


def _by_tokenizer(tokenizer: Tokenizer, line: str) -> Iterator[tuple[int, Span]]:
    encoding = tokenizer.encode(line, add_special_tokens=False)
    return zip(encoding.ids, encoding.offsets, strict=True)


def _by_sentencepiece(model: SentencePieceProcessor, line: str) -> Iterator[tuple[int, Span]]:
    """The encoder's ids are one higher, since it has one more special token before them."""
    found = model.encode(line, return_type="offset_mapping")
    return zip((piece + 1 for piece in found["ids"]), found["offsets"], strict=True)


def ids_of(tokens: Sequence[Token]) -> list[int]:
    return [token.id for token in tokens]


def _window_ends(text: str, tokens: list[Token]) -> Iterator[int]:
    starts, end = {start for start, _ in sentence_spans(text)}, 0
    while len(tokens) - end > WINDOW_TOKENS:
        rows = range(end + WINDOW_TOKENS, end + WINDOW_TOKENS // 4, -1)
        end = next((row for row in rows if tokens[row].start in starts), rows[0])
        yield end
    yield len(tokens)
