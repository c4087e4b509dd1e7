"""Make, try, list and remove a workspace's hold rules. The gate applies them."""

import asyncio
from collections.abc import Iterator

from fastapi import APIRouter, Response

from memwarden.db.database import Ledger
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.errors import Conflict, InvalidInput, NotFound
from memwarden.http.context import Reviewer, Short, Viewer
from memwarden.ledger import claims, holds, risk, submissions, workspaces
from memwarden.model.access import Caller
from memwarden.model.base import Page, Record
from memwarden.model.events import EventType
from memwarden.model.holds import (
    MAX_HOLD_RULES,
    Caught,
    Conditions,
    HoldRequest,
    HoldResult,
    HoldRule,
)
from memwarden.model.ids import derived_id
from memwarden.model.lifecycle import ClaimState
from memwarden_services.classifier.themes import THEMES

_SHOWN = 100
_STEP = 50
"""So many waiting claims are reassessed in one transaction. Other writes go in between."""

router = APIRouter(prefix="/api/mrq/hold-rules", tags=["review"])


class Removed(Record):
    rule: HoldRule


@router.get("")
async def list_hold_rules(call: Viewer, window: Short) -> Page[HoldRule]:
    return window.of(await call.read(holds.rules_of))


@router.get("/themes")
async def list_themes(_call: Viewer, window: Short) -> Page[str]:
    """Those that a rule can name."""
    return window.of(list(THEMES))


@router.post("", status_code=201, responses={200: {"model": HoldResult}})
async def add_hold_rule(
    call: Reviewer, request: HoldRequest, response: Response, dry_run: bool = False
) -> HoldResult:
    """Make claims wait. It also raises those that wait already; what is committed stays.

    With `dry_run` nothing is kept, and the answer shows what it would have caught so far.
    """
    if set(request.themes) - set(THEMES):
        raise InvalidInput(f"themes: must be among {', '.join(THEMES)}")
    rule = await call.read(drafted, request, call.caller)
    if dry_run:
        response.status_code = 200
    else:
        rule = await call.write(add, rule)
    found = await _caught(call.ledger, call.workspace, rule)
    if not dry_run:
        await _reassess(call.ledger, found)
    automatic = sum(each.automatic for each in found)
    return HoldResult(
        rule=rule, dry_run=dry_run, matched=len(found), automatic=automatic, items=found[:_SHOWN]
    )


@router.delete("/{rule_id}")
async def remove_hold_rule(call: Reviewer, rule_id: str) -> Removed:
    """What it held keeps waiting, at the risk that it has without the rule."""
    rule = await call.write(remove, rule_id, call.caller)
    await _reassess(call.ledger, await _caught(call.ledger, call.workspace, rule))
    return Removed(rule=rule)


def drafted(db: Snapshot, workspace: str, request: HoldRequest, caller: Caller) -> HoldRule:
    """The same request gives the same id, so sending it again makes no second rule."""
    rule_id = derived_id("hold", submissions.keyed(db, workspace, request.model_dump_json()))
    return HoldRule(**request.model_dump(), id=rule_id, created_by=caller.actor, created_at=db.now)


def add(tx: Transaction, workspace: str, rule: HoldRule) -> HoldRule:
    existing = {each.id: each for each in holds.rules_of(tx, workspace)}
    if rule.id in existing:
        return existing[rule.id]
    if len(existing) >= MAX_HOLD_RULES:
        raise Conflict(f"A workspace can have {MAX_HOLD_RULES} hold rules. Remove one first.")
    workspaces.ensure(tx, workspace)
    fields = rule.model_dump()
    conditions = {name: fields.pop(name) for name in Conditions.model_fields}
    tx.insert("hold_rules", workspace=workspace, conditions=conditions, **fields)
    tx.count_up("policy_changes")
    tx.emit(workspace, EventType.HOLD_RULE_ADDED, rule.created_by, rule_id=rule.id)
    return rule


def remove(tx: Transaction, workspace: str, rule_id: str, caller: Caller) -> HoldRule:
    rule = next((each for each in holds.rules_of(tx, workspace) if each.id == rule_id), None)
    if rule is None:
        raise NotFound(f"The workspace {workspace} has no hold rule with that id.")
    tx.execute("DELETE FROM hold_rules WHERE id = :id", id=rule_id)
    tx.count_up("policy_changes")
    tx.emit(workspace, EventType.HOLD_RULE_REMOVED, caller.actor, rule_id=rule_id)
    return rule


def caught_by(db: Snapshot, workspace: str, rule: HoldRule) -> Iterator[Caught]:
    """Newest first. A merged duplicate counts with its original."""
    rows = db.execute(
        """
        SELECT p.id, m.review_status IS 'unreviewed' AND m.state != 'withdrawn'
        FROM proposals AS p LEFT JOIN memories AS m ON m.number = p.number
        WHERE p.workspace = :workspace AND p.processed AND p.status != 'MERGED'
        ORDER BY p.number DESC
        """,
        workspace=workspace,
    )
    for proposal_id, automatic in rows:
        claim = claims.get(db, proposal_id)
        if holds.catches(rule, claim, claims.supporters(db, proposal_id)):
            text, state = claim["text"], claim["state"]
            yield Caught(proposal_id=proposal_id, claim_text=text, state=state, automatic=automatic)


async def _caught(ledger: Ledger, workspace: str, rule: HoldRule) -> list[Caught]:
    """It reads the whole workspace, so it does not take one of the readers that searches use."""

    def read() -> list[Caught]:
        with ledger.snapshot() as db:
            return list(caught_by(db, workspace, rule))

    return await asyncio.to_thread(read)


async def _reassess(ledger: Ledger, found: list[Caught]) -> None:
    def step(tx: Transaction, ids: list[str]) -> None:
        for proposal_id in ids:
            risk.reassess(tx, proposal_id)

    undecided = (ClaimState.WAITING, ClaimState.PREVIEW)
    ids = [each.proposal_id for each in found if each.state in undecided]
    for start in range(0, len(ids), _STEP):
        await ledger.write_low_priority(step, ids[start : start + _STEP])
