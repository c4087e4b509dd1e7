"""The words of a claim that carry its content."""

import re
import unicodedata

from memwarden.model.ids import digest

_WORD = re.compile(r"\w(?:[\w'’./:+#-]*[\w+#])?")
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


def words(text: str) -> list[str]:
    """Identifiers, paths and versions stay whole."""
    return [word.replace("’", "'") for word in _WORD.findall(text)]


def content_words(text: str) -> list[str]:
    return [word for word in words(text) if word.casefold() not in FUNCTION_WORDS]


def hash_text(text: str) -> str:
    """A hash that ignores case, spacing and a closing full stop, and nothing else."""
    plain = " ".join(unicodedata.normalize("NFC", text).casefold().split())
    return digest(plain.rstrip(".!。！ "))[:16]
