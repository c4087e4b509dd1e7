"""How people take back what they said: "X, not Y", "scrap Y", "that wasn't true"."""

import re

from memwarden.rules.words import content_words, stands_alone, stems

_VALUE = r"(?P<value>[^\s,;(]+(?: (?!(?:and|but|so|it['’]?s|we|i)\b)[^\s,;(]+){0,3})"
_DENIALS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?<!\bam)(?<!\bis)(?<!\bare)(?<!\bdo)(?<!['’][sm])(?<!['’]re)(?<!\bbut) not {_VALUE}",
        rf"(?:\bnot|isn['’]?t) {_VALUE}(?=[,;] | any ?more| after all)",
        rf"\b(?:instead of|rather than|no more|no longer|got rid of|done with) {_VALUE}",
        rf"(?:^|[,;] |\b(?:ok|so|nah|no) )(?:scrap|scratch|forget|ditch|bin) {_VALUE}(?=[,;])",
        rf"(?:\b(?:we|i)(?:['’]?(?:re|m)| are| am| moved|['’]ve (?:moved|gone))) off {_VALUE}",
        rf"\b(?:moved|switch\w+|migrat\w+|chang\w+) from {_VALUE}(?= to )",
    )
]
_AFTERTHOUGHT = re.compile(
    r"\b(?:wait|actually|sorry|oops|whoops|correction|typo|meant|mistake|my bad|turns out|hang on"
    r"|scra(?:p|tch) that|change of plans?|changed my mind|second thoughts?|make (?:that|it))\b",
    re.IGNORECASE,
)
ASIDES = stems("""
    oh ah er hm hmm ugh argh oops whoops lol btw ok nah wait hang sorry actually correction typo
    meant mistake turns
""")
_CHANGE = re.compile(r"\b(?:now|instead|any ?more|after all|these days)\b", re.IGNORECASE)
_POINTS_AT_A_VALUE = re.compile(
    r"(?:that|make|i meant)\b|(?:the )?(?!i\b|im\b|we\b)\S+ not \S", re.IGNORECASE
)

_SAID = (
    r"(?:what(?:ever)?|everything|anything|the \w+) i (?:\w+ )?(?:said|told you|wrote|mentioned)"
)
_UNTRUE = (
    r"(?:wasn['’]?t|was not|was never) (?:\w+ly )?(?:true|real)"
    r"|was (?:just )?(?:a lie|a joke|made up|untrue|false)"
)
_DROP = r"(?:forget|ignore|disregard|take back)"
_TOPIC = r"(?P<topic>[^\s,;.!?]+(?: (?!(?:and|but|so)\b)[^\s,;.!?]+){0,4}?)"
_LEAD_IN = r"(?:(?:oh|ok|so|and|btw|actually|sorry|please|just|you can|by the way),? ){0,3}"
_EXCUSE = r"(?:,? (?:i made (?:it|that) up|i lied|i was (?:joking|kidding)|sorry|please|btw))*"
_RETRACTIONS = [
    re.compile(rf"{_LEAD_IN}(?:{pattern}){_EXCUSE}(?=[,;.!]| and | but | so |$)", re.IGNORECASE)
    for pattern in (
        rf"{_DROP} {_SAID}(?: \w+)? about {_TOPIC}",
        rf"\b{_SAID}(?: \w+)? about {_TOPIC} (?:{_UNTRUE}|is(?:n['’]?t| not) true|was wrong)",
        rf"\bthe (?:thing|bit|part|stuff|story) about {_TOPIC} (?:{_UNTRUE}|isn['’]?t true)",
        rf"\bthe {_TOPIC} (?:thing|bit|part|stuff|story) (?:{_UNTRUE}|isn['’]?t true)",
        rf"\bi (?:lied|was (?:only |just )?(?:joking|kidding|lying)) about {_TOPIC}",
        rf"\bi made up {_TOPIC}(?<= thing)",
        rf"(?:that (?:{_UNTRUE})|i (?:made that up|take that back))(?P<topic>)\b",
    )
]


def denied(text: str) -> set[str]:
    """The stems of the value that a correction takes back, as "8th" in "the 9th, not the 8th"."""
    found = (match["value"] for pattern in _DENIALS if (match := pattern.search(text)))
    return next(filter(None, (stems(_CHANGE.split(value)[0]) - ASIDES for value in found)), set())


def corrects(text: str, earlier: str) -> bool:
    """Whether the text denies a value that the earlier one gives."""
    value = denied(text)
    return bool(value) and value <= stems(earlier) - denied(earlier)


def tells_of_change(text: str) -> bool:
    return bool(_CHANGE.search(text))


def is_afterthought(sentence: str) -> bool:
    """Whether the speaker signals a slip or a change of mind."""
    return bool(_AFTERTHOUGHT.search(sentence))


def is_bare(text: str) -> bool:
    """A correction that gives values, and not what they are the values of."""
    opening = bool(_POINTS_AT_A_VALUE.match(text)) and len(content_words(text)) <= 4
    return bool(denied(text)) and (opening or not stands_alone(text))


def retracted(text: str) -> set[str] | None:
    """If the text only takes something back, the stems that say what. None of them: the last."""
    match = retraction_in(text)
    if match is None or re.search(r"[\w?]", text[match.end() :]):
        return None
    return stems(match["topic"]) - {"thing", "earlier", "please", "yesterday"}


def retraction_in(sentence: str) -> re.Match[str] | None:
    """The opening clause, if it takes something back. What follows may be a claim of its own."""
    return next(filter(None, (pattern.match(sentence) for pattern in _RETRACTIONS)), None)
