"""Find a claim's words in other text, and blank them without moving anything else."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator

from memwarden.language.sentences import sentence_spans
from memwarden.model.base import Span
from memwarden.rules.words import content_words

BLOCK = "█"

_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]")
_NAME = re.compile(r"(?<=\S\s)\W?(\w+)")
_RUN = re.compile(r"\w+")
_FIELD = re.compile(r"[a-z_]+")


def vocabulary(texts: Iterable[str]) -> set[str]:
    """Content words, cut at punctuation so that "Ana's" and "Ana" are the same."""
    runs = (run for text in texts for word in content_words(text) for run in _RUN.findall(word))
    return {run.casefold() for run in runs if len(run) > 1 or not run.isascii()}


def word_spans(text: str, words: Collection[str]) -> Iterator[Span]:
    return (run.span() for run in _RUN.finditer(text) if run[0].casefold() in words)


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
    """Recognises erased claims where they are repeated.

    `own_words` are those that no other claim has. They go wherever most of a claim stands, and
    those that are names go everywhere.
    """

    def __init__(self, claims: Collection[str], own_words: Collection[str] = ()) -> None:
        self.own_words = frozenset(own_words)
        self._literal: set[str] = set()
        self._by_word: dict[str, list[set[str]]] = defaultdict(list)
        for claim in claims:
            words = vocabulary([claim])
            # One word alone is a topic, not a quote.
            if len(words) > 1:
                for word in {max(words, key=len), *(words & self.own_words)}:
                    self._by_word[word].append(words)
            if len(words) < 2 or _UNSPACED.search(claim) or len(sentence_spans(claim)) > 1:
                self._literal.add(claim.strip().rstrip(".!。！") or claim)
        sentences = (c[slice(*span)] for c in claims if own_words for span in sentence_spans(c))
        inner = (word for sentence in sentences for word in _NAME.findall(sentence))
        self._names = self.own_words & {word.casefold() for word in inner if word[0].isupper()}

    @property
    def clues(self) -> set[str]:
        """Every quote holds one of these, so a database can narrow the search."""
        literal = (max(vocabulary([text]) or [text], key=len) for text in self._literal)
        return {*literal, *self._by_word, *self._names}

    def spans(self, text: str) -> Iterator[Span]:
        folded, said = text.casefold(), vocabulary([text])
        for literal in self._literal:
            if literal.casefold() in folded:
                yield from (found.span() for found in re.finditer(_whole(literal), text))
        near = [words for word in said for words in self._by_word.get(word, ())]
        if whole := [words for words in near if words <= said]:
            for start, end in sentence_spans(text):
                sentence = vocabulary([text[start:end]])
                if any(words <= sentence for words in whole):
                    yield start, end
        restated = (words for words in near if len(words & said) >= max(len(words) / 2, 2))
        if telling := said & self.own_words & self._names.union(*restated):
            yield from word_spans(text, telling)

    def found_in(self, text: str) -> bool:
        return next(self.spans(text), None) is not None

    def blanked(self, text: str) -> str:
        return blank(text, self.spans(text))


def rewritten(value: object, change: Callable[[str], str]) -> object:
    """Text, or JSON with text in it. A key is text too, unless it is the name of a field."""
    if isinstance(value, dict):
        return {
            key if _FIELD.fullmatch(key) else change(key): rewritten(each, change)
            for key, each in value.items()
        }
    if isinstance(value, list):
        return [rewritten(each, change) for each in value]
    return change(value) if isinstance(value, str) else value


def _whole(text: str) -> str:
    """Not within a longer word. Scripts without spaces have no such edges."""
    return rf"(?i)(?<![a-z0-9]){re.escape(text)}(?![a-z0-9])"
