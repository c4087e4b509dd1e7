"""Read the relations that one sentence plainly states. Where it is unsure, it reads none.

The vocabulary is the schema's. A phrase counts only straight after the sentence's subject, so a
negation, a hedge or a condition in front of it or within it gives no edge.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache

from memwarden.language.subjects import OTHER_WORDS, names_pet, parse_subject
from memwarden.language.words import word_set
from memwarden.ledger.graph.schema import PERSON, GraphSchema, RelationType
from memwarden.model.claims import Subject
from memwarden.model.graph import UNTYPED
from memwarden.rules.words import FUNCTION_WORDS

SPEAKER = Subject()

_CAPITAL = r"[A-ZÀ-ÖØ-ÞĀ-ſΑ-ΩА-Я]"
_CALENDAR = (
    r"(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)days?|January|February|March|July|September"
    r"|October|November|December|Christmas|Easter)\b"
)
TITLE = r"(?:Dr|Mr|Mrs|Ms|Prof)\.? "
_PROPER = rf"(?!{_CALENDAR}|I\b){_CAPITAL}(?:['’]{_CAPITAL})?[\w.+#&-]{{0,40}}[\w+#](?![\w+#])"
_PARTICLE = r"(?:d[aeio]|d[ao]s|del|de la|la|le|van|von|van de[nr]|al|bin) "
NAME = rf"(?:{TITLE})?{_PROPER}(?: (?:{_PARTICLE})?{_PROPER}){{0,3}}"
_NAMES = rf"{NAME}(?:(?:, {NAME}){{0,6}},? and {NAME})?"
_THING = rf"(?:St\.? )?{NAME}(?:(?:['’]s| of(?: the)?| &| upon) {NAME}){{0,2}}"
_BETWEEN_NAMES = re.compile(r",? and |, ")

_ROLE = r"(?P<role>(?:[a-zé-]+ ){0,2}?[a-zé-]+)"
_OWNER = rf"(?:(?P<pronoun>(?i:my|our|his|her))|(?P<owner>(?i:my|our) [a-zé-]+|{NAME})['’]s)"
_CALLED = r"(?:called|named) "
_BESIDE = re.compile(rf"\b{_OWNER} {_ROLE}(?P<comma>,)? (?:{_CALLED})?(?P<names>{_NAMES})")
_INTRODUCED = re.compile(
    rf"{_OWNER} {_ROLE}(?:(?P<bare> (?:is|are)(?: now)? )|(?: is| are) {_CALLED}"
    rf"|['’]s? names? (?:is|are) )(?P<names>{_NAMES})"
)
_NAMED_FIRST = re.compile(
    rf"(?P<names>{_NAMES})(?:,| is| are)(?: now| also)? {_OWNER} {_ROLE}"
    r"(?=[,.!;]|$| (?:at|and|from|in|now|since|too)\b)"
)
_HAD = re.compile(
    rf"(?: ha(?:s|ve)(?: got)?|['’]ve got|(?: just)? (?:got|adopted)) "
    rf"(?:an?|one|two|three|four|\d) (?:\d+-year-old )?{_ROLE}(?:[,:] |,? {_CALLED})"
    rf"(?P<names>{_NAMES})"
)
_MY = re.compile(r"(?:my|our) (?:[\w-]+,? ){0,3}")
_ENDS_OF_WORDS = re.compile(r"[\w+#]+")
_OPENING_CHARS = 60
_DESCRIBED = rf"(?:an?|the) (?:[a-z-]+ ){{1,3}}{_CALLED}"
_BEFORE_A_PERSON = re.compile(rf"{_DESCRIBED}|(?:my|our) (?:[a-z-]+ ){{1,2}}")
_BEFORE_A_THING = re.compile(rf"{_DESCRIBED}|(?:an?|the) ")
_PEOPLE = (re.compile(_NAMES), re.compile(NAME))
_THINGS = (re.compile(rf"{_THING}(?:, {_THING}){{0,6}},? and {_THING}"), re.compile(_THING))
_SPEAKER_FIRST = re.compile(
    rf"(?:(?:(?i:my) [a-z]+(?: {NAME})?|{NAME}) and )?(?i:I|We|(?:The )?user)\b"
)

_FILLER = (
    r"(?:,? who\b)?(?:\s+(?:is|am|are|has|have|been|now|also|still|currently|just|recently|both"
    r"|mostly|mainly|usually|always|actually|an?)\b|['’](?:s|m|re|ve)){0,5}"
)
_VERBS = {"is": r"(?:is|am|are|['’](?:s|m|re))", "has": r"(?:has|have|['’](?:s|ve))"}
_FORMER = r"(?:ex|former|old|late|previous|future|retired|aspiring)\b"
# As in "I work out at", or "I am a beginner at".
_NOT_IN_A_GAP = (
    rf"{_FORMER}|(?:and|but|not|no|who|that|when|if|because|out|beginner|novice|newbie|expert|pro"
    r"|best|worst|natural|regular|guest|visitor|fan|candidate)\b"
)
_GAP = rf"(?:(?!{_NOT_IN_A_GAP})[\w'’-]+ ){{1,5}}?"
_NEXT_WORD = re.compile(r"\w|['’]s\b| ([^\W\d][\w-]*)")
_NEXT_PHRASE = re.compile(r",? (?:and|but)\b")
_ENDS_THE_PLAIN_PART = re.compile(
    r"\b(?:not|never|no|might|may|could|would|will|if|when|that|who|which|used|to (?=[a-z]))\b"
    r"|n['’]t\b|['’](?:d|ll)\b"
)
_AFTER_A_NAME = FUNCTION_WORDS | word_set("""
    since every each last next today nowadays too near during full-time part-time remotely daily
    one two three four five together myself instead rather via without under
