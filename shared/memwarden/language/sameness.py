"""What must agree before two statements count as one, whatever a model thinks of them."""

import re
import unicodedata
from collections.abc import Callable
from datetime import date
from difflib import SequenceMatcher
from functools import cache
from itertools import pairwise

import snowballstemmer  # type: ignore[import-untyped]

from memwarden.language.backbone import Floats
from memwarden.language.numbers import numbers_in
from memwarden.language.voice import FIRST_PERSON
from memwarden.language.words import ATTRIBUTION, CONDITION, HEDGE, NEGATION, is_past, word_set
from memwarden.model.claims import ClaimKind, Statement
from memwarden.rules.words import case_differs

_WORD = re.compile(r"[-+]?\w+(?:[./:'-]\w+)*[+#%]*|[^\w\s.,;:!?'\"()。、，！？]")
_RELATIVE_DAY = re.compile(
    r"\b(?:today|tonight|yesterday|tomorrow|this (?:morning|afternoon|evening)|last night)\b",
    re.IGNORECASE,
)
_NAME = re.compile(r"(?<=[\w,] )[A-Z][\w-]+|`[^`]+`|\b[^\W\d]\w*[_./]\w[\w./-]*\w")
_PERSONS = [
    re.compile(rf"\b(?:{each})\b", re.IGNORECASE) for each in ("i|me|my", "we|us|our", "you|your")
]
_MODALS = [
    re.compile(rf"\b(?:{each})\b", re.IGNORECASE)
    for each in ("must|(?:ha(?:ve|s)|needs?) to", "should|ought", "may|can|could")
]
# The loose ones stand for each other, as in "work at" and "work for". "Work with" does not.
_PREPOSITIONS = dict.fromkeys(word_set("at in on for of"), "loose") | {
    word: word for word in word_set("to from by with as")
}
_FUTURE = re.compile(r"\b(?:will|won't|going to|gonna|plan\w* (?:to|on))\b|'ll\b")
_AUXILIARY = re.compile(r"\b(?:am|is|are|be|been|gets?|ha(?:ve|s))\b|['’](?:m|s|re|ve)\b")
# Words that a rewording may add or drop freely. "Only", "before", "must" and "or" are not such.
_GRAMMAR = word_set("""
    a an the this that these those there which who it its i me my mine we us our you your user
    he him his she her they them their am is are was were be been being do does did have has had
    get gets got go goes make makes take takes use uses run runs work works keep keeps kept follow
    follows spend spent will each every per and of in on at to for from by with as up out down
    not no never non called named name
""")
_OPENS_A_DETAIL = word_set("in on at for with from since called named near by every twice once")
_CHANGES_THE_SENSE = word_set("""
    only just former ex used almost nearly fake toy imaginary until except when while want wants
    rarely hardly and or but my his her their our
""")
_MUTUAL = re.compile(
    r"\b(?:like|love|hate|know|met|meet|marr|help|trust|visit|dat|engag|friend|sister|brother|cousin"
    r"|sibling|partner|neighbo|colleague|with|near|next|call|talk|see|saw|miss|respect|follow)",
    re.IGNORECASE,
)
# In a long sentence, or a note with code or asides, every word counts.
_DENSE = re.compile(r"[`(\[]|: |(?:\S+\s+){12}")
# The least cosine between a word and its counterpart, or the sentence that implies it.
_SYNONYM, _IMPLIED = 0.4, 0.3
_ALL_BUT_THE_SAME, _MOST_LONGER = 0.85, 1.5
_NUMERAL = re.compile(r"\d+|[二两三四五六七八九十百千万]")


def plain_words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold().replace("’", "'"))


def qualifiers(text: str) -> list[bool]:
    """Whether the text is negated, hedged, attributed and conditional."""
    return [bool(cue.search(text)) for cue in (NEGATION, HEDGE, ATTRIBUTION, CONDITION)]


def same_speaker(one: Statement, other: Statement) -> bool:
    return (one.speaker or "").casefold() == (other.speaker or "").casefold()


