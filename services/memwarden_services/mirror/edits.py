"""Turn a hand edit to a mirrored file into proposals, and into requests to forget."""

from dataclasses import dataclass

from memwarden.db.rows import ClaimRow
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.ledger import claims, commits, drafts, submissions
from memwarden.ledger.citations import EDIT, MIRROR
from memwarden.ledger.drafts import Draft
from memwarden.model.access import Caller, Role
from memwarden.model.ids import derived_id, proposal_id_of
from memwarden.model.lifecycle import ClaimState
from memwarden.model.memory import Store
from memwarden.rules.words import hash_text
from memwarden_services.memories import forgetting

_EDITOR = Caller(id=MIRROR, name=MIRROR, role=Role.APP)


@dataclass(frozen=True)
class Edit:
    """A line that was added (no id), reworded (both) or deleted (no text)."""

    memory_id: str | None
    text: str | None


def take(
    tx: Transaction, workspace: str, file: str, store: Store | None, edits: list[Edit]
) -> list[str]:
    """Returns the ids of what it led to. Taking the same edit again adds nothing."""
    made = (_take(tx, workspace, file, store, edit) for edit in edits)
    return [each for each in made if each]


def line_digest(db: Snapshot, workspace: str, text: str) -> str:
    """By which a line that was written by hand is known for erased."""
    return submissions.keyed(db, "line", workspace, hash_text(text))


def erased(db: Snapshot, workspace: str, lines: list[Edit]) -> set[Edit]:
    return {
        line
        for line in lines
        if (line.memory_id and not claims.find(db, proposal_id_of(line.memory_id)))
        or submissions.is_forgotten(db, line_digest(db, workspace, line.text or ""))
    }


def any_waits(db: Snapshot, ids: list[str]) -> bool:
    return bool(
        db.value(
            """
            SELECT 1 FROM json_each(:ids) AS made
            WHERE EXISTS (SELECT 1 FROM proposals WHERE id = made.value AND queued)
                OR EXISTS (SELECT 1 FROM waiting_forget_requests WHERE id = made.value)
            """,
            ids=ids,
        )
    )


def _take(
    tx: Transaction, workspace: str, file: str, store: Store | None, edit: Edit
) -> str | None:
    cited: list[ClaimRow] = []
    if edit.memory_id:
        claim = claims.find(tx, proposal_id_of(edit.memory_id))
        if claim is None or claim["workspace"] != workspace:
            return None
        cited = [claim] if claim["state"] == ClaimState.LIVE else []
    if edit.text is None:
        return _ask_to_forget(tx, workspace, file, cited[0]["memory_id"]) if cited else None
    if cited and cited[0]["text"] == edit.text:
        return None
    draft = Draft(
        kind=EDIT,
        text=edit.text,
        reasoning=f"It was {'reworded in' if cited else 'added to'} {file} by hand.",
        cited=cited,
        replaces=bool(cited),
        store=Store(commits.memory_row(tx, cited[0]["memory_id"])["store"]) if cited else store,
        author=MIRROR,
        ref=file,
        about=edit.memory_id,
    )
    return drafts.propose(tx, workspace, draft)


def _ask_to_forget(tx: Transaction, workspace: str, file: str, memory_id: str) -> str:
    request_id = derived_id("req", memory_id)
    asked = "SELECT 1 FROM forget_requests WHERE id = :id AND requested_by = :actor"
    if not tx.value(asked, id=request_id, actor=_EDITOR.actor):
        forgetting.request(tx, workspace, memory_id, _EDITOR, f"Its line was deleted from {file}.")
    return request_id
