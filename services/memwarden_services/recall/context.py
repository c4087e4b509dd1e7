"""Choose the memories that every prompt should have, and lay them out as a profile."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta

from memwarden.db.transaction import Row, Snapshot
from memwarden.language.languages import is_english
from memwarden.ledger import citations, claims, everywhere
from memwarden.ledger.graph import entities, views
from memwarden.ledger.graph.facts import OWNER_NAME
from memwarden.ledger.graph.schema import PERSON
from memwarden.model.claims import ClaimKind, Sensitivity
from memwarden.model.memory import ReviewStatus, Store
from memwarden.model.recall import Context
from memwarden.rules.prompts import Line, Prompt, estimate_tokens, render
from memwarden.rules.words import stands_alone
from memwarden_services.classifier.themes import OF_WORK
from memwarden_services.memories import queries

_ALWAYS = (Store.VAULT, Store.CORE)
_IF_THERE_IS_ROOM = (Store.PROCEDURAL, Store.SEMANTIC, Store.EPISODIC)
_RECENT = timedelta(days=7)

_PINNED, _RULES, _IN_EVERY_PROJECT = "Pinned", "Standing rules", "In every project"
_OTHER = "Other facts"
_TOPICS: dict[str, str] = {
    Sensitivity.IDENTITY: "About the user",
    Sensitivity.PRIVATE: "Health and private matters",
    ClaimKind.PREFERENCE: "Preferences",
    Sensitivity.INTENT: "Plans",
    ClaimKind.PLAN: "Plans",
    Sensitivity.RELATIONSHIP: "Relationships",
}
_PLACES = {
    heading: place - 100
    for place, heading in enumerate([_PINNED, _RULES, _IN_EVERY_PROJECT, *_TOPICS.values()])
} | {_OTHER: 1}
"""People, and a project's topics, come at 0."""
_RULE_KINDS = (ClaimKind.INSTRUCTION, ClaimKind.CONVENTION)
_OPENS_WITH_A_PRONOUN = re.compile(r"(?i:s?he|they|his|her|their)\b")
_NOBODY = ("someone else", "something")
# What harms most if an agent does not know it comes first.
_USEFULNESS = """
    CASE WHEN p.kind IN ('instruction', 'convention') THEN 0 WHEN p.kind = 'event' THEN 4
    WHEN p.sensitivity IN ('identity', 'private') THEN 1
    WHEN p.sensitivity = 'relationship' OR p.kind = 'preference' THEN 2 ELSE 3 END
"""

_ELIGIBLE = f"""
    m.workspace = :workspace AND m.store = :store AND {queries.CURRENT}
    AND (m.review_status = 'approved' OR (m.trusted AND NOT :reviewed_only))
"""


def core(
    db: Snapshot,
    workspace: str,
    budget: int,
    *,
    reviewed_only: bool = False,
    with_origins: bool = False,
) -> Context:
    prompt = Prompt(budget)
    omitted = fill(db, prompt, workspace, reviewed_only=reviewed_only, with_origins=with_origins)
    text = render(prompt.lines)
    return Context(
        text=text,
        tokens=estimate_tokens(text),
        memory_ids=[line.memory_id for line in prompt.lines],
        omitted=omitted,
        **dict(queries.backlog(db, workspace)),
    )


def fill(
    db: Snapshot,
    prompt: Prompt,
    workspace: str,
    *,
    reviewed_only: bool,
    standing_only: bool = False,
    with_origins: bool = False,
) -> int:
    """With what a person approved or chose to trust. Returns how much of the core was left out."""
    scope: Row = {"workspace": workspace, "reviewed_only": reviewed_only}
    wanted = _is_standing if standing_only else bool
    omitted = 0
    for origin, numbers in everywhere.lent_to(db, workspace).items():
        for number in numbers:
            if line := line_of(db, number):
                notes = (*line.notes, f"from {origin}") if with_origins else line.notes
                omitted += not prompt.offer(replace(line, notes=notes, group=_IN_EVERY_PROJECT))
    for store in _ALWAYS:
        count = f"SELECT count(*) FROM memories AS m WHERE {_ELIGIBLE}"
        omitted += db.value(count, **scope, store=store) - _fill(db, prompt, scope, store, wanted)
    if not omitted:
        for store in (Store.PROCEDURAL,) if standing_only else _IF_THERE_IS_ROOM:
            _fill(db, prompt, scope, store, wanted)
    prompt.lines.sort(key=lambda line: _PLACES.get(line.group, 0))
    return omitted


