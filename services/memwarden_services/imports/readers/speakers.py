"""Who speaks in a chat that was pasted into a document, or that an exporter wrote as one."""

import calendar
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, islice, pairwise

from memwarden.language.shapes import others_speaking
from memwarden.language.voice import FIRST_PERSON, SPEAKS_OF_SELF
from memwarden.model.claims import Setting, TurnRole
from memwarden.model.imports import Caution
from memwarden_services.imports.readers.dates import CLOCK, DAY, MOMENT
from memwarden_services.imports.readers.files import File
from memwarden_services.imports.readers.results import Block, Item

_ROLE = re.compile(
    r"(?P<user>user|human|you|me|prompt)|(?P<system>system|developer)|(?P<tool>tool|function)"
    r"|(?P<assistant>(?:ai )?assistant|ai|model|(?:chat)?bot|response|(?:chat)?gpt[\w .-]{0,9}"
    r"|(?:github )?copilot|claude|gemini|bard|grok|deepseek|perplexity|codex|cursor)",
    re.IGNORECASE,
)
STAMP = rf"\u200e?\[?{MOMENT}(?(clock)|(?!))(?:\]| [-–—]) "
"""How WhatsApp begins a message, on both kinds of phone."""
_NAME = r"(?P<name>[^\W\d_][\w.'’-]{0,24}(?: [\w.'’-]{1,24}){0,3}?)"
TIME = rf"(?:(?:{DAY}|[A-Z][a-z]+day|[A-Z][a-z]{{2}} \d\d?[a-z]{{0,2}}),? (?:at )?)?{CLOCK}"
"""As Slack and its like show when a message was sent."""
_WHEN = rf"(?P<when>{TIME}(?:, {DAY})?|\d+ [a-z]+ ago)"
_LABELS = {
    "stamp": re.compile(rf"(?P<when>{STAMP})(?P<name>[^:]{{1,60}}): "),
    "clock": re.compile(rf"\[{_WHEN}\] {_NAME}: "),
    "header": re.compile(
        rf"{_NAME}(?: ?:[\w+-]+:| APP)?(?:\s\s+\[?|\t| — | [\[(]){_WHEN}[\])]?(?:$|: )"
    ),
    "loose": re.compile(
        rf"(?P<name>[A-Z][^\W\d]{{1,24}}(?: [A-Z][^\W\d]{{1,24}}){{0,2}}) ?{_WHEN}$"
    ),
    "colon": re.compile(rf"\W{{0,4}}{_NAME}(?: said| \([^()]{{1,40}}\))?[:：](?:\s+|$)"),
    "bare": re.compile(rf"\W{{0,4}}{_NAME}(?: said| \([^()]{{1,40}}\))?\W{{0,4}}$"),
}
_NOTICE = re.compile(rf"{CLOCK}|\d+ (?:more )?repl(?:y|ies)\b.{{0,50}}|(?::[\w+-]+:\s*\d*)+")
_CALENDAR = {*calendar.day_name, *calendar.day_abbr, *calendar.month_name, "Today", "Yesterday"}
_WINDOW = 200


@dataclass(frozen=True)
class _Label:
    """The start of a block, where it may name a speaker."""

    form: str
    name: str
    when: str
    rest: str


_Window = list[tuple[Block, _Label | None]]


def role_of(name: str) -> TurnRole | None:
    """The side of a chat with an assistant that a word such as "Human" or "model" stands for."""
    match = _ROLE.fullmatch(name)
    roles: tuple[TurnRole, ...] = ("user", "system", "tool", "assistant")
    return next((role for role in roles if match and match[role]), None)


def is_labelled(line: str) -> bool:
    return bool((label := _label(line)) and label.form != "bare" and not line[0].islower())


def with_speakers(blocks: Iterator[Block], file: File) -> Iterator[Block]:
    """Each block with the turn that it lies in, which lasts until the next speaker's label."""
    speaking: dict[str, TurnRole | None] = {}
    turn, level = None, 0
    while window := [(block, _label(block.text)) for block in islice(blocks, _WINDOW)]:
        speaking = {name: role_of(name) for name in _people(window, file)} | speaking
        speaking |= _sides(window, {*speaking})
        for block, label in window:
            if label and label.name in speaking and _may_open_turn(block, label):
                turn, level = _turn(label, speaking[label.name], file), block.level
                block = Block(label.rest)  # noqa: PLW2901 - the label is no part of the words
            elif turn and turn.setting is Setting.PEOPLE and block.level and not level:
                turn = None
            if (turn and _NOTICE.fullmatch(block.text)) or (
                speaking and re.match(STAMP, block.text)
            ):
                file.pass_over("notices of the chat program")
            elif turn is None:
                doubted = label and SPEAKS_OF_SELF.match(label.rest) and may_be_person(label.name)
                yield replace(block, caution=Caution.WHOSE) if doubted else block
            elif block.text:
                yield replace(block, text=block.text.removesuffix("(edited)"), turn=turn)


