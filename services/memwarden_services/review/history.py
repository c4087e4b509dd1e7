"""The decisions as a person knows them: a batch is one entry, and each says what it did."""

from fastapi import APIRouter
from pydantic import Field

from memwarden.db.paging import Window
from memwarden.db.rows import DecisionRow, EffectRow
from memwarden.db.transaction import Snapshot
from memwarden.errors import NotFound
from memwarden.http.context import Paged, Viewer
from memwarden.ledger import claims, learning
from memwarden.model.base import Label, Moment, Page, Record
from memwarden.model.decision import Action, DecidedBy
from memwarden.model.ids import proposal_id_of
from memwarden.model.memory import Store
from memwarden.model.proposal import Citation

router = APIRouter(prefix="/api/mrq", tags=["review"])

_DONE = {
    Action.APPROVE: "Approved {}",
    Action.REJECT: "Rejected {}",
    Action.EDIT: "Edited {}",
    Action.DEFER: "Deferred {}",
    Action.SUPERSEDE: "Approved {}, in place of others",
    Action.CONTRADICT: "Recorded a contradiction for {}",
    Action.COMPATIBLE: "Found no conflict in {}",
    Action.DISMISS: "Dismissed {}",
    Action.SPLIT: "Split {}",
    Action.RESTORE: "Restored {}",
    Action.MERGE: "Merged {}",
    Action.ARCHIVE: "Archived {}",
}
_IN_BULK: dict[str, str] = {Action.ARCHIVE: "Archived {}", Action.APPROVE: "Copied in {}"}
_NAMED = 3

Told = tuple[str, list[Citation]]


class HistoryEntry(Record):
    id: str = Field(description="Of the decision, or of its batch. Undo takes it.")
    decision: Action
    summary: str = Field(description="What was done. Each `{}` stands for the next of `about`.")
    about: list[Citation] = Field(description="Claims, and other things that a person named.")
    size: int = Field(description="How many decisions it holds.")
    undone: bool = Field(description="None of them stands.")
    proposal_id: str | None
    decided_by: DecidedBy
    actor: str
    on_behalf_of: str | None
    reason: str | None
    timestamp: Moment


@router.get("/history")
async def list_history(
    call: Viewer,
    window: Paged,
    q: Label | None = None,
    batch_id: Label | None = None,
    decision: Action | None = None,
    decided_by: DecidedBy | None = None,
    since: Moment | None = None,
    undoable: bool = False,
) -> Page[HistoryEntry]:
    """Newest first. With `q` or `batch_id`, a batch's decisions are listed singly.

    `undoable` leaves only your own decisions that stand.
    """
    wanted = {"q": q, "batch_id": batch_id, "decision": decision, "decided_by": decided_by}
    mine = call.caller.actor if undoable else None
    return await call.read(listed, window, **wanted, since=since, mine=mine)


@router.get("/history/{decision_id}")
async def get_history_entry(call: Viewer, decision_id: str) -> HistoryEntry:
    """By the id of a decision or of a batch."""
    return await call.read(get, decision_id)


def listed(db: Snapshot, workspace: str, /, window: Window, **wanted: object) -> Page[HistoryEntry]:
    tests = {
        "q": """EXISTS (
            SELECT 1 FROM claims WHERE id = d.proposal_id AND instr(lower(text), lower(:q))
        )""",
        "since": "timestamp >= :since",
        "mine": "(actor, decided_by) = (:mine, 'USER') AND coalesce(undone_at, erased_at) IS NULL",
    }
    given = {name: value for name, value in wanted.items() if value is not None}
    matches = "".join(f" AND {tests.get(name, f'{name} = :{name}')}" for name in given)
    query = f"SELECT * FROM decisions AS d WHERE workspace = :workspace {matches}"
    grouped = not given.keys() & {"q", "batch_id"}
    if grouped:
        later = "SELECT 1 FROM decisions WHERE batch_id = d.batch_id AND number > d.number"
        later += " AND +workspace = d.workspace"
        query += f" AND NOT EXISTS ({later} {matches})"
    rows = window.newest(db, DecisionRow, query, workspace=workspace, **given)
    return window.page(rows, lambda row: _entry(db, row, grouped=grouped))


def get(db: Snapshot, workspace: str, decision_id: str) -> HistoryEntry:
    query = "SELECT * FROM decisions WHERE (id = :id OR batch_id = :id) AND +workspace = :workspace"
    if row := db.first(DecisionRow, f"{query} LIMIT 1", id=decision_id, workspace=workspace):
        return _entry(db, row, grouped=row["id"] != decision_id)
    raise NotFound(f"The workspace {workspace} has no decision or batch with that id.")


def _entry(db: Snapshot, row: DecisionRow, *, grouped: bool) -> HistoryEntry:
    batch_id = row["batch_id"] if grouped else None
    size, undone, kinds = db.execute(
        f"""
        SELECT count(*), count(undone_at), count(DISTINCT decision) FROM decisions
        WHERE {"batch_id" if batch_id else "id"} = :id AND +workspace = :workspace
        """,
        workspace=row["workspace"],
        id=batch_id or row["id"],
    ).fetchone()
    # An undo reverses only what still stands, so that is the number to name.
    many = f"{size - undone or size:,} {'claim' if (size - undone or size) == 1 else 'claims'}"
    if name := db.value("SELECT name FROM imports WHERE id = :id", id=batch_id):
        summary, about = f"Imported {many} from {{}}", [Citation(id=batch_id, text=name)]
    elif size > 1:
        done = _DONE.get(Action(row["decision"])) if kinds == 1 else None
        summary, about = (done or "Changed {}").format(many), []
    else:
        summary, about = _told(db, row)
    shown = {"id": batch_id or row["id"], "size": size, "undone": undone == size}
    return HistoryEntry(**row | shown, summary=summary, about=about)


