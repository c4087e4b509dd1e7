"""Save and read working state, and propose it as memory."""

from fastapi import APIRouter
from pydantic import ValidationError

from memwarden.errors import InvalidInput
from memwarden.http.context import Member, Reviewer, Wait
from memwarden.model.base import Page, explain
from memwarden.model.state import StateProposal, WorkingState
from memwarden.model.submission import Origin, StatedClaim, Submission
from memwarden_services.intake import routes as intake
from memwarden_services.working_state import states

router = APIRouter(prefix="/api", tags=["upkeep"])


@router.get("/state")
async def get_state(call: Member) -> WorkingState:
    """The caller's own."""
    return await call.ledger.read(states.of, call.workspace, call.caller)


@router.put("/state")
async def save_state(call: Member, state: WorkingState) -> WorkingState:
    """Replace the caller's own. It is on disk before the answer."""
    return await call.ledger.write(states.save, call.workspace, call.caller, state)


@router.get("/states")
async def list_states(call: Reviewer) -> Page[WorkingState]:
    """Every agent's, the latest first."""
    return Page(items=await call.ledger.read(states.everyones, call.workspace))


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
