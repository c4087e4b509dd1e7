"""Write down what is read from an import's files, and submit the passages that are new.

A file is always read from its start. Whatever an interrupted reading had already submitted is
then recognised by its fingerprint, so resuming, retrying and syncing are one and the same.
"""

from collections import Counter
from itertools import islice

from memwarden.db.rows import ImportInputRow, ImportRow
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.ledger import submissions
from memwarden.model.access import Caller
from memwarden.model.ids import random_id
from memwarden.model.imports import Phase
from memwarden.model.proposal import SYSTEM_PERSPECTIVE, SourceKind
from memwarden.model.submission import Origin, Passage
from memwarden.rules.passages import Intake
from memwarden_services.erasure import forgotten
from memwarden_services.imports import deletions, inputs, per_user, phases, restoring
from memwarden_services.imports.preparation import Part, Reading, is_context
from memwarden_services.imports.readers import limits

_EARLIER_IMPORTS_NAMED = 20


def begin(tx: Transaction, import_id: str) -> None:
    """What is due is counted afresh."""
    due = "SELECT id FROM import_inputs WHERE import_id = :id AND state = 'due'"
    tx.execute(f"DELETE FROM import_failures WHERE input_id IN ({due})", id=import_id)
    tx.execute(
        f"""
        UPDATE import_inputs
        SET formats = '{{}}', conversations = 0, messages = 0, known = 0, skipped = '{{}}',
            columns = '{{}}', encodings = '{{}}'
        WHERE id IN ({due}) OR parent_id IN ({due})
        """,
        id=import_id,
    )
    tx.update("imports", import_id, done=0, share=0.0, paced_at=None)


def record(tx: Transaction, import_id: str, reading: Reading) -> bool:
    """Returns whether to go on reading."""
    row = phases.during(tx, import_id, Phase.READING)
    file = tx.find(ImportInputRow, id=reading.input_id)
    if row is None or file is None:
        return False
    tally = _Tally(file)
    tally.skipped.update(reading.skipped)
    if layout := reading.layout:
        tally.encodings.update(filter(None, [layout.encoding]))
        tally.columns = dict(islice((tally.columns | layout.columns).items(), limits.COLUMNS))
    if failure := reading.failure:
        tx.insert("import_failures", import_id=import_id, input_id=file["id"], **dict(failure))
    if reading.part and reading.user:
        _hand_on(tx, row, file, reading.part, reading.user, tally)
    elif reading.part:
        _take(tx, row, file, _without_erased(tx, row["workspace"], reading.part), tally)
    tx.update("import_inputs", file["id"], **vars(tally), state="read" if reading.last else "due")
    phases.advance(tx, row, row["done"] + tally.messages - file["messages"], reading.share)
    return True


def end(tx: Transaction, import_id: str) -> None:
    if row := phases.during(tx, import_id, Phase.READING):
        inputs.drop_mended(tx, row)
        for file in inputs.of(tx, import_id):
            if file["synced"] and file["state"] == "read":
                deletions.ask_to_forget(tx, row, file)
        await_extraction(tx, import_id)


def await_extraction(tx: Transaction, import_id: str) -> None:
    total = tx.value(
        """
        SELECT sum(messages) FROM submissions JOIN import_parts ON submission_id = id
        WHERE import_id = :id
        """,
        id=import_id,
    )
    phases.enter(tx, import_id, Phase.EXTRACTING, total=total or 0)


def unfinished(db: Snapshot, import_id: str) -> int | None:
    """How many messages the pipeline still has of this import; None once it has nothing."""
    messages: int | None = db.value(
        """
        SELECT sum(messages) FROM submissions JOIN import_parts ON submission_id = id
        WHERE import_id = :id AND status IN ('accepted', 'processing')
        """,
        id=import_id,
    )
    return messages


def note_extraction(tx: Transaction, import_id: str, messages_left: int | None) -> None:
    if row := phases.during(tx, import_id, Phase.EXTRACTING):
        if messages_left is None:
            phases.enter(tx, import_id, Phase.SORTING)
        else:
            phases.advance(tx, row, max((row["total"] or 0) - messages_left, 0))


class _Tally:
    def __init__(self, file: ImportInputRow) -> None:
        self.formats = Counter[str](file["formats"])
        self.skipped = Counter[str](file["skipped"])
        self.encodings = Counter[str](file["encodings"])
        self.columns = file["columns"]
        self.conversations: int = file["conversations"]
        self.messages: int = file["messages"]
        self.known: int = file["known"]
        self.earlier: list[str] = list(file["earlier"])

    def count_known(self, import_id: str | None) -> None:
        self.known += 1
        if import_id and import_id not in self.earlier:
            self.earlier = [*self.earlier, import_id][:_EARLIER_IMPORTS_NAMED]


