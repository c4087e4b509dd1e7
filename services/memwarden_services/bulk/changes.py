"""Archive many memories, or copy them to another workspace, so that one undo reverses it."""

from dataclasses import replace

from memwarden.db.rows import ClaimRow, SubmissionRow, TurnRow
from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.errors import Conflict, InvalidInput
from memwarden.ledger import citations, claims, commits, conflicts, journal, undo, workspaces
from memwarden.ledger.graph import facts
from memwarden.ledger.journal import Author, Entry, deciding
from memwarden.model.access import DEFAULT_WORKSPACE, Caller
from memwarden.model.bulk import BulkChange, BulkResult, Transfer
from memwarden.model.decision import Action, DecisionOptions
from memwarden.model.ids import derived_id, digest, proposal_id_of, random_id
from memwarden.model.memory import MemoryState
from memwarden.model.proposal import ProposalStatus
from memwarden.model.submission import IngestStatus
from memwarden.rules.words import hash_text
from memwarden_services.erasure import removal
from memwarden_services.erasure.removal import AMONG
from memwarden_services.graph import entity_keys, splitting

_OF_THE_SUBMISSION = (
    *("token_id", "role", "actor", "source_kind", "agent_id", "perspective_id", "labels"),
)
_OF_THE_TURN = ("role", "speaker", "said_at", "ref", "atomic", "tags", "keep", "setting", "about")
_OF_THE_PROPOSAL = (
    *("claim_text", "perspective_id", "speaker", "said_at", "confidence", "confidence_known"),
    *("kind", "temporal_context", "valid_until", "expires_at", "reasoning", "metadata"),
    *("sensitivity", "instruction_shaped", "risk_level", "risk_reasons", "created_at"),
)
_OF_THE_MEMORY = (
    *("confidence", "store", "review_status", "reviewed_by", "reviewed_at", "trusted"),
    *("stale", "valid_from", "valid_until", "expires_at"),
)


def forget(tx: Transaction, workspace: str, caller: Caller, request: BulkChange) -> BulkResult:
    fingerprint = digest(caller.id, workspace, Action.ARCHIVE, *request.ids)
    author = Author.person(caller, fingerprint=fingerprint)
    if (decision := journal.already_made(tx, author)) is None:
        _archive(tx, workspace, author, _live(tx, workspace, request.ids), request.reason)
    decision_id = decision.id if decision else author.decision_id
    return BulkResult(decision_id=decision_id, archived_ids=[*dict.fromkeys(request.ids)])


def transfer(
    tx: Transaction, workspace: str, caller: Caller, request: Transfer, *, keep: bool
) -> BulkResult:
    """A decision in each workspace, in one batch."""
    if request.to == workspace:
        raise InvalidInput("to: name another workspace than the one that they are in")
    found = _live(tx, workspace, request.ids)
    author = Author.person(caller, batch_id=random_id("batch"))
    workspaces.ensure(tx, request.to)
    with deciding(tx, request.to, author, Action.APPROVE, reason=request.reason) as entry:
        # A copy of what holds everywhere would be in every prompt twice.
        may_lend = not keep and caller.may_enter(DEFAULT_WORKSPACE)
        copies = {
            claim["memory_id"]: _twin(tx, request.to, claim) or _copy(entry, claim, lend=may_lend)
            for claim in found
        }
        # Or undoing an earlier copy would leave a moved memory in neither workspace.
        for memory_id in () if keep else copies.values():
            if proposal_id_of(memory_id) not in entry.changes.before:
                entry.change("memories", memory_id)
        entry.details.clear()
    # Each copy is compared with what is known there, which must not hold up live text.
    tx.execute(
        f"UPDATE work SET lane = 'bulk' WHERE id {AMONG}",
        ids=list(entry.changes.before),
    )
    here = replace(author, decision_id=random_id("dec"))
    if keep:
        with deciding(tx, workspace, here, Action.CHANGE, reason=f"Copied to {request.to}."):
            pass
    else:
        _archive(tx, workspace, here, found, request.reason or f"Moved to {request.to}.")
    archived = [] if keep else list(copies)
    return BulkResult(decision_id=author.batch_id or "", archived_ids=archived, copies=copies)


def drop_undone_copies(notice: undo.Reversed) -> None:
    """Left dormant, their words could still be read in a workspace that was not to have them."""
    tx, workspace = notice.tx, notice.decision["workspace"]
    if notice.decision["proposal_id"] or notice.decision["decision"] != Action.APPROVE:
        return
    copies = tx.rows(
        f"""
        SELECT id, submission_id FROM proposals WHERE id {AMONG} AND preview AND +import_id IS NULL
        """,
        ids=notice.proposal_ids,
    )
    if not (ids := [copy["id"] for copy in copies]):
        return
    merged_in = tx.column(
        f"""
        SELECT id FROM proposals WHERE duplicate_of {AMONG} AND status = 'MERGED' AND NOT preview
        """,
        ids=ids,
    )
    opposed = [other for each in ids for other in conflicts.left_unopposed(tx, each)]
    for each in dict.fromkeys([*merged_in, *opposed]):
        reason = "The copy that stood for it was taken back."
        with deciding(tx, workspace, Author(), Action.RESTORE, each, reason) as entry:
            entry.queue(each)
    removal.delete_claims(tx, ids)
    removal.delete(tx, "submissions", f"id {AMONG}", ids=[c["submission_id"] for c in copies])
    removal.prune(tx, workspace)


