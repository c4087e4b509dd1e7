"""What a hook calls: it passes on the person's turns, and asks what the agent should know."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Request
from pydantic import Field

from memwarden.errors import Conflict
from memwarden.hosting.core import Core
from memwarden.http.context import AnyCaller, Member
from memwarden.model import base
from memwarden.model.base import VERBATIM, Label, LocalMoment, Record, Reference
from memwarden.model.chat import Message
from memwarden.model.erasure import Erasure
from memwarden.model.submission import Origin, Receipt, Submission, Text
from memwarden_services.conversations import briefing
from memwarden_services.conversations.briefing import Briefing, BriefingRequest
from memwarden_services.intake import routes as intake

_REPLY_CHARS = 1_000
_MOST_REPLIES = 1_000

router = APIRouter(prefix="/api")


class Exchange(base.Request):
    """A person's prompt, the assistant's reply that came before it, or both."""

    ref: Reference = Field(default="", description="Names the conversation, as HOST:SESSION.")
    id: Annotated[Label | None, VERBATIM] = Field(default=None, description="Tells a repeat.")
    reply: Text | None = None
    prompt: Annotated[Text | None, VERBATIM] = None
    said_at: LocalMoment | None = None


class Taken(Record):
    ingest: Receipt | None = None


def attach(core: Core) -> None:
    async def forget_replies(_erasure: Erasure) -> None:
        core.replies.clear()

    core.erasers.append(forget_replies)


@router.post("/conversation", status_code=202, tags=["in"])
async def take_exchange(call: Member, exchange: Exchange) -> Taken:
    """Submit a prompt after the end of the reply before it. A reply alone waits, in memory."""
    replies, key = call.core.replies, (call.workspace, call.caller.id, exchange.ref)
    held = replies.pop(key, "")
    reply = (exchange.reply or held)[-_REPLY_CHARS:].strip()
    if exchange.prompt and exchange.prompt.strip():
        messages = [Message(role="assistant", content=reply)] if reply else []
        submission = Submission(
            messages=[*messages, Message(role="user", content=exchange.prompt)],
            said_at=exchange.said_at,
            source=Origin(ref=exchange.ref),
        )
        # A repeat may come with another reply.
        with suppress(Conflict):
            return Taken(ingest=(await intake.ingest(call, submission, exchange.id)).ingest)
    elif reply:
        if len(replies) >= _MOST_REPLIES:
            del replies[next(iter(replies))]
        replies[key] = reply
    return Taken()


@router.post("/briefing", tags=["out"])
async def brief(call: AnyCaller, request: Request, asked: BriefingRequest) -> Briefing:
    """What to add to an agent's context, and what to tell the person. Both leave out the `known`.

    Workspaces that the token may not enter are passed over.
    """
    site, model = str(request.base_url), call.core.embedder.model
    made, recalled = await call.ledger.read(
        briefing.compose, call.workspace, asked, call.caller, model, site
    )
    call.core.accesses.update(recalled)
    return made
