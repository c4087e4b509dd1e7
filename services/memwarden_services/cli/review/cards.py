"""What is decided at once, a proposal or a cluster, and the deck of them in one review."""

from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal, Self

from memwarden.client.review import Options, View
from memwarden.errors import NotFound
from memwarden.model import cosines
from memwarden.model.proposal import (
    Cluster,
    Clusters,
    ConflictingClaim,
    MemoryProposal,
    Metadata,
    ProposalStatus,
    RiskLevel,
    SimilarMemory,
    Suggestion,
)
from memwarden_services.cli.client import Client

_SIMILAR_SHOWN = 3

_WAITING = (ProposalStatus.PENDING, ProposalStatus.DEFERRED)
_PAGE = 200


@dataclass(frozen=True)
class Card:
    members: list[MemoryProposal]
    draft: str
    proposed: Metadata
    new_text: str | None = None
    new_confidence: float | None = None
    new_end: datetime | Literal["never"] | None = None
    new_metadata: dict[str, object] = field(default_factory=dict)

    @classmethod
    def of(cls, proposal: MemoryProposal) -> Self:
        return cls([proposal], proposal.claim_text, proposal.metadata)

    @classmethod
    def of_cluster(cls, cluster: Cluster) -> Self:
        if cluster.member_count == 1:
            return cls.of(cluster.members[0])
        return cls(cluster.members, cluster.draft, cluster.metadata)

    @property
    def lead(self) -> MemoryProposal:
        """The member that would absorb the others."""
        return self.members[0]

    @property
    def ids(self) -> list[str]:
        return [member.id for member in self.members]

    @property
    def versions(self) -> dict[str, int]:
        return {member.id: member.version for member in self.members}

    @property
    def is_cluster(self) -> bool:
        return len(self.members) > 1

    @property
    def is_memory(self) -> bool:
        """It was committed without asking, and is being reviewed after the fact."""
        return self.lead.claim_id is not None

    @property
    def text(self) -> str:
        return self.new_text or self.draft

    @property
    def metadata(self) -> Metadata:
        return self.proposed.model_copy(update=self.new_metadata)

    @property
    def confidence(self) -> float:
        return self.lead.confidence if self.new_confidence is None else self.new_confidence

    @property
    def is_edited(self) -> bool:
        return any(edit is not None for edit in self.edits.values())

    @property
    def edits(self) -> Options:
        return {
            "new_text": self.new_text,
            "new_confidence": self.new_confidence,
            "metadata": self.new_metadata or None,
            "valid_until": self.new_end,
        }

    @property
    def risk_level(self) -> RiskLevel:
        return min((member.risk_level for member in self.members), key=list(RiskLevel).index)

    @property
    def conflicts(self) -> list[ConflictingClaim]:
        return list({c.id: c for member in self.members for c in member.conflicts}.values())

    @property
    def merged(self) -> str | None:
        """A wording for superseding, which keeps the detail of what it replaces."""
        advice = self.suggestion
        return (
            advice.text if advice and advice.action == "supersede" and not self.new_text else None
        )

    @property
    def is_draft(self) -> bool:
        """Of claims that cite another, only drafts come without advice."""
        return bool(self.lead.cites and not self.lead.suggestion)

    @property
    def refines(self) -> bool:
        return not self.is_draft and any(cited.replaces for cited in self.lead.cites)

    @property
    def similar(self) -> list[SimilarMemory]:
        shown = {each.id for each in self.conflicts} | {each.id for each in self.lead.cites}
        found = [each for member in self.members for each in member.similar]
        found.sort(key=lambda each: each.score)
        best = {e.id: e for e in found if e.score >= cosines.RELATED and e.id not in shown}
        return sorted(best.values(), key=lambda each: -each.score)[:_SIMILAR_SHOWN]

    @property
    def suggestion(self) -> Suggestion | None:
        """For a cluster, any member's doubt counts, but advice on one member's wording does not."""
        advice = [member.suggestion for member in self.members if member.suggestion]
        if self.is_cluster:
            advice = [each for each in advice if each.action not in ("edit", "split")]
            advice = [each.model_copy(update={"text": None, "parts": []}) for each in advice]
        if self.new_text:
            advice = [each for each in advice if each.action not in ("edit", "split")]
        return min(advice, key=lambda each: each.action == "approve", default=None)

    def refreshed(self, members: list[MemoryProposal]) -> Self:
        return replace(self, members=members)

    def apart(self) -> list["Card"]:
        return [Card.of(member) for member in self.members]


class Deck:
    def __init__(self, client: Client, view: View | None, cards: Iterable[Card] = ()) -> None:
        """Without a view, the deck is just these cards."""
        self._client = client
        self._view = view
        self._cards = deque(cards)
        self._dealt: set[str] = set()
        self.grouping: Clusters | None = None

    def __len__(self) -> int:
        return len(self._cards)

    @property
    def cards(self) -> list[Card]:
        return list(self._cards)

    def draw(self) -> Card | None:
        """The next card that is still open to a decision, as it stands now."""
        while self._cards:
            card = self._cards.popleft()
            members = self._still_open(card)
            ids = {member.id for member in members}
            opposed = any(c.id in ids for member in members for c in member.conflicts)
            if len(members) == len(card.members) and not opposed:
                return card.refreshed(members)
            # The draft spoke for all members, and no longer can.
            self.put_back(*map(Card.of, members))
        return None

    def put_back(self, *cards: Card) -> None:
        self._dealt.update(each for card in cards for each in card.ids)
        self._cards.extendleft(reversed(cards))

    def refill(self) -> bool:
        """Take in what has not been dealt yet: older proposals, and new ones."""
        cards = self._clustered() if self._view == "pending" else []
        # Skipped proposals can fill the whole window that the service groups.
        if self._view and not cards and (self.grouping is None or self.grouping.truncated):
            cards = self._listed(self._view)
        self.put_back(*cards)
        return bool(cards)

    def _clustered(self) -> list[Card]:
        self.grouping = self._client.clusters()
        cards = []
        for card in map(Card.of_cluster, self.grouping.items):
            whole = self._dealt.isdisjoint(card.ids)
            cards += [card] if whole else [c for c in card.apart() if c.lead.id not in self._dealt]
        return cards

    def _listed(self, view: View) -> list[Card]:
        cards = []
        for proposal in self._client.every(self._client.pending, view, limit=_PAGE):
            put_off = view == "pending" and proposal.status is ProposalStatus.DEFERRED
            if proposal.id not in self._dealt and not put_off:
                cards.append(Card.of(proposal))
            if len(cards) == _PAGE:
                break
        return cards

    def _still_open(self, card: Card) -> list[MemoryProposal]:
        members = []
        for before in card.members:
            with suppress(NotFound):  # erased since
                now = self._client.proposal(before.id)
                untouched = now.claim_id and now.decision_id == before.decision_id
                if now.status in _WAITING or (card.is_memory and untouched):
                    members.append(now)
        return members
