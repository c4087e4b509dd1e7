"""The tokens that commands which agents run use when they are given none.

A data folder has one for each role, so an agent cannot form a quorum by starting twice.
"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from memwarden.runtime.folder import hold_lock, write_private

if TYPE_CHECKING:
    from memwarden_services.cli.session import Session

StandingRole = Literal["agent", "app"]


def token_file(data_dir: Path, role: StandingRole) -> Path:
    return data_dir / f"{role}.token"


def standing_token(data_dir: Path, role: StandingRole, issue: Callable[[str, str], str]) -> str:
    """`issue` takes a name and a role. A revoked token is not replaced while its file exists."""
    path = token_file(data_dir, role)
    if not path.exists():
        with hold_lock(path.with_suffix(".lock"), str(path), patience=30):
            if not path.exists():
                write_private(path, f"{issue('local', role)}\n")
    return path.read_text(encoding="utf-8").strip()


def session_token(session: "Session", role: StandingRole) -> str:
    """It is made with the owner's token, and like that one goes only to the local instance."""
    owner = session.client
    return standing_token(
        session.settings.data_dir, role, lambda name, role: owner.create_token(name, role).token
    )
