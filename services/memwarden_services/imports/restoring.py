"""Bring back the claims of a memwarden export: as a preview, then as they were, with their history.

They skip extraction, but are compared like any other. They get new ids, since the workspace that
they came from may be in the same ledger.
"""

from dataclasses import replace

from memwarden.db.rows import ClaimRow, ImportItemRow, ImportRow
from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.ledger import claims, commits, submissions, work
from memwarden.ledger.extractions import forgotten_digest
from memwarden.ledger.graph import facts
from memwarden.ledger.journal import Author, Entry, deciding
from memwarden.model.decision import Action, DecidedBy, DecisionOptions
from memwarden.model.events import EventType
from memwarden.model.export import (
    ExportedClaim,
    ExportedDecision,
    ExportedMemory,
    ExportedSource,
    Past,
)
from memwarden.model.ids import derived_id, memory_id_of, proposal_id_of, random_id
from memwarden.model.lifecycle import ClaimState
from memwarden.model.memory import MemoryState
from memwarden.model.proposal import ProposalStatus, SourceKind
from memwarden.model.submission import IngestStatus, Lane, Passage
from memwarden.rules.words import hash_text
from memwarden_services.graph import entity_keys, splitting
from memwarden_services.imports.preparation import Part

_OF_THE_PROPOSAL = {
    *("claim_text", "perspective_id", "speaker", "said_at", "confidence", "confidence_known"),
    *("sensitivity", "temporal_context", "valid_until", "expires_at", "reasoning", "metadata"),
    "created_at",
}

_REFERENCES = (
    *("proposal_id", "cited_id"),
    "superseded_by",
    "duplicate_of",
    "claim_id",
    "superseded_ids",
    "absorbed_ids",
)
_OLD_COLUMNS = {"wording": "text_hash"}
"""As exports from a ledger of format 8 name them."""


def new_id(import_id: str, old_id: str) -> str:
    """A memory and its proposal still differ only in their prefix."""
    prefix, _, own = old_id.partition("_")
    return derived_id(prefix, import_id, own)


def was_erased(db: Snapshot, workspace: str, claim: ExportedClaim) -> bool:
    own = claim.sources[0]
    source = _fingerprint(db, workspace, own)
    digests = (forgotten_digest(db, source, text) for text in (own.claim_text, claim.text))
    return any(submissions.is_forgotten(db, digest) for digest in digests)


def twin_of(db: Snapshot, row: ImportRow, claim: ExportedClaim) -> Row | None:
    """This very claim, if the workspace exported it or has already taken it in."""
    own = claim.sources[0]
    return db.row(
        """
        SELECT import_id FROM proposals WHERE id IN (:old_id, :new_id) AND workspace = :workspace
        UNION ALL
        SELECT p.import_id FROM turns AS t CROSS JOIN proposals AS p ON p.turn_id = t.id
        WHERE t.fingerprint = :fingerprint AND p.claim_text = :text AND p.created_at = :created_at
            AND p.import_id IS NOT :import_id
            AND (NOT p.preview OR p.status IN ('REJECTED', 'DISMISSED'))
        LIMIT 1
        """,
        old_id=proposal_id_of(claim.id),
        new_id=new_id(row["id"], proposal_id_of(claim.id)),
        import_id=row["id"],
        workspace=row["workspace"],
        fingerprint=_fingerprint(db, row["workspace"], own),
        text=own.claim_text,
        created_at=own.created_at,
    )


def preview(tx: Transaction, row: ImportRow, part: Part, claim: ExportedClaim) -> None:
    own, *repeats = claim.sources
    proposal_id = new_id(row["id"], proposal_id_of(claim.id))
    submission_id, number = _propose(tx, row, proposal_id, own, status=ProposalStatus.PENDING)
    for repeat in repeats:
        repeat_id = new_id(row["id"], proposal_id_of(repeat.proposal_id))
        _propose(tx, row, repeat_id, repeat, status=ProposalStatus.MERGED, duplicate_of=proposal_id)
    # Until the commit, the proposal reads as the memory does, so that this is what is compared.
    tx.update("proposals", proposal_id, claim_text=claim.text, text_hash=hash_text(claim.text))
    if stated := [entity_keys.imported(tx, row["workspace"], fact) for fact in claim.facts]:
        facts.attach(tx, claims.get(tx, proposal_id), stated)
    tx.update("submissions", submission_id, status=IngestStatus.PROCESSING)
    work.add(tx, proposal_id, "classify", Lane.BULK, submission_id)
    tx.insert(
        "import_parts",
        submission_id=submission_id,
        format=part.format,
        origin=part.origin,
        messages=1,
    )
    # A larger history than has numbers set aside, as after a retry, gets new ones.
    tx.execute(
        """
        UPDATE imports SET history_size = :size, history_start = NULL
        WHERE id = :id AND history_size < :size
        """,
        id=row["id"],
        size=max((decision.number for decision in claim.history), default=0),
    )
    successor = claim.memory and claim.memory.superseded_by
    tx.insert(
        "import_items",
        number=number,
        history_of=successor and new_id(row["id"], proposal_id_of(successor)),
        restores_as=claim.memory.state if claim.memory else claim.status.lower(),
        record=_record(claim),
    )


