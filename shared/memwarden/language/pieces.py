"""From the tagger's spans in one sentence to pieces that can each become a claim."""

import re
from dataclasses import dataclass

from memwarden.language.labels import Being
from memwarden.language.sentences import trimmed
from memwarden.language.tagger import Tags
from memwarden.language.words import ATTRIBUTION, HEDGE, NEGATION, OPENS_QUESTION
from memwarden.model.base import Span
from memwarden.model.claims import ClaimKind
from memwarden.rules.corrections import denied

# What opens with these, or follows them, depends on the clause before and means nothing alone.
_DEPENDENT = re.compile(
    r"(?:when|after|before|while|until|if|unless|especially|mostly|mainly|including|like|such as"
    r"|which|that|with|without|for|to|than|or|about|along|\w+ (?:days|hours|times) (?:a|per))\b",
    re.IGNORECASE,
)
_JOINED_BY = re.compile(r"[\s,;:–—-]*(?:(?:and|but|so|n|yet|then|who)\b[\s,]*)*", re.IGNORECASE)
_ACCORDING = re.compile(r"\b(?:according to [^,]+|apparently|from what I \w+),\s*$", re.IGNORECASE)
_ORDERS = (ClaimKind.INSTRUCTION, ClaimKind.CONVENTION)
_RULES = (*_ORDERS, ClaimKind.PATTERN, ClaimKind.PREFERENCE, ClaimKind.DECISION)
_SCOPE = (
    r"(?:only|just for|for|in|inside|within|on|at|under|during|outside|except|before|after|until"
    r"|when|whenever|while|if|unless|as long as)\b"
    r"(?! (?:context|reference|the record|your info|example|instance|general|fact|short|future"
    r"|the future|case it|it (?:helps|matters)|that (?:helps|matters)))"
)
_OPENS_SCOPE = re.compile(_SCOPE, re.IGNORECASE)
_SCOPE_BEFORE = re.compile(
    rf"(?:^\W*|[,;:] |\b(?:and|but|so|also|that|btw|fyi) )"
    rf"(?P<scope>{_SCOPE}(?: [^\s,;:]+){{1,12}})[,:]?\s+(?:please |then )?\Z",
    re.IGNORECASE,
)
_SCOPE_AFTER = re.compile(
    r"[\s,(–—-]+(?:but |and )?(?:only|except|unless|not (?:in|on|for|when|at)|as long as|until"
    r"|apart from|other than|provided|(?:for|in|on) [^,;]+ only)\b[^,;]*",
    re.IGNORECASE,
)
_LIMITS = re.compile(r"\b(?:only|except|unless|if|when|whenever|as long as)\b", re.IGNORECASE)
_INTRODUCES = re.compile(r"[:：]\**[ \t]*(?:\n|\Z)")
_THIS_TIME = re.compile(
    r"\b(?:this (?:once|time|one)|for now|for today|today only|for the moment|temporarily)\b",
    re.IGNORECASE,
)
_ALWAYS = re.compile(
    r"\b(?:always|never|from now on|whenever|by default|in future)\b", re.IGNORECASE
)
_PLAIN_SUBJECT = re.compile(
    r"(?:im|ive|i|we|he|she|they|it)(?=['’ ])"
    r"|(?!(?:and|but|also|now|still|never)\b)\w+(?= (?:is|are)\b)",
    re.IGNORECASE,
)
_RELATIVE = re.compile(r"\W*(?:which|that|whom)\s*")
_NO_VERB = re.compile(
    r"(?:an?|the|my|our|some|several|many|lots|me|us|him|them|(?!\w?[^\Waeiouy]+ing\b)\w+ing)\b"
)
_LENDS_ITS_VERB = re.compile(
    r"\w+(?:['’](?:m|re|ve been)| am| are| is| was| were| \w+(?= (?:an?|two) ))\b"
)
_THINKS = re.compile(r"\b(?:think|guess|believe|reckon|hear|gather)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Piece:
    """A span of the turn that holds one claim."""

    span: Span
    subject: Span | None
    is_person: bool
    opens_sentence: bool
    is_whole: bool = False
    """It is kept as it was laid out, and takes no words from the claim before it."""


@dataclass(frozen=True)
class Wording:
    """A piece in words that stand alone."""

    text: str
    subject: str | None
    is_person: bool
    note: str | None = None
    """What was added to the speaker's own words, for the reviewer."""
    guessed: bool = False
    """The text keeps a pronoun, and `subject` is only its likeliest meaning."""


def cut_sentence(text: str, sentence: Span, tags: Tags, *, may_answer: bool) -> list[Piece]:
    """A fragment joins its neighbour. One that stands alone is kept only as an answer.

    The sentence is worth keeping, so where a cut is in doubt it stays whole.
    """
    spans: list[Span] = []
    for span in (trimmed(text, span) for span in tags.claim_spans(text) or [sentence]):
        if not re.search(r"\w", text[slice(*span)]):
            continue
        if spans and _belong_together(text, spans[-1], span, tags):
            spans[-1] = spans[-1][0], span[1]
        else:
            spans.append(span if spans else _with_qualifier(text, sentence[0], span))
    whole = [
        span for span in spans if may_answer or len(spans) > 1 or not _is_stub(text, span, tags)
    ]
    if whole and _is_torn(text, sentence, whole, tags):
        whole = [trimmed(text, sentence)]
    whole = _with_scope(text, sentence, whole, tags) if whole else []
    pieces = [piece_at(text, span, tags.within(span), first=span is whole[0]) for span in whole]
    return [piece for piece in pieces if _asserts(text, sentence, piece, tags)]


def piece_at(text: str, span: Span, tags: Tags, *, first: bool, is_whole: bool = False) -> Piece:
    subject = _subject_of(text, span, tags)
    is_person = subject is None or tags.within(subject).best(Being) is Being.PERSON
    return Piece(span, subject, is_person, first, is_whole)


def is_rule(tags: Tags) -> bool:
    return tags.best(ClaimKind) in (*_ORDERS, ClaimKind.DECISION)


def limits(lead: str) -> bool:
    """Whether a lead-in changes what follows it, as "Only at weekends:" or "No longer true:" do."""
    return bool(_OPENS_SCOPE.match(lead) or _LIMITS.search(lead) or NEGATION.search(lead))


def _subject_of(text: str, span: Span, tags: Tags) -> Span | None:
    """A clause whose own subject was overlooked would be given a second one."""
    plain = _PLAIN_SUBJECT.match(text, *span)
    return tags.within(span).subject_span(text) or (plain.span() if plain else None)


def _asserts(text: str, sentence: Span, piece: Piece, tags: Tags) -> bool:
    """Grammar overrules the tagger on a lead-in, a bare question and a one-off order."""
    start, end = piece.span
    if _INTRODUCES.match(text, end):
        return False
    if text[end : end + 1] == "?" and OPENS_QUESTION.match(text, start):
        return False
    is_order = piece.subject is None and tags.within(piece.span).best(ClaimKind) in _ORDERS
    return not (
        is_order and _THIS_TIME.search(text, *sentence) and not _ALWAYS.search(text, start, end)
    )


def _belong_together(text: str, earlier: Span, later: Span, tags: Tags) -> bool:
    gap, words = text[earlier[1] : later[0]], text[slice(*later)]
    if len(gap.split()) > 3:
        return False
    if not re.search(r"\w", gap) and (_is_stub(text, earlier, tags) or _is_aside(text, earlier)):
        return not text[slice(*earlier)].isdigit()
    if _subject_of(text, later, tags):
        # "The desk, which I got in May" has no object once it is cut off.
        leans = _RELATIVE.fullmatch(gap) or _is_aside(text, later) or _is_stub(text, later, tags)
        return bool(leans or re.match(r"(?:when|if|unless|until|after|before|an?)\b", words))
    # In "Don't use emojis and add exclamation marks", only the whole shows how far "not" reaches.
    if NEGATION.search(text, *earlier) and not NEGATION.search(words) and "but" not in gap:
        return True
    # "I am 34 and a nurse" can be parted, but "I've sold bread and a few cakes" cannot.
    if _NO_VERB.match(words) and not _LENDS_ITS_VERB.match(text, *earlier):
        return True
    # In "Bo says it leaks and is worried", only the whole sentence shows who is worried.
    if any(cue.search(text, *earlier) for cue in (ATTRIBUTION, HEDGE, _THINKS)):
        return True
    if not _JOINED_BY.fullmatch(gap) or not gap.strip() or _DEPENDENT.match(words):
        return True
    # "I like history and stories about ships": what follows "I" cannot be a verb if it ends so.
    speaks = re.match(r"(?:i|we)\b", text[slice(*earlier)], re.IGNORECASE)
    return bool(speaks and re.match(r"\w{2,}[^su]s\b(?<!always)(?<!sometimes)", words))


def _with_scope(text: str, sentence: Span, spans: list[Span], tags: Tags) -> list[Span]:
    """A scope or a condition stays with all that it may govern, which is then one claim."""
    (start, _), (_, end) = spans[0], spans[-1]
    may_be_rule = tags.within((start, end)).best(ClaimKind) in _RULES
    lead = _SCOPE_BEFORE.search(text[sentence[0] : start])
    if lead and (may_be_rule or _LIMITS.search(lead[0])):
        start = sentence[0] + lead.start("scope")
    if tail := _SCOPE_AFTER.match(text, end, sentence[1]):
        end = trimmed(text, tail.span())[1]
    opens_with_scope = _OPENS_SCOPE.match(text, start) and (may_be_rule or start < spans[0][0])
    shares_subject = not any(_subject_of(text, span, tags) for span in spans[1:])
    ends_with_scope = shares_subject and (
        tail or (may_be_rule and _LIMITS.search(text, *spans[-1]))
    )
    if opens_with_scope or ends_with_scope or len(spans) == 1:
        return [(start, end)]
    return [*spans[:-1], (spans[-1][0], end)]


def _is_torn(text: str, sentence: Span, spans: list[Span], tags: Tags) -> bool:
    """It opens with the second half of a predicate, or ends with a condition on nothing.

    Or it has lost what it corrects, as "we're going to Rome" has after "scrap Paris". Or it
    stops inside brackets or a list.
    """
    is_one = len(spans) == 1 or _subject_of(text, spans[0], tags) is None
    if is_one and denied(text[sentence[0] : spans[-1][0]].strip()):
        return True
    joined = re.search(r"\w,? (?:and|or) $", text[sentence[0] : spans[0][0]])
    is_order = tags.within(spans[0]).best(ClaimKind) in _ORDERS
    if joined and not is_order and _subject_of(text, spans[0], tags) is None:
        return True
    last = text[slice(*spans[-1])]
    if any(text.count("(", *span) > text.count(")", *span) for span in spans):
        return True
    if ": " in last and text.startswith(", ", spans[-1][1], sentence[1]):
        return True
    is_condition = re.match(r"(?:when|if|unless)\b[^,]*$", last, re.IGNORECASE)
    return bool(is_condition and re.match(r",? \w", text[spans[-1][1] : sentence[1]]))


def _is_stub(text: str, span: Span, tags: Tags) -> bool:
    """A subject with nothing said of it, or a word or two with no subject."""
    subject = tags.within(span).subject_span(text)
    if subject is None:
        words = text[slice(*span)].split()
        return len(words) < 2 or (len(words) == 2 and words[0].lower() in ("last", "next", "this"))
    return subject == span


def _is_aside(text: str, span: Span) -> bool:
    """A hedge such as "I think" or "from what I hear", which is no claim by itself."""
    words = text[slice(*span)].split()
    return len(words) <= 5 and bool(_THINKS.fullmatch(words[-1]))


def _with_qualifier(text: str, opening: int, span: Span) -> Span:
    """Never cut "I don't think that" or "Bo says" from the front of what it governs."""
    lead = re.split(r"[,;:(]|\b(?:and|but|so|because|since)\b", text[opening : span[0]])[-1]
    doubts = _THINKS.search(lead) or re.search(r"\b(?:true|sure)\b", lead)
    if re.fullmatch(r"\s*as ", lead, re.IGNORECASE) and re.match(r"an? ", text[span[0] :]):
        return span[0] - len("as "), span[1]
    if source := _ACCORDING.search(text, opening, span[0]):
        return source.start(), span[1]
    is_order = "forget" not in lead and not _PLAIN_SUBJECT.match(text, *span)
    cues = (HEDGE, ATTRIBUTION, NEGATION) if is_order or doubts else (HEDGE, ATTRIBUTION)
    if any(cue.search(lead) for cue in cues):
        return span[0] - len(lead.lstrip()), span[1]
    return span
