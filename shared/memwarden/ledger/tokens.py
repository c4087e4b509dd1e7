"""Tokens. Only a hash of each secret is kept."""

import secrets

from memwarden.db.transaction import Snapshot, Transaction
from memwarden.errors import Conflict, Forbidden, NotFound, Unauthorized
from memwarden.model.access import (
    DEFAULT_WORKSPACE,
    Caller,
    IssuedToken,
    Role,
    Token,
    TokenRequest,
)
from memwarden.model.events import EventType
from memwarden.model.ids import digest, random_id

OWNER = Caller(id="tok_owner", name="owner", role=Role.REVIEWER)


def new_secret() -> str:
    return f"mw_{secrets.token_urlsafe(32)}"


def install_owner(tx: Transaction, secret: str) -> None:
    """Make this the owner's secret. The previous one stops working."""
    tx.execute(
        """
        INSERT INTO tokens (id, name, role, secret_hash, created_at)
        VALUES (:id, :name, :role, :hash, :now)
        ON CONFLICT (id) DO UPDATE SET secret_hash = :hash
        """,
        hash=digest(secret),
        **OWNER.model_dump(),
    )


def authenticate(db: Snapshot, secret: str) -> Caller:
    row = db.row("SELECT * FROM tokens WHERE secret_hash = :hash", hash=digest(secret))
    if row is None or row["revoked_at"]:
        raise Unauthorized("The token was revoked." if row else "The token is not known here.")
    return Caller(**row)


def is_known(db: Snapshot, secret: str) -> bool:
    return bool(db.value("SELECT 1 FROM tokens WHERE secret_hash = :hash", hash=digest(secret)))


def is_valid(db: Snapshot, caller: Caller) -> bool:
    return bool(db.value("SELECT revoked_at IS NULL FROM tokens WHERE id = :id", id=caller.id))


def require_reviewer(db: Snapshot, caller: Caller, workspace: str) -> None:
    """Go by the record, not by what a message says of its sender."""
    row = db.row("SELECT * FROM tokens WHERE id = :id AND revoked_at IS NULL", id=caller.id)
    if not (row and Caller(**row).is_reviewer and Caller(**row).may_enter(workspace)):
        raise Forbidden("Only a reviewer of this workspace may decide.")


def issue(tx: Transaction, request: TokenRequest, caller: Caller) -> IssuedToken:
    if not is_valid(tx, caller):
        raise Unauthorized("The token was revoked.")
    if not _covers(caller, request.workspaces):
        raise Forbidden("A token cannot be given workspaces that its maker may not enter.")
    token = IssuedToken(
        id=random_id("tok"), token=new_secret(), created_at=tx.now, **request.model_dump()
    )
    stored = token.model_dump(exclude={"token"})
    tx.insert("tokens", secret_hash=digest(token.token), made_by=caller.id, **stored)
    tx.emit(
        DEFAULT_WORKSPACE, EventType.TOKEN_CREATED, caller.actor, token_id=token.id, role=token.role
    )
    return token


def managed_by(db: Snapshot, caller: Caller) -> list[Token]:
    tokens = (Token(**row) for row in db.rows("SELECT * FROM tokens ORDER BY created_at"))
    return [token for token in tokens if _covers(caller, token.workspaces)]


def revoke(tx: Transaction, token_id: str, caller: Caller) -> Token:
    """The tokens that it made go with it, so that none outlives its maker."""
    token = next((each for each in managed_by(tx, caller) if each.id == token_id), None)
    if token is None:
        raise NotFound("There is no token with that id.")
    if token.id == OWNER.id:
        raise Conflict(
            "The owner's token cannot be revoked, only replaced: delete reviewer.token in the "
            "data folder, or set MEMWARDEN_TOKEN, and restart."
        )
    if token.revoked_at:
        return token
    for each in tx.column(
        """
        WITH RECURSIVE made (id) AS (
            VALUES (:id) UNION SELECT t.id FROM tokens AS t JOIN made ON t.made_by = made.id
        )
        UPDATE tokens SET revoked_at = :now WHERE id IN made AND revoked_at IS NULL RETURNING id
        """,
        id=token_id,
    ):
        tx.emit(DEFAULT_WORKSPACE, EventType.TOKEN_REVOKED, caller.actor, token_id=each)
    return token.model_copy(update={"revoked_at": tx.now})


def _covers(caller: Caller, workspaces: list[str] | None) -> bool:
    if workspaces is None:
        return caller.workspaces is None
    return all(map(caller.may_enter, workspaces))
