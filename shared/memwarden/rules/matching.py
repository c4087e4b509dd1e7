"""Find a person's words in a claim, whatever their case and accents."""

import re
import unicodedata
from functools import lru_cache

from memwarden.rules.words import words

_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]")
_ACCENTS = re.compile(r"[\u0300-\u036f\u00ad\u200b-\u200d\u2060\ufeff]")
_LETTER = r"[^\W\d_\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]"


def folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", plain).replace("’", "'")


def answers(text: str, query: str) -> bool:
    """Whether each word of a query begins a word of the text, as in a search while typing."""
    plain = folded(text)
    return all(pattern.search(plain) for pattern in _beginnings(query))


def mentions(text: str, phrases: tuple[str, ...]) -> bool:
    """Whether any of the phrases stands whole in the text. English endings do not matter."""
    return _any_of(phrases).search(folded(text)) is not None


@lru_cache(maxsize=64)
def _beginnings(query: str) -> list[re.Pattern[str]]:
    terms = dict.fromkeys(words(folded(query)) or folded(query).split())
    return [re.compile(_edge(each[0], "?<!") + re.escape(_singular(each))) for each in terms]


@lru_cache(maxsize=1024)
def _any_of(phrases: tuple[str, ...]) -> re.Pattern[str]:
    parts = (parts for phrase in phrases if (parts := folded(phrase).split()))
    return re.compile("|".join(map(_whole, parts)) or "(?!)")


def _whole(parts: list[str]) -> str:
    *before, last = parts
    pattern = r"[\s-]+".join([*map(re.escape, before), _inflected(last)])
    return _edge(parts[0][0], "?<!") + pattern + _edge(last[-1], "?!")


def _inflected(word: str) -> str:
    if not (word.isascii() and word.isalpha()) or len(word) < 3:
        return re.escape(word)
    stem = re.sub("ies$", "y", word) if len(word) > 4 else word
    stem = _singular(stem)
    if stem.endswith("y"):
        return f"{stem[:-1]}(?:y(?:s|ed|ing)?|ies|ied)"
    if stem.endswith("e"):
        bare = "?" if re.search("(?:x|ss|ch|sh)es$", word) else ""
        return f"{stem[:-1]}(?:e[sd]?|ing){bare}"
    return f"{stem}(?:s|es|{stem[-1]}?(?:ed|ing))?"


def _singular(word: str) -> str:
    return re.sub("(?<=[a-z]{2}[a-rt-z])s$", "", word)


def _edge(character: str, look: str) -> str:
    """A word ends where its kind of character does. Signs and unspaced scripts have no edge."""
    if character.isdigit():
        return rf"({look}\d)"
    return f"({look}{_LETTER})" if character.isalpha() and not _UNSPACED.match(character) else ""
