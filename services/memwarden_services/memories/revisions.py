"""A reviewer's changes to a memory. Each is a decision, and so can be undone."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from memwarden.db.rows import ClaimRow, MemoryRow
from memwarden.db.transaction import Row, Transaction, stamp
from memwarden.errors import Conflict, InvalidInput
from memwarden.ledger import claims, commits, journal
from memwarden.ledger.journal import Author, Entry
from memwarden.model.access import Caller
from memwarden.model.claims import ClaimKind, Sensitivity
from memwarden.model.decision import Action, DecisionOptions
from memwarden.model.events import EventType
from memwarden.model.ids import digest
from memwarden.model.memory import (
    Confirmation,
    MemoryChange,
    MemoryChanged,
    MemoryEdit,
    MemoryState,
    ReviewStatus,
    Store,
    store_for,
)
from memwarden_services.memories import queries

C = TypeVar("C", bound=MemoryChange)

_ENDS = ("expires_at", "valid_until")


def edit(
    tx: Transaction, workspace: str, caller: Caller, memory_id: str, request: MemoryEdit
) -> MemoryChanged:
    if request.superseded_by:
        return _supersede(tx, workspace, caller, memory_id, request)
    chosen = request.model_dump(include={"store", "pinned"}, exclude_none=True)
    if not (_rewrites(request) or chosen or request.model_fields_set & {*_ENDS}):
        raise InvalidInput(
            "An edit needs text, confidence, metadata, store, pinned, expires_at or valid_until."
        )
    if len(chosen) > 1 and request.pinned != (request.store is Store.VAULT):
        raise InvalidInput("store and pinned disagree: what is pinned is in the vault.")
    action = Action.EDIT if _rewrites(request) else Action.CHANGE
    return _decide(tx, workspace, caller, memory_id, request, action, _edit)


def confirm(
    tx: Transaction, workspace: str, caller: Caller, memory_id: str, request: Confirmation
) -> MemoryChanged:
    if request.expires_at and request.expires_at <= tx.now:
        raise InvalidInput("expires_at: must be in the future")
    return _decide(tx, workspace, caller, memory_id, request, Action.APPROVE, _confirm)


def archive(
    tx: Transaction, workspace: str, caller: Caller, memory_id: str, request: MemoryChange
) -> MemoryChanged:
    return _decide(tx, workspace, caller, memory_id, request, Action.ARCHIVE, _archive)


def restore(
    tx: Transaction, workspace: str, caller: Caller, memory_id: str, request: MemoryChange
) -> MemoryChanged:
    return _decide(tx, workspace, caller, memory_id, request, Action.RESTORE, _restore)


def _supersede(
    tx: Transaction, workspace: str, caller: Caller, memory_id: str, request: MemoryEdit
) -> MemoryChanged:
    """The decision is the successor's, as it is when a proposal supersedes."""
    if request.model_fields_set - {"superseded_by", *MemoryChange.model_fields}:
        raise InvalidInput("superseded_by: send it without other changes")
    if request.superseded_by == memory_id:
        raise InvalidInput("superseded_by: a memory cannot supersede itself")
    ids = (memory_id, request.superseded_by or "")
    old, new = (queries.visible_row(tx, workspace, each, caller) for each in ids)
    fingerprint = digest(caller.id, Action.SUPERSEDE, memory_id, request.model_dump_json())
    author = Author.person(caller, fingerprint=fingerprint, on_behalf_of=request.on_behalf_of)
    if (decision := journal.already_made(tx, author)) is None:
        _check(old, request.version)
        _require_live(old)
        if new["state"] != MemoryState.LIVE or new["is_stale"]:
            raise Conflict("superseded_by: only a current memory can take another's place")
        action, successor = Action.SUPERSEDE, claims.get(tx, new["proposal_id"])
        with journal.deciding(
            tx, workspace, author, action, successor["id"], request.reason
        ) as entry:
            entry.details["claim_id"] = new["id"]
            commits.supersede(entry, claims.get(tx, old["proposal_id"]), successor)
        decision = entry.recorded()
    return MemoryChanged(memory=queries.get(tx, workspace, memory_id, caller), decision=decision)


def _decide(
    tx: Transaction,
    workspace: str,
    caller: Caller,
    memory_id: str,
    request: C,
    action: Action,
    apply: Callable[[Entry, ClaimRow, MemoryRow, C], None],
) -> MemoryChanged:
    memory = queries.visible_row(tx, workspace, memory_id, caller)
    body = request.model_dump_json(exclude_unset=True)
    fingerprint = digest(caller.id, action, memory_id, body, memory["is_stale"] and tx.stamp)
    author = Author.person(caller, fingerprint=fingerprint, on_behalf_of=request.on_behalf_of)
    if (decision := journal.already_made(tx, author)) is None:
        _check(memory, request.version)
        claim = claims.get(tx, memory["proposal_id"])
        with journal.deciding(tx, workspace, author, action, claim["id"], request.reason) as entry:
            entry.details["claim_id"] = memory_id
            apply(entry, claim, memory, request)
        decision = entry.recorded()
    return MemoryChanged(memory=queries.get(tx, workspace, memory_id, caller), decision=decision)


