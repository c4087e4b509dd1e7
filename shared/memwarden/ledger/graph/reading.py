"""Find whom a claim is about, and the known entities that its words name."""

import re

from memwarden.language.subjects import names_pet, parse_subject, refers_back, role_in
from memwarden.ledger.graph import statements
from memwarden.ledger.graph.facts import OWNER_NAME, fold
from memwarden.ledger.graph.schema import GraphSchema
from memwarden.ledger.graph.statements import NAME, SPEAKER, TITLE, Hints, Sentence
from memwarden.model.claims import Subject
from memwarden.rules.words import FUNCTION_WORDS

_LONGEST_NAME = 5
_WORD = re.compile(r"\w(?:[\w.+#/&-]*[\w+#])?")
_SPEAKER_FIRST = re.compile(r"(?:I|We|(?:The )?user)\b", re.IGNORECASE)
_OWNED = re.compile(rf"\b(?i:my|our) (?P<role>(?:[a-zé-]+ ){{0,2}}?[a-zé-]+),? (?P<name>{NAME})")
_INTRODUCED = re.compile(rf"(?i:my|our) [\w -]+? is (?:now )?(?P<name>{NAME})\.?")
_PHRASE = rf"(?P<phrase>(?i:the|my|our) [\w-]+(?: [\w-]+){{0,2}}?|{NAME})"
_BEFORE_AUXILIARY = re.compile(rf"{_PHRASE}(?: (?:is|are|was|were|ha[sd]|have|can|will)|['’]s)\b")
_BEFORE_VERB = re.compile(rf"{_PHRASE}(?: (?:now|also|still|never))? [a-z]+(?:s|ed)\b")


def name_keys(text: str) -> dict[str, tuple[int, int]]:
    """Every short run of words that could be a name, folded, with where it first stands."""
    words = [word.span() for word in _WORD.finditer(text)]
    keys: dict[str, tuple[int, int]] = {}
    for at, (start, first_end) in enumerate(words):
        if text[start:first_end].casefold() not in FUNCTION_WORDS:
            for _, end in words[at : at + _LONGEST_NAME]:
                keys.setdefault(fold(text[start:end]), (start, end))
    keys.pop(OWNER_NAME, None)
    return keys


def mentions(text: str, known: dict[str, str]) -> list[str]:
    """The known names (by folded key) in the text, as it spells them. The longest match wins."""
    spans = [(span, key) for key, span in name_keys(text).items() if key in known] if known else []
    found, reached = [], 0
    for (start, end), key in sorted(spans, key=lambda each: (each[0][0], -each[0][1])):
        # "Will" and "Mark" are names; "will" and "mark" are not.
        common_word = " " not in key and text[start:end].islower() and not known[key].islower()
        if start >= reached and not common_word:
            found.append(text[start:end])
            reached = end
    return found


def subject_in(text: str, former: Subject) -> Subject:
    """Whom a text that no model has read is about. `former` is the subject before the rewording."""
    if (introduced := parse_subject(None, text.rstrip("."), is_person=False)) != SPEAKER:
        return introduced
    if _SPEAKER_FIRST.match(text):
        return SPEAKER
    if former.name and re.match(rf"(?:the )?{re.escape(former.name)}\b", text, re.IGNORECASE):
        return Subject(name=former.name, is_person=former.is_person)
    owned, plainly = _OWNED.match(text), _BEFORE_AUXILIARY.match(text)
    if owned and (role_in(owned["role"].split()[-1]) or names_pet(owned["role"])):
        return parse_subject(owned[0], text, is_person=True)
    if former.role and re.match(rf"(?:my|our) {re.escape(former.role)}\b", text, re.IGNORECASE):
        return Subject(role=former.role, is_person=former.is_person)
    if (opening := plainly or _BEFORE_VERB.match(text)) is None:
        return SPEAKER
    # Without an article, a name or "is" to go by, "Use tabs" would be about someone called Use.
    phrase, first = opening["phrase"], opening["phrase"].split()[0].lower()
    is_name = (
        first not in FUNCTION_WORDS and not first.endswith("day") and bool(former.name or plainly)
    )
    if is_name or first in ("the", "my", "our") or refers_back(phrase):
        is_person = first in ("he", "she") or (is_name and bool(former.name) and former.is_person)
        return parse_subject(phrase, text, is_person=is_person)
    return SPEAKER


def refined(schema: GraphSchema, subject: Subject, text: str) -> Subject:
    """Give "my dentist is Dr Aho" its name, and let "project Heron" be "Heron" and no person."""
    if statements.introduces_several(text):
        return SPEAKER
    introduced = _INTRODUCED.fullmatch(text) if subject.role and not subject.name else None
    if introduced and re.match(TITLE, introduced["name"]):
        return subject.model_copy(update={"name": introduced["name"]})
    if subject.name and (short := statements.short_name(schema, subject.name)) != subject.name:
        return Subject(name=short, role=subject.role, is_person=False)
    if subject.name and not subject.role and _is_no_person(schema, subject, text):
        return subject.model_copy(update={"is_person": False})
    return subject


def _is_no_person(schema: GraphSchema, subject: Subject, text: str) -> bool:
    """A person's name takes no article, and some things are never said of a person."""
    if re.search(rf"\b(?i:the|an?) {re.escape(subject.name or '')}", text):
        return True
    return any(
        subject in (said.source, said.target)
        and not statements.may_be_person(schema, said, subject)
        for said in Sentence(schema, text, subject, Hints()).statements()
    )


def type_of(schema: GraphSchema, subject: Subject, text: str) -> str | None:
    """The type that a noun tells: the last of its role or name, or one beside the name."""
    nouns = [(subject.role or subject.name or "").rpartition(" ")[2]]
    if subject.name and not subject.is_person:
        name = re.escape(subject.name)
        nouns += re.findall(rf"(\w+) {name}\b", text) + re.findall(rf"(?i:the) {name} (\w+)", text)
    words = schema.type_words
    return next((words[noun.lower()] for noun in nouns if noun.lower() in words), None)
