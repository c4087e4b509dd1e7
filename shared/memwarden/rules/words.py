"""The words of a claim that carry its content."""

import re
import unicodedata

from memwarden.model.ids import digest

WORD = re.compile(r"\w(?:[\w'’./:+#-]*[\w+#])?")
_FUNCTION_WORDS = """
    a about after again all also always am an and any are as at be because been before being but by
    can could did do does doing don't for from get gets got had has have having he he's her here
    him his how i i'd i'll i'm i've if im in into is it it's its ive just me more most much my
    never no not now of off on once only or other our out over really she she's should so some
    still such than that that's the their them then there these they they're this those through to
    too under until up us very was we we're we've were what when where which while who why will
    with would you your
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())
_POINTS_BACK = re.compile(
    r"^(?:this|that|these|those)\b(?! (?:morning|afternoon|evening|week|month|year|summer|winter"
    r"|spring|autumn|fall|days|\w+day|repo|project|codebase))"
    r"|\b(?:s?hes?|him|his|her|its?|they|them|their)\b|\b(?:this|that|these|those|there)\W*$",
    re.IGNORECASE,
)
_NAMES_SOMETHING = re.compile(r"\b(?i:an?|the|my|our)\b|\b(?!I\b|We\b)[A-Z]|\d")
_ROOM_FOR_A_NOUN = 4


def stands_alone(text: str) -> bool:
    """False if a pronoun comes before anything that it could stand for."""
    if not (pronoun := _POINTS_BACK.search(text)):
        return True
    before = text[: pronoun.start()]
    return len(before.split()) >= _ROOM_FOR_A_NOUN or bool(_NAMES_SOMETHING.search(before))


def words(text: str) -> list[str]:
    """Identifiers, paths and versions stay whole."""
    return [word.replace("’", "'") for word in WORD.findall(text)]


def content_words(text: str) -> list[str]:
    return [word for word in words(text) if word.casefold() not in FUNCTION_WORDS]


def stems(text: str) -> set[str]:
    """Its content words, with case, a plural and a possessive taken off."""
    folded = (word.casefold().removesuffix("'s") for word in content_words(text))
    return {word.removesuffix("s") or word for word in folded if word not in FUNCTION_WORDS}


def quote_pattern(quote: str) -> re.Pattern[str]:
    """Finds a model's quote of someone, in which case, spacing and apostrophes may have changed."""
    escaped = (re.sub("['’]", "['’]", re.escape(word)) for word in quote.split())
    return re.compile(r"\s+".join(escaped), re.IGNORECASE)


def case_differs(one: str, other: str) -> bool:
    """Whether a name in code or a unit is written two ways, as "Config.yml" or "10 Mb" can be."""
    ours, theirs = (_case_kept(text) for text in (one, other))
    shouted = one.isupper() or other.isupper()
    return not shouted and any(ours[key] != theirs[key] for key in ours.keys() & theirs.keys())


def _case_kept(text: str) -> dict[str, set[str]]:
    """Each word's spellings. An ordinary word loses the capital that it may owe to its place."""
    spellings: dict[str, set[str]] = {}
    for found in WORD.finditer(text):
        word, before = found[0], text[max(found.start() - 2, 0) : found.start()]
        is_unit = len(word) <= 4 and before.strip().isdigit()
        is_code = before.endswith(("`", "-", "$", ".", "/")) or re.search(r"[\d_./]", word)
        spelt = word if is_unit or is_code else word[0].lower() + word[1:]
        spellings.setdefault(word.casefold(), set()).add(spelt)
    return spellings


def hash_text(text: str) -> str:
    """A hash that ignores case, spacing and a closing full stop, and nothing else."""
    plain = " ".join(unicodedata.normalize("NFC", text).casefold().split())
    return digest(plain.rstrip(".!。！ "))[:16]
