"""Find the entities that a claim's words name, and the relations that they plainly state.

The vocabulary is the schema's. A relation is read only where the claim opens with it, so a
negation, a hedge or a condition in front of it or within it gives no edge.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from memwarden.language.subjects import names_pet, parse_subject, refers_back, role_in
from memwarden.ledger.graph.facts import OWNER_NAME, fold
from memwarden.ledger.graph.schema import PERSON, GraphSchema
from memwarden.model.claims import Subject
from memwarden.rules.words import FUNCTION_WORDS

SPEAKER = Subject()

_LONGEST_NAME = 5
_WORD = re.compile(r"\w(?:[\w.+#/&-]*[\w+#])?")
_CAPITAL = r"[A-ZÀ-ÖØ-ÞĀ-ſΑ-ΩА-Я]"
_TITLE = r"(?:Dr|Mr|Mrs|Ms|Prof)\.? "
_PROPER = rf"{_CAPITAL}(?:[\w.+#&-]*[\w+#])"
_NAME = rf"(?:{_TITLE})?{_PROPER}(?: {_PROPER}){{0,3}}"
_FORMER = r"(?:ex|former|old|late|previous|future)\b"
_FILLER = r"(?:\s+(?:is|am|are|has|have|now|also|still|currently|just|an?)\b|['’](?:s|m|re|ve))*"
_SPEAKER_FIRST = re.compile(r"(?:I|We|(?:The )?user)\b", re.IGNORECASE)
_OWNED = re.compile(rf"\b(?i:my|our) (?P<role>(?:[a-zé-]+ ){{0,2}}?[a-zé-]+),? (?P<name>{_NAME})")
_INTRODUCED = re.compile(rf"(?i:my|our) [\w -]+? is (?:now )?(?P<name>{_NAME})\.?")
_PHRASE = rf"(?P<phrase>(?i:the|my|our) [\w-]+(?: [\w-]+){{0,2}}?|{_NAME})"
_BEFORE_AUXILIARY = re.compile(rf"{_PHRASE}(?: (?:is|are|was|were|ha[sd]|have|can|will)|['’]s)\b")
_BEFORE_VERB = re.compile(rf"{_PHRASE}(?: (?:now|also|still|never))? [a-z]+(?:s|ed)\b")
_CALENDAR = re.compile(
    r"(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)days?|January|February|March|July|September"
    r"|October|November|December|Christmas|Easter)\b"
)


@dataclass(frozen=True)
class Statement:
    source: Subject
    relation: str
    target: Subject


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
    introduced = _INTRODUCED.fullmatch(text) if subject.role and not subject.name else None
    if introduced and re.match(_TITLE, introduced["name"]):
        return subject.model_copy(update={"name": introduced["name"]})
    if subject.name and (short := _without_type_word(schema, subject.name)) != subject.name:
        return Subject(name=short, role=subject.role, is_person=False)
    if subject.name and not subject.role and _is_no_person(schema, subject, text):
        return subject.model_copy(update={"is_person": False})
    return subject


def _is_no_person(schema: GraphSchema, subject: Subject, text: str) -> bool:
    """A person's name takes no article, and some things are never said of a person."""
    if re.search(rf"\b(?i:the|an?) {re.escape(subject.name or '')}", text):
        return True
    said = phrase_statement(schema, subject, text, [])
    return said is not None and not _may_be_person(schema, said, subject)


def _may_be_person(schema: GraphSchema, statement: Statement, end: Subject) -> bool:
    relation = schema.relations[statement.relation]
    return PERSON in (
        (relation.sources if statement.source is end else relation.targets) or [PERSON]
    )


def type_of(schema: GraphSchema, subject: Subject, text: str) -> str | None:
    """The type that a noun tells: the last of its role or name, or one beside the name."""
    nouns = [(subject.role or subject.name or "").rpartition(" ")[2]]
    if subject.name and not subject.is_person:
        name = re.escape(subject.name)
        nouns += re.findall(rf"(\w+) {name}\b", text) + re.findall(rf"(?i:the) {name} (\w+)", text)
    words = _type_words(schema)
    return next((words[noun.lower()] for noun in nouns if noun.lower() in words), None)


