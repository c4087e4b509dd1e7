"""Ids as people type them: whole, or just their start."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Protocol, TypeVar

from memwarden.errors import InvalidInput, NotFound
from memwarden.model.base import Page
from memwarden.model.ids import proposal_id_of

if TYPE_CHECKING:
    from memwarden import Client
    from memwarden.client.review import View
    from memwarden_services.cli.session import Session

SEARCHED = 1_000
_PARTIAL_ID = re.compile(r"(?:[a-z]+_)?([0-9a-f]{1,19})")


class Identified(Protocol):
    @property
    def id(self) -> str: ...


T = TypeVar("T")


def proposal_ids(client: "Client", typed: Sequence[str], *views: "View") -> list[str]:
    """A memory's id stands for the proposal that it came from."""
    candidates = cache(partial(_in_views, client, views))
    whole = (completed(each, candidates, "proposal") for each in typed)
    return [proposal_id_of(each) if each.startswith("mem_") else each for each in whole]


def proposals(session: "Session", typed: list[str], *views: "View") -> tuple["Session", list[str]]:
    """With the session of the workspace that holds them."""

    def holder(each: str) -> "Session":
        return session.holder(lambda c: c.proposal(proposal_ids(c, [each], *views)[0]))

    holders = {found.workspace: found for found in map(holder, typed) if found is not session}
    if len(holders) > 1:
        raise InvalidInput(f"Those are in {' and '.join(holders)}. Decide one workspace at a time.")
    session = next(iter(holders.values()), session)
    return session, proposal_ids(session.client, typed, *views)


def listed(
    session: "Session", typed: str, among: "Callable[[Client], Iterable[Identified]]", what: str
) -> tuple["Client", str]:
    """The whole id, and a client of the workspace that lists it."""

    def look_up(client: "Client") -> None:
        found = list(among(client))
        if completed(typed, lambda: found, what) not in {each.id for each in found}:
            raise NotFound(what)

    client = session.holder(look_up).client
    return client, completed(typed, lambda: among(client), what)


def completed(typed: str, candidates: Callable[[], Iterable[Identified]], what: str) -> str:
    """Only the start of an id costs a look at the candidates. Anything else is the service's."""
    start = _PARTIAL_ID.fullmatch(typed)
    if not start:
        return typed
    matches = {each.id for each in candidates() if each.id.partition("_")[2].startswith(start[1])}
    if not matches:
        raise NotFound(f"No {what} that this applies to has an id that starts with {typed}.")
    if len(matches) > 1:
        raise InvalidInput(f"{len(matches)} ids start with {typed}; type more of it.")
    return matches.pop()


def all_of(page: Page[T]) -> list[T]:
    """A start that is unique on one page may not be on the next."""
    if page.next_cursor:
        raise InvalidInput(f"There are over {SEARCHED:,} to choose from, so give the whole id.")
    return page.items


def _in_views(client: "Client", views: Sequence["View"]) -> list[Identified]:
    return [each for view in views for each in all_of(client.pending(view, limit=SEARCHED))]


def memory(session: "Session", typed: str) -> tuple["Session", str]:
    """The whole id, with the session of the workspace that holds it."""

    def whole(client: "Client") -> str:
        every = partial(client.memories, state="any", limit=SEARCHED)
        return completed(typed, lambda: all_of(every()), "memory")

    session = session.holder(lambda client: client.memory(whole(client)))
    return session, whole(session.client)
