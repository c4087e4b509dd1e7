"""Reduce text to the terms that it is indexed and searched by."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from datetime import date
from functools import lru_cache
from typing import NamedTuple

import snowballstemmer  # type: ignore[import-untyped]

from memwarden.language.languages import FUNCTION_WORDS as FOREIGN_WORDS
from memwarden.language.languages import Language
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
# Chinese, Japanese and Korean function words. Cutting a query at them frees its shortest words.
_GRAMMAR = re.compile(
    "什[么麼]|怎[么麼]|哪[里裡儿]?|[我你他她]们?|[的了吗嗎呢是谁誰私僕何]"
    "|です|でした|ます|ました|ません|[しっ][たて]|する|どこ|いつ|[はがをにのでともかへ]"
    "|^(?:[내제]가?|[나저]는?|뭐.*|어디.*|언제.*|누구.*)$|(?<=.)(?:[은는이가을를의도]|에서?)$"
)
_JOINT = re.compile(r"[_'./:@-]+|(?<=[a-z]{2})(?=[A-Z][a-z])")
_ACCENT = re.compile("[\u0300-\u036f]")
# Accents that no letter took in, and the vowel points of Hebrew and Arabic.
_POINT = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670]")
_CYRILLIC = re.compile("[а-яё]")
_STEMMERS = {
    language: language.name.lower()
    for language in FOREIGN_WORDS
    if language is not Language.RUSSIAN
}
_FEW_WORDS = 3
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
    mother:mum,mom father:dad
"""
_BASE_FORMS = {
    form: base
    for base, _, forms in (entry.partition(":") for entry in _IRREGULAR.split())
    for form in forms.split(",")
}
_SUPERIORS = ("manager", "boss", "supervisor")
"""The embedding model puts "my boss" closer to "my carpenter" than to "my manager"."""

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
    words, languages = _words(text)
    for word in words:
        if word["run"]:
            terms += [*word[0], *_pairs(word[0])]
        else:
            terms += [*_of_word(word[0]), *_foreign_stems(word[0], languages)]
    return terms


def sought(query: str, is_known: Callable[[str], bool] | None = None) -> dict[str, str]:
    """The terms of a query, each with the word that gave it. No character is an operator.

    A word or two do not show their language, so a word that is not known as it stands is tried
    under each language's stemmer.
    """
    terms: dict[str, str] = {}
    words, languages = _words(query)
    for word in words:
        if word["run"]:
            for piece in [*filter(None, _GRAMMAR.split(word[0]))] or [word[0]] * (len(words) == 1):
                terms |= {pair: pair for pair in [*_pairs(piece)] or [piece]}
            continue
        own = _of_word(word[0])
        if is_known and (languages or (own and len(words) <= _FEW_WORDS and not is_known(own[0]))):
            stems = _foreign_stems(word[0], languages or tuple(_STEMMERS))
            own = next(((stem,) for stem in stems if is_known(stem)), own)
        if is_known and word[0].lower() in _SUPERIORS:
            own = next(((t,) for t in (*own, *map(_stem, _SUPERIORS)) if is_known(t)), own)
        terms |= {term: word[0] for term in own if term not in terms}
    return terms


def as_speaker(term: str) -> str:
    """No word gives a term with "@" before it, so these cannot be met by chance."""
    return f"@speaker {term}"


def of_day(day: date) -> DateTerms:
    return DateTerms(f"@{day}", f"@{day.year}-{day.month}", f"@{day.year}", f"@any-{day.month}")


def _words(text: str) -> tuple[list[re.Match[str]], tuple[Language, ...]]:
    """The languages that the text seems to be in, after its words less their function words."""
    plain = text if text.isascii() else unicodedata.normalize("NFKC", text.replace("’", "'"))
    words = list(_WORD.finditer(_POINT.sub("", plain)))
    said = [part for word in words for part in word[0].lower().split("'")]
    counts = {each: sum(word in FOREIGN_WORDS[each] for word in said) for each in FOREIGN_WORDS}
    most, english = max(counts.values()), sum(word in _IGNORED for word in said)
    if most <= english and (english or plain.isascii()):
        return words, ()
    languages = tuple(each for each in counts if counts[each] == most)
    small = frozenset().union(*(FOREIGN_WORDS[each] for each in languages if most))
    return [word for word in words if word[0].lower() not in small], languages


def _folded(word: str) -> str:
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", word))
    return unicodedata.normalize("NFC", bare).translate(_PLAIN)


def _pairs(run: str) -> Iterator[str]:
    return (run[place : place + 2] for place in range(len(run) - 1))


@lru_cache(maxsize=1 << 15)
def _of_word(word: str) -> tuple[str, ...]:
    """`ERR_CONN_42` is found whole and by its parts. "US" and "IT" are no pronouns."""
    word = _CLITIC.sub("", word)
    parts = _JOINT.split(word)
    kept = [p for p in parts if p and (p.casefold() not in _IGNORED or p in ("US", "IT", "WHO"))]
    stems = [_stem(part.casefold()) for part in kept]
    return (_folded(word.casefold()), *stems) if len(parts) > 1 else tuple(stems)


def _stem(word: str) -> str:
    if _CYRILLIC.match(word):
        return _folded(_stemmed(word, "russian"))
    plain = _folded(word)
    return _stemmed(_BASE_FORMS.get(plain, plain), "english")


@lru_cache(maxsize=1 << 13)
def _foreign_stems(word: str, languages: tuple[Language, ...]) -> tuple[str, ...]:
    """Marked, so that an English word never meets one by chance."""
    plain = word.lower().rpartition("'")[2]
    if not plain.isalpha() or _CYRILLIC.match(plain):
        return ()
    stems = (_stemmed(plain, _STEMMERS[each]) for each in languages if each in _STEMMERS)
    return tuple(dict.fromkeys(f"~{_folded(stem)}" for stem in stems))


def _stemmed(word: str, stemmer: str) -> str:
    if len(word) > _LONGEST_STEMMED or not word.isalpha():
        return word
    # A stemmer holds state, so threads cannot share one.
    return str(snowballstemmer.stemmer(stemmer).stemWord(word))