def _record(claim: ExportedClaim) -> Row:
    """No words of another claim, since erasing that one would not find them here."""
    own = {None, *(source.proposal_id for source in claim.sources)}
    record = claim.model_dump(mode="json", include=set(Past.model_fields))
    for decision in record["history"]:
        if decision["proposal_id"] not in own:
            decision["reason"] = decision["details"]["edited_text"] = None
    return record | {"extracted": claim.sources[0].claim_text}


def _propose(
    tx: Transaction, row: ImportRow, proposal_id: str, source: ExportedSource, **values: object
) -> tuple[str, int]:
    workspace, submission_id = row["workspace"], derived_id("sub", proposal_id)
    fingerprint = _fingerprint(tx, workspace, source)
    if submissions.is_forgotten(tx, fingerprint):
        source = _narrowed(source)
    tx.insert(
        "submissions",
        id=submission_id,
        workspace=workspace,
        token_id=row["sender"]["id"],
        role=source.role,
        actor=source.actor,
        import_id=row["id"],
        source_kind=source.kind,
        agent_id=source.agent_id,
        labels=source.labels,
        ref=None if source.ref_is_file or source.kind is SourceKind.IMPORT else source.ref,
        status=IngestStatus.DONE,
        created_at=tx.now,
    )
    turn_id = tx.insert(
        "turns",
        **source.model_dump(
            include={"content", "offset", "speaker", "ref", "atomic", "keep", "tags"}
        ),
        **source.model_dump(include={"excerpt", "valid_from", "store"}),
        submission_id=submission_id,
        position=0,
        job_id=f"{submission_id}.0",
        role="user",
        said_at=source.said_at.isoformat() if source.said_at else None,
        fingerprint=fingerprint,
        reopened=True,
    )
    number = tx.insert(
        "proposals",
        **{name: getattr(source, name) for name in _OF_THE_PROPOSAL},
        **values,
        id=proposal_id,
        workspace=workspace,
        submission_id=submission_id,
        turn_id=turn_id,
        span_start=source.span[0],
        span_end=source.span[1],
        text_hash=hash_text(source.claim_text),
        entity_id=entity_keys.entity_for(tx, workspace, source.entity),
        kind=source.claim_kind,
        # Settled, so that the comparison merges nothing: Porto, Lisbon, Porto stay three.
        processed=True,
        preview=True,
        held=True,
        import_id=row["id"],
    )
    if source.subject:
        tx.insert("subjects", claim=number, **source.subject.model_dump())
    return submission_id, number


def _narrowed(source: ExportedSource) -> ExportedSource:
    """Part of the message was erased since the export, so only the claim's own words return."""
    start, end = source.span
    own = {"content": source.content[start:end], "span": (0, end - start)}
    return source.model_copy(update=own | {"offset": source.offset + start})


def _fingerprint(db: Snapshot, workspace: str, source: ExportedSource) -> str:
    ref = None if source.ref_is_file else source.ref
    passage = Passage(content=source.content, speaker=source.speaker, ref=ref)
    return submissions.fingerprint(db, workspace, passage)


