"""Names and roles: what a noun phrase says about whom a claim concerns."""

import re

from memwarden.language.words import word_set
from memwarden.model.claims import Subject

FEMALE_ROLES = word_set("""
    wife girlfriend fiancée fiancee missus mother mum mom mama stepmum stepmom stepmother sister
    sis stepsister daughter stepdaughter aunt auntie niece grandmother grandma gran granny nan
    nana granddaughter goddaughter godmother landlady woman girl lady
""")
MALE_ROLES = word_set("""
    husband hubby boyfriend fiancé fiance father dad papa stepdad stepfather brother bro
    stepbrother son stepson uncle nephew grandfather grandpa grandad granddad grandson godson
    godfather man boy guy
""")
_OTHER_ROLES = word_set("""
    partner spouse ex parent grandparent sibling twin cousin child children kid baby toddler
    teenager eldest oldest youngest friend bestie buddy mate roommate roomie flatmate housemate
    neighbour neighbor colleague coworker teammate classmate cofounder boss manager lead intern
    assistant mentor coach trainer teacher tutor professor supervisor student landlord tenant
    client doctor gp dentist therapist vet nurse physio lawyer accountant plumber
""")
_PERSON_ROLES = FEMALE_ROLES | MALE_ROLES | _OTHER_ROLES
_PETS = word_set("dog puppy pup cat kitten horse pony rabbit parrot hamster")
OTHER_WORDS = {
    "mum": "mother", "mom": "mother", "mama": "mother", "dad": "father", "papa": "father",
    "sis": "sister", "bro": "brother", "hubby": "husband", "auntie": "aunt",
    "grandma": "grandmother", "gran": "grandmother", "granny": "grandmother", "nan": "grandmother",
    "grandpa": "grandfather", "grandad": "grandfather", "coworker": "colleague",
    "neighbor": "neighbour",
}  # fmt: skip

_SPEAKER = re.compile(
    r"(?:i|im|ive|id|ill|me|my|mine|we|weve|were|us|our|ours|(?:the )?user)$"
    r"|(?:yo|nosotr[oa]s|ich|wir|mir|je?|on|nous|moi|eu|nós|a gente|io|noi|я|мы|мне|у меня|у нас"
    r"|(?:我[们們]?|私|僕|俺|うち)[はがも]?|(?:나|저|우리|저희)[는도]?|[내제]가?)$|j['’]"
    r"|.*\b(?:and|n) (?:i|me)$|(?:i|me) (?:and|n) ",
    re.IGNORECASE,
)
_OWNED = re.compile(
    r"(?:(?:both )?(?:my|our|(?:the )?user['’]s) "
    r"|(?:(?:a|[oa]s?|il|la) )?(?:mis?|nuestr[oa]s?|meine?[mnr]?|unsere?[mnr]?|mon|ma|mes|notre|nos"
    r"|meus?|minhas?|noss[oa]s?|mi[oae]|nostr[oa]|мо[йяеёи]|моего|мою|наш[аеи]?|[내제]|우리|저희) "
    r"|我[们們]?的?|(?:私|僕|うち)の)(.+)",
    re.IGNORECASE,
)
_DETERMINER = re.compile(
    r"(?:the|an?|this|that|these|those|all|every|each|el|las?|los|der|die|das|les?|os?|il) ",
    re.IGNORECASE,
)
_CLITIC = re.compile(r"['’](?:s|m|re|ve|ll|d)$", re.IGNORECASE)
_PRONOUN = re.compile(
    r"(?:s?hes?|it|its|they|theyre|who|which|that|this|these|those"
    r"|él|ella|er|sie|il|elle|el[ea]|lui|lei|он[аи]?|[他她它]们?|彼女?|그녀?)$",
    re.IGNORECASE,
)
_POSSESSIVE = re.compile(r"(?:his|her|its|their)\b", re.IGNORECASE)
_NAME = r"(?P<name>[^\W\d_a-z][\w-]+(?: [^\W\d_a-z][\w-]+)?)"
_INTRODUCTIONS = (
    re.compile(rf"{_NAME} is (?:my|our) (?P<role>[\w-]+(?: [\w-]+)?)"),
    re.compile(rf"(?i:my|our) (?P<role>[\w -]+?)(?: is (?:called|named)|['’]s name is) {_NAME}"),
)


def without_clitic(phrase: str) -> str:
    return _CLITIC.sub("", phrase)


def is_speaker(phrase: str) -> bool:
    return bool(_SPEAKER.match(phrase))


def refers_back(phrase: str) -> bool:
    return bool(_PRONOUN.match(phrase) or _POSSESSIVE.match(phrase))


def role_in(word: str) -> str | None:
    """The person's role that a word such as "half-sisters" is built on."""
    parts = without_clitic(word.lower()).replace("co-", "co").split("-")
    stems = (stem for part in parts for stem in (part, part.removesuffix("s")))
    return next((stem for stem in stems if stem in _PERSON_ROLES), None)


def names_pet(phrase: str) -> bool:
    return not _PETS.isdisjoint(phrase.lower().split())


def parse_subject(phrase: str | None, claim: str, *, is_person: bool) -> Subject:
    """Split a subject into a name and a role. `is_person` is the tagger's view of the phrase."""
    for pattern in _INTRODUCTIONS:
        if match := pattern.fullmatch(claim):
            role = _plain_role(match["role"].split())
            return Subject(name=match["name"], role=role, is_person=_is_person_role(role))
    if not phrase or is_speaker(phrase):
        return Subject()
    if refers_back(phrase):
        return Subject(role="someone else" if is_person else "something", is_person=is_person)
    owned = _OWNED.fullmatch(phrase)
    owner, *possessed = re.split(r"['’]s ", owned[1] if owned else phrase, maxsplit=1)
    words = [word for word in re.split(r"[\s,]+", owner) if word] or [phrase]
    if owned or (role_in(words[0]) and is_person):
        return _by_role(words)
    if determiner := _DETERMINER.match(owner):
        return Subject(name=owner[determiner.end() :], is_person=is_person and not possessed)
    return Subject(name=owner, is_person=is_person or bool(possessed and owner.istitle()))


def _by_role(words: list[str]) -> Subject:
    """What follows a word for a person or a pet is their name, if it can be one."""
    kinds = [at for at, word in enumerate(words) if role_in(word) or word.lower() in _PETS]
    rest = words[kinds[-1] + 1 :] if kinds else []
    if rest and (all(word[0].isupper() for word in rest) or len(rest) == 1):
        role = _plain_role(words[: -len(rest)])
        if rest[0][0].isupper() or _is_person_role(role):
            name = " ".join(word[0].upper() + word[1:] for word in rest)
            return Subject(name=name, role=role, is_person=_is_person_role(role))
    role = _plain_role(words)
    return Subject(role=role, is_person=_is_person_role(role))


def _plain_role(words: list[str]) -> str:
    return " ".join(OTHER_WORDS.get(word.lower(), word.lower()) for word in words)


def _is_person_role(role: str) -> bool:
    return role_in(role.rpartition(" ")[2]) is not None
