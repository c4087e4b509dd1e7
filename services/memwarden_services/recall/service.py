"""Keep what search rests on up to date: vectors, words, expiry and use."""

import asyncio
import itertools
from functools import partial

import structlog

from memwarden.db.database import Ledger
from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.hosting.core import Core
from memwarden.language.protocols import Embedder
from memwarden.ledger import claims, work
from memwarden.ledger.journal import Changes
from memwarden.model.events import EventType
from memwarden.model.ids import proposal_id_of
from memwarden_services.memories.queries import NEWLY_STALE
from memwarden_services.recall import answers, embeddings, passages, said, word_index

_BATCH = 32
_PAUSE = 1.0
_ACCESS_PAUSE = 5.0
_RETENTION_PAUSES = 600
_RECHECK_PAUSES = (0, 3, 60)
"""A claim that was compared just before the end may be recorded as unchecked just after it."""

log = structlog.get_logger()

_EXPIRED_AT_ONCE = 20


def attach(core: Core) -> None:
    loops = (_follow_the_model, _keep_up, _record_accesses, _keep_passages, _clear_old_turns)
    core.loops.extend(partial(loop, core) for loop in loops)


async def embed_pending(ledger: Ledger, model: Embedder) -> int:
    count = 0
    while claims := await ledger.read(embeddings.pending, model.name, _BATCH):
        embedded = [(c, await asyncio.to_thread(model.embed, c["text"])) for c in claims]
        await ledger.write_low_priority(embeddings.store, model.name, embedded)
        count += len(claims)
    return count


async def index_passages(ledger: Ledger, model: Embedder | None, workspace: str | None) -> bool:
    """One batch. Returns whether there was any."""
    name = model.name if model else passages.NO_MODEL
    if batch := await ledger.read(passages.pending, name, workspace):
        indexed = await asyncio.to_thread(passages.indexed, batch, model)
        await ledger.write_low_priority(passages.store, name, indexed)
    return bool(batch)


async def _keep_passages(core: Core) -> None:
    """An import goes first, since it needs the same processor."""
    while True:
        is_busy = await core.ledger.read(_has_bulk_work)
        if is_busy or not await index_passages(core.ledger, core.embedder.model, None):
            await asyncio.sleep(_PAUSE)


def _has_bulk_work(db: Snapshot) -> bool:
    return bool(db.value("SELECT 1 FROM work WHERE state = 'released' AND lane = 'bulk' LIMIT 1"))


async def _clear_old_turns(core: Core) -> None:
    """Now and then, and as soon as a workspace's setting changes."""
    applied: list[Row] = []
    for pauses in itertools.count():
        settings = await core.ledger.read(said.retention)
        for each in settings if settings != applied or pauses % _RETENTION_PAUSES == 0 else ():
            while turn_ids := await core.ledger.read(said.outdated, **each):
                await core.ledger.write_low_priority(said.clear, turn_ids)
        applied = settings
        await asyncio.sleep(_PAUSE)


async def _follow_the_model(core: Core) -> None:
    while (model := core.embedder.model) is None:  # noqa: ASYNC110 - it has no event to wait on
        await asyncio.sleep(_PAUSE)
    if await core.ledger.read(lambda db: db.value("SELECT 1 FROM memories LIMIT 1")):
        # Or the first search would wait a second for it.
        await asyncio.to_thread(answers.facets_of, model)
    async with asyncio.TaskGroup() as tasks:
        # The model changes only at a start. Asking for a recheck later too would never end if a
        # classifier ran with another one.
        if count := await embed_pending(core.ledger, model):
            log.info("indexed claims again", count=count, model=model.name)
            tasks.create_task(_recheck(core.ledger))
        while True:
            await asyncio.sleep(_PAUSE)
            await embed_pending(core.ledger, model)


async def _recheck(ledger: Ledger) -> None:
    for pause in _RECHECK_PAUSES:
        await asyncio.sleep(pause)
        await ledger.write_low_priority(work.recheck_unchecked)


async def _keep_up(core: Core) -> None:
    ledger = core.ledger
    while True:
        while await ledger.read(expired):
            await ledger.write_low_priority(mark_stale)
        while await ledger.read(word_index.is_behind):
            await ledger.write_low_priority(word_index.catch_up)
        await asyncio.sleep(_PAUSE)


async def _record_accesses(core: Core) -> None:
    """In batches, so that a search costs no write."""
    while True:
        await asyncio.sleep(_ACCESS_PAUSE)
        if counts := core.take_accesses():
            await core.ledger.write_low_priority(claims.record_accesses, counts)


def expired(db: Snapshot) -> list[Row]:
    """Some of the memories whose time has passed, and that are not yet marked."""
    return db.rows(
        f"SELECT id, workspace FROM memories WHERE number IN ({NEWLY_STALE} LIMIT :limit)",
        limit=_EXPIRED_AT_ONCE,
    )


def mark_stale(tx: Transaction) -> None:
    """No decision, since nobody decided it: a reviewer confirms the memory rather than undoes."""
    changes = Changes(tx)
    for memory in expired(tx):
        changes.apply("memories", memory["id"], {"stale": True})
        ids = {"proposal_id": proposal_id_of(memory["id"]), "claim_id": memory["id"]}
        tx.emit(memory["workspace"], EventType.CLAIM_EXPIRED, **ids)
    changes.finish()
