"""Take a job of turns, record the claims in them, and pass them on as proposals."""

from functools import partial
from typing import Annotated

import structlog
from faststream import Context
from faststream.nats import NatsRouter

from memwarden.bus.connection import WORK, Bus
from memwarden.bus.delivery import Delivery, durable
from memwarden.bus.heartbeats import send_heartbeats
from memwarden.bus.messages import (
    EARLIER_TURNS,
    Extracted,
    ExtractionJob,
    Failure,
    Proposals,
)
from memwarden.bus.subjects import CLASSIFIER, EXTRACTOR, RECORD_EXTRACTION, RECORD_FAILURE
from memwarden.language.endpoint import LlmFailed
from memwarden.language.extractor import LocalExtractor, extract_without_models, said_before
from memwarden.language.llm import LlmExtractor, extract_suggested
from memwarden.language.protocols import ClaimExtractor
from memwarden.language.sentences import last_question
from memwarden.model.claims import Extraction, Turn
from memwarden.model.submission import Lane
from memwarden.runtime.background import Loop
from memwarden.runtime.lazy_model import AT_ONCE, LazyModel, ModelThreads
from memwarden.runtime.settings import Settings

log = structlog.get_logger()


class Extractor:
    """Reads a turn with the best that this process has: an LLM, the models, or neither."""

    def __init__(self, reader: LazyModel[ClaimExtractor], llm: LlmExtractor | None) -> None:
        self._reader = reader
        self._llm = llm
        self._threads = ModelThreads()

    async def read(self, lane: Lane, turn: Turn, earlier: list[Turn]) -> Extraction:
        if (reader := self._reader.model) is None:
            return extract_without_models(turn)
        compute, read_locally = (
            partial(self._threads.run, lane),
            partial(reader.extract, turn, earlier),
        )
        if self._llm is None or turn.atomic or turn.role != "user":
            return await compute(read_locally)
        question = last_question(said_before(turn, earlier))
        try:
            suggestions = await self._llm.suggest(turn.content, question)
        except LlmFailed as error:
            log.warning("degraded: reading with the local models", problem=str(error))
            return (await compute(read_locally)).model_copy(update={"degraded": True})
        return await compute(partial(extract_suggested, reader, turn, earlier, suggestions))


async def give_up(job: ExtractionJob, reason: str) -> None:
    await record_failure.request(
        Failure(work_id=job.id, reason=f"Extraction kept failing: {reason}")
    )


router = NatsRouter(middlewares=[partial(Delivery, give_up=give_up)])
record_extraction = router.publisher(RECORD_EXTRACTION, schema=Extracted)
record_failure = router.publisher(RECORD_FAILURE, schema=Failure)
to_classifier = {
    lane: router.publisher(consumer.subject, stream=WORK, schema=Proposals)
    for lane, consumer in CLASSIFIER.items()
}


@durable(router, EXTRACTOR[Lane.LIVE], concurrency=AT_ONCE)
@durable(router, EXTRACTOR[Lane.BULK], concurrency=AT_ONCE)
async def extract(job: ExtractionJob, extractor: Annotated[Extractor, Context()]) -> None:
    said, results = job.earlier, []
    for turn in job.turns:
        results.append(await extractor.read(job.lane, turn, said[-EARLIER_TURNS:]))
        said = [*said, turn]
    reply = await record_extraction.request(Extracted(job_id=job.id, results=results))
    for batch in Proposals.batches(Proposals.model_validate_json(reply.body).items):
        await to_classifier[job.lane].publish(batch)
    log.info("extracted", claims=sum(len(result.claims) for result in results))


async def attach(bus: Bus, settings: Settings) -> list[Loop]:
    reader = LazyModel[ClaimExtractor](partial(LocalExtractor.load, settings.cache_dir))
    await reader.fill()
    bus.provide(extractor=Extractor(reader, LlmExtractor.configured(settings)))
    bus.broker.include_router(router)
    return [reader.keep_trying, partial(send_heartbeats, bus, "extractor", lambda: reader.problem)]
