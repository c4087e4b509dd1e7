"""Build palaces, and walk through them. Every change to one is a decision that can be undone."""

from pydantic import ValidationError

from memwarden.db.paging import Window
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.errors import Conflict, InvalidInput, NotFound
from memwarden.language.protocols import Embedder
from memwarden.ledger import claims, workspaces
from memwarden.ledger.journal import Author, deciding
from memwarden.model.access import Caller
from memwarden.model.base import explain
from memwarden.model.decision import Action, MemoryDecision
from memwarden.model.events import EventType
from memwarden.model.ids import random_id
from memwarden.model.memory import Memory
from memwarden.model.palace import (
    Palace,
    PalaceChanged,
    Placement,
    Plan,
    Revision,
    Room,
    Stop,
    Walk,
)
from memwarden_services.memories import queries
from memwarden_services.recall import search

_DRAWN_BY_THEME = 10


def listed(db: Snapshot, workspace: str) -> list[Palace]:
    rows = db.rows(
        """
        SELECT *, (
            SELECT count(*) + count(undone_at) FROM effects AS e
            JOIN decisions AS d ON d.number = e.decision WHERE target_id = palaces.id
        ) AS version
        FROM palaces WHERE workspace = :workspace AND plan IS NOT NULL ORDER BY number
        """,
        workspace=workspace,
    )
    return [Palace(id=row["id"], version=row["version"], **row["plan"]) for row in rows]


def get(db: Snapshot, workspace: str, reference: str) -> Palace:
    """By id or by name."""
    for palace in listed(db, workspace):
        if reference == palace.id or _same(reference, palace.name):
            return palace
    raise NotFound(f"The workspace {workspace} has no palace with that id or name.")


def build(tx: Transaction, workspace: str, author: Author, plan: Plan) -> PalaceChanged:
    workspaces.ensure(tx, workspace)
    palace_id = random_id("pal")
    tx.insert("palaces", id=palace_id, workspace=workspace)
    return _adopt(tx, workspace, author, Palace(id=palace_id, name="", rooms=[], paths=[]), plan)


def rebuild(
    tx: Transaction, workspace: str, author: Author, reference: str, plan: Revision
) -> PalaceChanged:
    old = get(tx, workspace, reference)
    if plan.version not in (None, old.version):
        raise Conflict("The palace has changed since it was read. Look at it again.")
    return _adopt(tx, workspace, author, old, Plan(**plan.model_dump(exclude={"version"})))


def place(
    tx: Transaction, workspace: str, author: Author, reference: str, placement: Placement
) -> PalaceChanged:
    """A memory lies in one room of a palace, so placing it again moves it."""
    palace, memory_id, name = get(tx, workspace, reference), placement.memory_id, placement.room
    rooms = [room.model_dump() for room in palace.rooms]
    if name and not any(_same(name, room["name"]) for room in rooms):
        rooms.append(Room(name=name).model_dump())
    for room in rooms:
        others = [i for i in room["memory_ids"] if memory_id not in (i, claims.successor(tx, i))]
        room["memory_ids"] = [*others, memory_id] if name and _same(name, room["name"]) else others
    try:
        plan = Plan.model_validate({"name": palace.name, "rooms": rooms, "paths": palace.paths})
    except ValidationError as error:
        raise InvalidInput(explain(error)) from None
    return _adopt(tx, workspace, author, palace, plan)


def remove(tx: Transaction, workspace: str, author: Author, reference: str) -> MemoryDecision:
    return _decide(tx, workspace, author, get(tx, workspace, reference).id, None)


def walk(
    db: Snapshot,
    workspace: str,
    reference: str,
    path: str | None,
    viewer: Caller,
    model: Embedder | None,
) -> Walk:
    """Current memories only, and each in the first room that has it."""
    palace = get(db, workspace, reference)
    placed = {
        room.name: [found for each in room.memory_ids if (found := claims.successor(db, each))]
        for room in palace.rooms
    }
    taken = {memory_id for ids in placed.values() for memory_id in ids}
    stops = []
    for room in _along(palace, path):
        ids = list(dict.fromkeys(placed[room.name]))
        held: list[Memory] = [queries.get(db, workspace, each, viewer) for each in ids]
        if room.theme:
            window = Window(_DRAWN_BY_THEME)
            hits = search.search(db, workspace, room.theme, window, viewer, model=model).items
            held += [hit for hit in hits if hit.id not in taken]
            taken.update(hit.id for hit in hits)
        stops.append(Stop(room=room.name, theme=room.theme, memories=held, placed_ids=ids))
    return Walk(palace_id=palace.id, name=palace.name, path=path, stops=stops)


def _along(palace: Palace, path: str | None) -> list[Room]:
    if path is None:
        return palace.rooms
    rooms = {room.name.casefold(): room for room in palace.rooms}
    for route in palace.paths:
        if _same(route.name, path):
            return [rooms[name.casefold()] for name in route.rooms]
    raise NotFound("The palace has no path with that name.")


def _adopt(
    tx: Transaction, workspace: str, author: Author, old: Palace, plan: Plan
) -> PalaceChanged:
    if any(_same(p.name, plan.name) and p.id != old.id for p in listed(tx, workspace)):
        raise Conflict(f"The workspace {workspace} already has a palace with that name.")
    known = {memory_id for room in old.rooms for memory_id in room.memory_ids}
    for memory_id in {each for room in plan.rooms for each in room.memory_ids} - known:
        if claims.named(tx, workspace, memory_id)["memory_id"] != memory_id:
            raise InvalidInput("memory_ids: a room holds memories, and one of these is a proposal")
    decision = _decide(tx, workspace, author, old.id, plan)
    return PalaceChanged(palace=get(tx, workspace, old.id), decision=decision)


def _decide(
    tx: Transaction, workspace: str, author: Author, palace_id: str, plan: Plan | None
) -> MemoryDecision:
    reason = "A palace was changed." if plan else "A palace was removed."
    with deciding(tx, workspace, author, Action.CHANGE, reason=reason) as entry:
        entry.change("palaces", palace_id, plan=plan)
        entry.emit(EventType.PALACE_CHANGED, palace_id=palace_id)
    return entry.recorded()


def _same(one: str, other: str) -> bool:
    return one.casefold() == other.casefold()
