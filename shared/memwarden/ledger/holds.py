"""Which of a workspace's hold rules a claim falls under."""

from collections.abc import Sequence

from memwarden.db.rows import ClaimRow
from memwarden.db.transaction import Snapshot
from memwarden.ledger.claims import Supporter
from memwarden.model.holds import Hold, HoldRule
from memwarden.model.memory import Store
from memwarden.rules.matching import folded, mentions


def rules_of(db: Snapshot, workspace: str) -> list[HoldRule]:
    query = "SELECT * FROM hold_rules WHERE workspace = :workspace ORDER BY number"
    return [HoldRule(**row, **row["conditions"]) for row in db.rows(query, workspace=workspace)]


def on(db: Snapshot, claim: ClaimRow, supporters: Sequence[Supporter]) -> list[Hold]:
    """All that holds it back: rules, the operator's checker, and the store that it asks for."""
    found = [
        Hold(risk_level=rule.risk_level, reason=f"Hold rule {rule.id}: {_told(rule)}")
        for rule in rules_of(db, claim["workspace"])
        if catches(rule, claim, supporters)
    ]
    found += [Hold(**each["checker"]) for each in supporters if each["checker"]][:1]
    if (store := supporters[0]["store"]) in (Store.CORE, Store.VAULT):
        reason = f"Its sender asks for the store {store}, which goes into every prompt."
        found.append(Hold(risk_level="MEDIUM", reason=reason))
    return found


def catches(rule: HoldRule, claim: ClaimRow, supporters: Sequence[Supporter]) -> bool:
    """A duplicate that was merged into the claim counts too, so that none slips in behind it."""
    return any(_matches(rule, claim, each) for each in supporters)


def _matches(rule: HoldRule, claim: ClaimRow, said: Supporter) -> bool:
    words = f"{claim['text']}\n.\n{said['content'][said['span_start'] : said['span_end']]}"
    sources = [each for each in (said["source_kind"], said["agent_id"], said["ref"]) if each]
    return (
        (not rule.words or mentions(words, tuple(rule.words)))
        and _shares(rule.themes, said["metadata"]["themes"])
        and _shares(rule.tags, [*said["tags"], *said["metadata"]["tags"]])
        and rule.labels.items() <= said["labels"].items()
        and (not rule.sources or any(_names(a, b) for a in rule.sources for b in sources))
    )


def _shares(wanted: list[str], has: list[str]) -> bool:
    return not wanted or not set(map(folded, wanted)).isdisjoint(map(folded, has))


def _names(wanted: str, source: str) -> bool:
    return source.startswith(wanted[:-1]) if wanted.endswith("*") else source == wanted


def _told(rule: HoldRule) -> str:
    named = [name for name in ("words", "themes", "tags", "sources", "labels") if dict(rule)[name]]
    return rule.reason or f"It matches the rule's {' and '.join(named)}."
