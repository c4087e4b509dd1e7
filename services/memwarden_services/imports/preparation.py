"""Turn what the readers yield into redacted parts that the ledger can take."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from pathlib import Path

from memwarden.model.base import Record
from memwarden.model.claims import Turn
from memwarden.model.export import ExportedClaim
from memwarden.model.imports import Category, ImportFailure
from memwarden.model.submission import Passage
from memwarden.rules.passages import cut
from memwarden.rules.privacy import SKIP_REASON, TurnScrubber, scrub
from memwarden_services.imports.readers import Conversation, Failure, Item, read_path

_PASSAGES_PER_PART = 24
_CLAIMS_PER_PART = 8
_CONTEXT_CHARS = 1_000
_REVIEWERS_ONLY = "only a reviewer may restore a memwarden export, which brings its own approvals"


class Part(Record):
    """A stretch of one conversation, small enough for one short transaction."""

    format: str
    origin: str
    title: str | None
    opens_conversation: bool
    category: Category | None = None
    by_assistant: bool = False
    passages: list[Passage] = []
    """One that is only context is followed by one that is not."""
    claims: list[ExportedClaim] = []


class Reading(Record):
    input_id: str
    share: float
    part: Part | None = None
    failure: ImportFailure | None = None
    skipped: dict[str, int] = {}
    last: bool = False
    """Nothing more comes from this input."""


def is_context(turn: Turn) -> bool:
    return turn.role != "user" and not turn.atomic


class Assignment(Record):
    """One file or folder to read."""

    input_id: str
    path: Path
    name: str
    hint: str | None
    may_restore: bool


def readings(assignments: list[Assignment]) -> Iterator[Reading]:
    for place, assignment in enumerate(assignments):
        for reading in _read(assignment):
            yield reading.model_copy(update={"share": (place + reading.share) / len(assignments)})


def _read(assignment: Assignment) -> Iterator[Reading]:
    input_id, share, skipped = assignment.input_id, 0.0, Counter[str]()
    scrubber = TurnScrubber()
    for result in read_path(assignment.path, name=assignment.name, hint=assignment.hint):
        if isinstance(result, Failure):
            yield Reading(input_id=input_id, share=share, failure=_failure(result))
        elif not isinstance(result, Conversation):
            skipped[result.reason] += result.count
        elif result.items[0].exported and not assignment.may_restore:
            refusal = Failure(origin=result.origin, cause=_REVIEWERS_ONLY)
            yield Reading(input_id=input_id, share=share, failure=_failure(refusal))
            break
        else:
            share, scrubber = result.progress, scrubber if result.continued else TurnScrubber()
            skipped.update(item.role for item in result.items if is_context(item))
            for part in _parts(_scrubbed(result, scrubber, skipped)):
                yield Reading(input_id=input_id, share=share, part=part, skipped=skipped)
                skipped = Counter()
    yield Reading(input_id=input_id, share=1, skipped=skipped, last=True)


def _failure(failure: Failure) -> ImportFailure:
    return ImportFailure(**dict(scrub(failure)))


def _scrubbed(
    conversation: Conversation, scrubber: TurnScrubber, skipped: Counter[str]
) -> Conversation:
    heading = scrub(conversation.model_copy(update={"items": []}))
    before = scrubber.skipped
    kept: dict[str, object] = {"items": scrubber.kept(_worth_reading(conversation.items))}
    if scrubber.skipped > before:
        skipped[SKIP_REASON] += scrubber.skipped - before
        # An assistant makes up a chat's title from what was said in it.
        kept["title"] = None
    return heading.model_copy(update=kept)


def _worth_reading(items: list[Item]) -> Iterator[Item]:
    """An assistant's words are kept only where they end in a question that may be answered."""
    for item in items:
        asks = item.role == "assistant" and set("?？") & set(item.content[-_CONTEXT_CHARS:])
        yield item if asks or not is_context(item) else item.model_copy(update={"content": ""})


def _parts(conversation: Conversation) -> Iterator[Part]:
    """At least one, so that a conversation with nothing to extract still counts as read."""
    heading = Part(
        format=conversation.format,
        origin=conversation.origin,
        title=conversation.title,
        opens_conversation=not conversation.continued,
    )
    for contents in list(_contents(conversation.items)) or [{}]:
        yield heading.model_copy(update=contents)
        heading = heading.model_copy(update={"opens_conversation": False})


def _contents(items: list[Item]) -> Iterator[dict[str, object]]:
    exported = [item.exported for item in items if item.exported]
    for start in range(0, len(exported), _CLAIMS_PER_PART):
        yield {"claims": exported[start : start + _CLAIMS_PER_PART]}
    said = [
        (item, _passages(item, before))
        for before, item in pairwise([None, *items])
        if item and not item.exported and not is_context(item)
    ]
    for (category, by_assistant), alike in groupby(said, lambda pair: _kind(pair[0])):
        kind = {"category": category, "by_assistant": by_assistant}
        passages: list[Passage] = []
        for _, own in alike:
            passages += own
            if len(passages) >= _PASSAGES_PER_PART:
                yield {**kind, "passages": passages}
                passages = []
        if passages:
            yield {**kind, "passages": passages}


def _kind(item: Item) -> tuple[object, bool]:
    return item.category, item.by_assistant


def _passages(item: Item, before: Item | None) -> list[Passage]:
    own = [piece for piece in cut(Passage(**dict(item))) if piece.content.strip()]
    if own and not item.atomic and before and is_context(before) and before.content:
        return [Passage(**dict(before) | {"content": before.content[-_CONTEXT_CHARS:]}), *own]
    return own
