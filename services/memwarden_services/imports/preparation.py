"""Turn what the readers yield into redacted parts that the ledger can take."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from itertools import groupby, pairwise
from pathlib import Path
from zoneinfo import ZoneInfo

from memwarden.language.shapes import offers_options
from memwarden.model.base import Record
from memwarden.model.claims import Turn
from memwarden.model.export import ExportedClaim
from memwarden.model.imports import Category, Caution, ImportFailure, ReadOptions
from memwarden.model.submission import Passage
from memwarden.rules.passages import cut
from memwarden.rules.privacy import SKIP_REASON, TurnScrubber, scrub
from memwarden.rules.redaction import redact
from memwarden_services.imports.readers import Conversation, Failure, Item, Layout, read_path
from memwarden_services.imports.readers.results import Result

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
    caution: Caution | None = None
    details: str | None = None
    passages: list[Passage] = []
    """One that is only context is followed by one that is not."""
    claims: list[ExportedClaim] = []


class Reading(Record):
    input_id: str
    share: float
    part: Part | None = None
    user: str | None = None
    """Whose workspace the part goes to, if not the import's."""
    failure: ImportFailure | None = None
    layout: Layout | None = None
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
    options: ReadOptions = ReadOptions()
    zone: str | None = None

    def results(self, **overruled: object) -> Iterator[Result]:
        options, zone = self.options.model_copy(update=overruled), self.zone and ZoneInfo(self.zone)
        return read_path(
            self.path, name=self.name, hint=self.hint, options=options, zone=zone or None
        )


@dataclass
class _Survey:
    """The names that a person can choose among."""

    users: Counter[str] = field(default_factory=Counter)
    people: Counter[str] = field(default_factory=Counter)
    columns: Counter[str] = field(default_factory=Counter)


def readings(assignments: list[Assignment]) -> Iterator[Reading]:
    survey = cache(partial(_survey, assignments))
    for place, assignment in enumerate(assignments):
        for reading in _read(assignment, survey):
            yield reading.model_copy(update={"share": (place + reading.share) / len(assignments)})


def _survey(assignments: list[Assignment]) -> _Survey:
    """A pass of its own, so that nobody's words are stored before it is clear how to take them."""
    found = _Survey()
    for result in (result for each in assignments for result in each.results(me=[])):
        if isinstance(result, Layout):
            found.columns.update(list(result.columns))
        for item in result.items if isinstance(result, Conversation) else ():
            found.users.update(map(_redacted, filter(None, [item.user])))
            found.people.update(map(_redacted, filter(None, (item.speaker, item.about))))
    return found


_redacted = lru_cache(redact)


def _question(
    assignment: Assignment, survey: Callable[[], _Survey], has_users: bool
) -> ImportFailure | None:
    """What must be settled first: whose a dump is, or a name that was given and is not there."""
    options = assignment.options
    if has_users and not options.per_user:
        users = survey().users
        if options.user not in users and (options.user or len(users) > 1):
            cause = (
                "it has no such user"
                if options.user
                else f"it holds {len(users):,} users' memories"
            )
            named = dict(users.most_common(_USERS_NAMED))
            return ImportFailure(
                origin=assignment.name, cause=f"{cause}: say whose to take", users=named
            )
    for kind, given in (("speaker", options.me), ("column", options.columns)):
        known = (survey().people if kind == "speaker" else survey().columns) if given else Counter()
        if missing := [name for name in given if name.casefold() not in map(str.casefold, known)]:
            others = ", ".join(name for name, _ in known.most_common(10)) or "none"
            cause = f"it has no {kind} “{missing[0]}”; it has {others}"
            return ImportFailure(origin=assignment.name, cause=scrub(cause))
    return None


def _read(assignment: Assignment, survey: Callable[[], _Survey]) -> Iterator[Reading]:
    input_id, share, skipped = assignment.input_id, 0.0, Counter[str]()
    scrubbers = defaultdict[str | None, TurnScrubber](TurnScrubber)
    question = cache(partial(_question, assignment, survey))
    for result in assignment.results():
        if isinstance(result, Failure):
            yield Reading(input_id=input_id, share=share, failure=_failure(result))
        elif isinstance(result, Layout):
            columns = {scrub(name): role for name, role in result.columns.items()}
            yield Reading(
                input_id=input_id,
                share=share,
                layout=Layout(encoding=result.encoding, columns=columns),
            )
        elif not isinstance(result, Conversation):
            skipped[result.reason] += result.count
        elif result.items[0].exported and not assignment.may_restore:
            refusal = Failure(origin=result.origin, cause=_REVIEWERS_ONLY)
            yield Reading(input_id=input_id, share=share, failure=_failure(refusal))
            break
        elif asked := question(any(item.user for item in result.items)):
            yield Reading(input_id=input_id, share=share, failure=asked)
            break
        elif own := _own(result, assignment.options.user, skipped):
            share = result.progress
            if not result.continued:
                scrubbers.clear()
            skipped.update(item.role for item in own.items if is_context(item))
            for user, part in _parts_by_user(own, assignment.options, scrubbers, skipped):
                yield Reading(input_id=input_id, share=share, part=part, user=user, skipped=skipped)
                skipped.clear()
    yield Reading(input_id=input_id, share=1, skipped=skipped, last=True)


def _own(
    conversation: Conversation, user: str | None, skipped: Counter[str]
) -> Conversation | None:
    """The conversation without other users' items; None if it has only such."""
    items = [i for i in conversation.items if not (user and i.user) or _redacted(i.user) == user]
    if others := len(conversation.items) - len(items):
        skipped["items of other users"] += others
    return conversation.model_copy(update={"items": items}) if items else None


def _parts_by_user(
    conversation: Conversation,
    options: ReadOptions,
    scrubbers: dict[str | None, TurnScrubber],
    skipped: Counter[str],
) -> Iterator[tuple[str | None, Part]]:
    """In their own workspace a user is the owner. Ids are not redacted, or two could become one."""
    theirs = defaultdict[str | None, list[Item]](list)
    for item in conversation.items:
        user = item.user if options.per_user else None
        is_owner = user and item.speaker == user
        theirs[user].append(item.model_copy(update={"speaker": None}) if is_owner else item)
    for user, items in theirs.items():
        own = conversation.model_copy(update={"items": items})
        yield from ((user, part) for part in _parts(_scrubbed(own, scrubbers[user], skipped)))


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
    for kind, alike in groupby(said, lambda pair: _kind(pair[0])):
        passages: list[Passage] = []
        for _, own in alike:
            passages += own
            if len(passages) >= _PASSAGES_PER_PART:
                yield {**kind, "passages": passages}
                passages = []
        if passages:
            yield {**kind, "passages": passages}


def _kind(item: Item) -> dict[str, object]:
    return {
        name: getattr(item, name) for name in ("category", "by_assistant", "caution", "details")
    }


def _passages(item: Item, before: Item | None) -> list[Passage]:
    own = [piece for piece in cut(Passage(**dict(item))) if piece.content.strip()]
    if own and not item.atomic and before and is_context(before) and before.content:
        return [Passage(**dict(before) | {"content": before.content[-_CONTEXT_CHARS:]}), *own]
    return own
