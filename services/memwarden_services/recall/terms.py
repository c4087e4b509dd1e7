"""Reduce text to the terms that it is indexed and searched by."""

import re
import unicodedata
from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from typing import NamedTuple

import snowballstemmer  # type: ignore[import-untyped]

from memwarden.rules.words import FUNCTION_WORDS

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: a run of these is more than one word.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    "\uac00-\ud7af\U00020000-\U000323af"
)
# `\w` leaves out the vowel signs of the Indic scripts.
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])"
_WORD = re.compile(
    rf"(?P<run>[{_UNSPACED}]+)|{_LETTER}+(?:(?:_+|['./:@-]){_LETTER}+)*(?:\+\+|#(?!\w))?"
)
# Chinese and Japanese function words. Cutting a query at them frees its words of one character.
_GRAMMAR = re.compile(
    "什[么麼]|怎[么麼]|哪[里裡儿]?|[我你他她]们?|[的了吗嗎呢是谁誰私僕何]"
    "|です|でした|ます|ました|ません|[しっ][たて]|する|どこ|いつ|[はがをにのでともかへ]"
)
_JOINT = re.compile(r"[_'./:@-]+|(?<=[a-z]{2})(?=[A-Z][a-z])")
_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670]")
_CLITIC = re.compile(r"'(?:s|d|ll|m|re|ve)$|^\w+n't$", re.IGNORECASE)
_PLAIN = str.maketrans(
    {"’": "'", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ð": "d", "þ": "th"}
)
_LONGEST_STEMMED = 30
_IGNORED = FUNCTION_WORDS | {"whom", "whose", "myself", "hers", "ours", "yours"}

_IRREGULAR = """
    go:went,gone,goes buy:bought bring:brought build:built catch:caught choose:chose,chosen
    come:came become:became begin:began,begun break:broke,broken draw:drew,drawn drink:drank,drunk
    drive:drove,driven eat:ate,eaten fall:fell,fallen feed:fed feel:felt fight:fought find:found
    fly:flew,flown forget:forgot,forgotten give:gave,given grow:grew,grown hear:heard hide:hid
    hold:held keep:kept know:knew,known lead:led learn:learnt leave:left lend:lent lose:lost
    make:made mean:meant meet:met pay:paid ride:rode,ridden run:ran say:said see:saw,seen sell:sold
    send:sent shoot:shot sing:sang,sung sit:sat sleep:slept speak:spoke,spoken spend:spent
    stand:stood steal:stole,stolen swim:swam,swum take:took,taken teach:taught tell:told
    think:thought throw:threw,thrown understand:understood wake:woke,woken wear:wore,worn win:won
    write:wrote,written child:children person:people man:men woman:women foot:feet tooth:teeth
    mouse:mice wife:wives knife:knives favorite:favourite,favourites color:colour,colours
"""
_BASE_FORMS = {
    form: base
    for base, _, forms in (entry.partition(":") for entry in _IRREGULAR.split())
    for form in forms.split(",")
}


OWNER = "@owner"
"""The term for whoever says "I" without giving a name."""


class DateTerms(NamedTuple):
    day: str
    month: str
    year: str
    month_of_any_year: str


def indexed(text: str) -> list[str]:
    """The terms of a stored text, repeats included."""
    terms: list[str] = []
    for word in _WORD.finditer(_folded(text)):
        terms += [*word[0], *_pairs(word[0])] if word["run"] else _of_word(word[0])
    return terms


def sought(query: str) -> dict[str, str]:
    """The terms of a query, each with the word that gave it. No character is an operator."""
    terms: dict[str, str] = {}
    for word in _WORD.finditer(_folded(query)):
        if word["run"]:
            for piece in [*filter(None, _GRAMMAR.split(word[0]))] or [word[0]]:
                terms |= {pair: pair for pair in [*_pairs(piece)] or [piece]}
        else:
            terms |= {term: word[0] for term in _of_word(word[0]) if term not in terms}
    return terms


def as_speaker(term: str) -> str:
    """No word gives a term with "@" before it, so these cannot be met by chance."""
    return f"@speaker {term}"


def of_day(day: date) -> DateTerms:
    return DateTerms(f"@{day}", f"@{day.year}-{day.month}", f"@{day.year}", f"@any-{day.month}")


def _folded(text: str) -> str:
    if text.isascii():
        return text
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text.replace("’", "'")))
    return unicodedata.normalize("NFC", bare)


def _pairs(run: str) -> Iterator[str]:
    return (run[place : place + 2] for place in range(len(run) - 1))


@lru_cache(maxsize=1 << 15)
def _of_word(word: str) -> tuple[str, ...]:
    """`ERR_CONN_42` is found whole and by its parts. "US" and "IT" are no pronouns."""
    word = _CLITIC.sub("", word)
    parts = _JOINT.split(word)
    kept = [p for p in parts if p and (p.casefold() not in _IGNORED or p in ("US", "IT", "WHO"))]
    stems = [_stem(part.casefold().translate(_PLAIN)) for part in kept]
    return (word.casefold(), *stems) if len(parts) > 1 else tuple(stems)


def _stem(word: str) -> str:
    if len(word) > _LONGEST_STEMMED or not word.isalpha():
        return word
    # A stemmer holds state, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(_BASE_FORMS.get(word, word)))