def restore(
    tx: Transaction,
    row: ImportRow,
    author: Author,
    claim: ClaimRow,
    item: ImportItemRow,
    edits: DecisionOptions,
) -> None:
    past, proposal_id = Past.model_validate(item["record"]), claim["id"]
    said = [supporter["id"] for supporter in claims.supporters(tx, proposal_id)]
    start = _history_start(tx, row["id"])
    # Left from a commit that was undone, they would make this one replace what it cites.
    tx.execute("DELETE FROM citations WHERE claim = :number", number=claim["number"])
    for decision in past.history:
        _recall(tx, row, start, decision, {*said, memory_id_of(proposal_id)})
    with deciding(tx, row["workspace"], author, Action.RESTORE, proposal_id=proposal_id) as entry:
        entry.details["restores"] = True
        for each in said:
            entry.change("proposals", each, preview=False)
        if past.memory:
            entry.change("proposals", proposal_id, claim_text=(item["record"] or {})["extracted"])
            _believe(entry, proposal_id, claim["claim_text"], past.memory, item["history_of"])
            splitting.keep_apart(entry, proposal_id, past.namesakes)
        entry.change("proposals", proposal_id, status=past.status, wake_at=past.wake_at)
        _merge_entities(entry, past)
        if claims.get(tx, proposal_id)["state"] == ClaimState.WAITING:
            entry.emit(EventType.PROPOSAL_QUEUED, proposal_id=proposal_id)
        _reopen(entry, row["id"], past)
    _retell(tx, row, proposal_id, past)
    _cite(tx, row["id"], claim["number"], past)
    if past.memory and past.use:
        tx.execute(
            "REPLACE INTO accesses VALUES (:n, :count, :last_at)",
            n=claim["number"],
            **dict(past.use),
        )
    if edits.new_text is not None or edits.new_confidence is not None:
        editor = replace(author, decision_id=random_id("dec"))
        with deciding(tx, row["workspace"], editor, Action.EDIT, proposal_id=proposal_id) as entry:
            change = commits.revise if past.memory else commits.commit
            change(entry, claims.get(tx, proposal_id), edits)


def restore_palaces(tx: Transaction, row: ImportRow) -> None:
    """A room shows only those of its memories that are back. A name that is taken is left alone."""
    workspace = row["workspace"]
    plans = tx.column(
        "SELECT plan FROM palaces WHERE workspace = :name AND plan NOT NULL", name=workspace
    )
    taken = {plan["name"].casefold() for plan in plans}
    for plan in row["palaces"] or ():
        if plan["name"].casefold() in taken:
            continue
        for room in plan["rooms"]:
            room["memory_ids"] = [new_id(row["id"], each) for each in room["memory_ids"]]
        palace_id = random_id("pal")
        tx.insert("palaces", id=palace_id, workspace=workspace)
        author = Author(actor=row["actor"], decided_by=DecidedBy.USER, batch_id=row["id"])
        with deciding(
            tx, workspace, author, Action.CHANGE, reason="A palace was restored."
        ) as entry:
            entry.change("palaces", palace_id, plan=plan)
            entry.emit(EventType.PALACE_CHANGED, palace_id=palace_id)


def _cite(tx: Transaction, import_id: str, number: int, past: Past) -> None:
    if past.draft:
        tx.execute("REPLACE INTO drafts VALUES (:n, :kind, :store)", n=number, **dict(past.draft))
    for citation in past.citations:
        tx.execute(
            """
            REPLACE INTO citations SELECT a.number, b.number, :text_hash, :replaces
            FROM proposals AS a, proposals AS b
            WHERE a.id = :proposal_id AND b.id = :cited_id AND NOT (a.preview OR b.preview)
            """,
            **_renamed(import_id, dict(citation)),
        )


def _believe(
    entry: Entry, proposal_id: str, text: str, memory: ExportedMemory, successor_id: str | None
) -> None:
    tx, claim = entry.tx, claims.get(entry.tx, proposal_id)
    reworded = DecisionOptions(new_text=None if text == claim["claim_text"] else text)
    memory_id = commits.commit(entry, claim, reworded)
    if (state := MemoryState(memory.state)) is not MemoryState.LIVE:
        successor = claims.find(tx, successor_id) if successor_id else None
        is_back = successor is not None and claims.is_memory(successor)
        replaced_by = successor["memory_id"] if successor and is_back else None
        own = claims.get(tx, claim["id"])
        commits.end(entry, own, state, superseded_by=replaced_by)
    as_it_was = {name: value for name, value in memory if name not in ("superseded_by", "state")}
    entry.change("memories", memory_id, **as_it_was)
    for older in tx.rows(
        """
        SELECT m.id, m.version FROM import_items AS i CROSS JOIN memories AS m USING (number)
        WHERE i.history_of = :id AND m.state IN ('superseded', 'archived')
        """,
        id=claim["id"],
    ):
        entry.change("memories", older["id"], superseded_by=memory_id, version=older["version"])


