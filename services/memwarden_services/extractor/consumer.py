"""Take a job of turns, record the claims in them, and pass each on as a proposal."""

from functools import partial

import structlog

from memwarden.bus.connection import Bus, reader_of
from memwarden.bus.delivery import Handler
from memwarden.bus.heartbeats import send_heartbeats
from memwarden.bus.messages import Extracted, ExtractionJob, Failure
from memwarden.bus.subjects import CLASSIFIER, EXTRACTOR, RECORD_EXTRACTION, RECORD_FAILURE
from memwarden.language.endpoint import LlmFailed
from memwarden.language.grounding import read_suggested
from memwarden.language.llm import LlmReader
from memwarden.language.reader import Reader, question_before, read_without_models
from memwarden.model.claims import Extraction, Turn
from memwarden.model.submission import Lane
from memwarden.runtime.background import Loop
from memwarden.runtime.lazy_model import LazyModel, ModelThreads
from memwarden.runtime.settings import Settings

log = structlog.get_logger()


class Extractor:
    def __init__(self, bus: Bus, reader: LazyModel[Reader], llm: LlmReader | None) -> None:
        self._bus = bus
        self._reader = reader
        self._llm = llm
        self._threads = ModelThreads()

    async def extract(self, job: ExtractionJob) -> None:
        befores = [job.previous, *job.turns[:-1]]
        results = [
            await self._read(job.lane, turn, previous)
            for turn, previous in zip(job.turns, befores, strict=True)
        ]
        recorded = await self._bus.request(
            RECORD_EXTRACTION, Extracted(job_id=job.id, results=results)
        )
        for proposal in recorded.items:
            await self._bus.publish(CLASSIFIER[proposal.lane], proposal)
        log.info("extracted", claims=sum(len(result.claims) for result in results))

    async def give_up(self, job: ExtractionJob, reason: str) -> None:
        failure = Failure(work_id=job.id, reason=f"Extraction kept failing: {reason}")
        await self._bus.request(RECORD_FAILURE, failure)

    async def _read(self, lane: Lane, turn: Turn, previous: Turn | None) -> Extraction:
        if (reader := self._reader.model) is None:
            return read_without_models(turn)
        compute, read_locally = (
            partial(self._threads.run, lane),
            partial(reader.read, turn, previous),
        )
        if self._llm is None or turn.atomic or turn.role != "user":
            return await compute(read_locally)
        try:
            suggestions = await self._llm.suggest(turn.content, question_before(turn, previous))
        except LlmFailed as error:
            log.warning("degraded: reading with the local models", problem=str(error))
            return (await compute(read_locally)).model_copy(update={"degraded": True})
        return await compute(partial(read_suggested, reader, turn, previous, suggestions))


async def attach(bus: Bus, settings: Settings) -> list[Loop]:
    reader = LazyModel(partial(Reader.load, settings.cache_dir))
    await reader.fill()
    extractor = Extractor(bus, reader, LlmReader.configured(settings))
    handler = Handler(
        parse=reader_of(ExtractionJob), handle=extractor.extract, give_up=extractor.give_up
    )
    for consumer in EXTRACTOR.values():
        bus.consume(consumer, handler, concurrency=2)
    return [reader.keep_trying, partial(send_heartbeats, bus, "extractor", lambda: reader.problem)]
