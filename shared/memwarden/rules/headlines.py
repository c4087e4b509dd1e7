"""A claim's title and keywords, from its own words. The word lists are English."""

import re

from memwarden.model.proposal import MAX_TITLE_CHARS
from memwarden.rules.words import FUNCTION_WORDS, WORD

MAX_KEYWORDS = 8

_FILLER_WORDS = """
    above according across actually against ago almost along already although among another anymore
    anyone anything around away back behind below best better between both can't cannot currently
    didn't doesn't during each either else enough even ever every everyone everything except few
    good haven't hasn't however instead isn't aren't last least less let's little lot lots many may
    maybe might mine must myself near neither next nor nothing often one ones own per perhaps please
    quite rather same several shall since someone something sometimes soon thing things though till
    today together tomorrow tonight towards unless upon via wasn't way we'd we'll well whenever
    whereas whether whose within without won't yes yesterday yet
"""
_LIGHT_VERBS = """
    add agree allow ask avoid became become begin began believe bought bring brought buy call came
    choose chose come decide drank enjoy expect fail feel felt find found gave give go goes going
    gone happen hate hope keep kept knew know known like live look love made make mean move need
    pick prefer put ran remember require return run said saw say see seem send sent set start stay
    stop switch take taken tell think thought told took tried try turn use want went work write
    wrote
"""
_FILLER = FUNCTION_WORDS | frozenset(_FILLER_WORDS.split())
_VERBS = frozenset(_LIGHT_VERBS.split())
_BEFORE_A_VERB = re.compile(r"i|we|you|he|she|they|will|would|should|must|can|\w+n't|\w+'(?:ll|d)")
_BEFORE_A_NOUN = frozenset(["a", "an", "the", "my", "our", "his", "her", "their", "at", "for"])
_CODE = re.compile(r"[_./:+#]|\d\w*[^\W\d]|[^\W\d]\d|.[A-Z]")
_NUMBER = re.compile(
    r"[\d.,:/-]+(?:st|nd|rd|th|am|pm|k)?|two|three|four|five|six|seven|eight|nine|ten"
)

_ASIDE = re.compile(r"\s+\([^()]*\)")
_SECOND_CLAUSE = re.compile(
    r"(?:[;!?]|\.(?= [A-Z]\w+ \w)(?<!\b\w\w\.)| [-–—]|,(?= (?:and|but|so|as|who|since|when)\b)"
    r"|,?(?= (?:because|unless|although|though|whereas|which|so that|even if)\b)) "
)
_HEDGES = re.compile(r"\b(?:really|actually|basically|honestly|just|currently|very) (?=\w)")
_ARTICLES = re.compile(r"\b(?:[Tt]he|an?|^An?|[Mm]y|[Oo]ur) (?=[\w`])")
_LEAD = re.compile(
    r"(?:I(?:'m| am)|We(?:'re| are)|(?:I|We)(?:'ve| have)(?= \w+(?:ed|en)\b)|We(?= \w)(?! do\b)) "
)
_OWN_VERB = re.compile(r"I ((?:always|never|usually|often|still|also|only|no longer|\w+ly) )?(\S+)")
_THIRD_PERSON = {"have": "has", "don't": "doesn't", "haven't": "hasn't", "do": "does", "go": "goes"}
_PRESENT = re.compile(
    "believe|bike|build|cook|cycle|dislike|drink|drive|eat|enjoy|feel|hate|keep|know|like|live|love"
    "|manage|need|own|pay|plan|play|prefer|rent|run|sleep|speak|swim|take|think|use|volunteer|walk"
    "|want|wear|work|write"
)


def title_of(text: str) -> str:
    """A headline: the main clause, without its articles and its "I". Negation stays."""
    line = _ASIDE.sub("", " ".join(text.split()).replace("’", "'"))
    clause = next(
        (m for m in _SECOND_CLAUSE.finditer(line) if line[: m.start()].count(" ") > 1), None
    )
    line = (line[: clause.start()] if clause else line).rstrip(".!。")
    short = _ARTICLES.sub("", _without_speaker(_HEDGES.sub("", line)))
    if short and short != line:
        first = short.split()[0]
        line = short if _CODE.search(first) else short[0].upper() + short[1:]
    if len(line) <= MAX_TITLE_CHARS:
        return line or text.strip()[:MAX_TITLE_CHARS]
    return line[: MAX_TITLE_CHARS - 1].rsplit(" ", 1)[0].rstrip(",;:") + "…"


def keywords_of(text: str) -> list[str]:
    """Identifiers, then names, then other nouns: what a search will be for."""
    ranked: dict[str, tuple[int, str]] = {}
    before = ""
    for found in WORD.finditer(text):
        word = found[0].replace("’", "'")
        begins = not text[max(found.start() - 2, 0) : found.start()].strip(".!? \n")
        term = word.removesuffix("'s")[:60]
        if word.casefold() not in _FILLER and (rank := _rank(term, before, begins)) is not None:
            ranked.setdefault(term.casefold(), (rank, term))
        before = word.casefold()
    return [term for _, term in sorted(ranked.values(), key=lambda each: each[0])][:MAX_KEYWORDS]


def _rank(term: str, before: str, begins_a_sentence: bool) -> int | None:
    plain = term.casefold()
    if _NUMBER.fullmatch(plain):
        # A port, a year or a version can be searched for, and a count or an hour cannot.
        return 2 if re.fullmatch(r"\d{4,5}|\d+(?:\.\d+){2,}", plain) else None
    if _CODE.search(term):
        return 0
    if term[0].isupper() and not begins_a_sentence:
        return 1
    if (len(term) < 2 and term.isascii()) or re.fullmatch(
        r"\w+(?:al|ent|ab|ful|ous|te|st)ly", plain
    ):
        return None
    if before in _BEFORE_A_NOUN:
        return 2
    if not _VERBS.isdisjoint(_bases(plain)):
        return None
    return 3 if _BEFORE_A_VERB.fullmatch(before) or plain.endswith("ed") else 2


def _bases(word: str) -> set[str]:
    stem = re.sub("(?:ed|ing)$", "", word)
    inflected = {stem, f"{stem}e", re.sub(r"(\w)\1$", r"\1", stem)} if stem != word else set()
    return {word, word.removesuffix("s"), *inflected}


def _without_speaker(line: str) -> str:
    """Where the verb can stand alone: "Lives in Porto", "Moved to Leeds"."""
    if lead := _LEAD.match(line):
        return line[lead.end() :]
    if not (own := _OWN_VERB.match(line)):
        return line
    verb = own[2]
    said = f"{verb}s" if _PRESENT.fullmatch(verb) else _THIRD_PERSON.get(verb)
    is_past = re.fullmatch("[a-z]+ed|was|had|went|bought|got|met|left|quit|can|can't|cannot", verb)
    if not (said or is_past):
        return line
    return f"{own[1] or ''}{said or verb}{line[own.end() :]}"
