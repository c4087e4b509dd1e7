"""Entries that change: a submission that `replaces` the earlier ones with its ref.

It begins once those have finished, and marks each of their claims as dropped. Extraction takes the
mark off whatever it finds unchanged. What is still marked when it finishes no longer stands.
A lone "Don't save that" drops the claims of the message before it in the same way.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta

from memwarden.db.rows import ClaimRow, SubmissionRow, TurnRow
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.language.sentences import sentence_spans
from memwarden.ledger import claims, commits, conflicts, forgetting, work
from memwarden.ledger.journal import Author, deciding
from memwarden.model.access import Role
from memwarden.model.claims import Claim, TemporalContext
from memwarden.model.decision import Action
from memwarden.model.events import EventType
from memwarden.model.lifecycle import ClaimState
from memwarden.model.memory import MemoryState, ReviewStatus
from memwarden.model.proposal import ProposalStatus
from memwarden.model.submission import IngestStatus
from memwarden.rules.words import hash_text, words

_REASON = "Its source no longer says it."
_STATED = ("speaker", "tags", "expires_at", "about", "valid_from", "valid_until")
_AGENTS = f"('{Role.AGENT}', '{Role.MAIN_AGENT}')"
_REACHED = f"""
    workspace = :workspace AND number < :number AND (
        token_id = :token_id OR :role = '{Role.REVIEWER}'
        OR :role NOT IN {_AGENTS} AND role NOT IN {_AGENTS}
    )
"""
"""An agent reaches only its own submissions, and an app no agent's."""
_EARLIER = f"SELECT id FROM submissions WHERE ref = :ref AND {_REACHED}"
"""Those that a submission replaces."""
_LAST_MESSAGE = """
    SELECT * FROM turns WHERE submission_id = :id AND role = 'user' AND offset <= 0 AND NOT atomic
    ORDER BY position DESC LIMIT 1
"""


def is_replaced(db: Snapshot, workspace: str, ref: str | None, number: int) -> bool:
    """Whether a version of the entry has come after the submission with that number."""
    query = """
        SELECT 1 FROM submissions
        WHERE workspace = :workspace AND ref = :ref AND replaces AND number > :number
    """
    return bool(db.value(query, workspace=workspace, ref=ref, number=number))


def begin_next(notice: work.Parked | work.Finished) -> None:
    """Begin the versions of an entry that no longer wait for an earlier one."""
    tx, workspace, ref = notice.tx, notice.submission["workspace"], notice.submission["ref"]
    waiting = """
        SELECT * FROM submissions
        WHERE workspace = :workspace AND ref = :ref AND replaces AND status = 'accepted'
        ORDER BY number
    """
    busy = f"{_EARLIER} AND status IN ('accepted', 'processing') LIMIT 1"
    for submission in tx.select(SubmissionRow, waiting, workspace=workspace, ref=ref):
        if not tx.value(busy, **submission):
            _begin(tx, submission)


def before_finishing(notice: work.Finishing) -> None:
    if notice.submission["replaces"]:
        _settle(notice.tx, notice.submission)
    if notice.submission["taken_back_by"]:
        _drop_last_message(notice.tx, notice.submission["id"], notice.submission["taken_back_by"])


def take_back(notice: work.TakingBack) -> None:
    """The message before is the last that the same sender sent with the same ref."""
    tx, asking = notice.tx, notice.submission
    query = f"""
        SELECT * FROM submissions WHERE {_REACHED} AND ref IS :ref AND import_id IS NULL
            AND source_kind = :source_kind AND agent_id IS :agent_id
            AND perspective_id IS :perspective_id
        ORDER BY number DESC LIMIT 1
    """
    if (earlier := tx.first(SubmissionRow, query, **asking)) is None:
        return
    said = tx.first(TurnRow, _LAST_MESSAGE, **earlier)
    if said and (not notice.text or notice.text.startswith(said["content"])):
        tx.update("submissions", earlier["id"], taken_back_by=asking["id"])
        if earlier["finished_at"]:
            _drop_last_message(tx, earlier["id"], asking["id"])