""")
_NATIONS_AND_FAITHS = word_set("""
    American Arab Argentinian Asian Australian Austrian Belgian Brazilian British Buddhist Canadian
    Catholic Chinese Colombian Czech Danish Dutch Egyptian English Filipino Finnish French German
    Greek Hindu Hungarian Indian Indonesian Iranian Irish Israeli Italian Jamaican Japanese Jewish
    Kenyan Korean Mexican Mormon Muslim Nigerian Norwegian Pakistani Polish Portuguese Protestant
    Romanian Russian Scottish Sikh Spanish Swedish Swiss Thai Turkish Ukrainian Vietnamese Welsh
""")
# A noun before one of these makes another role of it: a tennis partner, a product manager.
_EASILY_CHANGED = word_set("partner manager assistant wife husband")
_CHANGES_NOTHING = word_set("new current first second lovely dear amazing wonderful own direct")


@dataclass(frozen=True)
class Statement:
    source: Subject
    relation: str
    target: Subject


@dataclass(frozen=True)
class Hints:
    """What settles a doubtful wording, as between "I work with Fatima" and "with Figma"."""

    known: Collection[str] = ()
    """The names in the claim that the graph has."""
    people: Collection[str] = ()
    """Those of them that are people."""
    names_person: bool = False
    """The tagger's view of the name after "with" or "is"."""
    is_personal: bool = False
    """The tagger's view of the claim: one moves to Leeds, but also to Postgres."""

    def take_for_person(self, name: str) -> bool:
        return self.names_person or name in self.people or bool(re.match(TITLE, name))