def _check(memory: queries.ShownMemory, version: int | None) -> None:
    if memory["state"] == MemoryState.WITHDRAWN:
        raise Conflict(
            f"The memory was withdrawn. Undo that, or decide its proposal {memory['proposal_id']}."
        )
    if version not in (None, memory["version"]):
        raise Conflict(
            f"The memory has changed: it is at version {memory['version']}, not {version}."
        )


def _edit(entry: Entry, claim: ClaimRow, memory: MemoryRow, request: MemoryEdit) -> None:
    _require_live(memory)
    if request.pinned is False and memory["store"] == Store.VAULT:
        memory["store"] = _before_pinning(entry.tx, memory["id"])
    values: Row = {"store": _store(claim, memory, request)}
    if ends := request.model_dump(include={*_ENDS}, exclude_unset=True):
        values |= {name: moment and stamp(moment) for name, moment in ends.items()}
        values["stale"] = bool(_passed(entry, memory | values))
    # To put a memory where every prompt will have it is to vouch for it.
    vouches = request.pinned or request.store in (Store.CORE, Store.VAULT)
    if _rewrites(request) or (vouches and memory["review_status"] == ReviewStatus.UNREVIEWED):
        edits = DecisionOptions(
            new_text=request.text, new_confidence=request.confidence, metadata=request.metadata
        )
        commits.revise(entry, claim, edits)
    else:
        _emit_update(entry, claim)
    entry.change("memories", memory["id"], **values)


def _confirm(entry: Entry, claim: ClaimRow, memory: MemoryRow, request: Confirmation) -> None:
    _require_live(memory)
    commits.revise(entry, claim, commits.AS_PROPOSED)
    ends: Row = dict.fromkeys(_passed(entry, memory))
    if request.expires_at:
        ends["expires_at"] = request.expires_at
    entry.change("memories", memory["id"], stale=False, **ends)


def _archive(entry: Entry, claim: ClaimRow, memory: MemoryRow, _request: MemoryChange) -> None:
    if memory["state"] == MemoryState.ARCHIVED:
        raise Conflict("The memory is already archived.")
    commits.end(entry, claim, MemoryState.ARCHIVED)


def _restore(entry: Entry, claim: ClaimRow, memory: MemoryRow, _request: MemoryChange) -> None:
    """An archived memory returns to what it was. A superseded one is current again."""
    values: Row = {"state": MemoryState.LIVE}
    if memory["state"] == MemoryState.LIVE:
        raise Conflict("The memory is live, so there is nothing to restore.")
    if memory["state"] == MemoryState.SUPERSEDED:
        values |= {"superseded_by": None, "valid_until": claim["valid_until"]}
    elif memory["superseded_by"]:
        values["state"] = MemoryState.SUPERSEDED
    entry.change("memories", memory["id"], **values)
    _emit_update(entry, claim)


def _store(claim: ClaimRow, memory: MemoryRow, request: MemoryEdit) -> Store:
    """A store that was assigned follows the confidence; one that was chosen stays."""

    def assigned(confidence: float) -> Store:
        return store_for(ClaimKind(claim["kind"]), Sensitivity(claim["sensitivity"]), confidence)

    if request.store or request.pinned:
        return request.store or Store.VAULT
    present = Store(memory["store"])
    unpinned = request.pinned is False and present is Store.VAULT
    if unpinned or present is assigned(memory["confidence"]):
        return assigned(memory["confidence"] if request.confidence is None else request.confidence)
    return present


def _before_pinning(tx: Transaction, memory_id: str) -> str:
    query = """
        SELECT json_extract(before, '$.store') AS store FROM effects
        WHERE target_id = :id AND json_extract(after, '$.store') = 'vault' AND store != 'vault'
        ORDER BY decision DESC LIMIT 1
    """
    return str(tx.value(query, id=memory_id) or Store.VAULT)


def _rewrites(request: MemoryEdit) -> bool:
    return any(part is not None for part in (request.text, request.confidence, request.metadata))


def _passed(entry: Entry, memory: Mapping[str, Any]) -> list[str]:
    return [name for name in _ENDS if memory[name] and memory[name] <= entry.tx.stamp]


def _require_live(memory: MemoryRow) -> None:
    if memory["state"] != MemoryState.LIVE:
        raise Conflict(f"The memory is {memory['state']}; restore it first.")


def _emit_update(entry: Entry, claim: ClaimRow) -> None:
    entry.emit(EventType.CLAIM_UPDATED, proposal_id=claim["id"], claim_id=claim["memory_id"])
