"""An erased workspace's name is often a person's, so what outlives it holds only a hash of that.

Whoever gives the name still finds its record, its event and its policy, and its tokens still work.
If the workspace is written to again, the name is put back.
"""

import re

from memwarden.db.rows import WorkspaceRow
from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.model.access import DEFAULT_WORKSPACE
from memwarden.model.names import alias

_NAMELESS = "erased"
_REACHES = (
    "instr(workspaces, json_quote(:old)) AND :old IN (SELECT value FROM json_each(workspaces))"
)


def hide(tx: Transaction, row: WorkspaceRow, *, keep_policy: bool) -> None:
    """Call once it is erased, with the record and the event of that."""
    name = row["name"]
    _rename_tokens(tx, name)
    tx.insert(
        "erased_workspaces",
        alias=alias(name),
        event_id=tx.value("SELECT max(id) FROM events"),
        policy=row["policy"] if keep_policy else None,
        time_zone=row["time_zone"],
        keep_turns_days=row["keep_turns_days"],
    )
    _replace(tx, name, alias(name))


def hide_in_events(tx: Transaction, aliases: list[str]) -> None:
    """Apart from `hide`, since subscribers must first be told by name whom to forget."""
    tx.execute(
        """
        UPDATE events SET workspace = erased.alias FROM erased_workspaces AS erased
        WHERE events.id = erased.event_id AND erased.alias IN (SELECT value FROM json_each(:all))
        """,
        all=aliases,
    )


def reveal(tx: Transaction, name: str) -> Row:
    """Returns the settings that it had, if it was erased."""
    kept = tx.row(
        "DELETE FROM erased_workspaces WHERE alias = :alias RETURNING time_zone, keep_turns_days",
        alias=alias(name),
    )
    if kept:
        _replace(tx, alias(name), name)
        tx.execute(
            "UPDATE events SET workspace = :name WHERE workspace = :alias",
            name=name,
            alias=alias(name),
        )
    return kept or {}


def find(db: Snapshot, name: str) -> Row | None:
    """What is kept of a workspace that is erased."""
    return db.row("SELECT * FROM erased_workspaces WHERE alias = :alias", alias=alias(name))


def _replace(tx: Transaction, old: str, new: str) -> None:
    tx.execute(
        """
        UPDATE erasures SET workspace = :new, target_id = iif(kind = 'workspace', :new, target_id)
        WHERE workspace = :old
        """,
        old=old,
        new=new,
    )
    for token in tx.rows(f"SELECT id, workspaces FROM tokens WHERE {_REACHES}", old=old):
        reach = [new if each == old else each for each in token["workspaces"]]
        tx.update("tokens", token["id"], workspaces=reach)


def _rename_tokens(tx: Transaction, name: str) -> None:
    """Those of its tokens that are called after it, and with them the actor in what stays."""
    mentions = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)").search
    for token in tx.rows(f"SELECT id, name, role FROM tokens WHERE {_REACHES}", old=name):
        if not mentions(token["name"]):
            continue
        tx.update("tokens", token["id"], name=_NAMELESS)
        role = token["role"]
        both = {"old": f"{role}:{token['name']}", "new": f"{role}:{_NAMELESS}", "name": name}
        tx.execute(
            "UPDATE erasures SET actor = :new WHERE workspace = :name AND actor = :old", **both
        )
        tx.execute(
            """
            UPDATE events SET actor = :new
            WHERE actor = :old
                AND (workspace = :name OR workspace = :default AND type GLOB 'TOKEN_*')
            """,
            default=DEFAULT_WORKSPACE,
            **both,
        )
