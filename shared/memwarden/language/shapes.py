"""What the layout of a text tells: headings, lists, who speaks in a pasted chat, what is picked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from memwarden.language.sentences import sentence_spans, stripped
from memwarden.language.words import word_list, word_set
from memwarden.model.base import Span

_LINE = re.compile(r"[^\n]*\S[^\n]*")
_HEADING = re.compile(r" {0,3}#{1,6} +")
_ITEM = re.compile(r"[ \t]*(?:(?P<number>\d{1,2})[.)]|[-*+•◦▪–])[ \t]+(?=\S)")
_LEAD_IN_WORDS = 7
_TELLS_NOTHING = re.compile(
    r"(?:(?:my|some|other|general|quick|random) )*(?:notes?|misc\w*|facts|general|overview|intro\w*"
    r"|summary|background|context|details|info\w*|answers|thoughts|also|fyi|about(?: me| us)?"
    r"|[\d\W]+)",
    re.IGNORECASE,
)
_LABEL = re.compile(
    r"^[ \t]*(?:\[[^\]\n]{4,24}\] |[\d/.,: APM]{4,24} - )?"
    r"(?P<name>[^\W\d_a-z][\w'-]{0,20}(?: [^\W\d_a-z][\w'.-]{0,20})?)(?: \[[^\]\n]{4,12}\])?: +",
    re.MULTILINE,
)
# Labels of a form or a prompt, and those that stand for the person who pasted the chat.
_NOT_SOMEONE_ELSE = word_set("""
    me i you user human q a question answer context background goal task note notes problem issue
    input output example name age job occupation location city gender diet budget request details
    error result expected actual edit update ps important constraints requirements also rule fyi
    reminder title subject description experience education skills hobbies interests family health
    role prompt topic summary status decision reason stack preferences allergies height weight
""")
_ORDINALS = word_list("first second third fourth fifth")
_PICK = re.compile(
    r"\b(?:go(?:ing)? (?:with|for)|do|take|pick|choose|prefer|use) (?:the )?"
    r"(?P<choice>(?:option |number |#)?(?P<place>[1-9]|first|second|third|fourth|fifth)"
    r"(?: one| option)?|option (?P<letter>[a-e]))(?=\s*(?:$|[,.;!]|please|then|and|but))",
    re.IGNORECASE,
)
_OPTION = re.compile(
    r"(?:^|(?<=\s))[*#]*(?:option )?\(?(?P<mark>[1-9]|[a-e](?=[):]))[.):]\**\s+(?=\S)",
    re.IGNORECASE | re.MULTILINE,
)
_STANDING_ASSENT = [
    re.compile(cue, re.IGNORECASE)
    for cue in (
        r"\b(?:(?:that|this) way|like (?:that|this)|do (?:that|this|so))\b",
        r"\b(?:from now on|going forward|in (?:the )?future|always|every time)\b",
        r"^(?:yes|yeah|yep|ok|okay|sure|good|great|perfect|please|always|do|keep)\b[^?]*$",
    )
]


@dataclass
class Section:
    """Lines that share what stands above them: a heading, or the lead-in of their list."""

    lead: Span
    is_heading: bool
    lines: list[Span] = field(default_factory=list)
    is_list: bool = False
    numbered: bool = False

    @property
    def span(self) -> Span:
        return self.lead[0], self.lines[-1][1]

    def title(self, text: str) -> str | None:
        return telling(text[slice(*self.lead)])


def telling(lead: str) -> str | None:
    """A heading or a lead-in, unless it is a word such as "Notes" that adds nothing to a claim."""
    title = lead.strip("*_:： ")
    return None if _TELLS_NOTHING.fullmatch(title) or not title else title


def sections(text: str) -> list[Section]:
    """A list's lines are given without their marks. Prose under no heading is in no section."""
    found: list[Section] = []
    heading = lead_in = None
    for line in _LINE.finditer(text):
        item, marks = _ITEM.match(line[0]), _HEADING.match(line[0])
        opening = item or marks
        span = stripped(text, (line.start() + (opening.end() if opening else 0), line.end()))
        if marks:
            heading, lead_in = span, None
            continue
        if item and not (lead_in or heading):
            lead_in = line.start(), line.start()
        if lead := (item and lead_in) or heading:
            section = Section(lead, lead == heading, [], bool(item), bool(item and item["number"]))
            if not found or (found[-1].lead, found[-1].is_list) != (lead, section.is_list):
                found.append(section)
            found[-1].lines.append(span)
        if not item:
            words = lead_in_of(text[slice(*span)])
            lead_in = (span[1] - len(words), span[1]) if words else None
    return found


def lead_in_of(line: str) -> str | None:
    """The end of a line that introduces the list after it, if it has one."""
    last = line[sentence_spans(line)[-1][0] :]
    words = last.rstrip("*_")
    is_short = last == line and len(words.split()) <= _LEAD_IN_WORDS
    is_title = is_short and words[:1].isupper() and words[-1].isalpha()
    return last if is_title or words.endswith((":", "：")) else None


def others_speaking(text: str) -> Iterator[tuple[Span, str]]:
    """The lines of a pasted chat that are not the sender's own, each with its speaker."""
    labels = list(_LABEL.finditer(text))
    is_chat = len({label["name"] for label in labels}) > 1
    for label, following in zip(labels, [*labels[1:], None], strict=False):
        is_dated = not label[0].lstrip().startswith(label["name"])
        if (is_chat or is_dated) and _NOT_SOMEONE_ELSE.isdisjoint(label["name"].lower().split()):
            limit = following.start() if following else len(text)
            gap = text.find("\n\n", label.end(), limit)
            yield (label.start(), limit if gap < 0 else gap), label["name"]


def offers_options(text: str) -> bool:
    return len(_OPTION.findall(text)) > 1


def assents_for_good(sentence: str) -> bool:
    """As in "yes, do it that way from now on", which means nothing without the turn before."""
    return len(sentence.split()) <= 12 and all(cue.search(sentence) for cue in _STANDING_ASSENT)


def picked_option(text: str, offer: str) -> tuple[Span, str] | None:
    """The words "option 2" in a reply, and what the turn before had offered under that number."""
    if not (offers_options(offer) and (pick := _PICK.search(text))):
        return None
    wanted = (pick["place"] or pick["letter"]).lower()
    wanted = str(_ORDINALS.index(wanted) + 1) if wanted in _ORDINALS else wanted
    marks = list(_OPTION.finditer(offer))
    ends = [*(mark.start() for mark in marks[1:]), len(offer)]
    for mark, end in reversed(list(zip(marks, ends, strict=False))):
        if mark["mark"].lower() == wanted:
            words = offer[mark.end() : end].replace("**", "")
            if first := sentence_spans(words)[:1]:
                option = re.sub(r",? or$", "", words[slice(*first[0])]).rstrip(".,;:?! ")
                return pick.span("choice"), option
    return None
