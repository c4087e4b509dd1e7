"""Requests to forget a memory: anyone may make one, and only a reviewer answers it."""

from memwarden.db.paging import Window
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.errors import Conflict, NotFound
from memwarden.ledger import claims, commits, forgetting
from memwarden.ledger.journal import Author, deciding
from memwarden.model.access import Caller
from memwarden.model.base import Page
from memwarden.model.decision import Action, MemoryDecision
from memwarden.model.forgetting import ForgetRequest
from memwarden.model.memory import MemoryState
from memwarden_services.memories import queries


def request(
    tx: Transaction, workspace: str, memory_id: str, caller: Caller, reason: str | None
) -> ForgetRequest:
    memory = queries.get(tx, workspace, memory_id, caller)
    if memory.state is not MemoryState.LIVE:
        raise Conflict(f"The memory is already {memory.state}.")
    return forgetting.request(tx, claims.get(tx, memory.proposal_id), caller.actor, reason)


def waiting(db: Snapshot, workspace: str, window: Window) -> Page[ForgetRequest]:
    rows = db.rows(
        """
        SELECT * FROM waiting_forget_requests WHERE workspace = :workspace AND number > :after
        ORDER BY number LIMIT :limit
        """,
        workspace=workspace,
        after=window.after(0)[0],
        limit=window.fetch,
    )
    return window.page(rows, lambda row: ForgetRequest(**row))


def answer(
    tx: Transaction, workspace: str, author: Author, request_id: str, *, confirmed: bool
) -> MemoryDecision:
    """To confirm archives the memory. Undoing either answer makes the request wait again."""
    request = tx.row(
        "SELECT * FROM forget_requests WHERE id = :id AND workspace = :workspace",
        id=request_id,
        workspace=workspace,
    )
    if request is None:
        raise NotFound(f"The workspace {workspace} has no request to forget with that id.")
    if request["status"] != "pending":
        raise Conflict(f"The request is already {request['status']}.")
    claim = claims.named(tx, workspace, request["memory_id"])
    if not claims.is_live_memory(tx, claim):
        raise Conflict("The request has lapsed: its memory is no longer live.")
    action, status = (Action.ARCHIVE, "confirmed") if confirmed else (Action.CHANGE, "declined")
    reason = f"A request by {request['requested_by']} to forget it was {status}."
    with deciding(tx, workspace, author, action, claim["id"], reason) as entry:
        entry.change("forget_requests", request_id, status=status)
        entry.details["claim_id"] = claim["memory_id"]
        if confirmed:
            commits.end(entry, claim, MemoryState.ARCHIVED)
    return entry.recorded()


def last_said(db: Snapshot, workspace: str, caller: Caller) -> str | None:
    """The submission that "scratch that" means: the caller's own latest, imports aside."""
    submission_id: str | None = db.value(
        """
        SELECT id FROM submissions
        WHERE +workspace = :workspace AND token_id = :token_id AND import_id IS NULL
        ORDER BY number DESC LIMIT 1
        """,
        workspace=workspace,
        token_id=caller.id,
    )
    return submission_id