def same_words(one: Statement, other: Statement) -> bool:
    """The same words, about the same person and the same days. Holds for any language."""
    if plain_words(one.text) != plain_words(other.text) or _days_differ(one, other):
        return False
    if case_differs(one.text, other.text):
        return False
    impersonal = one.entity_id == other.entity_id and not FIRST_PERSON.search(one.text)
    return same_speaker(one, other) or impersonal


def separate_occasions(one: Statement, other: Statement) -> bool:
    """Two things that happened, told on different days and placed on different days."""
    both_events = one.kind is other.kind is ClaimKind.EVENT
    return both_events and _said_on(one) != _said_on(other) and _days_differ(one, other)


def details_agree(one: Statement, other: Statement, embed: Callable[[str], Floats]) -> bool:
    """Whether neither says anything that the other does not. A model's "same" is far looser."""
    ours, theirs = one.text, other.text
    return (
        numbers_in(ours) - {"1"} == numbers_in(theirs) - {"1"}
        and len({tuple(units) for text in (ours, theirs) if (units := _units(text))}) < 2
        and qualifiers(ours)[1:] == qualifiers(theirs)[1:]
        and not (_has_own_name(ours, theirs) or _has_own_name(theirs, ours))
        and not (case_differs(ours, theirs) or _days_differ(one, other))
        and not any(
            each(ours) and each(theirs) and each(ours).isdisjoint(each(theirs))
            for each in (_persons, _modals, _tenses)
        )
        and not _prepositions_differ(ours, theirs)
        and not _roles_swapped(plain_words(ours), plain_words(theirs))
        and _words_correspond(ours, theirs, embed)
    )


def foreign_details_agree(one: Statement, other: Statement) -> bool:
    """What can be told without the grammar: numbers, names, days, and how much is said."""
    ours, theirs = one.text, other.text
    shorter, longer = sorted(len(text.encode()) for text in (ours, theirs))
    return (
        other.similarity >= _ALL_BUT_THE_SAME
        and longer <= _MOST_LONGER * shorter
        and sorted(_NUMERAL.findall(ours)) == sorted(_NUMERAL.findall(theirs))
        and not (case_differs(ours, theirs) or _days_differ(one, other))
        and not (_has_own_name(ours, theirs) and _has_own_name(theirs, ours))
        and not _roles_swapped(plain_words(ours), plain_words(theirs))
    )


def adds_detail(claim: Statement, other: Statement) -> bool:
    """Whether the claim is the other's words in their order, with more that narrows nothing.

    "I have a dog" follows from "…a black dog" and "…a dog called Rex", but not "…a dog allergy".
    """
    fuller, barer = (
        re.sub(r"\ban\b", "a", " ".join(plain_words(s.text))).split() for s in (claim, other)
    )
    is_order = other.kind in (ClaimKind.INSTRUCTION, ClaimKind.CONVENTION, ClaimKind.PREFERENCE)
    if is_order or len(barer) < 3 or not same_speaker(claim, other) or _days_differ(claim, other):
        return False
    changes = SequenceMatcher(a=barer, b=fuller, autojunk=False).get_opcodes()
    added = [(at, fuller[start:end]) for tag, at, _, start, end in changes if tag == "insert"]
    if not added or any(tag in ("replace", "delete") for tag, *_ in changes):
        return False
    return not any(qualifiers(claim.text)) and all(
        at > 1
        and _CHANGES_THE_SENSE.isdisjoint(words)
        and (at < len(barer) or words[0] in _OPENS_A_DETAIL or words[0][0].isdigit())
        and (at == len(barer) or _OPENS_A_DETAIL.isdisjoint(words) or words[-1] == "of")
        for at, words in added
    )


def is_reversed(one: str, other: str) -> bool:
    """As in "Ana reports to Ben" and "Ben reports to Ana", which cannot both hold."""
    return _roles_swapped(plain_words(one), plain_words(other)) and not _MUTUAL.search(one)


def _has_own_name(text: str, other: str) -> bool:
    return any(name.strip("`").casefold() not in other.casefold() for name in _NAME.findall(text))


def _units(text: str) -> list[str]:
    """What each number in digits counts."""
    following = re.findall(r"\d ?([^\W\d]+|%)", text.casefold())
    return sorted(_stem(word) for word in following if word == "am" or _content(f"0{word}"))


