"""What an erase would destroy, what it did destroy, and what it could not reach."""

from enum import StrEnum

from pydantic import Field

from memwarden.model.base import Moment, Record
from memwarden.model.lifecycle import ClaimState

OUT_OF_REACH = (
    "Backups and exports that you made yourself.",
    "The files that it was imported from, and git history that was pushed or cloned.",
    "What agents, an LLM endpoint or an outside NATS server have already been sent.",
    "Snapshots of the file system, swap, and blocks that the disk has not yet reused.",
)
_REMAINS = "Files that keep the words and stay, such as your own notes or commits at a mirror."


class Erasable(StrEnum):
    MEMORY = "memory"
    PROPOSAL = "proposal"
    SUBMISSION = "submission"
    IMPORT = "import"
    WORKSPACE = "workspace"


TAKES = {
    Erasable.MEMORY: "a memory with its versions, its duplicates and its words in every source",
    Erasable.PROPOSAL: "a proposal in any state, and the memory that it became or was merged into",
    Erasable.SUBMISSION: "a submission's text and every claim that came of it",
    Erasable.IMPORT: "an import and every claim that came of it, committed or not",
    Erasable.WORKSPACE: "all that a workspace holds, its audit log included",
}


class AffectedClaim(Record):
    id: str
    text: str
    state: ClaimState


class ErasePreview(Record):
    """All that an erase would take. Nothing has been changed."""

    kind: Erasable
    target_id: str
    claim_count: int
    claims: list[AffectedClaim] = Field(description="The first 200 that go, `also_erased` apart.")
    also_erased: list[AffectedClaim] = Field(
        description="Other memories that go, because they were drawn from it and repeat its words."
    )
    kept: list[AffectedClaim] = Field(description="The first 200 that hold its words, and stay.")
    replaced_ledgers: list[str] = Field(
        description="Ledgers that a restore replaced. They are deleted unless you move them away."
    )
    remains_in: list[str] = Field(default=[], description=_REMAINS)
    confirm: str | None = Field(
        description="Set if `also_erased` or `replaced_ledgers` is: the erase must then send it."
    )

    def sections(self) -> dict[str, list[str]]:
        """In words, by heading."""
        hidden = self.claim_count - len(self.claims) - len(self.also_erased)
        sections = {
            f"This destroys {TAKES[self.kind]}": [c.text for c in self.claims]
            + [f"… and {hidden:,} more"] * (hidden > 0),
            "These memories repeat it, and go too": [c.text for c in self.also_erased],
            "The only copy of a replaced ledger goes too": self.replaced_ledgers,
            "These hold the same words, and stay": [c.text for c in self.kept],
            "These are not erased, and keep the words": self.remains_in,
        }
        first = next(iter(sections))
        return {heading: lines for heading, lines in sections.items() if lines or heading == first}


class Erasure(Record):
    """The record of one erase. Like an event, it holds ids and never text."""

    id: str
    workspace: str
    kind: Erasable
    target_id: str
    actor: str
    timestamp: Moment
    claim_ids: list[str] = Field(
        description="The memories and proposals that were destroyed; not listed for a workspace."
    )
    import_ids: list[str] = Field(description="The imports that they, or the workspace, came with.")
    claim_count: int
    remaining_ids: list[str] = Field(
        description="Other claims of the workspace that hold the same words, and were left alone."
    )
    replaced_ledgers: list[str] = Field(default=[], description="Those that it deleted.")
    remains_in: list[str] = Field(default=[], description=f"{_REMAINS} Not kept on record.")
    purged_at: Moment | None = Field(
        default=None,
        description="When the last copy left the data folder. Null while that is still being "
        "tried, as when the disk is full or a backup is reading the ledger.",
    )
    out_of_reach: list[str] = Field(default=list(OUT_OF_REACH))
