"""Tools with which a reviewer looks after what is already memory."""

from typing import Annotated, Any, Literal

from mcp.server.mcpserver import Context, Resolve
from pydantic import Field

from memwarden.client.calls import stated
from memwarden.errors import NotFound
from memwarden.model.base import ClaimText, Label, Page
from memwarden.model.decision import Contradiction, Keep, MemoryDecision
from memwarden.model.erasure import Erasure
from memwarden.model.forgetting import ForgetRequest
from memwarden.model.memory import Memory, ReviewStatus
from memwarden.model.mirror import Mirror
from memwarden.model.palace import PalaceChanged, Plan
from memwarden.model.proposal import MetadataEdit
from memwarden.model.upkeep import Chore, Report
from memwarden_services.mcp.agent_tools import PATIENCE
from memwarden_services.mcp.toolset import (
    NOT_NEEDED,
    Api,
    Limit,
    Question,
    Reply,
    Toolset,
    Workspace,
    ask,
    insist_on,
    quoted,
    text_of,
)

toolset = Toolset()


async def _may_rewrite(ctx: Context, api: Api, memory_id: str, text: str | None) -> Question:
    if text is None:
        return NOT_NEEDED
    old = await text_of(api, memory_id)
    return ask(ctx, "Rewrite this memory?", f"From {quoted(old)}", f"To {quoted(text)}")


async def _may_resolve(ctx: Context, api: Api, contradiction_id: str, keep: Keep) -> Question:
    async for record in api.every(api.contradictions):
        if record.id == contradiction_id:
            sides = {"new": record.new, "existing": record.existing}
            verdicts = (
                f"{'Keep' if keep in (name, 'both') else 'Drop'} {quoted(side.text)}"
                for name, side in sides.items()
            )
            return ask(ctx, "Resolve this contradiction?", *verdicts)
    raise NotFound("There is no open contradiction with that id.")


async def _may_forget(ctx: Context, api: Api, request_id: str, answer: str) -> Question:
    if answer == "decline":
        return NOT_NEEDED
    async for request in api.every(api.forget_requests):
        if request.id == request_id:
            return ask(ctx, "Forget this? It can be undone.", quoted(request.text))
    raise NotFound("No request to forget waits under that id.")


async def _may_erase(ctx: Context, api: Api, claim_id: str) -> Question:
    sections = (await api.preview_erase(claim_id)).sections().items()
    lines = (line for heading, texts in sections for line in (f"{heading}:", *map(quoted, texts)))
    return ask(ctx, "Destroy this? It CANNOT be undone.", *lines)


@toolset.reads("List memories")
async def list_memories(
    review_status: ReviewStatus | None = None,
    tag: Label | None = None,
    limit: Limit = 20,
    cursor: str | None = None,
    *,
    api: Api,
    workspace: Workspace = None,
) -> Page[Memory]:
    """Current memories, newest first, with their metadata, links and sources."""
    return await api.memories(review_status=review_status, tag=tag, limit=limit, cursor=cursor)


@toolset.writes("Edit a memory", destructive=True)
async def update_memory(
    memory_id: Label,
    text: ClaimText | None = None,
    metadata: MetadataEdit | None = None,
    *,
    api: Api,
    reply: Annotated[Reply, Resolve(_may_rewrite)],
    workspace: Workspace = None,
) -> MemoryDecision:
    """Change a memory's metadata, or its wording, for which the person is asked."""
    insist_on(reply)
    edit: Any = stated(text=text, metadata=metadata)
    return (await api.edit_memory(memory_id, **edit)).decision


@toolset.reads("List contradictions")
async def list_contradictions(
    limit: Limit = 20, cursor: str | None = None, *, api: Api, workspace: Workspace = None
) -> Page[Contradiction]:
    """Conflicts that were put on record and are still open."""
    return await api.contradictions(limit=limit, cursor=cursor)


@toolset.writes("Resolve a contradiction", destructive=True)
async def resolve_contradiction(
    contradiction_id: Label,
    keep: Keep,
    *,
    api: Api,
    reply: Annotated[Reply, Resolve(_may_resolve)],
    workspace: Workspace = None,
) -> MemoryDecision:
    """Keep one side of a contradiction on record, or both. The person is asked."""
    insist_on(reply)
    return await api.resolve(contradiction_id, keep)


@toolset.reads("List requests to forget")
async def list_forget_requests(
    limit: Limit = 20, cursor: str | None = None, *, api: Api, workspace: Workspace = None
) -> Page[ForgetRequest]:
    """Memories that someone has asked to have forgotten."""
    return await api.forget_requests(limit=limit, cursor=cursor)


@toolset.writes("Answer a request to forget", destructive=True)
async def answer_forget_request(
    request_id: Label,
    answer: Literal["confirm", "decline"],
    *,
    api: Api,
    reply: Annotated[Reply, Resolve(_may_forget)],
    workspace: Workspace = None,
) -> MemoryDecision:
    """To confirm archives the memory, and the person is asked. To decline keeps it."""
    insist_on(reply)
    return await api.answer_forget_request(request_id, forget=answer == "confirm")


@toolset.writes("Erase for good", destructive=True)
async def erase(
    claim_id: Annotated[Label, Field(description="The id of a proposal or of a memory.")],
    *,
    api: Api,
    reply: Annotated[Reply, Resolve(_may_erase)],
    workspace: Workspace = None,
) -> Erasure:
    """Destroy a proposal or a memory, leaving no copy. A last resort: prefer `dismiss`."""
    insist_on(reply)
    return await api.erase(claim_id, confirm=(await api.preview_erase(claim_id)).confirm)


@toolset.writes("Tidy memory")
async def hygiene(dry_run: bool = False, *, api: Api, workspace: Workspace = None) -> Report:
    """Archive faded trivia, merge repeats, and list what needs the person.

    `undo` takes the report's `batch_id`.
    """
    return await api.hygiene(dry_run=dry_run, wait=PATIENCE)


@toolset.reads("List upkeep runs")
async def list_upkeep_runs(
    kind: Chore | None = None, limit: Limit = 5, *, api: Api, workspace: Workspace = None
) -> Page[Report]:
    """Past hygiene and reflection, with what the person made of each proposal."""
    return await api.upkeep_runs(kind, limit=limit)


@toolset.writes("Build a memory palace", idempotent=True)
async def build_palace(plan: Plan, *, api: Api, workspace: Workspace = None) -> PalaceChanged:
    """Build a palace of named rooms and paths. It replaces the palace of that name, if any."""
    try:
        return await api.rebuild_palace((await api.palace(plan.name)).id, plan)
    except NotFound:
        return await api.build_palace(plan)


@toolset.writes("Place a memory", idempotent=True)
async def place_memory(
    palace: Label, memory_id: str, room: Label | None, *, api: Api, workspace: Workspace = None
) -> PalaceChanged:
    """Put a memory into a room of a palace. A null room takes it out."""
    return await api.place(palace, memory_id, room)


@toolset.writes("Markdown mirror", idempotent=True)
async def mirror(
    active: Annotated[bool | None, Field(description="Leave it out to only look.")] = None,
    git: bool = False,
    *,
    api: Api,
    workspace: Workspace = None,
) -> Mirror:
    """Show the workspace's copy as Markdown files, or turn it on or off."""
    if active is None:
        return await api.mirror()
    return await (api.start_mirror(git=git, wait=PATIENCE) if active else api.stop_mirror())
