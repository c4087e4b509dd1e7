"""Tools with which a reviewer decides. The model relays the choice; the person answers for it."""

from typing import Annotated, Unpack

from mcp.server.mcpserver import Context, Resolve
from pydantic import Field

from memwarden import AsyncClient
from memwarden.client.review import Options
from memwarden.model.base import ClaimText, Label, Moment
from memwarden.model.decision import Action, MemoryDecision, Reason
from memwarden.model.proposal import MemoryProposal, MetadataEdit, RiskLevel
from memwarden_services.mcp.toolset import (
    NOT_NEEDED,
    Api,
    Question,
    Reply,
    Toolset,
    Workspace,
    ask,
    insist_on,
    quoted,
    text_of,
)

toolset = Toolset()

_Few = Annotated[list[Label], Field(min_length=1, max_length=200)]
Ids = Annotated[_Few, Field(description="One proposal's id, or the `ids` of a cluster.")]
Rivals = Annotated[
    _Few | None, Field(description="Memories or proposals; by default its conflicts.")
]
Wording = Annotated[ClaimText | None, Field(description="Only if the person wants other words.")]
Parts = Annotated[list[ClaimText], Field(min_length=2, max_length=20)]


async def _cards(api: Api, ids: list[str]) -> list[MemoryProposal]:
    return [await api.proposal(each) for each in dict.fromkeys(ids)]


Cards = Annotated[list[MemoryProposal], Resolve(_cards)]


async def _may_promote(ctx: Context, cards: Cards, text: str | None) -> Question:
    """New words and unchecked claims have not been judged, so either may be HIGH."""
    reworded = text not in (None, cards[0].claim_text)
    if reworded or any(card.risk_level is RiskLevel.HIGH or card.unchecked for card in cards):
        kept = [f"It will stand beside {quoted(c.text)}" for card in cards for c in card.conflicts]
        return ask(ctx, "Commit this to memory?", *_described(cards, text), *kept)
    return NOT_NEEDED


async def _may_supersede(
    ctx: Context, api: Api, cards: Cards, text: str | None, replaces: list[str] | None
) -> Question:
    if replaces:
        rivals = [await text_of(api, each) for each in replaces]
    else:
        rivals = [conflict.text for card in cards for conflict in card.conflicts]
    ended = [f"In place of {quoted(rival)}" for rival in dict.fromkeys(rivals)]
    return ask(ctx, "Commit this to memory?", *_described(cards, text), *ended)


async def _may_split(ctx: Context, cards: Cards, parts: list[str]) -> Question:
    """The parts are not judged for a moment, and could be promoted before they are."""
    return ask(ctx, f"Split {quoted(cards[0].claim_text)} into these?", *map(quoted, parts))


@toolset.writes("Promote to memory")
async def promote(
    ids: Ids,
    text: Wording = None,
    metadata: MetadataEdit | None = None,
    *,
    api: Api,
    cards: Cards,
    reply: Annotated[Reply, Resolve(_may_promote)],
    workspace: Workspace = None,
) -> MemoryDecision:
    """Commit a proposal that the person approved; of a cluster, the first absorbs the rest.

    For a HIGH or unchecked claim, or new wording, memwarden asks the person itself.
    """
    insist_on(reply)
    action = Action.EDIT if text or metadata else Action.APPROVE
    return await _decide(api, cards, action, new_text=text, metadata=metadata)


@toolset.writes("Promote in place of older memories", destructive=True)
async def supersede(
    ids: Ids,
    replaces: Rivals = None,
    text: Wording = None,
    metadata: MetadataEdit | None = None,
    *,
    api: Api,
    cards: Cards,
    reply: Annotated[Reply, Resolve(_may_supersede)],
    workspace: Workspace = None,
) -> MemoryDecision:
    """Commit a proposal and end what it replaces, which stays in history. The person is asked."""
    insist_on(reply)
    return await _decide(
        api, cards, Action.SUPERSEDE, claim_ids=replaces, new_text=text, metadata=metadata
    )


@toolset.writes("Record a contradiction")
async def contradict(
    ids: Ids, against: Rivals = None, *, api: Api, cards: Cards, workspace: Workspace = None
) -> MemoryDecision:
    """Take a proposal out of the queue uncommitted, and put its conflict on record for later."""
    return await _decide(api, cards, Action.CONTRADICT, claim_ids=against)


@toolset.writes("Dismiss", destructive=True)
async def dismiss(
    ids: Ids,
    reason: Reason | None = None,
    *,
    api: Api,
    cards: Cards,
    workspace: Workspace = None,
) -> MemoryDecision:
    """Take noise, or what is obsolete or wrong, out of the queue. A tombstone remains."""
    return await _decide(api, cards, Action.DISMISS, reason=reason)


@toolset.writes("Defer")
async def defer(
    ids: Ids,
    wake_at: Moment | None = None,
    *,
    api: Api,
    cards: Cards,
    workspace: Workspace = None,
) -> MemoryDecision:
    """Move proposals to the end of the queue, until `wake_at` if that is given."""
    return await _decide(api, cards, Action.DEFER, wake_at=wake_at)


@toolset.writes("Split into single claims")
async def split(
    ids: Annotated[list[Label], Field(min_length=1, max_length=1)],
    parts: Parts,
    *,
    api: Api,
    cards: Cards,
    reply: Annotated[Reply, Resolve(_may_split)],
    workspace: Workspace = None,
) -> MemoryDecision:
    """Replace one proposal that holds several claims with a waiting proposal for each part."""
    insist_on(reply)
    return await _decide(api, cards, Action.SPLIT, texts=parts)


@toolset.writes("Undo a decision", destructive=True, idempotent=True)
async def undo(decision_id: Label, *, api: Api, workspace: Workspace = None) -> MemoryDecision:
    """Reverse a decision by the `id` that it returned. Its proposal waits again."""
    return await api.undo(decision_id)


async def _decide(
    api: AsyncClient, cards: list[MemoryProposal], action: Action, **options: Unpack[Options]
) -> MemoryDecision:
    """With the versions that were read, so that a claim which has since become HIGH is refused."""
    if len(cards) == 1:
        options["version"] = cards[0].version
        return await api.decide(cards[0].id, action, **options)
    versions = {card.id: card.version for card in cards}
    return await api.decide_cluster(list(versions), action, versions=versions, **options)


def _described(cards: list[MemoryProposal], text: str | None) -> list[str]:
    said = [f"{quoted(card.claim_text)} ({card.risk_level})" for card in cards]
    reasons = dict.fromkeys(reason for card in cards for reason in card.risk_reasons)
    return [quoted(text), "Reworded from:", *said, *reasons] if text else [*said, *reasons]
