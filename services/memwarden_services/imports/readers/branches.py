"""Finding the branch of a chat that its owner last saw, among edits and regenerations."""

from collections.abc import Mapping
from datetime import UTC, datetime

from memwarden_services.imports.readers.files import Unreadable

_LONG_AGO = datetime.min.replace(tzinfo=UTC)


def visible_branch(
    parents: Mapping[str, str], times: Mapping[str, datetime | None], current: str
) -> list[str]:
    """The ids from the root down to `current`, or to the newest leaf if that is not known.

    `parents` has every message, in the file's order. Where none has a parent, the chat is flat.
    """
    if not any(parent in parents for parent in parents.values()):
        ids = list(parents)
        dated = all(times[node] for node in ids)
        return sorted(ids, key=lambda node: times[node] or _LONG_AGO) if dated else ids
    node = current if current in parents else _newest_leaf(parents, times)
    branch: list[str] = []
    while node in parents:
        if len(branch) == len(parents):
            raise Unreadable("its messages are linked in a circle")
        branch.append(node)
        node = parents[node]
    return branch[::-1]


def _newest_leaf(parents: Mapping[str, str], times: Mapping[str, datetime | None]) -> str:
    inner = set(parents.values())
    leaves = [node for node in parents if node not in inner] or list(parents)
    return max(reversed(leaves), key=lambda node: times[node] or _LONG_AGO)
