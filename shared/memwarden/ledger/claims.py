"""Look up claims (proposals, each with the memory that it may have become), and count their use."""

from collections.abc import Mapping
from typing import TypedDict, TypeVar

from memwarden.db.rows import ClaimRow, ProposalRow
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.errors import NotFound
from memwarden.model.ids import proposal_id_of
from memwarden.model.lifecycle import ClaimState
from memwarden.model.memory import LASTING, MemoryState
from memwarden.model.proposal import ProposalStatus
from memwarden.rules.words import case_differs

RELEVANCE = """coalesce((
    SELECT relevance(m.store, a.count, julianday(:now) - julianday(a.last_at))
    FROM accesses AS a WHERE a.number = m.number
), 1.0)"""
"""Of a memory `m`. Every connection knows `decay.relevance` by that name."""
_SAYING = """
    p.id, p.submission_id, p.turn_id, p.span_start, p.span_end, p.speaker, p.said_at,
    p.perspective_id
"""
_SUPPORTER = "p.*, t.tags, t.quote, t.valid_from, t.store, s.role, tokens.revoked_at"
_SUPPORTERS = """
    SELECT
        {}, t.content, t.offset, t.ref, t.excerpt, t.said_at AS local_time, part.title,
        s.source_kind, s.agent_id, s.token_id, s.labels,
        EXISTS (SELECT 1 FROM proposals WHERE duplicate_of = p.id) AS is_repeated
    FROM proposals AS p
    CROSS JOIN turns AS t ON t.id = p.turn_id
    CROSS JOIN submissions AS s ON s.id = p.submission_id
    LEFT JOIN tokens ON tokens.id = s.token_id
    LEFT JOIN import_parts AS part ON part.submission_id = s.id
"""


class Saying(TypedDict):
    """Where a claim was said, and who submitted that: all that it takes to show a source."""

    id: str
    submission_id: str
    turn_id: int
    span_start: int
    span_end: int
    speaker: str | None
    said_at: str | None
    perspective_id: str
    content: str
    offset: int
    ref: str | None
    excerpt: str | None
    local_time: str | None
    title: str | None
    source_kind: str
    agent_id: str | None
    token_id: str
    labels: dict[str, str]
    is_repeated: int


class Supporter(ProposalRow, Saying):
    """The same, with the whole proposal."""

    tags: list[str]
    quote: list[int] | None
    valid_from: str | None
    store: str | None
    role: str
    revoked_at: str | None


S = TypeVar("S", bound=Saying)


class Position(TypedDict):
    """Where a claim stands. It takes a fifth as long to read as the whole row."""

    id: str
    state: str
    status: str
    text_hash: str
    duplicate_of: str | None
    entity_id: str


class Neighbour(TypedDict):
    id: str
    memory_id: str
    text: str
    state: str
    review_status: str | None
    similarity: float
    is_draft: int


IMPORTED_IN_DOUBT = f"""
    state = 'live' AND import_id NOT NULL AND confidence_known
    AND (SELECT confidence FROM memories WHERE number = claims.number) < {LASTING}
    AND NOT EXISTS (
        SELECT 1 FROM decisions WHERE proposal_id = claims.id AND decided_by = 'USER'
            AND undone_at IS NULL AND batch_id IS NOT claims.import_id
    )
"""
"""Of `claims`: committed with its import despite a low confidence, and not decided on since."""


def find(db: Snapshot, proposal_id: str) -> ClaimRow | None:
    return db.find(ClaimRow, id=proposal_id)


def get(db: Snapshot, proposal_id: str) -> ClaimRow:
    if claim := find(db, proposal_id):
        return claim
    raise NotFound("There is no proposal with that id.")


def position(db: Snapshot, proposal_id: str) -> Position:
    query = f"SELECT {', '.join(Position.__annotations__)} FROM claims WHERE id = :id"
    if found := db.first(Position, query, id=proposal_id):
        return found
    raise NotFound("There is no proposal with that id.")


def in_workspace(db: Snapshot, workspace: str, proposal_id: str) -> ClaimRow:
    claim = find(db, proposal_id)
    if claim is None or claim["workspace"] != workspace:
        raise NotFound(f"The workspace {workspace} has no proposal with that id.")
    return claim


def named(db: Snapshot, workspace: str, claim_id: str) -> ClaimRow:
    """The claim that a caller means by the id of a memory or of a proposal."""
    claim = find(db, proposal_id_of(claim_id))
    if (
        not claim
        or claim["workspace"] != workspace
        or claim_id not in (claim["id"], public_id(claim))
    ):
        raise NotFound(f"The workspace {workspace} has no memory or proposal with that id.")
    return claim


def is_memory(claim: Position) -> bool:
    return claim["state"] in (ClaimState.LIVE, ClaimState.PAST)


def is_live_memory(db: Snapshot, claim: ClaimRow) -> bool:
    """Whether it is a memory that was not superseded or archived. It may have expired."""
    state = db.value("SELECT state FROM memories WHERE id = :id", id=claim["memory_id"])
    return bool(state == MemoryState.LIVE)


def is_public(db: Snapshot, claim: ClaimRow) -> bool:
    """Whether it is a memory that others than reviewers may read."""
    state = db.value("SELECT state FROM memories WHERE id = :id", id=claim["memory_id"])
    return state is not None and MemoryState(state).is_public


