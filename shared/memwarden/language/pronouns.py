"""What "he", "she", "it" or "they" stands for, as far as the words before it tell."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from memwarden.language.pieces import Wording
from memwarden.language.subjects import (
    FEMALE_ROLES,
    MALE_ROLES,
    is_speaker,
    names_pet,
    refers_back,
    role_in,
)
from memwarden.language.words import FUNCTION_WORDS, MODALS, is_past

_CONTENT = rf"(?!(?:{'|'.join(sorted(FUNCTION_WORDS))})\b)[\w-]+"
_NOUN_PHRASE = re.compile(
    rf"\b(?P<determiner>an?|the|my|our|his|her|this|some|two|three) "
    rf"(?P<noun>{_CONTENT}(?: {_CONTENT}){{0,3}})",
    re.IGNORECASE,
)
_NAMED = re.compile(r"\b(?:called|named|name is|name['’]s) ([^\W\d_a-z][\w-]+|\w+(?=[,.]))")
_MET = re.compile(
    r"\b(?:met|with|for|told|asked|saw|helped|ran into|(?:talked|spoke) to) "
    rf"([A-Z][a-z]+\b(?<!day)|(?<=met )an? {_CONTENT}(?: {_CONTENT})?)"
)
_PERSONAL = re.compile(r"(s?he|his|her|who)s?", re.IGNORECASE)


@dataclass(frozen=True)
class Antecedent:
    phrase: str
    is_person: bool
    certain: bool


def find_antecedent(pronoun: str, before: str, last: Wording | None) -> Antecedent | None:
    """`before` is the text that leads up to the pronoun, and `last` the claim before this one."""
    personal = _PERSONAL.fullmatch(pronoun.lower())
    if personal is None:
        thing, certain = _thing(pronoun.lower(), last)
        is_person = bool(last and last.subject == thing and last.is_person)
        return Antecedent(thing, is_person, certain) if thing else None
    people = list(_people(personal[1], before, last))
    person = people[0] if people else _stranger(before)
    certain = personal[1] == "who" or (len(people) == 1 and not (last and last.guessed))
    return Antecedent(person, True, certain) if person else None


def _people(pronoun: str, before: str, last: Wording | None) -> Iterator[str]:
    """Who "he" or "she" may be, the likeliest first."""
    unfit = {"he": FEMALE_ROLES, "his": FEMALE_ROLES, "who": frozenset()}.get(pronoun, MALE_ROLES)
    candidates = [match[1] for match in _NAMED.finditer(before)]
    candidates += [person for match in _NOUN_PHRASE.finditer(before) if (person := _person(match))]
    candidates.reverse()
    if last and last.subject and not (is_speaker(last.subject) or refers_back(last.subject)):
        is_pet = names_pet(last.subject) or last.subject.istitle()
        # Whoever came with "her husband" is not the "he" that follows.
        other_gender = "her" if unfit is FEMALE_ROLES else "his" if unfit is MALE_ROLES else None
        if (last.is_person or is_pet) and other_gender not in last.text.split():
            candidates.insert(len(candidates) if pronoun == "who" else 0, last.subject)
    seen: set[str] = set()
    for candidate in candidates:
        words = set(candidate.lower().split()) - {"my", "our", "the"}
        if not words & seen and not any(role_in(word) in unfit for word in words):
            yield candidate
        seen |= words


def _stranger(before: str) -> str | None:
    """Whoever was last met or spoken to, when no word marks anyone as a person."""
    met = [re.sub(r"^an? ", "the ", match[1]) for match in _MET.finditer(before)]
    return met[-1] if met else None


def _person(phrase: re.Match[str]) -> str | None:
    words = phrase["noun"].split()
    at = next((at for at, word in enumerate(words) if role_in(word)), None)
    if at is None or phrase.string[phrase.end() :].startswith(("'s", "’s")):
        return None
    has_name = at + 1 < len(words) and words[at + 1].istitle()
    if has_name and phrase["determiner"].lower() in ("his", "her"):
        return words[at + 1]
    return f"{_definite(phrase)} {' '.join(words[: at + 1 + has_name])}"


def _thing(pronoun: str, last: Wording | None) -> tuple[str | None, bool]:
    """What "it" or "they" may be, and whether nothing else could."""
    plural = pronoun.startswith(("they", "their", "these", "those"))
    subject = last.subject if last else None
    if last and subject and not (is_speaker(subject) or refers_back(subject)):
        if last.guessed:
            return (subject if _is_plural(subject) == plural else None), False
        fits = _is_plural(subject) if plural else not last.is_person and not _is_plural(subject)
        if fits and pronoun not in ("that", "this", "which"):
            return subject, not _NOUN_PHRASE.search(last.text.partition(subject)[2]) or plural
    for phrase in _NOUN_PHRASE.finditer(last.text if last else ""):
        noun = _up_to_verb(phrase["noun"])
        if _is_plural(noun) == plural and (plural or not role_in(noun.split()[-1])):
            return f"{_definite(phrase)} {noun}", False
    return None, False


def _up_to_verb(words: str) -> str:
    first, *rest = words.split()
    verb = next((at for at, word in enumerate(rest) if is_past(word) or word in MODALS), len(rest))
    return " ".join([first, *rest[:verb]])


def _definite(phrase: re.Match[str]) -> str:
    determiner = phrase["determiner"].lower()
    return determiner if determiner in ("my", "our") else "the"


def _is_plural(phrase: str) -> bool:
    return bool(re.search(r" and |(?:[^su]s|children|people|family|team)$", phrase))