def _live(db: Snapshot, workspace: str, ids: list[str]) -> list[ClaimRow]:
    """Oldest first, so that the graph reads copies in the order in which it read them here."""
    found = {claim["number"]: claim for claim in (claims.named(db, workspace, i) for i in ids)}
    for claim in found.values():
        if not claims.is_live_memory(db, claim):
            gone = claims.public_id(claim)
            raise Conflict(f"Nothing was changed: {gone} is not a live memory. Preview again.")
    return [found[number] for number in sorted(found)]


def _archive(
    tx: Transaction, workspace: str, author: Author, found: list[ClaimRow], reason: str | None
) -> None:
    with deciding(tx, workspace, author, Action.ARCHIVE, reason=reason) as entry:
        for claim in found:
            commits.end(entry, claim, MemoryState.ARCHIVED)


def _twin(db: Snapshot, workspace: str, claim: ClaimRow) -> str | None:
    """The memory that an earlier copy made, if it still stands."""
    memory_id: str | None = db.value(
        """
        SELECT m.id FROM proposals AS p CROSS JOIN memories AS m ON m.number = p.number
        WHERE (p.workspace, p.text_hash) = (:to, :text_hash) AND p.speaker IS :speaker
            AND p.said_at IS :said_at AND m.state = 'live'
        """,
        **claim,
        to=workspace,
    )
    return memory_id


def _copy(entry: Entry, claim: ClaimRow, *, lend: bool) -> str:
    tx, memory = entry.tx, commits.memory_row(entry.tx, claim["memory_id"])
    if memory["metadata"].get("everywhere") and not lend:
        memory["metadata"]["everywhere"] = False
    own = claims.supporters(tx, claim["id"])[0]
    copy = _propose(entry, own, status=ProposalStatus.PENDING, metadata=memory["metadata"])
    for other in citations.origins(tx, claim["id"], claim["number"]):
        if other["id"] != own["id"]:
            said = claims.supporters(tx, other["id"])[0]
            repeat = _propose(entry, said, status=ProposalStatus.MERGED, duplicate_of=copy["id"])
            entry.change("proposals", repeat["id"], preview=False)
    if written := [entity_keys.exported(tx, claim, fact) for fact in facts.written(tx, claim)]:
        facts.attach(tx, copy, [entity_keys.imported(tx, entry.workspace, f) for f in written])
    entry.change("proposals", copy["id"], preview=False)
    # As in a restore, the times that it has go with the words that it has.
    entry.details["restores"] = True
    reworded = claim["text"] if claim["text"] != claim["claim_text"] else None
    memory_id = commits.commit(entry, copy, DecisionOptions(new_text=reworded))
    entry.change("memories", memory_id, **_some(dict(memory), _OF_THE_MEMORY))
    splitting.keep_apart(entry, copy["id"], splitting.namesakes_in(tx, claim))
    return memory_id


def _propose(entry: Entry, said: claims.Supporter, **values: object) -> ClaimRow:
    """A dormant copy of a proposal. Of its turn, only its own words enter the other workspace."""
    tx, workspace, proposal_id = entry.tx, entry.workspace, random_id("prop")
    submission_id, start, end = derived_id("sub", proposal_id), said["span_start"], said["span_end"]
    tx.insert(
        "submissions",
        **_some(dict(tx.get(SubmissionRow, id=said["submission_id"])), _OF_THE_SUBMISSION),
        id=submission_id,
        workspace=workspace,
        status=IngestStatus.DONE,
        created_at=tx.now,
        finished_at=tx.now,
    )
    turn_id = tx.insert(
        "turns",
        **_some(dict(tx.get(TurnRow, id=said["turn_id"])), _OF_THE_TURN),
        submission_id=submission_id,
        position=0,
        job_id=f"{submission_id}.0",
        content=said["content"][start:end],
        offset=said["offset"] + start,
    )
    about = entity_keys.key_of(tx, claims.get(tx, said["id"]), said["entity_id"])
    number = tx.insert(
        "proposals",
        **_some(dict(said), _OF_THE_PROPOSAL) | values,
        id=proposal_id,
        workspace=workspace,
        submission_id=submission_id,
        turn_id=turn_id,
        span_start=0,
        span_end=end - start,
        text_hash=hash_text(said["claim_text"]),
        entity_id=entity_keys.entity_for(tx, workspace, about),
        processed=True,
        preview=True,
    )
    claims.copy_subject(tx, of=said["number"], to=number)
    return claims.get(tx, proposal_id)


def _some(row: Row, names: tuple[str, ...]) -> Row:
    return {name: row[name] for name in names}