def _told(db: Snapshot, row: DecisionRow) -> Told:
    if row["erased_at"]:
        return _DONE.get(Action(row["decision"]), "Changed {}").format("what was erased since"), []
    effects = db.select(
        EffectRow, "SELECT * FROM effects WHERE decision = :n ORDER BY number", n=row["number"]
    )
    own = _claims(db, [row["proposal_id"] or ""])
    if own and (edited := row["details"].get("edited_text")):
        own = [Citation(id=own[0].id, text=edited)]
    if not own:
        return _without_a_claim(db, row, effects)
    touched = [e["target_id"] for e in effects if e["target_table"] in ("proposals", "memories")]
    others = _claims(db, [each for each in touched if proposal_id_of(each) != row["proposal_id"]])
    last = {(e["target_table"], name): v for e in effects for name, v in e["after"].items()}
    match row["decision"]:
        case Action.RESOLVE:
            return _resolution(db, effects[0])
        case Action.SUPERSEDE if old := _replaced(db, row, effects):
            return f"Replaced {_gaps(old)} with {{}}", [*old[:_NAMED], *own]
        case Action.DISMISS if last.get(("proposals", "status")) == "RETRACTED":
            return "Withdrew {}, which its source no longer says", own
        case Action.CHANGE:
            return _change(effects), own
        case Action.REJECT | Action.DISMISS | Action.DEFER if others:
            alike = [
                e for e in effects if e["after"].get("status") == effects[0]["after"]["status"]
            ]
            own = _claims(db, [each["target_id"] for each in alike])
            return _DONE[Action(row["decision"])].format(_gaps(own)), own[:_NAMED]
        case Action.EDIT if last.get(("memories", "state")):
            return "Edited and approved {}", own
    return _DONE.get(Action(row["decision"]), "Changed {}"), own


def _replaced(db: Snapshot, row: DecisionRow, effects: list[EffectRow]) -> list[Citation]:
    dismissed = [e["target_id"] for e in effects if e["after"].get("status") == "DISMISSED"]
    ids = [*row["details"].get("superseded_ids", []), *dismissed]
    return _claims(db, [each for each in ids if each != row["proposal_id"]])


def _resolution(db: Snapshot, record: EffectRow) -> Told:
    query = "SELECT proposal_id, other_id FROM contradictions WHERE id = :id"
    sides = _claims(db, list(db.execute(query, id=record["target_id"]).fetchone() or ()))
    match record["after"].get("kept"):
        case "both":
            return "Kept both {} and {}", sides
        case kept:
            return "Kept {} and not {}", sides if kept == "new" else sides[::-1]


def _change(effects: list[EffectRow]) -> str:
    for effect in effects:
        was, now = effect["before"].get("store"), effect["after"].get("store")
        if was != now:
            pin = "Pinned {}" if now == Store.VAULT else "Unpinned {}" if was == Store.VAULT else ""
            return pin or f"Moved {{}} to {now} memory"
        if effect["after"].get("status") == "declined":
            return "Kept {}, against a request to forget it"
    return "Changed {}"


def _without_a_claim(db: Snapshot, row: DecisionRow, effects: list[EffectRow]) -> Told:
    changed = [effect["target_id"] for effect in effects if effect["target_table"] == "memories"]
    if row["decision"] in _IN_BULK and (many := _claims(db, changed)):
        return _IN_BULK[row["decision"]].format(_gaps(many)), many[:_NAMED]
    for effect in effects:
        target, before, after = effect["target_id"], effect["before"], effect["after"]
        if effect["target_table"] == "palaces":
            done = "Changed" if before["plan"] and after["plan"] else "Built"
            name = Citation(id=target, text=(after["plan"] or before["plan"])["name"])
            return f"{done if after['plan'] else 'Removed'} the palace {{}}", [name]
        for rule in learning.listed(db, row["workspace"]):
            if rule.id == target:
                done = "Accepted" if after["status"] == "accepted" else "Turned off"
                return f"{done} the rule {{}}", [Citation(id=target, text=rule.description)]
    if changed := [each["target_id"] for each in effects if each["target_table"] == "entities"]:
        return _of_entities(db, row, changed)
    return "Made a change", []


def _of_entities(db: Snapshot, row: DecisionRow, ids: list[str]) -> Told:
    """Each goes by its own name, and not by that of the entity that it has joined."""
    query = """
        SELECT value FROM facts WHERE entity_id = :id AND kind = 'name' AND state
        ORDER BY state DESC, weight DESC, claim DESC LIMIT 1
    """
    first, last = (
        Citation(id=each, text=db.value(query, id=each) or "an entity")
        for each in (ids[0], ids[-1])
    )
    if row["decision"] == Action.MERGE:
        return "Merged {} into {}", [last, first]
    return ("Split {} in two" if row["decision"] == Action.SPLIT else "Changed {}"), [first]


def _claims(db: Snapshot, ids: list[str]) -> list[Citation]:
    found = (claims.find(db, each) for each in dict.fromkeys(map(proposal_id_of, ids)))
    return [Citation(id=claims.public_id(claim), text=claim["text"]) for claim in found if claim]


def _gaps(named: list[Citation]) -> str:
    more = [f"{len(named) - _NAMED:,} more"] * (len(named) > _NAMED)
    return " and ".join(["{}"] * min(len(named), _NAMED) + more)
