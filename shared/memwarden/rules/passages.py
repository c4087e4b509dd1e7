"""Turn a submission into passages: redacted, dated, and short enough for one message."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from memwarden.model.access import Caller
from memwarden.model.claims import Setting
from memwarden.model.ids import digest
from memwarden.model.proposal import SYSTEM_PERSPECTIVE, SourceKind
from memwarden.model.submission import Origin, Passage, Submission
from memwarden.rules.privacy import TurnScrubber, scrub

MAX_PASSAGE_CHARS = 8_000
MAX_MESSAGE_ID_CHARS = 255
_FENCE = "```"
_STATED = {"about", "excerpt", "reasoning", "valid_from", "valid_until", "store"}
"""What a producer may state of a claim, beyond what a passage's printed form holds."""
_CODING_AGENTS = ("claude-code:", "codex:", "cursor:", "gemini:", "vscode:")
"""How the refs begin that their hooks send."""
_BOUNDARIES = [re.compile(p) for p in (r"\n\s*\n", r"\n", r"[.!?]\s|[。！？]", r"\s")]


@dataclass(frozen=True)
class Intake:
    """A submission that is safe to write down."""

    passages: list[Passage]
    origin: Origin
    perspective_id: str | None
    digest: str
    """Tells a repeat from another body under the same idempotency key."""
    off_the_record: int = 0
    keep: bool = False
    labels: dict[str, str] = field(default_factory=dict)
    marks: list[str | None] = field(default_factory=list)
    """Of a chat: for each passage that the user or the assistant said, what tells it again."""
    replaces: bool = False
    taken_back: str | None = None
    """A message that an earlier submission may hold, and that is not to be saved: "" for any."""


def prepare(submission: Submission, caller: Caller, now: datetime) -> Intake:
    origin, scrubber = _origin(scrub(submission.source), caller), TurnScrubber()
    passages = scrubber.kept(_passages(submission))
    perspective_id = scrub(_perspective(submission, origin))
    labels = {scrub(key): scrub(value) for key, value in submission.labels.items()}
    replaces = submission.replaces or submission.retract
    stated = [value for p in passages for value in p.model_dump(include=_STATED).values() if value]
    stated += ["replaces"] * replaces
    fingerprint = digest(origin, perspective_id, *passages, *sorted(labels.items()), *stated)
    passages = [piece for passage in passages for piece in cut(passage)]
    marks = []
    if submission.messages and origin.kind is not SourceKind.IMPORT and not replaces:
        # Each agent's word counts towards a quorum, whereas an app's tokens come and go.
        sender = (origin.kind, origin.agent_id, perspective_id, caller.role.is_agent and caller.id)
        marks = [_mark(passage, submission, sender) for passage in passages]
    # An import without dates was not said today; a guess would put its events in the wrong year.
    if origin.kind is not SourceKind.IMPORT:
        today = {"said_at": now}
        passages = [p if p.said_at else p.model_copy(update=today) for p in passages]
    return Intake(
        passages,
        origin,
        perspective_id,
        fingerprint,
        scrubber.skipped,
        submission.keep,
        labels,
        marks,
        replaces,
        None if origin.kind is SourceKind.IMPORT or submission.claims else scrubber.taken_back,
    )


def _mark(passage: Passage, submission: Submission, sender: object) -> str | None:
    if passage.role not in ("user", "assistant") or not passage.content.strip():
        return None
    # A time for the whole submission moves on with each request; a message's own does not.
    own_time = None if submission.said_at else passage.said_at
    return digest(sender, passage.role, passage.speaker, passage.ref, own_time, passage.content)


def cut(passage: Passage) -> Iterator[Passage]:
    """Split at the largest natural boundary, and keep code that straddles a cut fenced."""
    content, start, reopened = passage.content, 0, ""
    while start < len(content):
        end = _boundary(content, start)
        piece = reopened + content[start:end]
        yield passage.model_copy(update={"content": piece, "offset": start - len(reopened)})
        start, reopened = end, f"{_FENCE}\n" if piece.count(_FENCE) % 2 else ""


def _boundary(content: str, start: int) -> int:
    limit = start + MAX_PASSAGE_CHARS - len(_FENCE) - 1
    if len(content) <= limit:
        return len(content)
    for pattern in _BOUNDARIES:
        if ends := [m.end() for m in pattern.finditer(content, (start + limit) // 2, limit)]:
            return ends[-1]
    return limit


def _origin(stated: Origin, caller: Caller) -> Origin:
    """An agent cannot pass its words off as the user's."""
    kind, agent_id = stated.kind, stated.agent_id
    if caller.role.is_agent:
        kind = SourceKind.AGENT if kind is SourceKind.USER else kind
        agent_id = agent_id or caller.name
    return Origin.model_construct(kind=kind, ref=stated.ref or None, agent_id=agent_id)


def _perspective(submission: Submission, origin: Origin) -> str | None:
    if origin.kind in (SourceKind.USER, SourceKind.IMPORT):
        return submission.perspective_id
    return SYSTEM_PERSPECTIVE


def _setting(submission: Submission) -> Setting:
    messages = submission.messages or []
    if submission.keep:
        return Setting.ASKED
    if (submission.source.ref or "").startswith(_CODING_AGENTS):
        return Setting.CODING
    among_people = messages and all(each.role == "user" and each.speaker for each in messages)
    return Setting.PEOPLE if among_people else Setting.UNKNOWN


def _passages(submission: Submission) -> list[Passage]:
    shared = Passage(
        content=submission.text or "",
        speaker=submission.speaker,
        said_at=submission.said_at,
        ref=submission.source.ref or None,
        tags=submission.tags,
        setting=_setting(submission),
    )
    if submission.messages:
        said = [message for message in submission.messages if message.content is not None]
        # One name is the owner's, but where several people talk, each "I" is another.
        is_group = len({message.name for message in said if message.name}) > 1
        return [
            shared.model_copy(
                update=({"speaker": message.name} if is_group and message.name else {})
                | message.model_dump(exclude_none=True, exclude={"name"})
            )
            for message in said
        ]
    if submission.claims:
        return [
            shared.model_copy(
                update={
                    "content": claim.text,
                    "atomic": True,
                    "about": claim.entity,
                    **claim.model_dump(exclude={"text", "entity", "tags"}),
                    "tags": [*submission.tags, *claim.tags],
                }
            )
            for claim in submission.claims
        ]
    return [] if submission.retract else [shared]
