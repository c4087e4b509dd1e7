"""Build memory palaces, and walk through them."""

from fastapi import APIRouter

from memwarden.http.context import Member, Peek, Reviewer, Short
from memwarden.model.base import Page, Record
from memwarden.model.decision import Decided
from memwarden.model.palace import Palace, PalaceChanged, Placement, Plan, Revision, Walk
from memwarden_services.palaces import palaces

router = APIRouter(prefix="/api/palaces", tags=["upkeep"])


class PalaceAnswer(Record):
    palace: Palace


@router.get("")
async def list_palaces(call: Member, window: Short) -> Page[Palace]:
    return window.of(await call.read(palaces.listed))


@router.post("", status_code=201)
async def build_palace(call: Reviewer, plan: Plan) -> PalaceChanged:
    return await call.write(palaces.build, call.author, plan)


@router.get("/{palace}")
async def get_palace(call: Member, palace: str) -> PalaceAnswer:
    """Here and below, `palace` is an id or a name."""
    return PalaceAnswer(palace=await call.read(palaces.get, palace))


@router.put("/{palace}")
async def rebuild_palace(call: Reviewer, palace: str, plan: Revision) -> PalaceChanged:
    """Replace its name, rooms and paths. 409 if `version` is stale."""
    return await call.write(palaces.rebuild, call.author, palace, plan)


@router.delete("/{palace}")
async def remove_palace(call: Reviewer, palace: str) -> Decided:
    """Its memories stay."""
    return Decided(decision=await call.write(palaces.remove, call.author, palace))


@router.post("/{palace}/place")
async def place_memory(call: Reviewer, palace: str, placement: Placement) -> PalaceChanged:
    return await call.write(palaces.place, call.author, palace, placement)


@router.get("/{palace}/walk")
async def walk_palace(
    call: Member, palace: str, path: str | None = None, peek: Peek = False
) -> Walk:
    """Recall its memories room by room: along a path, or else through every room."""
    model = call.core.embedder.model
    walk = await call.read(palaces.walk, palace, path, call.caller, model)
    if not peek:
        call.core.accesses.update(memory.id for stop in walk.stops for memory in stop.memories)
    return walk
