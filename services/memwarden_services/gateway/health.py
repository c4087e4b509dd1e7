"""Whether the service is up, ready and keeping pace."""

import asyncio
from collections import Counter
from typing import Any

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST

from memwarden.db.paging import Window
from memwarden.errors import Unavailable
from memwarden.hosting.core import Core
from memwarden.http.context import AnyCaller
from memwarden.ledger import work, workspaces
from memwarden.model.health import MOST_LISTED, Readiness, ServiceStatus
from memwarden_services.gateway.asyncapi import document

router = APIRouter(tags=["health"])


@router.get("/healthz")
async def healthz() -> dict[str, str]:
    return {"status": "ok"}


@router.get("/readyz")
async def readyz(request: Request) -> Readiness:
    """200 once the whole pipeline runs, even if degraded. Until then 503 names what is missing."""
    readiness = _readiness(request.app.state.core)
    if not readiness.ready:
        raise Unavailable(f"Waiting for: {', '.join(readiness.missing)}.")
    return readiness


@router.get("/metrics", response_class=Response)
async def metrics(request: Request) -> Response:
    """For Prometheus. It needs no token, so it names no workspace."""
    return Response(await request.app.state.metrics.render(), media_type=CONTENT_TYPE_LATEST)


@router.get("/asyncapi.json")
async def asyncapi() -> dict[str, Any]:
    """The public NATS subjects. `/openapi.json` describes the HTTP API."""
    return await asyncio.to_thread(document)


@router.get("/api/status")
async def status(call: AnyCaller, request: Request) -> ServiceStatus:
    listed = await call.ledger.read(workspaces.visible_to, call.caller, Window(MOST_LISTED))
    return ServiceStatus(
        **_readiness(call.core).model_dump(),
        version=request.app.version,
        problems=_problems(call.core),
        workers=Counter(beat.stage for beat in call.core.workers.alive()),
        backlog=await call.ledger.read(work.backlog),
        workspaces=listed.items,
        more_workspaces=listed.next_cursor is not None,
    )


def _readiness(core: Core) -> Readiness:
    present = {
        "NATS": core.bus.connected,
        "an extractor": core.workers.alive("extractor"),
        "a classifier": core.workers.alive("classifier"),
    }
    missing = [part for part, is_there in present.items() if not is_there]
    return Readiness(ready=not missing, missing=missing, degraded=bool(_problems(core)))


def _problems(core: Core) -> list[str]:
    reported = {core.ledger.fault, core.embedder.problem}
    reported |= {beat.problem for beat in core.workers.alive()}
    return sorted(filter(None, reported))
