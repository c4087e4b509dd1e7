"""Work out all that an erase would take, so that it can be shown before it is done."""

from dataclasses import dataclass, field

from memwarden.db.transaction import Snapshot
from memwarden.ledger import claims
from memwarden.ledger.conflicts import KEPT_BOTH
from memwarden.ledger.graph.facts import Weight
from memwarden.model.access import Caller
from memwarden.model.erasure import AffectedClaim, Erasable, ErasePreview
from memwarden.model.ids import digest, proposal_id_of
from memwarden.model.lifecycle import ClaimState
from memwarden.rules.words import hash_text
from memwarden_services.erasure import masking, traces
from memwarden_services.erasure.masking import Quotes
from memwarden_services.erasure.removal import AMONG, OTHER_SIDES, Versions

_MOST_SHOWN = 200
_MOST_COPIES_NAMED = 10
_CITING = f"SELECT id FROM citations JOIN proposals ON number = claim WHERE cited {AMONG}"


@dataclass
class Plan:
    erased: list[Versions]
    wordings: set[str]
    """All that they ever said."""
    own_words: set[str] = field(default_factory=set)
    """The words of those that no other claim has."""
    kept: list[Versions] = field(default_factory=list)
    """Other claims that hold the same words."""
    spared: list[Versions] = field(default_factory=list)
    """Approved memories that were drawn from an erased claim, and do not repeat it."""
    unasked: list[Versions] = field(default_factory=list)
    """Those that do repeat it, and so are among the erased."""
    submission_ids: list[str] = field(default_factory=list)

    @property
    def quotes(self) -> Quotes:
        return Quotes(self.wordings, self.own_words)

    def confirmation(self, replaced_ledgers: list[str]) -> str | None:
        """Names what would go without having been asked for, so that consent covers no more."""
        beyond = [*(claim["id"] for claim in self.unasked), *replaced_ledgers]
        return digest(*beyond)[:16] if beyond else None

    def preview(
        self, kind: Erasable, target_id: str, replaced_ledgers: list[str], remains_in: list[str]
    ) -> ErasePreview:
        asked = (claim for claim in self.erased if claim not in self.unasked)
        return ErasePreview(
            kind=kind,
            target_id=target_id,
            claim_count=len(self.erased),
            claims=_shown(sorted(asked, key=lambda claim: claim["state"] != ClaimState.LIVE)),
            also_erased=_shown(self.unasked),
            kept=_shown(self.kept),
            replaced_ledgers=replaced_ledgers,
            remains_in=remains_in,
            confirm=self.confirmation(replaced_ledgers),
        )


def of(db: Snapshot, workspace: str, kind: Erasable, target_id: str) -> Plan | None:
    """None if there is no such thing."""
    if not _exists(db, workspace, kind, target_id):
        return None
    if kind is Erasable.WORKSPACE:
        everything = db.select(
            Versions,
            "SELECT id, memory_id, text, state FROM claims WHERE workspace = :name",
            name=workspace,
        )
        return Plan(everything, {claim["text"] for claim in everything})
    if kind is Erasable.SUBMISSION:
        return _of_submissions(db, workspace, [target_id])
    if kind is Erasable.IMPORT:
        ids = db.column("SELECT id FROM submissions WHERE import_id = :id", id=target_id)
        return _of_submissions(db, workspace, ids)
    original = claims.original(db, claims.get(db, proposal_id_of(target_id)))
    return of_claims(db, workspace, _with_predecessors(db, original["id"]))


def of_claims(db: Snapshot, workspace: str, ids: list[str]) -> Plan:
    twins = [twin for claim in _with_descendants(db, ids) for twin in _same_words(db, claim)]
    plan = _with_drafts(db, [*ids, *twins])
    names = _names_written(db, [claim["number"] for claim in plan.erased])
    # The whole that a part was split from still says it, but the other parts do not.
    wholes = _load(db, _split_from(db, [claim["id"] for claim in plan.erased]))
    plan.erased += wholes
    plan.own_words = traces.own_words(db, workspace, plan.erased, masking.vocabulary(plan.wordings))
    quotes = Quotes([*plan.wordings, *names])
    others = {*traces.quoting_ids(db, workspace, quotes)}
    others -= {claim["id"] for claim in (*plan.erased, *plan.spared)}
    plan.kept = [c for c in _load(db, list(others)) if any(map(quotes.found_in, c["wordings"]))]
    return plan


def linked_workspaces(db: Snapshot, workspace: str) -> list[str]:
    """Those to or from which memories were copied or moved."""
    return db.column(
        f"SELECT DISTINCT workspace FROM decisions WHERE {OTHER_SIDES} ORDER BY 1", name=workspace
    )


def copies_of(db: Snapshot, workspace: str, planned: Plan, viewer: Caller) -> list[str]:
    """An erase stays in its workspace, and a move leaves the original archived in the other."""
    hashes, places = [*map(hash_text, planned.wordings)], []
    for name in linked_workspaces(db, workspace):
        ids = db.column(
            f"""
            SELECT coalesce(memory_id, id) FROM claims WHERE workspace = :name AND text_hash {AMONG}
            LIMIT {_MOST_COPIES_NAMED}
            """,
            name=name,
            ids=hashes,
        )
        if ids:
            named = f"the workspace {name}, as {', '.join(ids)}"
            places.append(named if viewer.may_enter(name) else "another workspace")
    return list(dict.fromkeys(places))