class Sentence:
    def __init__(self, schema: GraphSchema, text: str, subject: Subject, hints: Hints) -> None:
        self._schema, self._text, self._subject, self._hints = schema, text, subject, hints
        self._nouns = schema.type_words

    def statements(self) -> Iterator[Statement]:
        """Those of roles come first, since a role tells which of several namesakes is meant."""
        subjects, start = self._opening()
        ties = [*self._introductions(start), *_BESIDE.finditer(self._text)]
        yield from filter(None, [role_statement(self._schema, self._subject)])
        for tie in ties:
            yield from self._of_roles(tie)
        if start is not None:
            yield from self._of_phrases(subjects, start)

    def _opening(self) -> tuple[list[Subject], int | None]:
        """Whom the sentence opens with, and where that ends."""
        text = self._text
        for tie in filter(None, (_BESIDE.match(text), _NAMED_FIRST.match(text))):
            if holders := self._holders(tie):
                return holders, tie.end() + text.startswith(",", tie.end())
        if speaker := _SPEAKER_FIRST.match(text):
            return [SPEAKER], speaker.end()
        if (several := re.match(_NAMES, text)) and " and " in several[0]:
            names = _BETWEEN_NAMES.split(several[0])
            is_person = self._subject.is_person
            return [Subject(name=name, is_person=is_person) for name in names], several.end()
        return [self._subject], self._after_subject()

    def _after_subject(self) -> int | None:
        """The subject may have words before it, and a noun after it: "the Heron project"."""
        subject = self._subject
        last = (subject.name or (subject.role or "").rpartition(" ")[2]).lower()
        spellings = [last, *(said for said, plain in OTHER_WORDS.items() if plain == last)]
        for end in _ENDS_OF_WORDS.finditer(self._text, 0, len(last) + _OPENING_CHARS):
            opening = self._text[: end.end()].lower()
            for word in (each for each in spellings if each and opening.endswith(each)):
                before = opening.removesuffix(word)
                noun = before.removeprefix("the ").strip()
                if _MY.fullmatch(before) if subject.role else not noun or noun in self._nouns:
                    after = _NEXT_WORD.match(self._text, end.end())
                    return after.end() if after and after[1] in self._nouns else end.end()
        return None

    def _introductions(self, start: int | None) -> Iterator[re.Match[str]]:
        text = self._text
        yield from filter(None, [_NAMED_FIRST.match(text), start and _HAD.match(text, start)])
        if (tie := _INTRODUCED.match(text)) and self._ends_a_name(tie.end()):
            # "My mother is Catholic", and "my phone is Android".
            is_named = names_pet(tie["role"]) or tie["role"] in ("employer", "bank")
            is_person = (
                self._hints.take_for_person(tie["names"])
                and tie["names"] not in _NATIONS_AND_FAITHS
            )
            if not tie["bare"] or is_named or is_person:
                yield tie

    def _of_roles(self, tie: re.Match[str]) -> Iterator[Statement]:
        if (owner := self._owner(tie)) and (holders := self._holders(tie)):
            yield from filter(None, [role_statement(self._schema, owner)])
            role = _singular(self._schema, tie["role"])
            for holder in holders:
                yield from filter(None, [_tie(self._schema, holder, role, owner)])

    def _owner(self, tie: re.Match[str]) -> Subject | None:
        parts = tie.groupdict()
        if owner := parts.get("owner"):
            is_pronoun = owner.lower() in {*FUNCTION_WORDS, "let"}
            return None if is_pronoun else parse_subject(owner, "", is_person=True)
        if (pronoun := (parts.get("pronoun") or "").lower()) in ("my", "our"):
            return SPEAKER
        if pronoun and (self._subject == SPEAKER or not tie.start()):
            return None
        return self._subject if self._subject.is_person else None

    def _holders(self, tie: re.Match[str]) -> list[Subject]:
        role = _singular(self._schema, tie["role"])
        said = role_statement(self._schema, holder := Subject(role=role))
        is_closed = not tie.groupdict().get("comma") or self._ends_a_name(tie.end())
        if said is None or not is_closed or not FUNCTION_WORDS.isdisjoint(role.split()):
            return []
        names = _BETWEEN_NAMES.split(tie["names"])
        # In "my sister Ana and Tom", Tom is someone else.
        names = names if role != tie["role"] else names[:1]
        own_role = parse_subject(f"my {role}", "", is_person=True).role
        is_person = may_be_person(self._schema, said, holder) and role not in self._nouns
        is_mine = self._owner(tie) == SPEAKER
        return [
            Subject(name=name, role=own_role if is_mine else None, is_person=is_person)
            for name in names
        ]

    def _of_phrases(self, subjects: list[Subject], start: int) -> Iterator[Statement]:
        """Where two phrases lead to one name, the one with more words of its own counts."""
        doubt = _ENDS_THE_PLAIN_PART.search(self._text, start + len(", who"))
        further = _NEXT_PHRASE.finditer(self._text, start, doubt.start() if doubt else 2**31)
        found: dict[Subject, tuple[str, bool]] = {}
        for at in (start, *(each.end() for each in further)):
            for phrase, name, forward in self._schema.phrases:
                relation = self._schema.relations[name]
                if _last_word(phrase) in self._text and (
                    verb := _pattern(phrase).match(self._text, at)
                ):
                    types = relation.targets if forward else relation.sources
                    for other in self._named_at(verb.end(), types or []):
                        if self._is_sure(relation, phrase, other):
                            found.setdefault(other, (name, forward))
        for other, (name, forward) in found.items():
            for subject in subjects:
                yield (
                    Statement(subject, name, other) if forward else Statement(other, name, subject)
                )

    def _named_at(self, start: int, types: list[str]) -> list[Subject]:
        """The names there, each whole. In "the Heron roadmap", Heron only describes something."""
        is_person, text = types == [PERSON], self._text
        lead = (_BEFORE_A_PERSON if is_person else _BEFORE_A_THING).match(text, start)
        start = lead.end() if lead else start
        noun = text[start:].partition(" ")[0]
        if not is_person and noun in self._nouns and text[start + len(noun) + 1 :][:1].isupper():
            start += len(noun) + 1
        matches = (each.match(text, start) for each in (_PEOPLE if is_person else _THINGS))
        found = [match[0] for match in matches if match]
        found += [name for name in self._hints.known if text.startswith(name, start)]
        whole = max((n for n in found if self._ends_a_name(start + len(n))), key=len, default="")
        if not whole or (is_person and whole.isupper()):
            return []
        # Few have two employers, and many employers have two names.
        names = [whole] if types == ["Organization"] else _BETWEEN_NAMES.split(whole)
        return [Subject(name=short_name(self._schema, n), is_person=is_person) for n in names]

    def _ends_a_name(self, end: int) -> bool:
        after = _NEXT_WORD.match(self._text, end)
        if after is None:
            return True
        word = after[1] or ""
        return word in _AFTER_A_NAME or word in self._nouns or word.istitle()

    def _is_sure(self, relation: RelationType, phrase: str, other: Subject) -> bool:
        if phrase not in relation.doubtful_phrases:
            return True
        if other.is_person:
            return self._hints.take_for_person(other.name or "")
        if relation.targets in (None, [UNTYPED]):
            return self._hints.is_personal
        words = (other.name or "").lower().split()
        return any(self._nouns.get(word) in (relation.targets or ()) for word in words)


