"""Learn from a run of approvals, and offer to stop asking about that kind of claim."""

from memwarden.db.rows import ClaimRow, DecisionRow
from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.errors import NotFound
from memwarden.ledger import risk
from memwarden.ledger.journal import Author, Entry, deciding
from memwarden.model.decision import Action, Rule
from memwarden.model.events import EventType
from memwarden.model.ids import derived_id
from memwarden.model.lifecycle import ClaimState
from memwarden.model.proposal import RiskLevel

RUN = 8
"""So many approvals in a row, with no edit or rejection between them, earn an offer."""

_TEACHING = (Action.APPROVE, Action.EDIT, Action.REJECT, Action.DISMISS)


def learn(entry: Entry, claim: ClaimRow, action: Action) -> None:
    """Only claims that a rule could cover count. Confirming what flowed through shows nothing."""
    approved = action is Action.APPROVE
    if action not in _TEACHING or claim["risk_level"] != RiskLevel.MEDIUM:
        return
    if approved and claim["state"] != ClaimState.WAITING:
        return
    facts = risk.case_for(entry.tx, claim).facts
    if facts.unchecked or facts.imported:
        return
    lesson = {
        "workspace": entry.workspace,
        "kind": claim["kind"],
        "origin": risk.origin_of(foreign=facts.system_perspective),
    }
    entry.tx.insert("lessons", decision=entry.number, approved=approved, **lesson)
    _update_offer(entry.tx, lesson)


def unlearn(tx: Transaction, decision: DecisionRow) -> None:
    for lesson in tx.rows(
        "DELETE FROM lessons WHERE decision = :number RETURNING workspace, kind, origin",
        number=decision["number"],
    ):
        _update_offer(tx, lesson)


def listed(db: Snapshot, workspace: str) -> list[Rule]:
    rows = db.rows(
        "SELECT * FROM rules WHERE workspace = :ws AND status != 'lapsed' ORDER BY created_at",
        ws=workspace,
    )
    return [Rule(**row, description=_describe(row)) for row in rows]


def set_status(tx: Transaction, workspace: str, author: Author, rule_id: str, status: str) -> Rule:
    """Accept or revoke. It applies to claims from now on; a declined offer is not made again."""
    rule = next((each for each in listed(tx, workspace) if each.id == rule_id), None)
    if rule is None:
        raise NotFound(f"The workspace {workspace} has no rule with that id.")
    if rule.status != status:
        with deciding(tx, workspace, author, Action.CHANGE, reason=f"Rule {status}.") as entry:
            entry.change("rules", rule_id, status=status)
            entry.emit(EventType(f"RULE_{status.upper()}"), rule_id=rule_id)
    return rule.model_copy(update={"status": status})


def _update_offer(tx: Transaction, lesson: Row) -> None:
    latest = tx.column(
        """
        SELECT approved FROM lessons WHERE (workspace, kind, origin) = (:workspace, :kind, :origin)
        ORDER BY decision DESC LIMIT :run
        """,
        run=RUN,
        **lesson,
    )
    rule_id = derived_id("rule", lesson["workspace"], lesson["kind"], lesson["origin"])
    status = tx.value("SELECT status FROM rules WHERE id = :id", id=rule_id)
    earned = sum(latest) == RUN
    if earned and status in (None, "lapsed"):
        tx.execute(
            "REPLACE INTO rules VALUES (:id, :workspace, :kind, :origin, 'offered', :run, :now)",
            id=rule_id,
            run=RUN,
            **lesson,
        )
        tx.emit(lesson["workspace"], EventType.RULE_OFFERED, rule_id=rule_id)
    elif not earned and status == "offered":
        tx.update("rules", rule_id, status="lapsed")


def _describe(rule: Row) -> str:
    who = "you state" if rule["origin"] == "user" else "an agent proposes"
    return (
        f"Commit {rule['kind']}s that {who} without asking, unless they are sensitive, "
        "conflicting, unchecked, imported or like something you rejected."
    )
