"""Tools with which a reviewer looks after what is already memory."""

from typing import Annotated, Any, Literal

from mcp.server.mcpserver import Context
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
    Toolset,
    ask,
    quoted,
    text_of,
)

toolset = Toolset()


async def _may_rewrite(
    ctx: Context, api: Api, memory_id: str, text: str | None, superseded_by: str | None
) -> Question:
    if superseded_by:
        old, new = [quoted(await text_of(api, each)) for each in (memory_id, superseded_by)]
        return ask(ctx, api, "Replace this memory?", f"End {old}", f"Keep {new}")
    if text is None:
        return NOT_NEEDED
    old = await text_of(api, memory_id)
    return ask(ctx, api, "Rewrite this memory?", f"From {quoted(old)}", f"To {quoted(text)}")


async def _may_resolve(ctx: Context, api: Api, contradiction_id: str, keep: Keep) -> Question:
    async for record in api.every(api.contradictions):
        if record.id == contradiction_id:
            sides = {"new": record.new, "existing": record.existing}
            verdicts = (
                f"{'Keep' if keep in (name, 'both') else 'Drop'} {quoted(side.text)}"
                for name, side in sides.items()
            )
            return ask(ctx, api, "Resolve this contradiction?", *verdicts)
    raise NotFound("There is no open contradiction with that id.")


async def _may_forget(ctx: Context, api: Api, request_id: str, answer: str) -> Question:
    if answer == "decline":
        return NOT_NEEDED
    async for request in api.every(api.forget_requests):
        if request.id == request_id:
            return ask(ctx, api, "Forget this? It can be undone.", quoted(request.text))
    raise NotFound("No request to forget waits under that id.")


async def _may_erase(ctx: Context, api: Api, claim_id: str) -> Question:
    sections = (await api.preview_erase(claim_id)).sections().items()
    lines = (line for heading, texts in sections for line in (f"{heading}:", *map(quoted, texts)))
    return ask(ctx, api, "Destroy this? It CANNOT be undone.", *lines)


@toolset.reads("List memories")
async def list_memories(
    api: Api,
    review_status: ReviewStatus | None = None,
    tag: Label | None = None,
    limit: Limit = 20,
    cursor: str | None = None,
) -> Page[Memory]:
    """Current memories, newest first, with their metadata, links and sources."""
    return await api.memories(review_status=review_status, tag=tag, limit=limit, cursor=cursor)


@toolset.writes("Edit a memory", asking=_may_rewrite, destructive=True)
async def update_memory(
    api: Api,
    memory_id: Label,
    text: ClaimText | None = None,
    metadata: MetadataEdit | None = None,
    superseded_by: Annotated[
        Label | None, Field(description="By itself: a current memory that takes its place.")
    ] = None,
) -> MemoryDecision:
    """Change a memory's metadata. For new wording, or to supersede it, the person is asked."""
    edit: Any = stated(text=text, metadata=metadata, superseded_by=superseded_by)
    return (await api.edit_memory(memory_id, **edit)).decision


@toolset.reads("List contradictions")
async def list_contradictions(
    api: Api, limit: Limit = 20, cursor: str | None = None
) -> Page[Contradiction]:
    """Conflicts that were put on record and are still open."""
    return await api.contradictions(limit=limit, cursor=cursor)


@toolset.writes("Resolve a contradiction", asking=_may_resolve, destructive=True)
async def resolve_contradiction(api: Api, contradiction_id: Label, keep: Keep) -> MemoryDecision:
    """Keep one side of a contradiction on record, or both. The person is asked."""
    return await api.resolve(contradiction_id, keep)


@toolset.reads("List requests to forget")
async def list_forget_requests(
    api: Api, limit: Limit = 20, cursor: str | None = None
) -> Page[ForgetRequest]:
    """Memories that someone has asked to have forgotten."""
    return await api.forget_requests(limit=limit, cursor=cursor)


@toolset.writes("Answer a request to forget", asking=_may_forget, destructive=True)
async def answer_forget_request(
    api: Api, request_id: Label, answer: Literal["confirm", "decline"]
) -> MemoryDecision:
    """To confirm archives the memory, and the person is asked. To decline keeps it."""
    return await api.answer_forget_request(request_id, forget=answer == "confirm")


@toolset.writes("Erase for good", asking=_may_erase, destructive=True)
async def erase(
    api: Api, claim_id: Annotated[Label, Field(description="The id of a proposal or of a memory.")]
) -> Erasure:
    """Destroy a proposal or a memory, leaving no copy. A last resort: prefer `dismiss`."""
    return await api.erase(claim_id, confirm=(await api.preview_erase(claim_id)).confirm)


@toolset.writes("Tidy memory")
async def hygiene(api: Api, dry_run: bool = False) -> Report:
    """Archive faded trivia, merge repeats, and list what needs the person.

    `undo` takes the report's `batch_id`.
    """
    return await api.hygiene(dry_run=dry_run, wait=PATIENCE)


@toolset.reads("List upkeep runs")
async def list_upkeep_runs(api: Api, kind: Chore | None = None, limit: Limit = 5) -> Page[Report]:
    """Past hygiene and reflection, with what the person made of each proposal."""
    return await api.upkeep_runs(kind, limit=limit)


@toolset.writes("Build a memory palace", idempotent=True)
async def build_palace(api: Api, plan: Plan) -> PalaceChanged:
    """Build a palace of named rooms and paths. It replaces the palace of that name, if any."""
    try:
        return await api.rebuild_palace((await api.palace(plan.name)).id, plan)
    except NotFound:
        return await api.build_palace(plan)


@toolset.writes("Place a memory", idempotent=True)
async def place_memory(
    api: Api, palace: Label, memory_id: str, room: Label | None
) -> PalaceChanged:
    """Put a memory into a room of a palace. A null room takes it out."""
    return await api.place(palace, memory_id, room)


@toolset.writes("Markdown mirror", idempotent=True)
async def mirror(
    api: Api,
    active: Annotated[bool | None, Field(description="Leave it out to only look.")] = None,
    git: bool = False,
) -> Mirror:
    """Show the workspace's copy as Markdown files, or turn it on or off."""
    if active is None:
        return await api.mirror()
    return await (api.start_mirror(git=git, wait=PATIENCE) if active else api.stop_mirror())
