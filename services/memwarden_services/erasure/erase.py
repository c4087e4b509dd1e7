"""Erase: the one operation that destroys. The rows go here; `purging.py` then clears the files."""

from memwarden.db.rows import ClaimRow
from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.errors import NotFound
from memwarden.ledger import claims
from memwarden.ledger.graph.facts import Weight
from memwarden.ledger.journal import Changes
from memwarden.model.erasure import Erasable, Erasure
from memwarden.model.events import EventType
from memwarden.model.ids import proposal_id_of, random_id
from memwarden.rules.words import hash_text
from memwarden_services.erasure import forgotten, removal, traces
from memwarden_services.erasure.masking import Quotes
from memwarden_services.erasure.removal import AMONG


def erase(tx: Transaction, workspace: str, kind: Erasable, target_id: str, actor: str) -> Erasure:
    """A repeat answers with the first record, so a caller who got no answer can ask again."""
    if not _exists(tx, workspace, kind, target_id):
        return _earlier(tx, workspace, kind, target_id)
    match kind:
        case Erasable.MEMORY | Erasable.PROPOSAL:
            outcome = _erase_claim(tx, workspace, proposal_id_of(target_id), actor)
        case Erasable.SUBMISSION:
            outcome = _erase_submissions(tx, workspace, [target_id], actor)
            tx.emit(workspace, EventType.INGEST_ERASED, actor, ingest_id=target_id)
        case Erasable.IMPORT:
            outcome = _erase_import(tx, workspace, target_id, actor)
        case Erasable.WORKSPACE:
            outcome = _erase_workspace(tx, workspace, actor)
    removal.prune(tx, workspace)
    erasure_id = random_id("era")
    about = {"workspace": workspace, "kind": kind, "target_id": target_id, "actor": actor}
    tx.insert("erasures", id=erasure_id, timestamp=tx.now, **about, **outcome)
    return recorded(tx, erasure_id)


def recorded(db: Snapshot, erasure_id: str) -> Erasure:
    return Erasure(**db.rows("SELECT * FROM erasures WHERE id = :id", id=erasure_id)[0])


def _exists(db: Snapshot, workspace: str, kind: Erasable, target_id: str) -> bool:
    query = {
        Erasable.MEMORY: "memories WHERE id = :id AND workspace = :workspace",
        Erasable.PROPOSAL: "proposals WHERE id = :id AND workspace = :workspace",
        Erasable.SUBMISSION: "submissions WHERE id = :id AND workspace = :workspace",
        Erasable.IMPORT: "imports WHERE id = :id AND workspace = :workspace",
        Erasable.WORKSPACE: "workspaces WHERE name = :workspace",
    }[kind]
    return bool(db.value(f"SELECT 1 FROM {query}", id=target_id, workspace=workspace))


def _earlier(db: Snapshot, workspace: str, kind: Erasable, target_id: str) -> Erasure:
    row = db.row(
        """
        SELECT * FROM erasures WHERE target_id = :id AND workspace = :workspace AND kind = :kind
        ORDER BY number DESC LIMIT 1
        """,
        id=target_id,
        workspace=workspace,
        kind=kind,
    )
    if row:
        return Erasure(**row)
    if kind is Erasable.WORKSPACE:
        raise NotFound(f"There is no workspace {workspace}.")
    raise NotFound(f"The workspace {workspace} has no {kind} with that id.")


def _erase_claim(tx: Transaction, workspace: str, proposal_id: str, actor: str) -> Row:
    original = claims.original(tx, claims.get(tx, proposal_id))
    family = _with_descendants(tx, _with_predecessors(tx, original["id"]))
    twins = [twin for claim in family for twin in _same_words(tx, claim)]
    erased = _with_descendants(tx, [*(claim["id"] for claim in family), *twins])
    wordings = [text for claim in erased for text in claim["wordings"]]
    names = _names_written(tx, [claim["number"] for claim in erased])
    # The whole that a part was split from still says it, but the other parts do not.
    erased += _load(tx, _split_from(tx, [claim["id"] for claim in erased]))
    outcome = _destroy(tx, workspace, erased, actor)
    traces.clear_sources(tx, erased)
    traces.clear_quotes(tx, workspace, Quotes(wordings))
    remaining = traces.claims_quoting(tx, workspace, Quotes([*wordings, *names]))
    return outcome | {"remaining_ids": remaining}


