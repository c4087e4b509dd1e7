"""Turn a submission into passages: redacted, dated, and short enough for one message."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from memwarden.model.access import Caller
from memwarden.model.base import Request
from memwarden.model.ids import digest
from memwarden.model.proposal import SYSTEM_PERSPECTIVE, SourceKind
from memwarden.model.submission import Origin, Passage, Submission
from memwarden.recalled import blank_out
from memwarden.rules.redaction import redact

R = TypeVar("R", bound=Request)

MAX_PASSAGE_CHARS = 8_000
MAX_MESSAGE_ID_CHARS = 255
_FENCE = "```"
_BOUNDARIES = [re.compile(p) for p in (r"\n\s*\n", r"\n", r"[.!?]\s|[。！？]", r"\s")]


@dataclass(frozen=True)
class Intake:
    """A submission that is safe to write down."""

    passages: list[Passage]
    origin: Origin
    perspective_id: str | None
    digest: str
    """Tells a repeat from another body under the same idempotency key."""


def prepare(submission: Submission, caller: Caller, now: datetime) -> Intake:
    origin = _origin(submission.source, caller)
    passages = [scrub(passage) for passage in _passages(submission)]
    perspective_id = _perspective(submission, origin)
    fingerprint = digest(origin, perspective_id, *passages)
    # An import without dates was not said today; a guess would put its events in the wrong year.
    if origin.kind is not SourceKind.IMPORT:
        today = {"said_at": now.astimezone()}
        passages = [p if p.said_at else p.model_copy(update=today) for p in passages]
    pieces = [piece for passage in passages for piece in cut(passage)]
    return Intake(pieces, origin, perspective_id, fingerprint)


def scrub(passage: Passage) -> Passage:
    """Take out secrets, and memories that were recalled into the text and must not echo back."""
    return passage.model_copy(
        update={
            "content": redact(blank_out(passage.content)),
            "speaker": redact_optional(passage.speaker),
            "ref": redact_optional(passage.ref),
            "tags": [redact(tag) for tag in passage.tags],
        }
    )


def scrub_request(request: R) -> R:
    """Redact all free text in a reviewer's request: an edit can hold a secret too."""
    return request.model_validate(_scrubbed(request.model_dump(mode="json", exclude_unset=True)))


def _scrubbed(value: object) -> object:
    if isinstance(value, dict):
        return {k: v if k.endswith(("id", "ids")) else _scrubbed(v) for k, v in value.items()}
    if isinstance(value, list):
        return [_scrubbed(each) for each in value]
    return redact(value) if isinstance(value, str) else value


def redact_optional(text: str | None) -> str | None:
    return redact(text) if text else None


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
    kind, agent_id = stated.kind, redact_optional(stated.agent_id)
    if caller.role.is_agent:
        kind = SourceKind.AGENT if kind is SourceKind.USER else kind
        agent_id = agent_id or caller.name
    return Origin.model_construct(kind=kind, ref=redact_optional(stated.ref), agent_id=agent_id)


def _perspective(submission: Submission, origin: Origin) -> str | None:
    if origin.kind in (SourceKind.USER, SourceKind.IMPORT):
        return redact_optional(submission.perspective_id)
    return SYSTEM_PERSPECTIVE


def _passages(submission: Submission) -> list[Passage]:
    shared = Passage(
        content=submission.text or "",
        speaker=submission.speaker,
        said_at=submission.said_at,
        ref=submission.source.ref,
        tags=submission.tags,
    )
    if submission.messages:
        return [
            shared.model_copy(update=message.model_dump(exclude_none=True))
            for message in submission.messages
        ]
    if submission.claims:
        return [
            shared.model_copy(
                update={
                    "content": claim.text,
                    "atomic": True,
                    "confidence": claim.confidence,
                    "expires_at": claim.expires_at,
                    "tags": [*submission.tags, *claim.tags],
                }
            )
            for claim in submission.claims
        ]
    return [shared]