def _label(text: str) -> _Label | None:
    for form, pattern in _LABELS.items():
        if (match := pattern.match(text)) and match["name"] not in _CALENDAR:
            return _Label(
                form, match["name"], match.groupdict().get("when", ""), text[match.end() :]
            )
    return None


def _may_open_turn(block: Block, label: _Label) -> bool:
    """A name alone on a line can also be the answer to a question."""
    return label.form != "bare" or bool(block.level or (role_of(label.name) and not block.depth))


def _turn(label: _Label, role: TurnRole | None, file: File) -> Item:
    day = re.search(MOMENT, label.when)
    return Item(
        content="",
        role=role or "user",
        speaker=None if role else file.speaker(label.name),
        said_at=file.moment(day[0]) if day else None,
        setting=Setting.UNKNOWN if role else Setting.PEOPLE,
    )


def _sides(window: _Window, known: set[str]) -> dict[str, TurnRole | None]:
    """The labels of a chat with an assistant. One that is unknown is still not the user's."""
    labels = [
        (block.level, label) for block, label in window if label and _may_open_turn(block, label)
    ]
    names = {label.name for _, label in labels if role_of(label.name)}
    if {"user", "assistant"} <= set(map(role_of, names | known)):
        return {name: role_of(name) for name in names}
    levels = {level for level, label in labels if role_of(label.name) == "user"}
    peers = [label.name for level, label in labels if level in levels]
    replies = [pair for pair in pairwise(peers) if role_of(pair[0]) == "user"]
    is_chat = len(set(replies)) == 1 and (
        len(peers) == 2 * len(replies) or peers[-1] == replies[0][0]
    )
    if not is_chat or role_of(replies[0][1]) == "user":
        return {}
    own, other = replies[0]
    return {own: "user", other: None if own.lower() in ("me", "you") else "assistant"}


def _people(window: _Window, file: File) -> set[str]:
    """Agendas and forms have labels too, so these must take turns, or speak of themselves."""
    found = {label.name for _, label in window if label and label.form in ("stamp", "clock")}
    if file.hint in ("text", "markdown"):
        return found
    headed = [
        (label.name, label.rest or ("" if following and following.when else after.text))
        for (_, label), (after, following) in pairwise([*window, (Block(""), None)])
        if label and label.form in ("header", "loose")
    ]
    texts, forms = [text for _, text in headed], {label.form for _, label in window if label}
    # With one space before its time, a name can as well be an appointment.
    is_agenda = 2 * texts.count("") >= len(texts) or (len(texts) < 2 and "header" not in forms)
    if not is_agenda and (any(map(FIRST_PERSON.search, texts)) or _take_turns(headed)):
        found |= {name for name, _ in headed}
    for _, section in groupby(window, lambda pair: bool(pair[0].level)):
        labels = [label for _, label in section]
        said = [(each.name, each.rest) for each in labels if each and each.form == "colon"]
        said = [
            (name, text) for name, text in said if may_be_person(name) or role_of(name) == "user"
        ]
        is_exchange = len(labels) == len(dict(said)) == 2 and FIRST_PERSON.search(said[1][1])
        if is_exchange or _take_turns(said):
            found |= {name for name, _ in said}
    return found


def _take_turns(said: list[tuple[str, str]]) -> bool:
    """Whether someone speaks again after another, and two of them talk as people do."""
    turns = [name for name, _ in groupby(name for name, _ in said)]
    talking = {name for name, text in said if FIRST_PERSON.search(text) or text[-1:] in (*".!?。",)}
    return len(turns) > len(set(turns)) and len(talking) > 1


def may_be_person(label: str) -> bool:
    """Not a word such as "Note" or "Diet", by the rule that the extractor has for pasted chats."""
    return any(others_speaking(f"{label}: \nMe: "))
