"""Take a proposal, register and judge it, and send it to the approver or the queuer."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Self

import structlog
from faststream import Context
from faststream.nats import NatsRouter

from memwarden.bus.connection import WORK, Bus
from memwarden.bus.delivery import Delivery, durable
from memwarden.bus.heartbeats import send_heartbeats
from memwarden.bus.messages import Neighbourhood, ProposalMessage, Registration, Verdict
from memwarden.bus.subjects import APPROVER, CLASSIFIER, QUEUER, REGISTER
from memwarden.language.classifier import LocalClassifier
from memwarden.language.embedder import OnnxEmbedder
from memwarden.language.protocols import ClaimClassifier, Embedder
from memwarden.model.access import Policy
from memwarden.model.claims import Statement, Traits, Unchecked
from memwarden.model.proposal import SYSTEM_PERSPECTIVE
from memwarden.model.submission import Lane
from memwarden.rules import policy
from memwarden.runtime.background import Loop
from memwarden.runtime.lazy_model import CORES, LazyModel, ModelThreads
from memwarden.runtime.settings import Settings
from memwarden_services.classifier.themes import Themes

_AT_ONCE = min(CORES + 2, 12)
"""More than there are cores, so that they stay busy while some claims wait for the ledger."""

log = structlog.get_logger()


@dataclass(frozen=True)
class Models:
    embedder: Embedder
    classifier: ClaimClassifier
    themes: Themes

    @classmethod
    def load(cls, settings: Settings) -> Self:
        embedder = OnnxEmbedder.load(settings.cache_dir, settings.embedding_model)
        return cls(embedder, LocalClassifier.load(settings.cache_dir), Themes(embedder))


async def give_up(proposal: ProposalMessage, _reason: str) -> None:
    await _route(proposal, _unchecked(Unchecked.RETRIES))


router = NatsRouter(middlewares=[partial(Delivery, give_up=give_up)])
register = router.publisher(REGISTER, schema=Registration)
to_approver = router.publisher(APPROVER.subject, stream=WORK, schema=ProposalMessage)
to_queuer = router.publisher(QUEUER.subject, stream=WORK, schema=ProposalMessage)


@durable(router, CLASSIFIER[Lane.LIVE], concurrency=_AT_ONCE)
@durable(router, CLASSIFIER[Lane.BULK], concurrency=_AT_ONCE)
async def classify(
    proposal: ProposalMessage,
    models: Annotated[Models | None, Context("models.model")],
    threads: Annotated[ModelThreads, Context()],
) -> None:
    if models is None:
        return await _route(proposal, _unchecked(Unchecked.MODELS))
    compute, text = partial(threads.run, proposal.lane), proposal.claim_text
    vector = await compute(partial(models.embedder.embed, text))
    registration = Registration(
        proposal_id=proposal.id, text=text, model=models.embedder.name, vector=vector.tobytes()
    )
    around = Neighbourhood.model_validate_json((await register.request(registration)).body)
    if around.sequence is None:
        return None
    verdict = await compute(partial(_judge, models, proposal, around, models.themes.of(vector)))
    return await _route(proposal, verdict, around.policy)


async def attach(bus: Bus, settings: Settings) -> list[Loop]:
    models = LazyModel(partial(Models.load, settings))
    await models.fill()
    bus.provide(models=models, threads=ModelThreads())
    bus.broker.include_router(router)
    return [models.keep_trying, partial(send_heartbeats, bus, "classifier", lambda: models.problem)]


async def _route(
    proposal: ProposalMessage, verdict: Verdict, chosen: Policy = Policy.STRICT
) -> None:
    facts = _facts(proposal, verdict)
    assessment = policy.assess(facts)
    advice = {"risk_level": assessment.risk, "risk_reasons": assessment.reasons}
    classified = proposal.model_copy(update={**advice, "verdict": verdict})
    await (to_approver if policy.consent(facts, chosen) else to_queuer).publish(classified)
    log.info("classified", proposal_id=proposal.id, risk=assessment.risk.value)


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
    findings = [] if traits.unchecked else models.classifier.compare(statement, around.neighbours)
    if not around.complete and not traits.unchecked:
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
