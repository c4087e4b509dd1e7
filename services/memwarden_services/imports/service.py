"""Take each import through its phases, announce its progress, and clear away spent uploads."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from functools import partial
from pathlib import Path

import structlog
from faststream.nats import NatsRouter

from memwarden.bus.subjects import PROGRESS
from memwarden.db.database import Ledger
from memwarden.db.paging import LAST
from memwarden.db.rows import ImportRow
from memwarden.db.transaction import StorageError, Transaction
from memwarden.hosting.core import Core
from memwarden.ledger import workspaces
from memwarden.model.access import Caller
from memwarden.model.imports import ImportFailure, Phase, Progress
from memwarden.model.names import subject_token
from memwarden.runtime.logs import describe_failure
from memwarden_services.imports import clearing, committing, inputs, parts, phases, sorting
from memwarden_services.imports.preparation import Assignment, Reading
from memwarden_services.imports.reader_process import read_apart
from memwarden_services.imports.uploads import Uploads

Step = Callable[[Transaction, str, int], int | None]

_READERS = 2
_READER_LIVES = 2
_WATCH_PAUSE = 0.2
_PASSAGES_IN_A_COMMIT = 20

log = structlog.get_logger()

router = NatsRouter()
updates = router.publisher(PROGRESS, schema=Progress)


class Runner:
    def __init__(self, ledger: Ledger, uploads: Uploads) -> None:
        self._ledger = ledger
        self._uploads = uploads
        self._readers = asyncio.Semaphore(_READERS)

    async def run(self, import_id: str) -> None:
        """Return when the import is idle or gone."""
        while (row := await self._ledger.read(phases.find, import_id)) and (
            row["phase"] != Phase.IDLE
        ):
            try:
                await self.advance(row)
            except Exception as error:  # noqa: BLE001 - told on the import, which can be retried
                failure = describe_failure(error)
                log.error("import step failed", import_id=import_id, failure=failure)
                await asyncio.sleep(1)
                # A full or busy disk is worth waiting out.
                if not isinstance(error, StorageError):
                    await self._ledger.write(phases.give_up, import_id, type(error).__name__)

    async def advance(self, row: ImportRow) -> None:
        """Do all or some of the phase that the import is in."""
        import_id, write = row["id"], self._ledger.write_low_priority
        match row["phase"]:
            case Phase.READING:
                async with self._readers:
                    await self._read(row)
            case Phase.EXTRACTING:
                await self._watch_extraction(row)
            case Phase.SORTING:
                await write(sorting.begin, import_id)
                await self._pass(import_id, sorting.gather, sorting.weigh)
                await write(sorting.end, import_id)
            case Phase.COMMITTING:
                await write(committing.step, import_id)
            case Phase.UNDOING:
                await self._pass(import_id, committing.undo_step, start=LAST)
            case Phase.CANCELLING:
                await self._pass(import_id, clearing.cancel_jobs)
            case Phase.DISCARDING:
                steps = (clearing.discard_work, clearing.discard_items, clearing.discard_text)
                await self._pass(import_id, *steps)

    async def _pass(self, import_id: str, *steps: Step, start: int = 0) -> None:
        for step in steps:
            place: int | None = start
            while place is not None:
                place = await self._ledger.write_low_priority(step, import_id, place)

    async def _watch_extraction(self, row: ImportRow) -> None:
        left = await self._ledger.read(parts.unfinished, row["id"])
        if left is None or (row["total"] or 0) - left != row["done"] or not row["paced_at"]:
            await self._ledger.write_low_priority(parts.note_extraction, row["id"], left)
        if left is not None:
            await asyncio.sleep(_WATCH_PAUSE)

    async def _read(self, row: ImportRow) -> None:
        import_id, deaths = row["id"], 0
        zone = await self._ledger.read(workspaces.zone_of, row["workspace"])
        while due := await self._ledger.read(inputs.due, import_id):
            await self._ledger.write_low_priority(parts.begin, import_id)
            if not await self._relay(import_id, [self._assign(row, each, zone) for each in due]):
                return
            left = await self._ledger.read(inputs.due, import_id)
            deaths = deaths + 1 if left[:1] == due[:1] else 0
            if deaths == _READER_LIVES:
                await self._record(import_id, _death_of(due[0]))
                deaths = 0
        await self._ledger.write_low_priority(parts.end, import_id)

    async def _relay(self, import_id: str, assignments: list[Assignment]) -> bool:
        """Short conversations share a commit."""
        held: list[Reading] = []
        async with aclosing(read_apart(assignments)) as readings:
            async for reading in readings:
                held.append(reading)
                if reading.last or sum(map(_size, held)) >= _PASSAGES_IN_A_COMMIT:
                    if not await self._record(import_id, *held):
                        return False
                    held = []
        return await self._record(import_id, *held)

    async def _record(self, import_id: str, *readings: Reading) -> bool:
        going_on = await self._ledger.write_low_priority(
            lambda tx: all(parts.record(tx, import_id, each) for each in readings)
        )
        if going_on and readings and readings[-1].last:
            await asyncio.to_thread(self._uploads.remove, readings[-1].input_id)
        return going_on

    def _assign(self, row: ImportRow, given: inputs.Input, zone: str | None) -> Assignment:
        return Assignment(
            input_id=given.id,
            path=Path(given.path) if given.path else self._uploads.path_of(given.id),
            name=given.name,
            hint=given.hint,
            options=given.options,
            zone=zone,
            may_restore=Caller(**row["sender"]).is_reviewer,
        )


def _size(reading: Reading) -> int:
    """In passages. Taking in a part costs about as much as three more."""
    part = reading.part
    return 3 + (len(part.passages) + 3 * len(part.claims) if part else 0)


def _death_of(given: inputs.Input) -> Reading:
    cause = "the process that read it was killed twice, perhaps for lack of memory"
    failure = ImportFailure(origin=given.name, cause=cause)
    return Reading(input_id=given.id, share=0, failure=failure, last=True)


def attach(core: Core) -> None:
    uploads = Uploads(core.settings.data_dir)
    core.loops.extend([partial(run_imports, core, uploads), partial(broadcast_progress, core)])
    core.erasers.append(lambda _erasure: uploads.sweep(core.ledger))


async def run_imports(core: Core, uploads: Uploads) -> None:
    runner, running = Runner(core.ledger, uploads), set[str]()

    async def run(import_id: str) -> None:
        await runner.run(import_id)
        running.discard(import_id)

    await uploads.sweep(core.ledger)
    await core.ledger.write_low_priority(phases.forget_pace)
    async with asyncio.TaskGroup() as tasks:
        async for _ in core.ledger.changes(at_least_every=1, pause=0.05):
            for import_id in await core.ledger.read(phases.under_way):
                if import_id not in running:
                    running.add(import_id)
                    tasks.create_task(run(import_id))


async def broadcast_progress(core: Core) -> None:
    """Each message tells the whole state, so a missed one does no harm."""
    seen = None
    async for _ in core.ledger.changes(at_least_every=5, pause=0.25):
        if core.bus.connected:
            seen, news = await core.ledger.read(phases.news, seen)
            for row, progress in news:
                names = {"workspace": subject_token(row["workspace"]), "import": row["id"]}
                await updates.publish(progress, PROGRESS.format_map(names))
