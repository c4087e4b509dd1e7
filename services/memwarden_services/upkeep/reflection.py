"""Read recent memories for what recurs, what belongs together and what is always needed."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from memwarden.db.rows import ClaimRow
from memwarden.db.transaction import Snapshot
from memwarden.db.vectors import unpacked
from memwarden.ledger import claims, drafts
from memwarden.ledger.drafts import Draft
from memwarden.ledger.graph import entities, facts
from memwarden.model import cosines
from memwarden.model.claims import ClaimKind, Sensitivity, Subject
from memwarden.model.lifecycle import ClaimState
from memwarden.model.memory import Store
from memwarden.model.upkeep import SELF_IMAGE_TAG, FindingKind
from memwarden_services.memories.queries import CURRENT
from memwarden_services.upkeep import hygiene

MOST_READ = 1_000
_MOST_PROPOSED = 10
_MOST_CITED = 12
_NEIGHBOURS = 60
_PATTERN_DAYS = 3
_HABIT_DAYS, _HABIT_SPAN = 8, 28
_CONSOLIDATED = 3
_OFTEN = 10
_LONGEST_EXAMPLE = 300

_SELECT = "SELECT c.*, m.store FROM claims AS c JOIN memories AS m ON m.number = c.number"
_NO_DRAFT = "c.number NOT IN (SELECT claim FROM drafts)"


class Recent(ClaimRow):
    store: str


def unread(db: Snapshot, workspace: str) -> list[Recent]:
    """The memories that were committed or said again since the last reflection, newest first."""
    return db.select(
        Recent,
        f"""
        WITH last (at) AS (
            SELECT coalesce(max(requested_at), '') FROM upkeep_runs
            WHERE requested_at <= :now
                AND (workspace, kind, status, dry_run) = (:workspace, 'reflection', 'done', 0)
        )
        {_SELECT} CROSS JOIN last
        WHERE m.workspace = :workspace AND {CURRENT} AND {_NO_DRAFT} AND (
            m.created_at > last.at
            OR EXISTS (SELECT 1 FROM proposals WHERE duplicate_of = c.id AND created_at > last.at)
        )
        ORDER BY m.number DESC LIMIT :limit
        """,
        workspace=workspace,
        limit=MOST_READ,
    )


def reflect(
    db: Snapshot, workspace: str, recent: list[Recent], suggested: list[Draft]
) -> list[Draft]:
    """The drafts worth a person's time. Those `suggested` by a language model go first."""
    episodes = [row for row in recent if row["store"] == Store.EPISODIC]
    lasting = [row for row in recent if row["store"] in (Store.SEMANTIC, Store.PROCEDURAL)]
    found: list[Draft] = []
    taken: set[int] = set()
    new = (draft for draft in suggested if _is_new(db, draft.kind, draft.cited))
    for source in (
        new,
        _patterns(db, episodes),
        _consolidations(db, lasting),
        _core(db, workspace),
    ):
        for draft in source:
            if taken.isdisjoint(numbers := _numbers(draft.cited)):
                taken.update(numbers)
                found.append(draft)
            if len(found) == _MOST_PROPOSED:
                return found
    return found


def insight(text: str, reasoning: str, cited: Sequence[ClaimRow], *, self_image: bool) -> Draft:
    """What touches the self-image is identity, and so HIGH, whatever its words."""
    return Draft(
        kind=FindingKind.SELF_IMAGE if self_image else FindingKind.PATTERN,
        text=text,
        reasoning=reasoning,
        cited=cited,
        claim_kind=ClaimKind.INSIGHT if self_image else ClaimKind.PATTERN,
        sensitivity=Sensitivity.IDENTITY if self_image else Sensitivity.NONE,
        tags=[SELF_IMAGE_TAG] if self_image else [],
    )