def _of_submissions(db: Snapshot, workspace: str, ids: list[str]) -> Plan:
    own = db.column(f"SELECT id FROM proposals WHERE submission_id {AMONG}", ids=ids)
    plan = _with_drafts(db, own)
    plan.submission_ids = ids
    # An import has too many words to look each one up, and only these can be in another claim.
    lent = db.column(
        f"""
        SELECT value FROM links, json_each(keywords)
        WHERE memory_id {AMONG} AND other_id NOT {AMONG}
        """,
        ids=[claim["memory_id"] for claim in plan.erased if claim["memory_id"]],
    )
    words = masking.vocabulary([*lent, *(text for c in plan.spared for text in c["wordings"])])
    words &= masking.vocabulary(plan.wordings)
    plan.own_words = traces.own_words(db, workspace, plan.erased, words)
    alike = {each for c in plan.erased for each in (c["duplicate_of"], *_same_words(db, c))}
    plan.kept = _load(db, list(filter(None, alike - {claim["id"] for claim in plan.erased})))
    return plan


def _with_drafts(db: Snapshot, asked: list[str]) -> Plan:
    """The claims, their descendants, and each memory drawn from them that repeats their words."""
    ids = list(asked)
    while True:
        erased = _with_descendants(db, ids)
        plan = Plan(erased, {text for claim in erased for text in claim["wordings"]})
        drawn = _load(db, db.column(_CITING, ids=[claim["number"] for claim in erased]))
        gone = {claim["id"] for claim in erased}
        plan.spared = [claim for claim in drawn if claim["id"] not in gone]
        quotes = Quotes(plan.wordings if plan.spared else ())
        if repeating := [c["id"] for c in plan.spared if quotes.found_in(c["text"])]:
            ids += repeating
            continue
        plan.unasked = [
            claim
            for claim in drawn
            if claim["id"] in gone - {*asked} and claim["state"] == ClaimState.LIVE
        ]
        return plan


def _shown(found: list[Versions]) -> list[AffectedClaim]:
    return [
        AffectedClaim(id=claims.public_id(claim), text=claim["text"], state=claim["state"])
        for claim in found[:_MOST_SHOWN]
    ]


def _exists(db: Snapshot, workspace: str, kind: Erasable, target_id: str) -> bool:
    query = {
        Erasable.MEMORY: "memories WHERE id = :id AND workspace = :workspace",
        Erasable.PROPOSAL: "proposals WHERE id = :id AND workspace = :workspace",
        Erasable.SUBMISSION: "submissions WHERE id = :id AND workspace = :workspace",
        Erasable.IMPORT: "imports WHERE id = :id AND workspace = :workspace",
        Erasable.WORKSPACE: "workspaces WHERE name = :workspace",
    }[kind]
    return bool(db.value(f"SELECT 1 FROM {query}", id=target_id, workspace=workspace))


def _with_predecessors(db: Snapshot, proposal_id: str) -> list[str]:
    """The claims whose words a memory took over are its earlier versions."""
    return db.column(
        """
        WITH RECURSIVE line (id, number, memory_id) AS (
            SELECT id, number, memory_id FROM claims WHERE id = :id
            UNION SELECT p.id, p.number, m.id FROM line JOIN citations AS x ON x.claim = line.number
                JOIN proposals AS p ON p.number = x.cited
                LEFT JOIN memories AS m ON m.number = x.cited
                WHERE m.superseded_by = line.memory_id OR (m.id IS NULL AND x.replaces)
        )
        SELECT id FROM line
        """,
        id=proposal_id,
    )


def _with_descendants(db: Snapshot, ids: list[str]) -> list[Versions]:
    """These claims, with those that were merged into, split from or drawn from them.

    Not a memory that a person approved and that only cites them: it has become their own.
    Nor a refinement that has not replaced them, which has a source of its own.
    """
    found = db.column(
        f"""
        WITH RECURSIVE family (id) AS (
            SELECT value FROM json_each(:ids)
            UNION SELECT p.id FROM family JOIN proposals AS p ON p.duplicate_of = family.id
            UNION SELECT part.value FROM family
                JOIN decisions AS d ON d.proposal_id = family.id
                JOIN json_each(d.details, '$.part_ids') AS part
            UNION SELECT draft.id FROM family JOIN proposals AS p ON p.id = family.id
                JOIN citations AS x ON x.cited = p.number
                JOIN proposals AS draft ON draft.number = x.claim
                LEFT JOIN memories AS m ON m.number = x.claim AND m.state != 'withdrawn'
                WHERE CASE
                    WHEN NOT x.replaces THEN m.review_status IS NOT 'approved'
                    WHEN EXISTS (SELECT 1 FROM drafts WHERE claim = x.claim) THEN 1
                    ELSE m.id IS NOT NULL AND NOT {KEPT_BOTH.format("p.id", "draft.id")}
                END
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


def _same_words(db: Snapshot, claim: Versions) -> list[str]:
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


def _load(db: Snapshot, ids: list[str]) -> list[Versions]:
    rows = db.select(Versions, f"SELECT * FROM claims WHERE id {AMONG} ORDER BY number", ids=ids)
    for claim in rows:
        versions = db.column(
            "SELECT json_extract(after, '$.text') FROM effects WHERE target_id = :id",
            id=claim["memory_id"],
        )
        claim["wordings"] = {claim["claim_text"], claim["text"], *filter(None, versions)}
    return rows