def _hand_on(
    tx: Transaction, dump: ImportRow, file: ImportInputRow, part: Part, user: str, tally: _Tally
) -> None:
    size = sum(not is_context(passage) for passage in part.passages)
    tally.formats[part.format] += size
    tally.messages += size
    if objection := per_user.objection(dump, user):
        tally.skipped[objection] += size
        return
    row, own_file = per_user.share_of(tx, dump, file, user)
    if row["phase"] == Phase.READING:
        own = _Tally(own_file)
        _take(tx, row, own_file, _without_erased(tx, user, part), own)
        tx.update("import_inputs", own_file["id"], **vars(own))


def _take(tx: Transaction, row: ImportRow, file: ImportInputRow, part: Part, tally: _Tally) -> None:
    size = sum(not is_context(passage) for passage in part.passages) + len(part.claims)
    tally.conversations += part.opens_conversation
    tally.formats[part.format] += size
    tally.messages += size
    for claim in part.claims:
        if claim.palaces:
            tx.update("imports", row["id"], palaces=claim.palaces)
        if restoring.was_erased(tx, row["workspace"], claim):
            tally.skipped["erased_before"] += 1
        elif (twin := restoring.twin_of(tx, row, claim)) is None:
            restoring.preview(tx, row, part, claim)
        elif twin["import_id"] != row["id"]:
            tally.count_known(twin["import_id"])
    new = [is_context(p) or _is_new(tx, row, file, p, tally) for p in part.passages]
    # Context is worth keeping only before something that will be read.
    kept = [
        passage
        for place, passage in enumerate(part.passages)
        if new[place + 1 if is_context(passage) else place]
    ]
    if kept:
        _submit(tx, row, part, kept)


def _is_new(
    tx: Transaction, row: ImportRow, file: ImportInputRow, passage: Passage, tally: _Tally
) -> bool:
    fingerprint = submissions.fingerprint(tx, row["workspace"], passage)
    if submissions.is_forgotten(tx, fingerprint) or not passage.content.strip():
        tally.skipped["erased_before"] += 1
        return False
    holders = tx.rows(
        """
        SELECT s.import_id, max(julianday(t.said_at) IS julianday(:said_at)) AS same_time
        FROM turns AS t JOIN submissions AS s ON s.id = t.submission_id
        WHERE t.fingerprint = :fingerprint AND (
            s.import_id = :import_id OR NOT (
                t.reopened OR EXISTS (SELECT 1 FROM work WHERE id = t.job_id AND state = 'failed')
            )
        )
        GROUP BY s.import_id
        """,
        fingerprint=fingerprint,
        said_at=passage.said_at.isoformat() if passage.said_at else None,
        import_id=row["id"],
    )
    if holders and file["synced"]:
        deletions.note_seen(tx, file, fingerprint)
    for holder in holders:
        if holder["import_id"] == row["id"]:
            # The same words on another day were said again, and that can be a change back.
            if holder["same_time"]:
                return False
        elif _counts_as_asked(tx, holder["import_id"], file):
            tally.count_known(holder["import_id"])
            return False
    return True


def _counts_as_asked(db: Snapshot, import_id: str | None, file: ImportInputRow) -> bool:
    """A preview that nobody acted on hides nothing from a new import, only from a sync."""
    if import_id is None or phases.is_committed(db, import_id):
        return True
    return bool(
        db.value(
            """
            SELECT 1 FROM proposals WHERE import_id = :id AND status IN ('REJECTED', 'DISMISSED')
            UNION ALL
            SELECT 1 FROM import_inputs WHERE :synced AND import_id = :id AND source_id = :source
            LIMIT 1
            """,
            id=import_id,
            synced=file["synced"],
            source=file["source_id"],
        )
    )


def _submit(tx: Transaction, row: ImportRow, part: Part, passages: list[Passage]) -> None:
    sender = Caller(**row["sender"])
    intake = Intake(
        passages,
        Origin.model_construct(
            kind=SourceKind.IMPORT,
            ref=part.origin,
            agent_id=sender.name if sender.role.is_agent else None,
        ),
        SYSTEM_PERSPECTIVE if part.by_assistant or sender.role.is_agent else None,
        digest=random_id("part"),
    )
    receipt = submissions.accept(tx, row["workspace"], intake, sender, import_id=row["id"])
    tx.insert(
        "import_parts",
        submission_id=receipt.id,
        format=part.format,
        origin=part.origin,
        title=part.title,
        category=part.category,
        caution=part.caution,
        details=part.details,
        messages=sum(not is_context(passage) for passage in passages),
    )


def _without_erased(db: Snapshot, workspace: str, part: Part) -> Part:
    """The part without the titles and sentences that were erased from an earlier import."""
    if not forgotten.exist(db):
        return part
    title = None if forgotten.holds_title(db, workspace, part.title or "") else part.title
    passages = [forgotten.without_sentences(db, workspace, each) for each in part.passages]
    return part.model_copy(update={"title": title, "passages": passages})
