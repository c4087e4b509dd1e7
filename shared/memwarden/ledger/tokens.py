"""Tokens. Only a hash of each secret is kept."""

import secrets
from datetime import timedelta

from memwarden.db.paging import LAST, Window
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
from memwarden.model.base import Page
from memwarden.model.events import EventType
from memwarden.model.ids import digest, random_id

OWNER = Caller(id="tok_owner", name="owner", role=Role.REVIEWER)

_SHORT_LIFE = timedelta(days=1)
_STANDS = "revoked_at IS NULL AND coalesce(expires_at > :now, 1)"
# A new token takes the place of its like that have expired, so the table grows with holders and not
# with page views, and still tells what reach an actor had. Quorums and imports go by a token's id.
_DELETE_FORERUNNERS = """
    DELETE FROM tokens
    WHERE name = :name AND expires_at <= :now AND role = :role AND workspaces IS :workspaces
        AND revoked_at IS NULL
        AND NOT EXISTS (SELECT 1 FROM submissions WHERE token_id = tokens.id AND import_id NOT NULL)
"""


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
    if Caller(**row).has_expired(db.now):
        raise Unauthorized("The token has expired.")
    return Caller(**row)


def is_known(db: Snapshot, secret: str) -> bool:
    return bool(db.value("SELECT 1 FROM tokens WHERE secret_hash = :hash", hash=digest(secret)))


def is_valid(db: Snapshot, caller: Caller) -> bool:
    return bool(db.value(f"SELECT 1 FROM tokens WHERE id = :id AND {_STANDS}", id=caller.id))


def require_reviewer(db: Snapshot, caller: Caller, workspace: str) -> None:
    """Go by the record, not by what a message says of its sender."""
    row = db.row(f"SELECT * FROM tokens WHERE id = :id AND {_STANDS}", id=caller.id)
    if not (row and Caller(**row).is_reviewer and Caller(**row).may_enter(workspace)):
        raise Forbidden("Only a reviewer of this workspace may decide.")


def issue(tx: Transaction, request: TokenRequest, caller: Caller) -> IssuedToken:
    if not is_valid(tx, caller):
        raise Unauthorized("The token was revoked, or has expired.")
    if not _covers(caller, request.workspaces):
        raise Forbidden("A token cannot be given workspaces that its maker may not enter.")
    asked = tx.now + timedelta(seconds=request.expires_in) if request.expires_in else None
    token = IssuedToken(
        id=random_id("tok"),
        token=new_secret(),
        created_at=tx.now,
        expires_at=min(filter(None, (asked, caller.expires_at)), default=None),
        **request.model_dump(),
    )
    stored = token.model_dump(exclude={"token"})
    tx.execute(_DELETE_FORERUNNERS, **stored)
    tx.insert("tokens", secret_hash=digest(token.token), made_by=caller.id, **stored)
    # One for each page view would drown the log. What such a token does is on record all the same.
    if not token.has_expired(tx.now + _SHORT_LIFE):
        tx.emit(
            DEFAULT_WORKSPACE,
            EventType.TOKEN_CREATED,
            caller.actor,
            token_id=token.id,
            role=token.role,
        )
    return token


def managed_by(db: Snapshot, caller: Caller, window: Window) -> Page[Token]:
    """Oldest first, and without those that have expired."""
    rows = db.rows(
        """
        SELECT rowid AS number, * FROM tokens
        WHERE rowid > :after AND coalesce(expires_at > :now, 1) AND (
            :reach IS NULL OR workspaces NOT NULL AND NOT EXISTS (
                SELECT value FROM json_each(workspaces) EXCEPT SELECT value FROM json_each(:reach)
            )
        )
        ORDER BY rowid LIMIT :limit
        """,
        after=window.after(0)[0],
        reach=caller.workspaces,
        limit=min(window.fetch, LAST),
    )
    return window.page(rows, lambda row: Token(**row))


def revoke(tx: Transaction, token_id: str, caller: Caller) -> Token:
    """The tokens that it made go with it, so that none outlives its maker."""
    row = tx.row("SELECT * FROM tokens WHERE id = :id", id=token_id)
    if row is None or not _covers(caller, row["workspaces"]):
        raise NotFound("There is no token with that id.")
    token = Token(**row)
    if token.id == OWNER.id:
        raise Conflict(
            "The owner's token cannot be revoked, only replaced: delete reviewer.token in the "
            "data folder, or set MEMWARDEN_TOKEN, and restart."
        )
    if token.revoked_at:
        return token
    for each in tx.column(
        f"""
        WITH RECURSIVE made (id) AS (
            VALUES (:id) UNION SELECT t.id FROM tokens AS t JOIN made ON t.made_by = made.id
        )
        UPDATE tokens SET revoked_at = :now WHERE id IN made AND {_STANDS} RETURNING id
        """,
        id=token_id,
    ):
        tx.emit(DEFAULT_WORKSPACE, EventType.TOKEN_REVOKED, caller.actor, token_id=each)
    return token.model_copy(update={"revoked_at": tx.now})


def _covers(caller: Caller, workspaces: list[str] | None) -> bool:
    if workspaces is None:
        return caller.workspaces is None
    return all(map(caller.may_enter, workspaces))
