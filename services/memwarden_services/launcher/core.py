"""The core: the one process that owns the ledger, and every service that writes to it."""

import asyncio
import gc
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from fastapi import FastAPI

from memwarden.bus.connection import Bus
from memwarden.bus.heartbeats import Workers
from memwarden.bus.streams import Owner
from memwarden.db.database import BeforeCommit, Clock, Ledger, system_clock
from memwarden.db.transaction import Snapshot
from memwarden.hosting.core import Core
from memwarden.hosting.nats_server import read_access
from memwarden.language import languages
from memwarden.language.bridge import open_embedder
from memwarden.language.protocols import Embedder
from memwarden.ledger import submissions, tokens, undo, versions, work
from memwarden.ledger.commits import ClaimBelieved
from memwarden.ledger.graph import facts, schema
from memwarden.model.access import Policy, Role
from memwarden.runtime.background import keeping_alive
from memwarden.runtime.folder import DataFolder, write_private
from memwarden.runtime.lazy_model import LazyModel
from memwarden.runtime.settings import Settings
from memwarden_services.approver import consumer as approver
from memwarden_services.backups import safeguards
from memwarden_services.bulk.changes import drop_undone_copies
from memwarden_services.conversations import routes as conversations
from memwarden_services.decider import consumer as decider
from memwarden_services.dispatcher import service as dispatcher
from memwarden_services.erasure import purging
from memwarden_services.gateway import metrics, server
from memwarden_services.gateway.app import create_app
from memwarden_services.graph.feed import feed
from memwarden_services.imports import service as imports
from memwarden_services.intake import consumer as intake
from memwarden_services.mcp.endpoint import with_mcp
from memwarden_services.mirror import service as mirror
from memwarden_services.notifier import service as notifier
from memwarden_services.queuer import consumer as queuer
from memwarden_services.recall import service as recall
from memwarden_services.recall import word_index
from memwarden_services.review import commands
from memwarden_services.review import queue as review
from memwarden_services.upkeep import consumer as upkeep

CONSUMERS = (intake, dispatcher, approver, queuer, decider, commands, imports, upkeep)
"""Each has a FastStream `router`."""
SERVICES = (
    intake,
    dispatcher,
    purging,
    safeguards,
    queuer,
    review,
    notifier,
    recall,
    imports,
    upkeep,
    mirror,
    conversations,
)
"""Each has an `attach(core)`, which adds its background loops and what its handlers need."""


async def run_core(settings: Settings, bus: Bus) -> None:
    folder = DataFolder(settings.data_dir)
    folder.create()
    async with open_ledger(folder.database, policy=settings.policy) as ledger:
        with server.listen(settings) as listener:
            await ledger.write(tokens.install_owner, _owner_secret(settings, folder))
            await ledger.read(_drop_unknown_tokens, folder)
            await ledger.write(
                facts.install_schema, schema.load(settings.graph_schema, folder.root)
            )
            embedder = LazyModel[Embedder](
                partial(open_embedder, settings.cache_dir, settings.embedding_model)
            )
            await asyncio.gather(embedder.fill(), asyncio.to_thread(languages.identifier))
            core = Core(settings, ledger, bus, Workers(bus), embedder, [embedder.keep_trying])
            bus.provide(core=core, ledger=ledger)
            bus.broker.include_routers(*(consumer.router for consumer in CONSUMERS))
            for service in SERVICES:
                service.attach(core)
            app = _application(core)
            _favour_latency()
            async with (
                bus.running(await ledger.read(_stream_owner, settings)),
                keeping_alive(core.loops),
            ):
                await server.serve(app, listener)


def _stream_owner(db: Snapshot, settings: Settings) -> Owner:
    """A ledger's id comes from its key, so a backup of it has the same."""
    embedded, url = read_access(DataFolder(settings.data_dir)), settings.nats_url
    is_own = bool(embedded and url and url.get_secret_value() == embedded.service_url)
    return Owner(f"led_{submissions.keyed(db, 'ledger')[:20]}", has_own_broker=is_own)


def _favour_latency() -> None:
    # A request passes between threads several times, and by default each pass can wait 5 ms.
    sys.setswitchinterval(0.0005)
    # What was made while starting lives for good, so no collection need pause to look at it.
    gc.freeze()


def _application(core: Core) -> FastAPI:
    app = create_app(core)
    metrics.install(app, core)
    with_mcp(app)
    return app


def _owner_secret(settings: Settings, folder: DataFolder) -> str:
    path = folder.reviewer_token
    stored = path.read_text(encoding="utf-8").strip() if path.exists() else ""
    secret = settings.token.get_secret_value() if settings.token else stored or tokens.new_secret()
    if secret != stored:
        write_private(path, f"{secret}\n")
    return secret


@asynccontextmanager
async def open_ledger(
    path: Path, *, clock: Clock = system_clock, policy: Policy | None = None
) -> AsyncIterator[Ledger]:
    async with Ledger.open(path, clock=clock, policy=policy) as ledger:
        ledger.listen(ClaimBelieved, feed)
        ledger.listen(work.Finishing, versions.before_finishing)
        ledger.listen(work.TakingBack, versions.take_back)
        ledger.listen(work.Parked, versions.begin_next)
        ledger.listen(work.Finished, versions.begin_next)
        ledger.listen(undo.Reversed, drop_undone_copies)
        ledger.listen(BeforeCommit, lambda notice: word_index.catch_up(notice.tx))
        yield ledger


def _drop_unknown_tokens(db: Snapshot, folder: DataFolder) -> None:
    """A restored ledger may be older than the tokens that commands share. They make new ones."""
    for path in map(folder.shared_token, (Role.AGENT, Role.APP)):
        if path.exists() and not tokens.is_known(db, path.read_text(encoding="utf-8").strip()):
            path.unlink()
