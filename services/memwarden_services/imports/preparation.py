"""Turn what the readers yield into redacted parts that the ledger can take."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, lru_cache, partial
from itertools import groupby, pairwise
from pathlib import Path

from memwarden.language.shapes import offers_options
from memwarden.model.base import Record
from memwarden.model.claims import Turn
from memwarden.model.export import ExportedClaim
from memwarden.model.imports import Category, ImportFailure
from memwarden.model.submission import Passage
from memwarden.rules.passages import cut
from memwarden.rules.privacy import SKIP_REASON, TurnScrubber, scrub
from memwarden.rules.redaction import redact
from memwarden_services.imports.readers import Conversation, Failure, Item, read_path

_PASSAGES_PER_PART = 24
_CLAIMS_PER_PART = 8
_USERS_NAMED = 100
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
    user: str | None = None


def readings(assignments: list[Assignment]) -> Iterator[Reading]:
    users = cache(partial(_users_in, assignments))
    for place, assignment in enumerate(assignments):
        for reading in _read(assignment, users):
            yield reading.model_copy(update={"share": (place + reading.share) / len(assignments)})


def _users_in(assignments: list[Assignment]) -> Counter[str]:
    """A pass of its own, so that nobody's words are stored before it is clear whose to take."""
    return Counter(
        _user_name(item.user)
        for each in assignments
        for result in read_path(each.path, name=each.name, hint=each.hint)
        if isinstance(result, Conversation)
        for item in result.items
        if item.user
    )


_user_name = lru_cache(redact)


def _question(assignment: Assignment, users: Counter[str]) -> ImportFailure | None:
    """What must be asked before a dump that names its users can be read."""
    if assignment.user in users or (assignment.user is None and len(users) == 1):
        return None
    cause = "it has no such user" if assignment.user else f"it holds {len(users):,} users' memories"
    named = dict(users.most_common(_USERS_NAMED))
    return ImportFailure(origin=assignment.name, cause=f"{cause}: say whose to take", users=named)


def _read(assignment: Assignment, users: Callable[[], Counter[str]]) -> Iterator[Reading]:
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
        elif any(item.user for item in result.items) and (asked := _question(assignment, users())):
            yield Reading(input_id=input_id, share=share, failure=asked)
            break
        elif own := _own(result, assignment.user, skipped):
            share, scrubber = result.progress, scrubber if result.continued else TurnScrubber()
            skipped.update(item.role for item in own.items if is_context(item))
            for part in _parts(_scrubbed(own, scrubber, skipped)):
                yield Reading(input_id=input_id, share=share, part=part, skipped=skipped)
                skipped = Counter()
    yield Reading(input_id=input_id, share=1, skipped=skipped, last=True)


def _own(
    conversation: Conversation, user: str | None, skipped: Counter[str]
) -> Conversation | None:
    """The conversation without other users' items; None if it has only such."""
    items = [i for i in conversation.items if not (user and i.user) or _user_name(i.user) == user]
    if others := len(conversation.items) - len(items):
        skipped["items of other users"] += others
    return conversation.model_copy(update={"items": items}) if items else None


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
    """An assistant's words are kept only where they end in a question or a choice."""
    for item in items:
        end = item.content[-_CONTEXT_CHARS:] if item.role == "assistant" else ""
        asks = set("?？") & set(end) or offers_options(end)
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
