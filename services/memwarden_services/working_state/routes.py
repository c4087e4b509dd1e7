"""Keep one working state for each token in each workspace, and propose it as memory."""

from fastapi import APIRouter
from pydantic import ValidationError

from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.errors import InvalidInput
from memwarden.http.context import Member, Reviewer, Short, Wait
from memwarden.ledger import workspaces
from memwarden.model.access import Caller
from memwarden.model.base import Page, explain
from memwarden.model.state import StateProposal, WorkingState
from memwarden.model.submission import Origin, StatedClaim, Submission
from memwarden_services.intake import routes as intake

router = APIRouter(prefix="/api", tags=["upkeep"])


@router.get("/state")
async def get_state(call: Member) -> WorkingState:
    """The caller's own."""
    return await call.read(_of, call.caller)


@router.put("/state")
async def save_state(call: Member, state: WorkingState) -> WorkingState:
    """Replace the caller's own. It is on disk before the answer."""
    return await call.write(_save, call.caller, state)


@router.get("/states")
async def list_states(call: Reviewer, window: Short) -> Page[WorkingState]:
    """Every agent's, the latest first."""
    return window.of(await call.read(states_in))


@router.post("/state/propose")
async def propose_state(
    call: Member, wanted: StateProposal | None = None, wait: Wait = 0
) -> intake.IngestAnswer:
    """Send each line through the gate as a claim."""
    state, parts = await get_state(call), (wanted or StateProposal()).parts
    if not (lines := [line for part in parts for line in state.lines(part)]):
        raise InvalidInput(f"The working state has nothing in {' or '.join(parts) or 'no part'}.")
    try:
        stated = [StatedClaim(text=line) for line in dict.fromkeys(lines)]
    except ValidationError as error:
        raise InvalidInput(explain(error)) from None
    receipt = await intake.ingest(
        call, Submission(claims=stated, source=Origin(ref="working state"))
    )
    return await intake.get_ingest(call, receipt.ingest.id, wait)


def _save(tx: Transaction, workspace: str, caller: Caller, state: WorkingState) -> WorkingState:
    workspaces.ensure(tx, workspace)
    tx.execute(
        "REPLACE INTO working_states VALUES (:workspace, :token_id, :agent, :content, :now)",
        workspace=workspace,
        token_id=caller.id,
        agent=caller.actor,
        content=state.model_dump(exclude={"agent", "updated_at"}),
    )
    return _of(tx, workspace, caller)


def _of(db: Snapshot, workspace: str, caller: Caller) -> WorkingState:
    return next(iter(states_in(db, workspace, caller.id)), WorkingState(agent=caller.actor))


def states_in(db: Snapshot, workspace: str, token_id: str | None = None) -> list[WorkingState]:
    rows = db.rows(
        """
        SELECT * FROM working_states
        WHERE workspace = :workspace AND token_id = coalesce(:token_id, token_id)
        ORDER BY updated_at DESC
        """,
        workspace=workspace,
        token_id=token_id,
    )
    return [_state(row) for row in rows]


def _state(row: Row) -> WorkingState:
    return WorkingState(**row["content"], agent=row["agent"], updated_at=row["updated_at"])