def _persons(text: str) -> set[re.Pattern[str]]:
    return {person for person in _PERSONS if person.search(text)}


def _modals(text: str) -> set[re.Pattern[str]]:
    return {modal for modal in _MODALS if modal.search(text)}


def _prepositions_differ(one: str, other: str) -> bool:
    """Whether one word is followed by another kind of preposition in each."""
    ours, theirs = (
        {(_stem(word), _PREPOSITIONS[after]) for word, after in pairs if after in _PREPOSITIONS}
        for pairs in (pairwise(plain_words(one)), pairwise(plain_words(other)))
    )
    return not dict(ours - theirs).keys().isdisjoint(dict(theirs - ours))


def _tenses(text: str) -> set[str]:
    """A participle, as in "has moved" or "is finished", goes with the past and the present."""
    words = plain_words(text)
    if _FUTURE.search(" ".join(words)):
        return {"future"}
    verbs = [before for before, word in zip(["", *words], words, strict=False) if is_past(word)]
    if any(before == "to" or _AUXILIARY.search(before) for before in verbs):
        return {"past", "present"}
    return {"past"} if verbs else {"present"}


def _roles_swapped(ours: list[str], theirs: list[str]) -> bool:
    """As in "Ana owes Bo" and "Bo owes Ana"."""
    moved = [i for i, pair in enumerate(zip(ours, theirs, strict=False)) if pair[0] != pair[1]]
    if len(moved) != 2 or sorted(ours) != sorted(theirs):
        return False
    return ours[moved[0] + 1 : moved[1]] not in ([], ["and"], ["or"], ["is"])


def _words_correspond(one: str, other: str, embed: Callable[[str], Floats]) -> bool:
    """A word that only one side has must stand for one of the other's, or follow from them."""
    first, second = _content(one), _content(other)
    denies = [bool(NEGATION.search(text)) for text in (one, other)]
    if _DENSE.search(one) or _DENSE.search(other):
        return denies[0] == denies[1] and sorted(map(_stem, first)) == sorted(map(_stem, second))
    ours, theirs = _lacking(first, second), _lacking(second, first)
    if denies[0] != denies[1]:
        # One word can hold the denial: "cannot stand" and "detest".
        plain, denied = (theirs, ours) if denies[0] else (ours, theirs)
        return len(plain) == 1 and len(denied) <= 1
    fuller, barer = (one, other) if ours else (other, one)
    if len(ours + theirs) == 1 and _AUXILIARY.search(barer) and not _AUXILIARY.search(fuller):
        return True  # The word is the verb that stands where the other has "is" or "has".
    vector = cache(embed)
    least = _IMPLIED if len(ours) == len(theirs) == 1 else _SYNONYM
    return all(
        vector(word) @ vector(sentence) >= _IMPLIED
        or any(vector(word) @ vector(each) >= least for each in spare)
        for words, spare, sentence in ((ours, theirs, other), (theirs, ours, one))
        for word in words
    )


def _content(text: str) -> list[str]:
    """Numbers and denials are left out, since they are compared apart."""
    bare = re.sub(
        r"\w+n['’]t\b|['’]\w+|(?<=\d)(?:st|nd|rd|th)\b|\bknows? how\b", " ", text.casefold()
    )
    words = [word for word in re.findall(r"[^\W\d_]+", bare) if word not in _GRAMMAR]
    return [word for word in words if not (numbers_in(word) or NEGATION.match(word))]


def _lacking(words: list[str], others: list[str]) -> list[str]:
    stems = set(map(_stem, others))
    return [word for word in words if _stem(word) not in stems]


def _stem(word: str) -> str:
    return str(snowballstemmer.stemmer("english").stemWord(word))


def _days_differ(one: Statement, other: Statement) -> bool:
    first, second = one.temporal_context, other.temporal_context
    if "unknown" in (first.precision, second.precision):
        relative = _RELATIVE_DAY.search(one.text) or _RELATIVE_DAY.search(other.text)
        return bool(relative) and _said_on(one) != _said_on(other)
    latest_start = max(first.start or date.min, second.start or date.min)
    return latest_start > min(first.end or date.max, second.end or date.max)


def _said_on(statement: Statement) -> date | None:
    return statement.said_at.date() if statement.said_at else None
