"""Do what a person asks for in plain words. Each phrase leads to an ordinary route."""

import re
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Depends, Response
from pydantic import ValidationError

from memwarden.errors import Conflict, Forbidden, InvalidInput, NotFound
from memwarden.http.context import Member, RequestContext, Wait
from memwarden.model.base import MAX_CLAIM_CHARS, explain
from memwarden.model.forgetting import ForgetRequest
from memwarden.model.graph import Link
from memwarden.model.memory import MemoryFilter
from memwarden.model.proposal import MemoryProposal, ProposalStatus, SourceKind
from memwarden.model.submission import Origin, StatedClaim, Submission
from memwarden.model.triggers import Reaction, Trigger, Utterance
from memwarden.model.upkeep import Chore
from memwarden.rules.outcomes import memory_of, summary_of
from memwarden.rules.privacy import scrub
from memwarden.rules.prompts import reminder
from memwarden_services.graph import routes as graph
from memwarden_services.intake import routes as intake
from memwarden_services.memories import forgetting
from memwarden_services.recall import routes as recall
from memwarden_services.triggers.phrases import Phrase, recognise
from memwarden_services.upkeep import routes as upkeep

router = APIRouter(prefix="/api", tags=["in"])

_SEVERAL_SENTENCES = re.compile(r"[.!?]\s+\S|\n")
_MOST_TO_FORGET = 5
_NEARLY_AS_GOOD = 0.85
_WAITING = (ProposalStatus.PENDING, ProposalStatus.DEFERRED)
_CHORES = {
    Trigger.REFLECT: Chore.REFLECTION,
    Trigger.CLEAN: Chore.HYGIENE,
    Trigger.HEALTH: Chore.HYGIENE,
}


async def _person(call: Member) -> RequestContext:
    if call.caller.role.is_agent:
        raise Forbidden("Trigger phrases act on a person's own words, which an agent cannot send.")
    return call


@router.post("/triggers")
async def react(
    call: Annotated[RequestContext, Depends(_person)], utterance: Utterance, wait: Wait = 10
) -> Reaction:
    """Act on "remember…", "forget…", "what do I know about…", "link X to Y" and the like.

    The phrase must be how a person's own words begin.
    """
    if utterance.source.kind is not SourceKind.USER:
        return Reaction(trigger=None, summary="Nothing was done: these are not the person's words.")
    try:
        return await _act_on(call, utterance, wait)
    except ValidationError as error:
        raise InvalidInput(explain(error)) from None


async def _act_on(call: RequestContext, utterance: Utterance, wait: float) -> Reaction:
    match recognise(utterance.text):
        case Phrase(Trigger.REMEMBER, (what,)):
            return await _remember(call, what, utterance.source, wait)
        case Phrase(Trigger.RECALL, (subject,)):
            return await _recall(call, subject)
        case Phrase(Trigger.FORGET, (subject,)):
            return await _forget(call, subject)
        case Phrase(Trigger.FORGET):
            return await _take_back(call, wait)
        case Phrase(Trigger.LINK, ends):
            return await _link(call, ends, wait)
        case Phrase(trigger) if trigger in _CHORES:
            return await _look_after(call, trigger, wait)
    return Reaction(trigger=None, summary="Nothing was done: it begins with no trigger phrase.")


async def _remember(call: RequestContext, what: str, source: Origin, wait: float) -> Reaction:
    """One sentence is taken as a claim, so that what was asked for is never skipped as chatter."""
    if _SEVERAL_SENTENCES.search(what) or len(what) > MAX_CLAIM_CHARS:
        submission = Submission(text=what, source=source, keep=True)
    else:
        submission = Submission(claims=[StatedClaim(text=what)], source=source, keep=True)
    receipt = (await intake.ingest(call, submission)).ingest
    outcome = (await intake.get_ingest(call, receipt.id, wait)).ingest
    return Reaction(trigger=Trigger.REMEMBER, summary=summary_of(outcome), ingest=outcome)


async def _recall(call: RequestContext, subject: str) -> Reaction:
    found, around = await recall.search_memories(call, subject, MemoryFilter()), None
    with suppress(NotFound, Conflict):
        around = await graph.neighbours(call, subject)
    waiting = reminder(call.workspace, found.pending, found.oldest_pending_at)
    summary = f"Found: {len(found.items)}. {waiting}".strip()
    return Reaction(trigger=Trigger.RECALL, summary=summary, memories=found.items, graph=around)


async def _forget(call: RequestContext, subject: str) -> Reaction:
    hits = (await recall.search_memories(call, subject, MemoryFilter(), _MOST_TO_FORGET)).items
    meant = [hit.id for hit in hits if hit.score >= hits[0].score * _NEARLY_AS_GOOD]
    return await _ask_to_forget(call, meant, [])


async def _take_back(call: RequestContext, wait: float) -> Reaction:
    latest = await call.read(forgetting.last_said, call.caller)
    said = (await intake.get_ingest(call, latest, wait)).ingest.proposals if latest else []
    memory_ids = [memory_id for each in said if (memory_id := memory_of(each))]
    return await _ask_to_forget(call, memory_ids, [p for p in said if p.status in _WAITING])


async def _ask_to_forget(
    call: RequestContext, memory_ids: list[str], waiting: list[MemoryProposal]
) -> Reaction:
    """Even a reviewer's words only ask, because which memory they mean is a guess."""
    requests: list[ForgetRequest] = []
    for memory_id in memory_ids:
        with suppress(Conflict, NotFound):
            requests.append(await call.write(forgetting.request, memory_id, call.caller, None))
    sentences = [
        f"To be forgotten once a reviewer confirms: {len(requests)}." if requests else "",
        f"Not in memory, and waiting for a reviewer to dismiss: {len(waiting)}." if waiting else "",
    ]
    summary = " ".join(filter(None, sentences)) or "Nothing in memory matches that."
    return Reaction(trigger=Trigger.FORGET, summary=summary, requests=requests, proposals=waiting)


async def _link(call: RequestContext, ends: tuple[str, ...], wait: float) -> Reaction:
    named = dict(zip(("source", "target", "relation"), ends, strict=False))
    write = await graph.relate(call, Link(**scrub(named), create=True), Response(), wait)
    return Reaction(trigger=Trigger.LINK, summary=f"The link is {write.status}.", link=write)


async def _look_after(call: RequestContext, trigger: Trigger, wait: float) -> Reaction:
    run = await upkeep.start(call, _CHORES[trigger], wait, dry_run=trigger is Trigger.HEALTH)
    return Reaction(trigger=trigger, summary=run.report.summary, report=run.report)