def _fill(
    db: Snapshot, prompt: Prompt, scope: Row, store: Store, wanted: Callable[[Row], bool]
) -> int:
    """Returns how many went in, or were passed over for another reason than room."""
    numbers = db.column(
        f"""
        SELECT m.number FROM memories AS m CROSS JOIN proposals AS p ON p.number = m.number
        WHERE {_ELIGIBLE} AND (m.store != 'episodic' OR m.created_at > :recently)
        ORDER BY m.review_status = 'approved' DESC, {_USEFULNESS},
            round(m.confidence * {claims.RELEVANCE}, 1) DESC, m.number DESC
        LIMIT :limit
        """,
        **scope,
        store=store,
        recently=db.now - _RECENT,
        limit=prompt.room,
    )
    rows = (_row(db, number) for number in numbers if prompt.room)
    lines = (_in_profile(db, row) if wanted(row) else None for row in rows if row)
    return sum(line is None or prompt.offer(line) for line in lines)


def _is_standing(row: Row) -> bool:
    """Whether every session needs it. In a project, the rest comes with the prompts."""
    described = row["metadata"]
    if row["store"] == Store.VAULT or described.get("everywhere") is None:
        return True
    if row["kind"] in (*_RULE_KINDS, ClaimKind.PREFERENCE):
        return stands_alone(row["text"]) or not is_english(row["text"])
    is_chosen = row["store"] == Store.CORE and row["sensitivity"] == Sensitivity.NONE
    return is_chosen or any(theme in OF_WORK for theme in described["themes"])


def _in_profile(db: Snapshot, row: Row) -> Line | None:
    """None for a line such as "She hates it", if nobody knows who that is."""
    line, about = _line(db, row), entities.current(db, row["entity_id"])
    name = about["name"]
    is_known = name not in ("", OWNER_NAME, row["speaker"]) and not name.endswith(_NOBODY)
    if not stands_alone(line.text) and is_english(line.text):
        if is_known:
            line = replace(line, notes=(f"about {' '.join(name.split())}", *line.notes))
        elif row["store"] != Store.VAULT and _OPENS_WITH_A_PRONOUN.match(line.text):
            return None
    is_person = (is_known or name == row["speaker"]) and views.type_of(db, about["id"]) == PERSON
    if is_person and row["store"] != Store.VAULT:
        return replace(line, group=re.sub("^your ", "The user's ", name))
    return replace(line, group=_topic_of(row))


def _topic_of(row: Row) -> str:
    if row["store"] == Store.VAULT:
        return _PINNED
    if row["kind"] in _RULE_KINDS:
        return _RULES
    at_work = (theme.capitalize() for theme in row["metadata"]["themes"][:1] if theme in OF_WORK)
    return _TOPICS.get(row["sensitivity"]) or _TOPICS.get(row["kind"]) or next(at_work, _OTHER)


def line_of(db: Snapshot, number: int, *, reviewed_only: bool = False) -> Line | None:
    row = _row(db, number)
    is_shown = row and (row["review_status"] == ReviewStatus.APPROVED or not reviewed_only)
    return _line(db, row) if row and is_shown else None


def _row(db: Snapshot, number: int) -> Row | None:
    return db.row(
        f"""
        SELECT shown.*, (SELECT sensitivity FROM proposals WHERE number = :number) AS sensitivity
        FROM ({queries.SELECT} WHERE m.number = :number AND {queries.CURRENT}) AS shown
        """,
        number=number,
    )


def _line(db: Snapshot, row: Row) -> Line:
    first, *_ = citations.origins(db, row["proposal_id"], row["number"])
    return queries.line_of(db, row, first)