def _patterns(db: Snapshot, episodes: list[Recent]) -> Iterator[Draft]:
    for alike in _groups(db, episodes):
        live = [row for row in alike if row["state"] == ClaimState.LIVE]
        days = sorted({day for row in live for day in _days_said(db, row)})
        example = next((row for row in live if len(row["text"]) <= _LONGEST_EXAMPLE), None)
        if len(days) < _PATTERN_DAYS or example is None:
            continue
        habit = (
            len(days) >= _HABIT_DAYS
            and (days[-1] - days[0]).days >= _HABIT_SPAN
            and example["speaker"] is None
            and entities.subject_of(db, example) == Subject()
        )
        opening = "This is part of my life" if habit else "This keeps happening"
        draft = insight(
            f'{opening}: "{example["text"].rstrip(".!")}".',
            f"The like was said on {len(days)} days, from {days[0]} to {days[-1]}.",
            live[:_MOST_CITED],
            self_image=habit,
        )
        # Archived episodes count here, or an old answer would be forgotten along with them.
        if _is_new(db, draft.kind, alike):
            yield draft


def _consolidations(db: Snapshot, lasting: list[Recent]) -> Iterator[Draft]:
    for first, *others in _groups(db, lasting):
        group = [first]
        for other in others[: _MOST_CITED - 1]:
            if other["state"] == ClaimState.LIVE and hygiene.may_be_joined(db, [*group, other]):
                group.append(other)
        if len(group) >= _CONSOLIDATED and _is_new(db, FindingKind.CONSOLIDATION, group):
            group.sort(key=lambda row: row["number"])
            yield hygiene.joined(db, FindingKind.CONSOLIDATION, group, "are about one thing")


def _core(db: Snapshot, workspace: str) -> Iterator[Draft]:
    for row in db.select(
        Recent,
        f"""
        {_SELECT} JOIN accesses AS a ON a.number = m.number
        WHERE m.workspace = :workspace AND {CURRENT} AND m.store IN ('semantic', 'procedural')
            AND a.count >= :often
        ORDER BY a.count DESC LIMIT :limit
        """,
        workspace=workspace,
        often=_OFTEN,
        limit=_MOST_PROPOSED,
    ):
        if _is_new(db, FindingKind.CORE, [row]) and not facts.written(db, row):
            yield Draft(
                kind=FindingKind.CORE,
                text=row["text"],
                reasoning="It is among the memories that are recalled most. Approving this moves "
                "it into core memory, which every prompt has.",
                cited=[row],
                replaces=True,
                store=Store.CORE,
            )


def _groups(db: Snapshot, starts: list[Recent]) -> Iterator[list[Recent]]:
    """Each start with the memories like it, closest first. No start is in an earlier group."""
    seen: set[int] = set()
    for start in starts:
        if start["number"] not in seen:
            group = [start, *_alike(db, start)]
            seen.update(_numbers(group))
            yield group


def _alike(db: Snapshot, start: Recent) -> list[Recent]:
    stored = db.row("SELECT * FROM vectors WHERE number = :number", number=start["number"])
    if stored is None:
        return []
    scan = db.index.scan(start["workspace"], stored["model"], unpacked(stored["vector"]))
    nearest = scan.nearest([ClaimState.LIVE, ClaimState.PAST], _NEIGHBOURS)
    return db.select(
        Recent,
        f"""
        {_SELECT} JOIN json_each(:numbers) AS n ON n.value = c.number
        WHERE c.number != :own AND c.speaker IS :speaker AND m.store = :store AND {_NO_DRAFT}
        ORDER BY n.key
        """,
        numbers=[number for number, cosine in nearest.items() if cosine >= cosines.SIMILAR],
        own=start["number"],
        speaker=start["speaker"],
        store=start["store"],
    )


def _is_new(db: Snapshot, kind: str, group: Sequence[ClaimRow]) -> bool:
    """Nothing is asked twice, nor built on a draft that waits or that a person turned down."""
    return not any(
        draft["kind"] in (kind, FindingKind.SELF_IMAGE) or draft["state"] != ClaimState.LIVE
        for draft in drafts.earlier(db, _numbers(group))
    )


def _days_said(db: Snapshot, claim: ClaimRow) -> set[date]:
    moments = (row["said_at"] for row in claims.supporters(db, claim["id"]))
    return {date.fromisoformat(moment[:10]) for moment in moments if moment}


def _numbers(rows: Iterable[ClaimRow]) -> list[int]:
    return [row["number"] for row in rows]