def public_id(claim: ClaimRow) -> str:
    """Once committed, a claim goes by its memory's id."""
    return str(claim["memory_id"] if is_memory(claim) else claim["id"])


def original(db: Snapshot, claim: ClaimRow) -> ClaimRow:
    """The claim that stands for this one after any merges."""
    while claim["status"] == ProposalStatus.MERGED and claim["duplicate_of"]:
        claim = get(db, claim["duplicate_of"])
    return claim


def successor(db: Snapshot, memory_id: str) -> str | None:
    """The current memory that this one is or has become."""
    seen: set[str] = set()
    while memory_id not in seen and (claim := find(db, proposal_id_of(memory_id))):
        seen.add(memory_id)
        claim = original(db, claim)
        if claim["state"] != ClaimState.PAST:
            return str(claim["memory_id"]) if claim["state"] == ClaimState.LIVE else None
        query = "SELECT superseded_by FROM memories WHERE id = :id"
        memory_id = db.value(query, id=claim["memory_id"]) or memory_id
    return None


def supporters(db: Snapshot, proposal_id: str) -> list[Supporter]:
    """A proposal, then those that were merged into it, then those merged into these."""
    return _with_repeats(db, Supporter, _SUPPORTERS.format(_SUPPORTER), proposal_id)


def sayings(db: Snapshot, proposal_id: str) -> list[Saying]:
    """As `supporters`, with a third of the columns to read."""
    return _with_repeats(db, Saying, _SUPPORTERS.format(_SAYING), proposal_id)


def _with_repeats(db: Snapshot, row_type: type[S], select: str, proposal_id: str) -> list[S]:
    """A level at a time: most have only the first, and a recursive query is slower for that."""
    found = level = db.select(row_type, f"{select} WHERE p.id = :id", id=proposal_id)
    while ids := [each["id"] for each in level if each["is_repeated"]]:
        level = db.select(
            row_type,
            f"""
            {select} WHERE p.duplicate_of IN (SELECT value FROM json_each(:ids))
                AND p.status = 'MERGED' ORDER BY p.number
            """,
            ids=ids,
        )
        found = found + level
    return found


def closest(
    db: Snapshot, claim: ClaimRow, limit: int = 24, *, at_least: float = 0
) -> list[Neighbour]:
    """The most similar other claims."""
    return db.select(
        Neighbour,
        """
        SELECT c.id, c.memory_id, c.text, c.state, m.review_status, n.similarity,
            n.other IN (SELECT claim FROM drafts) AS is_draft
        FROM (
            SELECT * FROM neighbours WHERE number = :number AND similarity >= :at_least
            ORDER BY similarity DESC LIMIT :limit
        ) AS n
        JOIN claims AS c ON c.number = n.other
        LEFT JOIN memories AS m ON m.number = n.other
        ORDER BY n.similarity DESC
        """,
        number=claim["number"],
        limit=limit,
        at_least=at_least,
    )


def record_accesses(tx: Transaction, counts: Mapping[str, int]) -> None:
    """Takes counts by memory id."""
    tx.execute(
        """
        INSERT INTO accesses
        SELECT m.number, used.value, :now
        FROM json_each(:counts) AS used CROSS JOIN memories AS m WHERE m.id = used.key
        ON CONFLICT DO UPDATE SET count = count + excluded.count, last_at = max(last_at, :now)
        """,
        counts=dict(counts),
    )


def from_source(db: Snapshot, turn_id: int, text: str) -> list[ClaimRow]:
    """Each time that this claim was read from this source, whichever file or request brought it."""
    ids = db.column(
        """
        SELECT c.id FROM turns AS own CROSS JOIN turns AS t ON t.fingerprint = own.fingerprint
        CROSS JOIN claims AS c ON c.turn_id = t.id WHERE own.id = :id AND (
            c.claim_text = :text
            OR substr(t.content, c.span_start + 1, c.span_end - c.span_start) = :text COLLATE NOCASE
        )
        """,
        id=turn_id,
        text=text,
    )
    return [get(db, each) for each in ids]


def same_words(db: Snapshot, claim: ClaimRow) -> list[ClaimRow]:
    """Claims that repeat this one to the letter, which takes no model to see."""
    ids = db.column(
        """
        SELECT id FROM proposals
        WHERE workspace = :workspace AND text_hash = :text_hash AND id != :id AND processed
            AND status IN ('PENDING', 'DEFERRED', 'APPROVED', 'EDITED')
            AND speaker IS :speaker AND entity_id = :entity_id AND temporal_context = :when
        """,
        workspace=claim["workspace"],
        text_hash=claim["text_hash"],
        id=claim["id"],
        speaker=claim["speaker"],
        entity_id=claim["entity_id"],
        when=claim["temporal_context"],
    )
    alike = (get(db, each) for each in ids)
    return [other for other in alike if not case_differs(claim["text"], other["text"])]


def copy_subject(tx: Transaction, *, of: int, to: int) -> None:
    tx.execute(
        """
        REPLACE INTO subjects
        SELECT :to, name, role, is_person, names_person FROM subjects WHERE claim = :of
        """,
        to=to,
        of=of,
    )
