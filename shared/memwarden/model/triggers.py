"""What a person can ask for in plain words, and what came of it."""

from enum import StrEnum
from typing import Annotated

from pydantic import Field

from memwarden.model.base import VERBATIM, NotBlank, Record, Request
from memwarden.model.forgetting import ForgetRequest
from memwarden.model.graph import GraphWrite, Subgraph
from memwarden.model.proposal import MemoryProposal
from memwarden.model.recall import Hit
from memwarden.model.submission import Ingest, Origin
from memwarden.model.upkeep import Report

MAX_UTTERANCE_CHARS = 4_000


class Trigger(StrEnum):
    REMEMBER = "remember"
    FORGET = "forget"
    RECALL = "recall"
    LINK = "link"
    REFLECT = "reflect"
    CLEAN = "clean"
    HEALTH = "health"


class Utterance(Request):
    text: Annotated[str, Field(max_length=MAX_UTTERANCE_CHARS), NotBlank, VERBATIM]
    source: Origin = Field(default=Origin(), description="Only the kind `user` can act.")


class Reaction(Record):
    """Each trigger fills the fields that apply to it."""

    trigger: Trigger | None = Field(description="Null if nothing was asked for, and so not done.")
    summary: str
    ingest: Ingest | None = None
    memories: list[Hit] = []
    graph: Subgraph | None = None
    link: GraphWrite | None = None
    requests: list[ForgetRequest] = Field(default=[], description="They await confirmation.")
    proposals: list[MemoryProposal] = Field(
        default=[], description="Taken back, yet still waiting."
    )
    report: Report | None = None