def _erase_submissions(tx: Transaction, workspace: str, ids: list[str], actor: str) -> Row:
    """Their rows stay, empty, so that a redelivery or a retry is still known for a repeat."""
    own = tx.column(f"SELECT id FROM proposals WHERE submission_id {AMONG}", ids=ids)
    erased = _with_descendants(tx, own)
    outcome = _destroy(tx, workspace, erased, actor)
    removal.clear_labels(tx, ids)
    traces.delete_turns(tx, ids)
    traces.clear_sources(tx, erased)
    tx.execute(
        f"UPDATE submissions SET agent_id = NULL, perspective_id = NULL WHERE id {AMONG}", ids=ids
    )
    alike = {each for claim in erased for each in (claim["duplicate_of"], *_same_words(tx, claim))}
    remaining = tx.select(
        ClaimRow, f"SELECT * FROM claims WHERE id {AMONG} ORDER BY number", ids=list(alike)
    )
    return outcome | {"remaining_ids": [claims.public_id(claim) for claim in remaining]}


def _erase_import(tx: Transaction, workspace: str, import_id: str, actor: str) -> Row:
    ids = tx.column("SELECT id FROM submissions WHERE import_id = :id", id=import_id)
    outcome = _erase_submissions(tx, workspace, ids, actor)
    removal.delete(tx, "submissions", "import_id = :id", id=import_id)
    removal.delete(tx, "imports", "id = :id", id=import_id)
    tx.emit(workspace, EventType.IMPORT_ERASED, actor, import_id=import_id)
    return outcome | {"import_ids": sorted({import_id, *outcome["import_ids"]})}


def _erase_workspace(tx: Transaction, workspace: str, actor: str) -> Row:
    here = {"workspace": workspace}
    proposals = tx.column("SELECT id FROM proposals WHERE workspace = :workspace", **here)
    import_ids = tx.column("SELECT id FROM imports WHERE workspace = :workspace", **here)
    pending = "submission_id IN (SELECT id FROM submissions WHERE workspace = :workspace)"
    tx.execute(f"DELETE FROM work WHERE {pending}", **here)
    removal.delete_claims(tx, proposals)
    for table in removal.tables(tx):
        if table != "erasures" and "workspace" in removal.columns_of(tx, table):
            removal.delete(tx, table, "workspace = :workspace", **here)
    removal.delete(tx, "workspaces", "name = :workspace", **here)
    tx.emit(workspace, EventType.WORKSPACE_ERASED, actor, claim_count=len(proposals))
    return {
        "claim_ids": [],
        "claim_count": len(proposals),
        "import_ids": import_ids,
        "remaining_ids": [],
    }


def _destroy(tx: Transaction, workspace: str, erased: list[Row], actor: str) -> Row:
    forgotten.add_sources(tx, workspace, erased)
    removal.clear_titles(tx, workspace, forgotten.add_titles(tx, workspace, erased))
    removal.clear_labels(tx, [claim["submission_id"] for claim in erased])
    revived = _revive_replaced(tx, workspace, erased, actor)
    removal.delete_claims(tx, [claim["id"] for claim in erased])
    revived.finish()
    for claim in erased:
        if not claim["preview"]:
            ids = {"proposal_id": claim["id"], "claim_id": claim["memory_id"]}
            tx.emit(workspace, EventType.CLAIM_ERASED, actor, **ids)
    return {
        "claim_ids": [claim["memory_id"] or claim["id"] for claim in erased],
        "claim_count": len(erased),
        "import_ids": sorted({claim["import_id"] for claim in erased if claim["import_id"]}),
    }