def _drop_last_message(tx: Transaction, submission_id: str, asking_id: str) -> None:
    tx.execute(
        f"""
        UPDATE proposals SET dropped_by = :asking WHERE status != 'RETRACTED' AND turn_id IN (
            SELECT id FROM turns WHERE submission_id = :id
                AND position >= (SELECT position FROM ({_LAST_MESSAGE}))
        )
        """,
        id=submission_id,
        asking=asking_id,
    )
    if asking := tx.find(SubmissionRow, id=asking_id):
        _settle(tx, asking)


def abandon(tx: Transaction, submission_ids: list[str]) -> None:
    """A version that is erased before it has been read takes nothing more back."""
    unread = tx.column(
        """
        UPDATE submissions SET replaces = 0 WHERE id IN (SELECT value FROM json_each(:ids))
            AND replaces AND id IN (SELECT submission_id FROM work) RETURNING id
        """,
        ids=submission_ids,
    )
    for each in unread:
        tx.execute("UPDATE proposals SET dropped_by = NULL WHERE dropped_by = :id", id=each)


def is_unchanged(tx: Transaction, submission: SubmissionRow, turn: TurnRow, claim: Claim) -> bool:
    """If an earlier version gave this very claim, that one stays as it is, decided or not."""
    earlier = tx.select(
        ClaimRow,
        f"""
        SELECT * FROM claims
        WHERE +submission_id IN ({_EARLIER}) AND workspace = :workspace AND text_hash = :hash
        UNION ALL
        SELECT * FROM claims WHERE dropped_by = :id AND status = 'EDITED'
        """,
        **submission,
        hash=hash_text(claim.text),
    )
    same = [each for each in earlier if _is_same(tx, each, submission, turn, claim)]
    for each in same:
        _stand(tx, each)
    return bool(same)


def _is_same(
    db: Snapshot, earlier: ClaimRow, submission: SubmissionRow, turn: TurnRow, claim: Claim
) -> bool:
    status = claims.original(db, earlier)["status"]
    if earlier["claim_text"] != claim.text or status == ProposalStatus.RETRACTED:
        return False
    if status not in (ProposalStatus.PENDING, ProposalStatus.APPROVED):
        return True
    # Unless the entry states its date, "this morning" must not move to the day of the edit.
    said_at, sent_at = (
        datetime.fromisoformat(turn["said_at"] or db.stamp),
        submission["created_at"],
    )
    is_dated = abs(said_at - datetime.fromisoformat(sent_at)) > timedelta(minutes=1)
    if is_dated and TemporalContext(**earlier["temporal_context"]) != claim.temporal_context:
        return False
    old, new = dict(db.get(TurnRow, id=earlier["turn_id"])), dict(turn)
    return all(old[name] == new[name] for name in _STATED)


def _begin(tx: Transaction, submission: SubmissionRow) -> None:
    tx.update("submissions", submission["id"], status=IngestStatus.PROCESSING)
    tx.execute(
        f"""
        UPDATE proposals SET dropped_by = :id
        WHERE submission_id IN ({_EARLIER}) AND status != 'RETRACTED' AND (
            dropped_by IS NULL
            OR (SELECT status FROM submissions WHERE id = dropped_by) = 'failed'
        )
        """,
        **submission,
    )
    if not work.unpark(tx, submission["id"]):
        _settle(tx, submission)
        work.close(tx, submission["id"], error=None)
        return
    # What is plainly gone goes first, or the words that correct it would be held as its conflict.
    text = _plain(" ".join(_contents(tx, submission)))
    for claim in _marked(tx, submission):
        supporters = claims.supporters(tx, claim["id"])
        said = (each["content"][each["span_start"] : each["span_end"]] for each in supporters)
        if _is_dropped(tx, claim) and not any(_plain(each) in text for each in said):
            _withdraw(tx, submission, claim)


