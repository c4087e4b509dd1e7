"""Imports: what was read, what it would add, and how far it has come."""

import codecs
from enum import StrEnum
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from memwarden.model.base import ClaimText, Confidence, Label, Moment, Page, Record, Request
from memwarden.model.decision import MAX_BATCH
from memwarden.model.proposal import MemoryProposal

Band = Literal["high", "medium", "low", "unknown"]
ItemState = Literal["open", "committed", "rejected"]
ExportFormat = Literal["jsonl", "markdown", "csv", "mcp"]
ColumnRole = Literal[
    "text", "about", "speaker", "date", "expires", "tags", "user", "other", "ignore"
]
ItemIds = Annotated[list[Label], Field(max_length=200_000, fail_fast=True)]


class Category(StrEnum):
    MEMORIES = "Memories"
    DECISIONS = "Decisions"
    TASKS = "Tasks"
    ARTIFACTS = "Artifacts"
    PROJECTS = "Projects"


class ImportStatus(StrEnum):
    PROCESSING = "processing"
    EMPTY = "empty"
    PREVIEW = "preview"
    PARTIAL = "partial"
    ERROR = "error"
    COMMITTED = "committed"


class Phase(StrEnum):
    """What is being done to an import. In every phase but `idle`, its status is `processing`."""

    READING = "reading"
    EXTRACTING = "extracting"
    SORTING = "sorting"
    COMMITTING = "committing"
    UNDOING = "undoing"
    CANCELLING = "cancelling"
    DISCARDING = "discarding"
    IDLE = "idle"


class Caution(StrEnum):
    """Why an item starts unselected."""

    PRIVATE = "private"
    LOW_CONFIDENCE = "low_confidence"
    CONFLICT = "conflict"
    HISTORY = "history"
    INSTRUCTION = "instruction"
    ATTACHMENT = "attachment"
    UNCHECKED = "unchecked"
    RESEMBLES_REJECTED = "resembles_rejected"
    COLUMN = "column"
    WHOSE = "whose"
    MAYBE_DELETED = "maybe_deleted"


def _text_encoding(name: str) -> str:
    try:
        if codecs.lookup(name).name != "punycode" and b"text".decode(name, "replace"):
            return name
    except (LookupError, ValueError):
        pass
    raise ValueError("is not an encoding of text, such as windows-1250")


class FileOptions(Request):
    """What a person says about the files, in place of what would be guessed or asked."""

    user: Label | None = Field(default=None, description="Whose memories to take from a dump.")
    per_user: bool = Field(
        default=False, description="Give each user of a dump their own workspace."
    )
    me: list[Label] = Field(default=[], max_length=20, description="The owner's names in them.")
    header: bool | None = Field(default=None, description="Whether a sheet has a header.")
    day_first: bool | None = Field(default=None, description="How 01/02/2024 is meant.")
    encoding: Annotated[Label, AfterValidator(_text_encoding)] | None = None

    @model_validator(mode="after")
    def _takes_one_user_or_all(self) -> Self:
        if self.user and self.per_user:
            raise ValueError("give only one of user and per_user")
        return self


class ReadOptions(FileOptions):
    columns: dict[Label, ColumnRole] = Field(default={}, max_length=100)


class Progress(Record):
    import_id: str
    status: ImportStatus
    phase: Phase
    done: int = Field(description="Messages while reading and extracting; afterwards items.")
    total: int | None = Field(description="Null while reading.")
    share: float = Field(description="Of this phase, from 0 to 1.")
    seconds_left: float | None = Field(description="In this phase, at the pace so far.")


class ImportFailure(Record):
    """A file, or one conversation in it, that could not be read."""

    origin: str
    conversation: str | None = None
    cause: str
    users: dict[str, int] = Field(
        default={},
        description="If it asks whose to take: the 100 users with most items, and how many.",
    )