def role_holders(schema: GraphSchema, text: str) -> Iterator[Subject]:
    """Each "my sister Ana", wherever in the claim it stands."""
    for match in _OWNED.finditer(text):
        holder = Subject(name=match["name"], role=match["role"])
        if (by_role := role_statement(schema, holder)) and not _CALENDAR.match(match["name"]):
            yield holder.model_copy(update={"is_person": _may_be_person(schema, by_role, holder)})


def role_statement(schema: GraphSchema, subject: Subject) -> Statement | None:
    """How the holder of a role stands to the speaker."""
    if not subject.role or re.search(rf"\b{_FORMER}", subject.role):
        return None
    noun = subject.role.rpartition(" ")[2]
    for name, relation in schema.relations.items():
        if noun in relation.roles:
            return Statement(subject, name, SPEAKER)
        if noun in relation.inverse_roles:
            return Statement(SPEAKER, name, subject)
    return None


def tie_of(schema: GraphSchema, role: str) -> str | None:
    """What one person's roles share, as "girlfriend" and "ex-wife" do. None if it is unknown."""
    noun = re.split(r"[ -]", role)[-1]
    if (said := role_statement(schema, Subject(role=noun))) is None:
        return None
    # Nobody is both an aunt and a cousin, though the graph has one relation for them.
    return noun if said.relation == "relative_of" else f"{said.relation} {said.source == SPEAKER}"


def phrase_statement(
    schema: GraphSchema, subject: Subject, text: str, mentioned: Collection[str]
) -> Statement | None:
    """The relation in "SUBJECT works at NAME", where the name is known or is capitalised."""
    if (start := _after_subject(schema, subject, text)) is None:
        return None
    for name, relation in schema.relations.items():
        for phrase in (*relation.phrases, *relation.inverse_phrases):
            if phrase not in text:
                continue
            verb = re.compile(rf"{_FILLER}\s*{re.escape(phrase)}\s+(?:the\s+)?").match(text, start)
            if verb and (other := _name_at(schema, text[verb.end() :], mentioned)):
                forward = phrase in relation.phrases
                source, target = (subject, other) if forward else (other, subject)
                return Statement(source, name, target)
    return None


def _after_subject(schema: GraphSchema, subject: Subject, text: str) -> int | None:
    if subject == SPEAKER:
        match = _SPEAKER_FIRST.match(text)
    else:
        noun = rf"(?:{'|'.join(map(re.escape, _type_words(schema)))})"
        role = r"(?:[\w-]+,? ){0,3}?" if subject.role else rf"(?:{noun} )?"
        last = re.escape(subject.name or (subject.role or "").rpartition(" ")[2])
        owner = "(?:(?:my|our) )" if subject.role else "(?:the )?"
        match = re.match(rf"{owner}{role}{last}(?: {noun}\b)?,?", text, re.IGNORECASE)
    return match.end() if match else None


def _name_at(schema: GraphSchema, rest: str, mentioned: Collection[str]) -> Subject | None:
    noun, _, after = rest.partition(" ")
    if noun.lower() in _type_words(schema) and re.match(_CAPITAL, after):
        rest = after
    names = [name for name in mentioned if re.match(rf"{re.escape(name)}(?!\w)", rest)]
    if (proper := re.match(_NAME, rest)) and not _CALENDAR.match(rest):
        names.append(proper[0])
    name = max(names, key=len, default=None)
    if name is None or re.match(r"['’]s\b", rest[len(name) :]):
        return None
    return Subject(name=_without_type_word(schema, name), is_person=False)


def _without_type_word(schema: GraphSchema, name: str) -> str:
    words, nouns = name.split(), _type_words(schema)
    if len(words) > 1 and words[0].lower() in nouns and words[1][0].isupper():
        return " ".join(words[1:])
    if len(words) > 1 and words[-1] in nouns and words[-2][0].isupper():
        return " ".join(words[:-1])
    return name


def _type_words(schema: GraphSchema) -> dict[str, str]:
    return {word: name for name, each in schema.types.items() for word in each.words}