def _settle(tx: Transaction, submission: SubmissionRow) -> None:
    # The extractor reads a sentence in its context, so it may pass over one that is still there.
    sentences = {
        hash_text(content[start:end])
        for content in _contents(tx, submission)
        for start, end in sentence_spans(content)
    }
    read = tx.select(ClaimRow, "SELECT * FROM claims WHERE submission_id = :id", **submission)
    unread = sentences.difference(*(_sentences(tx, claim) for claim in read))
    for claim in _marked(tx, submission):
        if (own := _sentences(tx, claim)) and own <= unread:
            _stand(tx, claim)
    for claim in _marked(tx, submission):
        original = claims.original(tx, claim)
        if not _is_dropped(tx, original):
            # Another source says it too, so it only loses this one.
            if claim["status"] == ProposalStatus.MERGED:
                _retract(tx, submission, claim)
        elif _is_approved(tx, original):
            rivals = {rival["submission_id"] for rival in conflicts.current(tx, original)}
            if submission["id"] not in rivals and not _is_refined(tx, original):
                forgetting.request(tx, original, submission["actor"], _REASON)
        else:
            _withdraw(tx, submission, original)


def _marked(db: Snapshot, submission: SubmissionRow) -> Iterator[ClaimRow]:
    """Each as it stands when its turn comes, since ending one can move another."""
    query = "SELECT id FROM proposals WHERE dropped_by = :id AND processed ORDER BY number DESC"
    return (claims.get(db, each) for each in db.column(query, **submission))


def _is_dropped(db: Snapshot, claim: ClaimRow) -> bool:
    return all(each["dropped_by"] for each in claims.supporters(db, claim["id"]))


def _is_approved(db: Snapshot, claim: ClaimRow) -> bool:
    return (
        claims.is_live_memory(db, claim)
        and commits.memory_row(db, claim["memory_id"])["review_status"] == ReviewStatus.APPROVED
    )


def _is_refined(db: Snapshot, claim: ClaimRow) -> bool:
    """Whether a card waits that would take its place."""
    query = """
        SELECT 1 FROM citations AS x JOIN proposals AS p ON p.number = x.claim
        WHERE x.cited = :number AND x.replaces AND p.queued
    """
    return bool(db.value(query, number=claim["number"]))


def _stand(tx: Transaction, claim: ClaimRow) -> None:
    """The parts that a reviewer split it into stand with it."""
    tx.execute(
        """
        UPDATE proposals SET dropped_by = NULL WHERE turn_id = :turn_id
            AND (id = :id OR :status = 'SPLIT' AND span_start = :span_start)
        """,
        **{name: dict(claim)[name] for name in ("id", "status", "turn_id", "span_start")},
    )
    forgetting.take_back(tx, claims.original(tx, claim), _REASON)


def _withdraw(tx: Transaction, submission: SubmissionRow, claim: ClaimRow) -> None:
    """What a person approved, only a person may end."""
    flowed = claim["state"] == ClaimState.LIVE and not _is_approved(tx, claim)
    if flowed or claim["queued"] or claim["status"] == ProposalStatus.CONTRADICTED:
        _retract(tx, submission, claim)


def _retract(tx: Transaction, submission: SubmissionRow, claim: ClaimRow) -> None:
    author = Author(actor=submission["actor"])
    with deciding(tx, claim["workspace"], author, Action.DISMISS, claim["id"], _REASON) as entry:
        entry.change("proposals", claim["id"], status=ProposalStatus.RETRACTED, wake_at=None)
        entry.emit(
            EventType.PROPOSAL_RETRACTED, proposal_id=claim["id"], ingest_id=submission["id"]
        )
        if claims.is_memory(claim):
            commits.end(entry, claim, MemoryState.WITHDRAWN)
            entry.details["claim_id"] = claim["memory_id"]


def _contents(db: Snapshot, submission: SubmissionRow) -> list[str]:
    query = (
        "SELECT content FROM turns WHERE submission_id = :id AND role = 'user' ORDER BY position"
    )
    return db.column(query, **submission)


def _sentences(db: Snapshot, claim: ClaimRow) -> set[str]:
    content = db.get(TurnRow, id=claim["turn_id"])["content"]
    return {
        hash_text(content[start:end])
        for start, end in sentence_spans(content)
        if start < claim["span_end"] and claim["span_start"] < end
    }


def _plain(text: str) -> str:
    """Its words, between spaces, so that "9" is not found in "90"."""
    return f" {' '.join(words(text.casefold()))} "
