"""Assemble the HTTP application."""

from importlib.metadata import version

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware

from memwarden.hosting.core import Core
from memwarden.http import problems
from memwarden.http.context import Callers
from memwarden_services.access import routes as access
from memwarden_services.bulk import routes as bulk
from memwarden_services.conversations import routes as conversations
from memwarden_services.erasure import routes as erasure
from memwarden_services.exports import routes as exports
from memwarden_services.gateway import events, health, web
from memwarden_services.gateway.guards import Guards
from memwarden_services.gateway.limits import Limits
from memwarden_services.gateway.scrubbing import scrubbing
from memwarden_services.graph import routes as graph
from memwarden_services.imports import routes as imports
from memwarden_services.intake import dead_letters, pausing
from memwarden_services.intake import routes as intake
from memwarden_services.memories import routes as memories
from memwarden_services.mirror import routes as mirror
from memwarden_services.palaces import routes as palaces
from memwarden_services.recall import routes as recall
from memwarden_services.review import history, hold_rules
from memwarden_services.review import routes as review
from memwarden_services.triggers import routes as triggers
from memwarden_services.upkeep import routes as upkeep
from memwarden_services.working_state import routes as working_state

_ROUTERS = (
    intake.router,
    conversations.router,
    recall.router,
    memories.router,
    memories.forget_router,
    access.router,
    bulk.router,
    erasure.router,
    exports.router,
    graph.router,
    imports.router,
    mirror.router,
    palaces.router,
    review.router,
    hold_rules.router,
    dead_letters.router,
    history.router,
    pausing.router,
    triggers.router,
    upkeep.router,
    working_state.router,
    events.router,
    health.router,
    web.router,
)
"""The busiest come first: routes are tried in order, which can add a third to the overhead."""


def routed() -> FastAPI:
    """Every route, and nothing to serve them with yet. It is enough for the OpenAPI document."""
    app = FastAPI(
        title="memwarden",
        version=version("memwarden"),
        summary="Long-term memory, with a person in charge of what is believed.",
        responses=problems.RESPONSES,
        # Both viewers load scripts from a CDN. The document itself is at /openapi.json.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
    )
    for router in _ROUTERS:
        app.include_router(scrubbing(router))
    return app


def create_app(core: Core) -> FastAPI:
    app = routed()
    app.state.core = core
    app.state.callers = callers = Callers(core.ledger)
    problems.install(app)
    app.add_middleware(Limits, core=core)
    app.add_middleware(Guards, core=core, callers=callers)
    if origins := core.settings.cors_origins.split():
        # Outermost: a preflight has no token, and a page must be able to read a refusal.
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["*"],
            allow_headers=["*"],
            allow_private_network=True,
            expose_headers=["Retry-After", "Content-Disposition"],
        )
    return app
