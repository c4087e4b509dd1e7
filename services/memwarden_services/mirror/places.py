"""Which workspace is mirrored where."""

from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.errors import Conflict
from memwarden.ledger import workspaces
from memwarden.model.events import EventType


def everywhere(db: Snapshot) -> list[Row]:
    """Also those that are turned off, since an erase must still reach their files."""
    return db.rows("SELECT * FROM mirrors")


def latest(db: Snapshot, workspace: str) -> Row | None:
    return db.row(
        "SELECT * FROM mirrors WHERE mirrored = :name ORDER BY rowid DESC LIMIT 1", name=workspace
    )


def turn_on(tx: Transaction, workspace: str, path: str, actor: str, *, git: bool) -> None:
    # In any case, because some file systems do not tell "Work" from "work".
    if tx.value(
        "SELECT 1 FROM mirrors WHERE path = :path COLLATE NOCASE AND mirrored != :name",
        path=path,
        name=workspace,
    ):
        raise Conflict("That folder is the mirror of another workspace. Choose another path.")
    workspaces.ensure(tx, workspace)
    tx.execute("UPDATE mirrors SET active = 0 WHERE mirrored = :name", name=workspace)
    tx.execute(
        "REPLACE INTO mirrors VALUES (:path, :name, :git, 1)", path=path, name=workspace, git=git
    )
    tx.emit(workspace, EventType.MIRROR_STARTED, actor, git=git)


def turn_off(tx: Transaction, workspace: str, actor: str) -> None:
    sql = "UPDATE mirrors SET active = 0 WHERE mirrored = :name AND active"
    if tx.execute(sql, name=workspace).rowcount:
        tx.emit(workspace, EventType.MIRROR_STOPPED, actor)


def forget(tx: Transaction, path: str) -> None:
    tx.execute("DELETE FROM mirrors WHERE path = :path", path=path)
