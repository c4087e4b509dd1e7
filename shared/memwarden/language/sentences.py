"""Finds sentences, and the stretches of a turn that are not the speaker's prose."""

import re
from collections.abc import Iterator

from memwarden.language.words import word_set
from memwarden.model.base import MAX_CLAIM_CHARS, Span

# Some of these can also end a sentence. Two sentences read as one lose nothing; half of one does.
_ABBREVIATIONS = word_set("""
    mr mrs ms mx dr prof rev sgt capt lt col gov sen jr sr vs etc approx incl excl esp est cf ca
    inc ltd corp bros dept univ assn ave blvd rd ln st mt ft apt ste nr tel ext fig vol pp ver
    jan feb apr jun jul aug sep sept oct nov dec tue tues thu thur thurs fri appt govt misc avg
    tbsp tsp oz lb lbs hr hrs yr yrs wk wks bzw ggf inkl usw sra srta dra avda mme mlle ул др руб
    evtl vgl sog bspw str hr ud uds aprox pág dña sres av ing lic sig dott avv ecc env тыс млн кв
    гг напр проф см стр им
""")
_STOP = re.compile(
    r"""(?<![.!?…؟।])[.!?…؟।]++["'”’)\]]*+(?=\s|$)|[。！？]++[」』”）]*+|[!?]++(?=[ぁ-ヿ\u3400-\u9fff])|\n"""
)
_LAST_WORD = re.compile(r"(?<![\w'’.-])[\w.]+\Z")
_INITIALS = re.compile(r"(?:[^\W\d_]\.)+[^\W\d_]|[A-Z][a-z]?\.[A-Z][a-z]{0,3}|[A-ZА-Яа-я]")
_LIST_NUMBER = re.compile(r"(?:\A|\n)[ \t]*\d{1,3}\Z")
_GERMAN_MONTH = re.compile(
    r" (?:Januar|Februar|März|April|Mai|Ju[nl]i|August|Oktober|\w{3,5}ember)\b"
)
_OPENS_QUESTION = re.compile(
    r"(?:wh(?:at|o|ere|en|ich|y|ose)s?|how|(?:do|did|are|were|have|can|would) (?:you|u)|tell me)\b",
    re.IGNORECASE,
)
_LEADING_MARKS = re.compile(r"(?:[\s,;:!?–—•]|[-*.]+\s)+")
# The minus of a grade or a blood group, and accents that are stored after their letter.
_PART_OF_WORD = re.compile(r"(?:(?<=\b[A-Z])|(?<=\bAB)|(?<=\bRh))[-–](?![\w–-])|[\u0300-\u036f]+")
_DRAWN_OUT = re.compile(r"([^\w\s])\1{3,}")
# A bare "WARNING: …" is left alone, because people write that too.
_LEVEL = r"(?:ERR(?:OR)?|WARN(?:ING)?|FATAL|DEBUG|INFO)"
_LOG_LINE = (
    rf"^(?:(?:[\d\[]\S{{7,32}} ){{1,2}}\[?{_LEVEL}\b|\[{_LEVEL}\]|[a-z]+ {_LEVEL}!)[^\n]*\n?"
)
_MACHINE_TEXT = {
    "code": re.compile(
        rf"^[ \t]*(```|~~~).*?(?:\1|\Z)|```.*?```|{_LOG_LINE}", re.MULTILINE | re.DOTALL
    ),
    "quoted": re.compile(r"(?:^[ \t]*>.*\n?)+", re.MULTILINE),
}


def sentence_spans(text: str) -> list[Span]:
    """Each sentence without the space around it. None is longer than a claim may be."""
    ends = [stop.end() for stop in _STOP.finditer(text) if _ends_sentence(text, stop)]
    pieces = zip([0, *ends], [*ends, len(text)], strict=True)
    return [span for start, end in pieces for span in cut_to_size(text, (start, end))]


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    if stop[0] != ".":
        return True
    before = max(stop.start() - 12, 0), stop.start()
    if _LIST_NUMBER.search(text, *before):
        return False
    word = last[0] if (last := _LAST_WORD.search(text, *before)) else ""
    if word.isdigit() and len(word) < 3 and _GERMAN_MONTH.match(text, stop.end()):
        return False
    if word.lower() in ("no", "max", "min"):
        return not text[stop.end() + 1 : stop.end() + 2].isdigit()
    return not (word.lower() in _ABBREVIATIONS or _INITIALS.fullmatch(word))


def cut_to_size(text: str, span: Span) -> Iterator[Span]:
    start, end = stripped(text, span)
    while end - start > MAX_CLAIM_CHARS:
        space = text.rfind(" ", start + 1, start + MAX_CLAIM_CHARS)
        cut = space if space > 0 else start + MAX_CLAIM_CHARS
        yield stripped(text, (start, cut))
        start, end = stripped(text, (cut, end))
    if start < end:
        yield start, end


def stripped(text: str, span: Span) -> Span:
    piece = text[span[0] : span[1]]
    start = span[1] - len(piece.lstrip())
    return start, start + len(piece.strip())


def last_question(text: str) -> str | None:
    """The last thing that a turn asks, which is what a short reply answers."""
    sentences = [text[start:end] for start, end in sentence_spans(text)]
    asked = [sentence for sentence in sentences if sentence.rstrip("!\"'”’)").endswith(("?", "？"))]
    if asked:
        return asked[-1]
    if sentences and _OPENS_QUESTION.match(sentences[-1]) and not sentences[-1].endswith("!"):
        return sentences[-1]
    return None


def blank_machine_text(text: str) -> tuple[str, list[str]]:
    """Turn code fences and block quotes into line breaks of the same length, and say what went."""
    reasons: list[str] = []
    for reason, pattern in _MACHINE_TEXT.items():
        text, count = pattern.subn(lambda match: "\n" * len(match[0]), text)
        reasons += [reason] * count
    # A row of dots or dashes would cost the models a token each.
    return _DRAWN_OUT.sub(lambda run: (run[1] * 3).ljust(len(run[0])), text), reasons


def trimmed(text: str, span: Span) -> Span:
    """A span less the punctuation and list marks at its edges, and with its last word whole."""
    piece = text[span[0] : span[1]]
    lead = _LEADING_MARKS.match(piece)
    start = span[0] + (lead.end() if lead else 0)
    end = span[0] + len(piece.rstrip(" \t\r\n.,;:!?…-–—。，、；：！？\xa0"))
    tail = _PART_OF_WORD.match(text, end)
    return start, max(start, tail.end() if tail else end)
