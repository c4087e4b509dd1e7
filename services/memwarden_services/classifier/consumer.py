"""Take proposals, register and judge them, and send each to the approver or the queuer."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Self

import numpy as np
import structlog
from faststream import Context
from faststream.nats import NatsMessage, NatsRouter
from numpy.typing import NDArray

from memwarden.bus.connection import WORK, Bus
from memwarden.bus.delivery import Delivery, durable
from memwarden.bus.heartbeats import send_heartbeats
from memwarden.bus.messages import (
    Neighbourhood,
    Neighbourhoods,
    ProposalMessage,
    Proposals,
    Registration,
    Registrations,
    Verdict,
)
from memwarden.bus.subjects import APPROVER, CLASSIFIER, QUEUER, REGISTER, Consumer
from memwarden.errors import ModelsUnavailable
from memwarden.language.bridge import open_embedder
from memwarden.language.classifier import LocalClassifier
from memwarden.language.protocols import ClaimClassifier, Embedder
from memwarden.model.access import Policy
from memwarden.model.claims import Finding, Statement, Traits, Unchecked
from memwarden.model.proposal import SYSTEM_PERSPECTIVE
from memwarden.model.submission import Lane
from memwarden.rules import policy
from memwarden.runtime.background import Loop
from memwarden.runtime.lazy_model import AT_ONCE, LazyModel, ModelThreads
from memwarden.runtime.settings import Settings
from memwarden_services.classifier.themes import Themes

Vector = NDArray[np.float32]
Advised = tuple[Consumer, ProposalMessage]
"""A proposal with its verdict, and where it goes next."""

log = structlog.get_logger()


@dataclass(frozen=True)
class Models:
    embedder: Embedder
    classifier: ClaimClassifier
    themes: Themes

    @classmethod
    def load(cls, settings: Settings) -> Self:
        embedder = open_embedder(settings.cache_dir, settings.embedding_model)
        return cls(embedder, LocalClassifier.load(settings.cache_dir), Themes(embedder))


async def give_up(batch: Proposals, _reason: str) -> None:
    await _route(_advised(each, _unchecked(Unchecked.RETRIES)) for each in batch.items)


router = NatsRouter(middlewares=[partial(Delivery, give_up=give_up)])
register = router.publisher(REGISTER, schema=Registrations)
publishers = {
    consumer: router.publisher(consumer.subject, stream=WORK, schema=Proposals)
    for consumer in (*CLASSIFIER.values(), APPROVER, QUEUER)
}


@durable(router, CLASSIFIER[Lane.LIVE], concurrency=AT_ONCE)
@durable(router, CLASSIFIER[Lane.BULK], concurrency=AT_ONCE)
async def classify(
    batch: Proposals,
    message: NatsMessage,
    models: Annotated[Models | None, Context("models.model")],
    threads: Annotated[ModelThreads, Context()],
) -> None:
    proposals, lane = batch.items, batch.items[0].lane
    if models is None:
        return await _route(_advised(each, _unchecked(Unchecked.MODELS)) for each in proposals)
    if len(proposals) > 1 and message.raw_message.metadata.num_delivered > 1:
        # One of them may be what failed, or killed a worker. It must not take the rest with it.
        for alone in Proposals.batches(proposals, 1):
            await publishers[CLASSIFIER[lane]].publish(alone)
        return None
    compute = partial(threads.run, lane)
    vectors = await compute(lambda: [models.embedder.embed(p.claim_text) for p in proposals])
    found = await _register(proposals, models.embedder.name, vectors)

    def judge(proposal: ProposalMessage, vector: Vector, around: Neighbourhood) -> Advised:
        verdict = _judge(models, proposal, around, models.themes.of(vector))
        return _advised(proposal, verdict, around.policy)

    due = (each for each in zip(proposals, vectors, found, strict=True) if each[2].sequence)
    return await _route(await asyncio.gather(*(compute(partial(judge, *each)) for each in due)))


async def attach(bus: Bus, settings: Settings) -> list[Loop]:
    models = LazyModel(partial(Models.load, settings))
    await models.fill()
    bus.provide(models=models, threads=ModelThreads())
    bus.broker.include_router(router)
    return [models.keep_trying, partial(send_heartbeats, bus, "classifier", lambda: models.problem)]


async def _register(
    proposals: list[ProposalMessage], model: str, vectors: list[Vector]
) -> list[Neighbourhood]:
    asked = [
        Registration(proposal_id=p.id, text=p.claim_text, model=model, vector=vector.tobytes())
        for p, vector in zip(proposals, vectors, strict=True)
    ]
    found: list[Neighbourhood] = []
    while rest := asked[len(found) :]:
        reply = await register.request(Registrations(items=rest))
        found += Neighbourhoods.model_validate_json(reply.body).items
    return found


def _advised(
    proposal: ProposalMessage, verdict: Verdict, chosen: Policy = Policy.STRICT
) -> Advised:
    facts = _facts(proposal, verdict)
    assessment = policy.assess(facts)
    advice = {"risk_level": assessment.risk, "risk_reasons": assessment.reasons, "verdict": verdict}
    return APPROVER if policy.consent(facts, chosen) else QUEUER, proposal.model_copy(update=advice)


async def _route(advised: Iterable[Advised]) -> None:
    batches = defaultdict(list)
    for consumer, proposal in advised:
        batches[consumer].append(proposal)
        ids = {"proposal_id": proposal.id, "submission_id": proposal.submission_id}
        log.info("classified", **ids, risk=proposal.risk_level.value)
    for consumer, items in batches.items():
        await publishers[consumer].publish(Proposals(items=items))


def _judge(
    models: Models, proposal: ProposalMessage, around: Neighbourhood, themes: list[str]
) -> Verdict:
    traits = models.classifier.assess(proposal.claim_text)
    statement = Statement(
        id=proposal.id,
        text=proposal.claim_text,
        number=around.number,
        speaker=proposal.speaker,
        entity_id=around.entity_id,
        kind=proposal.kind,
        said_at=proposal.said_at,
        temporal_context=proposal.temporal_context,
    )
    findings, complete = list[Finding](), around.complete
    try:
        if not traits.unchecked:
            findings = models.classifier.compare(statement, around.neighbours)
    except ModelsUnavailable as error:
        log.warning("degraded: a claim could not be compared", problem=str(error))
        complete = False
    if not complete and not traits.unchecked:
        traits = traits.model_copy(update={"unchecked": Unchecked.MODELS})
    return Verdict(
        traits=traits,
        sequence=around.sequence,
        findings=findings,
        nearest=around.nearest,
        themes=themes,
    )


def _facts(proposal: ProposalMessage, verdict: Verdict) -> policy.Facts:
    return policy.Facts(
        confidence=proposal.confidence,
        sensitivity=policy.most_sensitive(proposal.sensitivity, verdict.traits.sensitivity),
        conflicts=any(found.relation.is_conflict for found in verdict.findings),
        instruction_shaped=verdict.traits.instruction_shaped,
        unchecked=verdict.traits.unchecked,
        system_perspective=proposal.perspective_id == SYSTEM_PERSPECTIVE,
        imported=proposal.imported,
    )


def _unchecked(why: Unchecked) -> Verdict:
    return Verdict(traits=Traits(unchecked=why))
