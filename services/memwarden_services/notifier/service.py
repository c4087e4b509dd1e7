"""Post new HIGH proposals, and reminders of a neglected queue, to the owner's webhook.

The body is the continuity event, so it holds no memory text. It is signed as the Standard
Webhooks specification describes, and so can be verified with any library for that.
"""

import asyncio
import base64
import hmac
import time
from functools import partial

import httpx
import structlog

from memwarden.db.transaction import Transaction
from memwarden.errors import StartupError
from memwarden.hosting.core import Core
from memwarden.ledger import events
from memwarden.model.events import Event, EventType
from memwarden.model.proposal import RiskLevel

_READER = "webhook"
_RETRY_DELAYS = (1, 2, 5, 15, 60, 300)
_SECRET_PREFIX = "whsec_"  # noqa: S105 - the specification's marker for a base64 key

log = structlog.get_logger()


def attach(core: Core) -> None:
    url, secret = core.settings.webhook_url, core.settings.webhook_secret
    if not url:
        return
    if not url.startswith(("http://", "https://")):
        raise StartupError("MEMWARDEN_WEBHOOK_URL must start with http:// or https://.")
    if not secret:
        raise StartupError("MEMWARDEN_WEBHOOK_URL needs MEMWARDEN_WEBHOOK_SECRET to sign with.")
    core.loops.append(partial(_notify, core, url, _key(secret.get_secret_value())))


def needs_attention(event: Event) -> bool:
    arrives = event.type in (EventType.PROPOSAL_QUEUED, EventType.PROPOSAL_ESCALATED)
    is_high = getattr(event, "risk_level", None) == RiskLevel.HIGH
    return (arrives and is_high) or event.type in (
        EventType.QUEUE_WAITING,
        EventType.CONTRADICTION_OPENED,
    )


async def _notify(core: Core, url: str, key: bytes) -> None:
    await core.ledger.write(events.start_reading, _READER)
    async with httpx.AsyncClient(timeout=10) as client:
        async for _ in core.ledger.changes(at_least_every=5, pause=0.2, events=True):
            while unseen := await core.ledger.read(events.unseen_by, _READER):
                for event in filter(needs_attention, unseen):
                    problem = await _deliver(client, url, key, event)
                    await core.ledger.write_low_priority(_record, event, problem)
                await core.ledger.write_low_priority(events.mark_seen, _READER, unseen[-1].id)


def _record(tx: Transaction, event: Event, problem: str | None) -> None:
    if problem:
        tx.emit(event.workspace, EventType.WEBHOOK_FAILED, event_id=event.id, reason=problem)
    events.mark_seen(tx, _READER, event.id)


async def _deliver(client: httpx.AsyncClient, url: str, key: bytes, event: Event) -> str | None:
    """Returns what went wrong the last time, if no attempt got through."""
    body, problem = event.model_dump_json(), None
    for delay in (0, *_RETRY_DELAYS):
        await asyncio.sleep(delay)
        try:
            response = await client.post(url, content=body, headers=_signed(key, event.id, body))
        except httpx.HTTPError as error:
            problem = type(error).__name__
        else:
            if response.is_success:
                return None
            problem = f"HTTP {response.status_code}"
        log.warning("webhook failed", event_id=event.id, problem=problem)
    return problem


def _signed(key: bytes, event_id: int, body: str) -> dict[str, str]:
    message_id, sent_at = f"evt_{event_id}", str(int(time.time()))
    signature = hmac.digest(key, f"{message_id}.{sent_at}.{body}".encode(), "sha256")
    return {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": sent_at,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }


def _key(secret: str) -> bytes:
    if not secret.startswith(_SECRET_PREFIX):
        return secret.encode()
    try:
        return base64.b64decode(secret.removeprefix(_SECRET_PREFIX), validate=True)
    except ValueError:
        raise StartupError("MEMWARDEN_WEBHOOK_SECRET: what follows whsec_ is not base64.") from None