class Import(Record):
    id: str
    workspace: str
    status: ImportStatus
    name: str
    source: str | None = Field(description="The format that most of it has.")
    source_ids: list[str] = Field(description="The known sources that it read.")
    item_count: int
    open_count: int = Field(description="Items that are neither committed nor rejected.")
    selected_count: int = Field(description="Open items that are selected.")
    committed_count: int
    rejected_count: int
    types: dict[Category, int] = Field(description="Items by category.")
    sources: dict[str, int] = Field(description="Items by format.")
    bands: dict[Band, int] = Field(description="Items by confidence.")
    cautions: dict[Caution, int] = Field(description="Open items by why they began unselected.")
    conversations: int = Field(description="Conversations and documents that were read.")
    known: int = Field(description="Messages passed over because they were imported before.")
    earlier_import_ids: list[str] = Field(description="Where those were, with what was left out.")
    skipped: dict[str, int] = Field(description="How much else was not kept, by reason.")
    columns: dict[str, ColumnRole] = Field(description="How each column of its sheets was taken.")
    speakers: dict[str, int] = Field(description="Others than the owner: the 100 who say most.")
    encodings: dict[str, int] = Field(description="Files by their encoding, unless that is UTF-8.")
    user_count: int = Field(default=0, description="With `per_user`: the imports that it made.")
    options: ReadOptions
    errors: list[ImportFailure] = Field(description="The first hundred.")
    error_count: int
    retryable: bool = Field(description="Whether `retry` has anything to try without an upload.")
    progress: Progress
    created_at: Moment


class ImportAnswer(Record):
    import_: Import = Field(alias="import")

    @classmethod
    def of(cls, found: Import) -> Self:
        return cls.model_validate({"import": found})


class ImportItem(MemoryProposal):
    """A proposal in a preview. After an edit, `claim_text` and `confidence` are the new ones."""

    category: Category
    selected: bool
    state: ItemState
    source: str = Field(description="The format that it came from.")
    origin: str = Field(description="The file, with its path inside the folder or archive.")
    title: str | None = Field(description="Of its conversation or document.")
    details: str | None = Field(description="The other cells of its row, or its table's heading.")
    band: Band
    cautions: list[Caution]
    history_of: str | None = Field(description="The newer item that replaced this one.")
    original_text: str | None = Field(description="What was extracted, if it has been edited.")
    restores_as: str | None = Field(description="In an export: its memory's state, or its status.")


class ItemPage(Page[ImportItem]):
    total: int = Field(description="How many items match, on all pages together.")


class ItemAnswer(Record):
    item: ImportItem


class ItemFilter(Request):
    """Every field that is given must match."""

    q: Annotated[str, Field(max_length=500)] | None = Field(
        default=None, description="Words that the claim, its title or its file must hold."
    )
    category: Category | None = None
    source: Label | None = None
    band: Band | None = None
    min_confidence: Confidence | None = None
    caution: Caution | None = None
    duplicate: bool | None = None
    selected: bool | None = None
    state: ItemState | None = None


class ItemEdit(Request):
    text: ClaimText | None = None
    confidence: Confidence | None = None
    category: Category | None = None
    selected: bool | None = None
    seen_text: ClaimText | None = Field(default=None, description="409 if it now says otherwise.")


class SelectionRequest(Request):
    """Select or unselect `ids`, or all that match `filter`."""

    selected: bool
    ids: ItemIds | None = None
    filter: ItemFilter | None = None

    @model_validator(mode="after")
    def _names_items_one_way(self) -> Self:
        if (self.ids is None) == (self.filter is None):
            raise ValueError("send exactly one of ids and filter")
        return self


class RejectRequest(Request):
    ids: Annotated[list[Label], Field(min_length=1, max_length=MAX_BATCH)]


class CommitRequest(Request):
    """With neither `selected_ids` nor `filter`, what is selected is committed."""

    import_id: Label
    selected_ids: ItemIds | None = None
    count: int | None = Field(default=None, description="409 if another number would be committed.")
    filter: ItemFilter | None = None

    @model_validator(mode="after")
    def _names_items_one_way(self) -> Self:
        if self.selected_ids is not None and self.filter is not None:
            raise ValueError("send selected_ids or filter, not both")
        return self


class PreviewRequest(Request):
    source: Label | None = Field(default=None, description="A format, for content that fits two.")
    data: Any = Field(default=None, description="A file's text, or its parsed JSON.")
    name: Label | None = Field(default=None, description="What to call `data`.")
    path: Annotated[str, Field(min_length=1, max_length=4_096)] | None = Field(
        default=None, description="A file or folder on the server, in place of `data`."
    )

    @model_validator(mode="after")
    def _holds_one_thing(self) -> Self:
        if (self.data is None) == (self.path is None):
            raise ValueError("send exactly one of data and path")
        return self


class SourceEdit(Request):
    name: Label


class KnownSource(Record):
    """A file or folder that has been imported."""

    id: str
    name: str
    path: str | None = Field(description="Null for an upload, or if you may not sync it.")
    syncable: bool
    source: str | None = Field(description="The format that most of it has.")
    last_import_id: str
    last_status: ImportStatus
    last_read_at: Moment
