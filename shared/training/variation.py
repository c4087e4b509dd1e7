"""Varies the labelled messages anew for each epoch."""

import random
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial, reduce

from memwarden.language.answers import complete
from memwarden.language.labels import SkipReason
from memwarden.language.languages import is_english
from memwarden.language.sentences import last_question
from memwarden.language.voice import OWNER, in_third_person
from memwarden.model.claims import Sensitivity
from training.rows import Mark, Message

# These set a frame that would swallow whatever was joined to them.
FRAMES = {SkipReason.HYPOTHETICAL, SkipReason.ROLEPLAY, SkipReason.QUOTED, SkipReason.CODE}
_PROFILES = 40
_CHINESE = re.compile("[\u4e00-\u9fff]")


def spliced(written: Message, real: Message, chance: random.Random) -> Message:
    """A written row beside a real task, so that a model's style does not give the label away."""
    first, second = (written, real) if chance.random() < 0.5 else (real, written)
    gap = chance.choice([" ", " ", "\n"])
    if chance.random() < 0.5:
        # People run a fact and a request together in one sentence.
        gaps = ["，", ","] if _CHINESE.search(first.text) else [", "]
        gap = chance.choice([*gaps, " and ", ", but ", " - "] if is_english(first.text) else gaps)
        first = replace(first, text=first.text.rstrip(".!?。！？ "))
    both = join(first, second, gap)
    return replace(both, previous=None, skip=None, setting=real.setting)


def joined(rows: list[Message], chance: random.Random) -> Iterator[Message]:
    """The rows in a new order, with some run together into longer messages."""
    waiting = chance.sample(rows, len(rows))
    clauses = [row for row in waiting if is_one_clause(row) and chance.random() < 0.22]
    compounds = [compound(*two, chance) for two in zip(clauses[::2], clauses[1::2], strict=False)]
    used = set(clauses[: 2 * len(compounds)])
    waiting = compounds + [row for row in waiting if row not in used]
    chance.shuffle(waiting)
    while waiting:
        row = waiting.pop()
        while waiting and chance.random() < 0.15 and row.skip not in FRAMES:
            if waiting[-1].previous or len(row.text) > 200:
                break
            row = join(row, waiting.pop(), "\n" if chance.random() < 0.25 else " ")
        yield row


def profiles(rows: list[Message], chance: random.Random) -> Iterator[Message]:
    """Many plain facts in one message, which would otherwise look like a pasted text."""
    facts = [row for row in rows if is_one_clause(row) and row.text.startswith(("I ", "I'", "My "))]
    for _ in range(_PROFILES):
        gap = chance.choice([" ", " ", " ", "\n", "\n- "])
        yield reduce(partial(join, gap=gap), chance.sample(facts, chance.randint(4, 22)))


def is_one_clause(row: Message) -> bool:
    whole = (0, len(row.text.rstrip(".!")))
    return not row.previous and [mark.span for mark in row.marks] == [whole] and whole[1] < 50


def compound(first: Message, second: Message, chance: random.Random) -> Message:
    """Two short claims as one sentence. A second "I" is often left unsaid."""
    head = first.text.rstrip(".!") + chance.choice([" and ", " and ", ", and ", ", ", " but "])
    tail, (mark,) = second.text, second.marks
    if head.lower().startswith("i ") and tail.lower().startswith("i ") and chance.random() < 0.8:
        tail, mark = tail[2:], replace(mark, span=(0, mark.span[1] - 2), subject=None)
    elif tail.startswith(("My ", "Our ", "The ", "We ")):
        tail = tail[0].lower() + tail[1:]
    places = [len(head) + index for index in range(len(tail) + 1)]
    return Message(head + tail, first.marks + moved((mark,), places))


def join(first: Message, second: Message, gap: str) -> Message:
    head = first.text + ("." if gap == " " and first.text[-1].isalnum() else "") + gap
    shifted = moved(second.marks, [len(head) + index for index in range(len(second.text) + 1)])
    marks = first.marks + shifted
    skip = second.skip if second.skip in FRAMES or not marks else None
    return Message(head + second.text, marks, first.previous, skip, setting=first.setting)


def sloppy(row: Message, chance: random.Random) -> Message:
    """Sometimes drop capitals, apostrophes, commas or the last stop, as people do."""
    text = row.text
    if chance.random() < 0.15 and len(text.lower()) == len(text):
        text = text.lower()
    dropped = "".join(marks for marks in ("'’", ",") if chance.random() < 0.1)
    keep = [character not in dropped for character in text]
    if text[-1] in ".!?" and len(text) > 1 and chance.random() < 0.25:
        keep[-1] = False
    places = [0]
    for kept in keep:
        places.append(places[-1] + kept)
    text = "".join(character for character, kept in zip(text, keep, strict=True) if kept)
    return replace(row, text=text, marks=moved(row.marks, places))


def moved(marks: tuple[Mark, ...], places: list[int]) -> tuple[Mark, ...]:
    return tuple(
        replace(
            mark,
            span=(places[mark.span[0]], places[mark.span[1]]),
            subject=mark.subject and (places[mark.subject[0]], places[mark.subject[1]]),
        )
        for mark in marks
    )


def lone_claims(row: Message, chance: random.Random) -> Iterator[tuple[str, Mark]]:
    question = last_question(row.previous or "")
    for mark in row.marks:
        text = row.text[slice(*mark.span)]
        if chance.random() > (0.15 if mark.sensitivity is Sensitivity.NONE else 0.35):
            continue
        if mark.subject is None and question and mark is row.marks[0]:
            text = complete(text, question)
        elif chance.random() < 0.4:
            text = in_third_person(text, chance.choice([OWNER, "User", "Noor", "Daniel"]))
        yield text[0].upper() + text[1:] + chance.choice(["", "."]), mark
