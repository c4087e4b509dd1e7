"""Find a claim's words in other text, and blank them without moving anything else."""

import re
from collections.abc import Collection, Iterable, Iterator

from memwarden.model.base import Span
from memwarden.rules.words import content_words

BLOCK = "█"

_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|[。！？]|$)", re.MULTILINE)
_RUN = re.compile(r"\w+")
_FIELD = re.compile(r"[a-z_]+")


def vocabulary(texts: Iterable[str]) -> set[str]:
    """Content words, cut at punctuation so that "Ana's" and "Ana" are the same."""
    runs = (run for text in texts for word in content_words(text) for run in _RUN.findall(word))
    return {run.casefold() for run in runs if len(run) > 1 or not run.isascii()}


def word_spans(text: str, words: Collection[str]) -> Iterator[Span]:
    return (run.span() for run in _RUN.finditer(text) if run[0].casefold() in words)


def sentence_spans(text: str) -> Iterator[Span]:
    return (sentence.span() for sentence in _SENTENCE.finditer(text))


def blank(
    text: str, spans: Iterable[Span], *, but: Iterable[Span] = (), filler: str = BLOCK
) -> str:
    letters = list(text)
    for start, end in spans:
        letters[start:end] = filler * len(text[start:end])
    for start, end in but:
        letters[start:end] = text[start:end]
    return "".join(letters)


def is_blank(text: str) -> bool:
    return _RUN.search(text) is None


class Quotes:
    """Recognises a claim where it is repeated: to the letter, or by all its content words."""

    def __init__(self, claims: Iterable[str]) -> None:
        wordings = {
            claim.strip().rstrip(".!。！") or claim: vocabulary([claim]) for claim in claims
        }
        self._literal = [re.compile(_whole(text), re.IGNORECASE) for text in wordings]
        # One word alone is a topic, not a quote.
        self._vocabularies = [words for words in wordings.values() if len(words) > 1]
        self.clues = sorted({max(words or [text], key=len) for text, words in wordings.items()})
        """Every quote holds one of these, so a database can narrow the search."""

    def spans(self, text: str) -> Iterator[Span]:
        for pattern in self._literal:
            yield from (found.span() for found in pattern.finditer(text))
        for start, end in sentence_spans(text):
            said = vocabulary([text[start:end]])
            if any(words <= said for words in self._vocabularies):
                yield start, end

    def found_in(self, text: str) -> bool:
        return next(self.spans(text), None) is not None

    def blanked(self, value: object) -> object:
        """Text, or JSON with text in it."""
        if isinstance(value, dict):
            return {
                key if _FIELD.fullmatch(key) else self.blanked(key): self.blanked(each)
                for key, each in value.items()
            }
        if isinstance(value, list):
            return [self.blanked(each) for each in value]
        return blank(value, self.spans(value)) if isinstance(value, str) else value


def _whole(text: str) -> str:
    """Not within a longer word. Scripts without spaces have no such edges."""
    return rf"(?<![a-z0-9]){re.escape(text)}(?![a-z0-9])"
