"""Keep one working state for each token in each workspace."""

from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.ledger import workspaces
from memwarden.model.access import Caller
from memwarden.model.state import WorkingState


def save(tx: Transaction, workspace: str, caller: Caller, state: WorkingState) -> WorkingState:
    workspaces.ensure(tx, workspace)
    tx.execute(
        "REPLACE INTO working_states VALUES (:workspace, :token_id, :agent, :content, :now)",
        workspace=workspace,
        token_id=caller.id,
        agent=caller.actor,
        content=state.model_dump(exclude={"agent", "updated_at"}),
    )
    return of(tx, workspace, caller)


def of(db: Snapshot, workspace: str, caller: Caller) -> WorkingState:
    row = db.row(
        "SELECT * FROM working_states WHERE workspace = :workspace AND token_id = :token_id",
        workspace=workspace,
        token_id=caller.id,
    )
    return _state(row) if row else WorkingState(agent=caller.actor)


def everyones(db: Snapshot, workspace: str) -> list[WorkingState]:
    rows = db.rows(
        "SELECT * FROM working_states WHERE workspace = :workspace ORDER BY updated_at DESC",
        workspace=workspace,
    )
    return [_state(row) for row in rows]


def _state(row: Row) -> WorkingState:
    return WorkingState(**row["content"], agent=row["agent"], updated_at=row["updated_at"])