def role_statement(schema: GraphSchema, subject: Subject) -> Statement | None:
    """How the holder of a role stands to the speaker."""
    role = _singular(schema, subject.role or "")
    return _tie(schema, subject, role, SPEAKER) if role else None


def tie_of(schema: GraphSchema, role: str) -> str | None:
    """What one person's roles share, as "girlfriend" and "ex-wife" do. None if it is unknown."""
    noun = re.split(r"[ -]", role)[-1]
    if (said := role_statement(schema, Subject(role=noun))) is None:
        return None
    # Nobody is both an aunt and a cousin, though the graph has one relation for them.
    return noun if said.relation == "relative_of" else f"{said.relation} {said.source == SPEAKER}"


def may_be_person(schema: GraphSchema, statement: Statement, end: Subject) -> bool:
    relation = schema.relations[statement.relation]
    return PERSON in (
        (relation.sources if statement.source == end else relation.targets) or [PERSON]
    )


def introduces_several(text: str) -> bool:
    tie = _INTRODUCED.match(text)
    return tie is not None and tie["pronoun"] is not None and " and " in tie["names"]


def short_name(schema: GraphSchema, name: str) -> str:
    """Project Heron is Heron, but Bank Leumi is not Leumi."""
    words, nouns = name.split(), schema.type_words
    if len(words) < 2:
        return name
    is_part = words[0].istitle() and nouns.get(words[0].lower()) == "Organization"
    if words[0].lower() in nouns and words[1][0].isupper() and not is_part:
        return " ".join(words[1:])
    return " ".join(words[:-1]) if words[-1] in nouns and words[-2][0].isupper() else name


def _tie(schema: GraphSchema, holder: Subject, role: str, owner: Subject) -> Statement | None:
    *before, noun = role.split()
    if re.search(rf"\b{_FORMER}", role):
        return None
    is_changed = noun in _EASILY_CHANGED and not _CHANGES_NOTHING.issuperset(before)
    for words in [" ".join([*before[-1:], noun]), *[noun] * (not is_changed)]:
        for name, relation in schema.relations.items():
            if words in relation.roles:
                return Statement(holder, name, owner)
            if words in relation.inverse_roles:
                return Statement(owner, name, holder)
    return None


def _singular(schema: GraphSchema, role: str) -> str:
    one = re.sub(r"^(?:two|three|four) |(?<=child)ren$|(?<!s)s$", "", role)
    return one if one.strip() and _tie(schema, SPEAKER, one, SPEAKER) else role


def _last_word(phrase: str) -> str:
    return phrase.rpartition(" ")[2]


@lru_cache(maxsize=512)
def _pattern(phrase: str) -> re.Pattern[str]:
    verb, *rest = phrase.split()
    first = _VERBS.get(verb) or rf"{re.escape(verb)}(?:e?s)?"
    words = (_GAP if w == "*" else "an? " if w == "a" else f"(?i:{re.escape(w)}) " for w in rest)
    return re.compile(rf",?{_FILLER}\s*{first} {''.join(words)}")
