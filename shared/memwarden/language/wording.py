"""Makes each span stand alone. Every word that is added comes from the conversation."""

import re
from dataclasses import replace

from memwarden.language.answers import complete
from memwarden.language.pieces import Piece, Wording, limits
from memwarden.language.pronouns import Antecedent, find_antecedent
from memwarden.language.shapes import Section
from memwarden.language.subjects import refers_back, without_clitic
from memwarden.language.voice import SPEAKS_OF_SELF
from memwarden.language.words import FUNCTION_WORDS, is_past, word_set

_REACH = 240
_MAX_ANSWER_WORDS = 8
_ANSWERS = "It answers the turn before."
_CARRIED = "The subject is carried over from the words before."

_COPULA = re.compile(
    r"(?:['’](?:ve|s)| have| has) been\b|['’](?:m|s|re)\b| (?:am|is|are|was|were)\b", re.IGNORECASE
)
_AUXILIARY = re.compile(r"['’](?:ve|ll)\b| (?:will|must|should|might|used to)\b", re.IGNORECASE)
_ADVERBS = re.compile(
    r"(?:(?:also|just|still|now|only|never|always|often|\w{3,}ly) )+", re.IGNORECASE
)
_COMPLEMENT = re.compile(
    r"(?:an?|the|my|our|not|very|quite|so|too|from|in|on|at|off|into|born|based|married|divorced"
    r"|engaged|retired|single|pregnant|vegan|vegetarian|sober|gay|deaf|blind|(?-i:[A-Z]\w+)|\d\S*"
    r"|\w*[aeiouy]\w*ing|\w+(?:ic|ous|ful|less|ish|ant|ible|-handed)|\w+ed (?:of|about|with|in))\b",
    re.IGNORECASE,
)
_QUANTIFIERS = word_set("a an the my our no some several many lots two three four")
_RELATIVE = re.compile(r"\b(who|which)\s*$", re.IGNORECASE)
_EMPTY_IT = re.compile(
    r"it(?:['’]?s| is| was| has)? (?:been (?:\w+ ){1,3}since|turns out)", re.IGNORECASE
)


def word_claims(
    text: str, pieces: list[Piece], question: str | None, own_words: str
) -> list[Wording]:
    """`question` is what the turn answers, and `own_words` what its speaker said before it."""
    wordings: list[Wording] = []
    for piece in pieces:
        own = _as_said(text, piece)
        before = text[max(piece.span[0] - _REACH, 0) : piece.span[0]]
        if piece.is_whole and piece.subject is None:
            wordings.append(own)
            continue
        if piece.subject is None and (relative := _RELATIVE.search(before)):
            own = replace(own, text=f"{relative[1]} {own.text}", subject=relative[1])
        last = wordings[-1] if wordings else None
        if own.subject is None:
            own = _given_subject(own, piece, last, question)
        elif refers_back(own.subject) and not _EMPTY_IT.match(own.text):
            subject, pronoun = own.subject, own.subject.split()[0]
            if antecedent := find_antecedent(pronoun, before, last):
                own = _resolved(own, subject, antecedent)
            elif antecedent := find_antecedent(pronoun, own_words[-_REACH:], None):
                own = _resolved(own, subject, replace(antecedent, certain=False))
            elif question and not before.strip():
                own = replace(own, text=complete(own.text, question), note=_ANSWERS)
        wordings.append(own)
    return [
        own if piece.is_whole else replace(own, text=_capitalised(own.text, text))
        for piece, own in zip(pieces, wordings, strict=True)
    ]


def under_title(own: Wording, title: str, section: Section, *, is_person: bool) -> Wording:
    """Put a heading or a lead-in in front of a claim that needs it."""
    lacks_subject = own.subject is None or refers_back(own.subject) or own.guessed
    if SPEAKS_OF_SELF.match(own.text) and not limits(title):
        return own
    if title.casefold() in own.text.casefold() or not (section.is_list or lacks_subject):
        return own
    own = replace(own, text=f"{title}: {own.text}", note="It begins with the line above it.")
    if section.is_heading and lacks_subject:
        return replace(own, subject=title, is_person=is_person)
    return own


