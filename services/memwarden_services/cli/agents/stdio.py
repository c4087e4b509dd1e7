"""`memwarden mcp`. Hosts give a server ten seconds, so it answers before the service is up."""

import asyncio
from contextlib import suppress
from functools import cache
from threading import Thread

from memwarden import AsyncClient, Client
from memwarden.db.copies import role_of
from memwarden.errors import MemwardenError, Unauthorized
from memwarden.model.access import Role
from memwarden_services.cli.projects import SHARED, Project, reach_of
from memwarden_services.cli.session import Existing, Session
from memwarden_services.launcher.background import ensure_running, service_url
from memwarden_services.launcher.instance import Instance
from memwarden_services.mcp.agent_tools import waiting_in
from memwarden_services.mcp.server import serve_stdio
from memwarden_services.mcp.toolset import Access, Reach


def serve(session: Session, projects: list[Project]) -> None:
    settings = session.settings

    @cache
    def connected() -> list[Reach]:
        token = session.given_token or session.agent_token()
        with Client(session.url, token) as client:
            caller = client.whoami()
            own, shared = reach_of(projects, session.data, lambda: Existing(client))
        own, shared = ([session.workspace if n == SHARED else n for n in x] for x in (own, shared))
        api = AsyncClient(session.url, token, workspace=own[0])
        others = filter(caller.may_enter, own[1:] + shared)
        return [Reach(api), *(Reach(api.in_workspace(name), name not in own) for name in others)]

    async def reach(_context: object = None) -> list[Reach]:
        try:
            return await asyncio.to_thread(connected)
        except Unauthorized as error:
            advice = " Run `memwarden connect` again to get a new one." * bool(session.given_token)
            raise Unauthorized(f"{error}{advice}") from None

    def start() -> None:
        # The first tool call tries again, and tells the cause.
        with suppress(MemwardenError):
            ensure_running(settings)

    async def run() -> None:
        access = Access(reach, session.data)
        if settings.url or service_url(settings):
            apis = [each.api for each in await reach()]
            caller = await apis[0].whoami()
            queue = await waiting_in(api for api in apis if caller.may_enter(api.workspace))
            return await serve_stdio(access, for_reviewer=caller.is_reviewer, notice=queue.notice)
        if not Instance(settings.data_dir).stopped.exists():
            Thread(target=start, daemon=True).start()
        token = session.given_token
        role = role_of(session.data.database, token) if token else None
        # On a new data folder, a token that memwarden did not make becomes the owner's.
        is_new_owner = bool(token and role is None and not token.startswith("mw_"))
        return await serve_stdio(access, for_reviewer=is_new_owner or role == Role.REVIEWER)

    asyncio.run(run())