def _merge_entities(entry: Entry, past: Past) -> None:
    for keys in past.entity_merges:
        source, into = (entity_keys.entity_for(entry.tx, entry.workspace, key) for key in keys)
        # A merge is always one hop, and this workspace may have merges of its own.
        entangled = entry.tx.value(
            """
            SELECT 1 FROM entities
            WHERE (id IN (:source, :into) AND joined IS NOT NULL) OR joined = :source
            """,
            source=source,
            into=into,
        )
        if source != into and not entangled:
            entry.change("entities", source, joined=into)


def _history_start(tx: Transaction, import_id: str) -> int:
    """Set numbers aside, so that old decisions keep their order and come before the import's."""
    row = tx.get(ImportRow, id=import_id)
    if row["history_start"] is not None:
        return int(row["history_start"])
    last: int = tx.value("DELETE FROM sqlite_sequence WHERE name = 'decisions' RETURNING seq") or 0
    tx.insert("sqlite_sequence", name="decisions", seq=last + 1 + row["history_size"])
    tx.update("imports", import_id, history_start=last + 1)
    return last + 1


def _recall(
    tx: Transaction, row: ImportRow, start: int, decision: ExportedDecision, own_ids: set[str]
) -> None:
    import_id, number = row["id"], start + decision.number
    effects = [e for e in decision.effects if new_id(import_id, e.target_id) in own_ids]
    proposal_id = decision.proposal_id and new_id(import_id, decision.proposal_id)
    details = _renamed(import_id, decision.details.model_dump(exclude_defaults=True))
    decision_id = derived_id("dec", import_id, number)
    if tx.value("SELECT 1 FROM decisions WHERE id = :id", id=decision_id):
        if proposal_id in own_ids:
            tx.update("decisions", decision_id, reason=decision.reason, details=details)
    elif effects:
        tx.insert(
            "decisions",
            **decision.model_dump(exclude={"number", "proposal_id", "details", "effects"}),
            number=number,
            id=decision_id,
            workspace=row["workspace"],
            proposal_id=proposal_id,
            details=details,
            restored=True,
        )
    for effect in effects:
        tx.insert(
            "effects",
            decision=number,
            target_table="memories" if effect.target_id.startswith("mem_") else "proposals",
            target_id=new_id(import_id, effect.target_id),
            before=_renamed(import_id, effect.before),
            after=_renamed(import_id, effect.after),
        )


def _renamed(import_id: str, values: Row) -> Row:
    def rename(value: object) -> object:
        if isinstance(value, list):
            return [rename(each) for each in value]
        return new_id(import_id, value) if isinstance(value, str) else value

    return {
        _OLD_COLUMNS.get(name, name): rename(value) if name in _REFERENCES else value
        for name, value in values.items()
    }


def _reopen(entry: Entry, import_id: str, past: Past) -> None:
    """A contradiction is on the lines of both its sides, and returns with the second."""
    for record in past.contradictions:
        new, existing = (
            claims.find(entry.tx, new_id(import_id, proposal_id_of(side)))
            for side in (record.proposal_id, record.other_id)
        )
        if new and existing and not new["preview"] and not existing["preview"]:
            commits.record_contradiction(entry, new, existing)
            record_id = entry.tx.value(
                "SELECT id FROM contradictions WHERE proposal_id = :new AND other_id = :existing",
                new=new["id"],
                existing=existing["id"],
            )
            as_it_was = record.model_dump(include={"status", "kept", "created_at"})
            entry.change("contradictions", record_id, **as_it_was)


def _retell(tx: Transaction, row: ImportRow, proposal_id: str, past: Past) -> None:
    """An expiry is no decision, so only the log tells of it. That keeps it through an undo."""
    for expiry in past.expiries:
        tx.execute(
            """
            INSERT INTO events (workspace, type, actor, timestamp, proposal_id, data)
            SELECT :workspace, 'CLAIM_EXPIRED', :actor, :timestamp, :id, :data WHERE NOT EXISTS (
                SELECT 1 FROM events WHERE proposal_id = :id AND timestamp = :timestamp
            )
            """,
            **dict(expiry),
            workspace=row["workspace"],
            id=proposal_id,
            data={"claim_id": memory_id_of(proposal_id), "import_id": row["id"]},
        )