def _revive_replaced(tx: Transaction, workspace: str, erased: list[Row], actor: str) -> Changes:
    """A draft that goes with one of its memories must not take the others out of recall."""
    changes = Changes(tx)
    for claim in tx.rows(
        f"""
        SELECT c.* FROM memories AS draft JOIN citations AS x ON x.claim = draft.number
        JOIN memories AS m ON m.number = x.cited AND m.superseded_by = draft.id
        JOIN claims AS c ON c.number = m.number
        WHERE draft.number {AMONG} AND m.number NOT {AMONG}
            AND draft.state = 'live' AND m.state = 'superseded'
        """,
        ids=[claim["number"] for claim in erased],
    ):
        as_before = {"state": "live", "superseded_by": None, "valid_until": claim["valid_until"]}
        changes.apply("memories", claim["memory_id"], as_before)
        ids = {"proposal_id": claim["id"], "claim_id": claim["memory_id"]}
        tx.emit(workspace, EventType.CLAIM_UPDATED, actor, **ids)
    return changes


def _with_predecessors(db: Snapshot, proposal_id: str) -> list[str]:
    """The memories that a committed draft restated are its earlier versions."""
    return db.column(
        """
        WITH RECURSIVE line (id, number, memory_id) AS (
            SELECT id, number, memory_id FROM claims WHERE id = :id
            UNION SELECT p.id, p.number, m.id FROM line JOIN citations AS x ON x.claim = line.number
                JOIN memories AS m ON m.number = x.cited AND m.superseded_by = line.memory_id
                JOIN proposals AS p ON p.number = m.number
        )
        SELECT id FROM line
        """,
        id=proposal_id,
    )


def _with_descendants(db: Snapshot, ids: list[str]) -> list[Row]:
    """These claims, with those that were merged into, split from or drawn from them."""
    found = db.column(
        """
        WITH RECURSIVE family (id) AS (
            SELECT value FROM json_each(:ids)
            UNION SELECT p.id FROM family JOIN proposals AS p ON p.duplicate_of = family.id
            UNION SELECT part.value FROM family
                JOIN decisions AS d ON d.proposal_id = family.id
                JOIN json_each(d.details, '$.part_ids') AS part
            UNION SELECT draft.id FROM family JOIN proposals AS p ON p.id = family.id
                JOIN citations AS x ON x.cited = p.number
                JOIN proposals AS draft ON draft.number = x.claim
        )
        SELECT id FROM family
        """,
        ids=ids,
    )
    return _load(db, found)


def _split_from(db: Snapshot, ids: list[str]) -> list[str]:
    """Parts share their whole's span, and only a whole that was split has no words of its own."""
    return db.column(
        f"""
        SELECT DISTINCT whole.id FROM proposals AS part
        JOIN proposals AS whole USING (turn_id, span_start, span_end)
        WHERE part.id {AMONG} AND whole.id NOT {AMONG} AND whole.status = 'SPLIT'
        """,
        ids=ids,
    )


def _same_words(db: Snapshot, claim: Row) -> list[str]:
    """Claims that were never merged with this one, being rejected, superseded or in flight."""
    return db.column(
        f"""
        SELECT id FROM proposals
        WHERE workspace = :workspace AND text_hash {AMONG} AND speaker IS :speaker
        """,
        workspace=claim["workspace"],
        ids=[hash_text(text) for text in claim["wordings"]],
        speaker=claim["speaker"],
    )


def _names_written(db: Snapshot, numbers: list[int]) -> list[str]:
    """The names that these graph writes gave. Every later write about the entity repeats them."""
    return db.column(
        f"""
        SELECT value FROM facts
        WHERE claim {AMONG} AND +kind IN ('name', 'alias') AND weight = :stated
        """,
        ids=numbers,
        stated=Weight.STATED,
    )


def _load(db: Snapshot, ids: list[str]) -> list[Row]:
    """Each claim with its `wordings`: all that it has ever said."""
    rows = db.rows(f"SELECT * FROM claims WHERE id {AMONG} ORDER BY number", ids=ids)
    for claim in rows:
        versions = db.column(
            "SELECT json_extract(after, '$.text') FROM effects WHERE target_id = :id",
            id=claim["memory_id"],
        )
        claim["wordings"] = {claim["claim_text"], claim["text"], *filter(None, versions)}
    return rows