def said_by(own: Wording, speaker: str) -> Wording:
    named = own.text.startswith(f"{speaker}:")
    text = own.text if named else f"{speaker}: {own.text}"
    subject = None if named else own.subject
    return replace(own, text=text, subject=subject, note=f"{speaker} said it, in a pasted chat.")


def _as_said(text: str, piece: Piece) -> Wording:
    """Only the steps of a procedure keep their lines."""
    subject = without_clitic(text[slice(*piece.subject)]).strip() if piece.subject else None
    lines = (" ".join(line.split()) for line in text[slice(*piece.span)].splitlines())
    return Wording("\n".join(filter(None, lines)), subject or None, piece.is_person)


def _capitalised(claim: str, turn: str) -> str:
    """Start with a capital, unless the first word may be a name in code, where case matters."""
    first = claim.partition(" ")[0]
    is_prose = without_clitic(first) in FUNCTION_WORDS or turn[0].isupper()
    if not (re.fullmatch(r"[a-z'’]+", first) and is_prose):
        return claim
    return claim[0].upper() + claim[1:]


def _given_subject(
    own: Wording, piece: Piece, last: Wording | None, question: str | None
) -> Wording:
    if last is None and question and len(own.text.split()) <= _MAX_ANSWER_WORDS:
        if is_past(own.text.split()[0]) and len(own.text.split()) > 3:
            return own
        return replace(own, text=complete(own.text, question), note=_ANSWERS)
    if last is None or last.subject is None or piece.opens_sentence:
        return own
    if last.guessed:
        text = f"{last.text.split()[0]} {own.text} ({last.subject})"
        return replace(last, text=text)
    _, found, rest = last.text.partition(last.subject)
    if not found or last.subject.lower() in ("my", "our", "me"):
        return own
    subject, rest = _uncontracted(last.subject, rest)
    text = f"{subject}{_shared_verb(rest, own.text)} {own.text}"
    return Wording(text, subject, last.is_person, _CARRIED)


def _uncontracted(subject: str, rest: str) -> tuple[str, str]:
    """Read "im" and "hes" as the two words that they are."""
    if match := re.fullmatch(r"(i)(m|ve)|(s?he)(s)", subject, re.IGNORECASE):
        return match[3] or "I", f"'{match[2] or match[4]}{rest}"
    return subject, rest


def _shared_verb(earlier_predicate: str, predicate: str) -> str:
    """The "am" of "I am 34 and a nurse", which the second half leaves unsaid."""
    adverbs = _ADVERBS.match(predicate)
    core = predicate[adverbs.end() if adverbs else 0 :]
    first = core.partition(" ")[0].lower()
    if (copula := _COPULA.match(earlier_predicate)) and _COMPLEMENT.match(core):
        return copula[0]
    if first in _QUANTIFIERS or first[:1].isdigit():
        verb = re.match(r"(?:['’]ve| ha(?:ve|s)) got| \w+", earlier_predicate)
        return verb[0] if verb else ""
    auxiliary = _AUXILIARY.match(earlier_predicate)
    if auxiliary and first in ("been", "done", "seen", "gone", "taken", "written", "be"):
        return auxiliary[0]
    return ""


def _resolved(own: Wording, subject: str, antecedent: Antecedent) -> Wording:
    """Replace a pronoun whose meaning is plain. A guess is put beside the words, in brackets."""
    pronoun, name = subject.split(maxsplit=1)[0], antecedent.phrase
    note = f"“{pronoun}” is taken to mean “{name}”."
    if not antecedent.certain:
        return Wording(f"{own.text} ({name})", name, antecedent.is_person, note, guessed=True)
    has_clitic = subject != pronoun or pronoun.lower() in ("hes", "shes", "its")
    stand_in = f"{name}'s" if has_clitic else name
    if not own.text.startswith(pronoun):
        stand_in = re.sub(r"^(?:My|Our|The)\b", lambda word: word[0].lower(), stand_in)
    text = re.sub(rf"\b{re.escape(pronoun)}\b", lambda _: stand_in, own.text, count=1)
    return Wording(
        text.replace(f"{stand_in}'re", f"{stand_in} are"), name, antecedent.is_person, note
    )
