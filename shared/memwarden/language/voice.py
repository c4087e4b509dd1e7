"""Who is speaking in a statement, and the same statement with the speaker named."""

import re

from memwarden.language.words import MODALS, is_past
from memwarden.model.claims import Statement

OWNER = "The user"

FIRST_PERSON = re.compile(
    r"\b(?:i|im|ive|me|my|mine|myself|we|we're|us|our|ours)\b(?!\.\w)", re.IGNORECASE
)
SPEAKS_OF_SELF = re.compile(r"(?:i|im|ive|my)\b(?!\.\w)", re.IGNORECASE)
NAMES_OWNER = re.compile(
    r"^(?:the )?user\b(?= ?['’]s| \w+(?:s|ed)\b| (?:\w+ly|can|will|had)\b)|\bthe user\b",
    re.IGNORECASE,
)
_GIVES_NAME = re.compile(r"(?i:my name is|my name['’]s|i['’]m called) ([A-Z]\w+)( [A-Z]\w+)?")

_ADVERBS = r"(?:(?:\w+ly|also|just|never|always|often|still|now|only|sometimes|even|no longer) )*"
_I_AND_VERB = re.compile(
    rf"\b(?:i['’]?(?P<short>m|ve)|i['’](?P<modal>ll|d)"
    rf"|i (?P<adverbs>{_ADVERBS})(?P<verb>[\w'’]+))\b",
    re.IGNORECASE,
)
_CONTRACTED = {"m": "is", "ve": "has", "ll": "will", "d": "would"}
_IRREGULAR = {"am": "is", "have": "has", "don't": "doesn't", "dont": "doesn't", "haven't": "hasn't"}


def in_third_person(text: str, name: str) -> str:
    """Put `name` in the place of "I", "me" and "my". For the models' eyes, never stored."""

    def subject_and_verb(match: re.Match[str]) -> str:
        if contracted := match["short"] or match["modal"]:
            return f"{name} {_CONTRACTED[contracted.lower()]}"
        return f"{name} {match['adverbs']}{_conjugated(match['verb'])}"

    text = _I_AND_VERB.sub(subject_and_verb, text)
    text = re.sub(r"\b(?:my|mine|our)\b", lambda _: f"{name}'s", text, flags=re.IGNORECASE)
    return re.sub(r"\b(?:me|myself)\b", lambda _: name, text, flags=re.IGNORECASE)


def with_owner_unnamed(statements: list[Statement]) -> list[Statement]:
    """If one of them gives the owner's name, "the user" stands for it as a subject in the rest."""
    told = (_GIVES_NAME.match(each.text) for each in statements if each.speaker is None)
    if (name := next(filter(None, told), None)) is None:
        return statements
    subject = re.compile(rf"^{name[1]}(?:{name[2] or ''})?(?=['’]s | [a-z])(?! and )")
    return [each.model_copy(update={"text": subject.sub(OWNER, each.text)}) for each in statements]


def _conjugated(verb: str) -> str:
    lower = verb.lower().replace("’", "'")
    if lower in _IRREGULAR:
        return _IRREGULAR[lower]
    if lower in MODALS or lower.endswith("n't") or is_past(lower):
        return verb
    if re.search(r"[^aeiou]y$", lower):
        return f"{verb[:-1]}ies"
    return f"{verb}es" if lower.endswith(("s", "sh", "ch", "x", "o")) else f"{verb}s"
