"""Take what producers publish on `memwarden.ingest.<workspace>` into the ledger."""

import asyncio
import codecs
import re
import time
from dataclasses import dataclass

import structlog
from nats.aio.msg import Msg
from nats.js.errors import APIError
from pydantic import ValidationError

from memwarden.bus.delivery import Handler
from memwarden.bus.subjects import INGEST_STREAM, INTAKE
from memwarden.db.database import Ledger
from memwarden.db.transaction import Snapshot
from memwarden.errors import Conflict, InvalidInput, Unavailable
from memwarden.hosting.core import Core
from memwarden.ledger import submissions
from memwarden.model.access import DEFAULT_WORKSPACE, NATS_PRODUCER, WORKSPACE_PATTERN
from memwarden.model.base import explain
from memwarden.model.submission import Submission
from memwarden.rules.passages import MAX_MESSAGE_ID_CHARS, prepare

_ALREADY_GONE = (10043, 10057, 10059)
"""JetStream's codes for a sequence, a message or a stream that is not there."""

log = structlog.get_logger()

_FRESH_SECONDS = 0.5


class BacklogLimit:
    """Looks at the ledger only now and then, so the limit can be passed by a moment's intake."""

    def __init__(self, ledger: Ledger, limit: int) -> None:
        self.limit = limit
        self._ledger = ledger
        self._reached = False
        self._stale_at = 0.0

    async def is_reached(self) -> bool:
        if time.monotonic() >= self._stale_at:
            self._stale_at = time.monotonic() + _FRESH_SECONDS
            self._reached = await self._ledger.read(_reaches, self.limit)
        return self._reached


def _reaches(db: Snapshot, limit: int) -> bool:
    """Imports do not count, so that a large one never turns live text away."""
    # The span of the rows' numbers is free to read, and nearly always spares us the count.
    span = db.value("SELECT (SELECT max(number) FROM work) - (SELECT min(number) FROM work) + 1")
    if (span or 0) < limit:
        return False
    submitted = "(SELECT import_id FROM submissions WHERE id = work.submission_id) IS NULL"
    return bool(
        db.value(f"SELECT count(*) FROM work WHERE state != 'failed' AND {submitted}") >= limit
    )


@dataclass(frozen=True)
class Published:
    workspace: str
    message_id: str
    sequence: int
    body: bytes

    @classmethod
    def parse(cls, raw: Msg) -> "Published":
        sequence = raw.metadata.sequence.stream
        # Without an id of the producer's own, its place in the stream tells a redelivery.
        fallback = f"stream-{sequence}-{raw.metadata.timestamp.timestamp()}"
        message_id = (raw.headers or {}).get("Nats-Msg-Id") or fallback
        return cls(raw.subject.split(".", 2)[2], message_id, sequence, raw.data)

    @property
    def has_valid_workspace(self) -> bool:
        return re.fullmatch(WORKSPACE_PATTERN, self.workspace) is not None

    def submission(self) -> Submission:
        if not self.has_valid_workspace:
            raise InvalidInput("The subject must end in a workspace: letters, digits, - and _.")
        if len(self.message_id) > MAX_MESSAGE_ID_CHARS:
            raise InvalidInput(f"Nats-Msg-Id is longer than {MAX_MESSAGE_ID_CHARS} characters.")
        try:
            return Submission.model_validate_json(self.body.removeprefix(codecs.BOM_UTF8))
        except ValidationError as error:
            raise InvalidInput(explain(error)) from None


def handler(core: Core) -> Handler[Published]:
    backlog = BacklogLimit(core.ledger, core.settings.max_backlog)

    async def take(message: Published) -> None:
        if await backlog.is_reached():
            raise Unavailable("The message waits in its stream until there is room.")
        try:
            intake = await asyncio.to_thread(
                lambda: prepare(message.submission(), NATS_PRODUCER, core.ledger.clock())
            )
            receipt = await core.ledger.write_low_priority(
                submissions.accept,
                message.workspace,
                intake,
                NATS_PRODUCER,
                message_id=message.message_id,
            )
        except (InvalidInput, Conflict) as refusal:
            return await refuse(message, str(refusal))
        log.info("accepted", submission_id=receipt.id, workspace=message.workspace)
        return await shred(message)

    async def refuse(message: Published, reason: str) -> None:
        workspace = message.workspace if message.has_valid_workspace else DEFAULT_WORKSPACE
        message_id = message.message_id[:MAX_MESSAGE_ID_CHARS]
        await core.ledger.write_low_priority(
            submissions.refuse, workspace, NATS_PRODUCER, message_id, reason
        )
        log.warning("refused a message", workspace=workspace)
        await shred(message)

    async def shred(message: Published) -> None:
        """A message that is merely acknowledged stays readable, secrets and all, in its file."""
        try:
            await core.bus.jetstream.delete_msg(INGEST_STREAM, message.sequence)
        except APIError as error:
            if error.err_code not in _ALREADY_GONE:
                raise

    # The stream holds the only copy, so a message is never given up: it waits for the ledger.
    return Handler(parse=Published.parse, handle=take, give_up=lambda message, _: take(message))


def attach(core: Core) -> None:
    core.bus.consume(INTAKE, handler(core))
