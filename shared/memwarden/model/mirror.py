"""A workspace's copy as Markdown files."""

from typing import Annotated

from pydantic import Field

from memwarden.model.base import VERBATIM, Moment, Record, Request

RULES_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
"""A mirror at such a path is a block in that file, and not a folder."""


class MirrorOptions(Request):
    path: Annotated[str | None, Field(max_length=1_000), VERBATIM] = Field(
        default=None,
        description="An empty folder on the service's machine. By default the one that it had "
        "before, or else one in the data folder.",
    )
    git: bool = Field(default=False, description="Make a commit of each decision or batch.")


class RulesFile(Request):
    path: Annotated[str, Field(max_length=1_000), VERBATIM] = Field(
        description=f"On the service's machine, and named {' or '.join(RULES_FILES)}."
    )
    active: bool = True


class MirrorNews(Record):
    synced_at: Moment | None = None
    edited: list[str] = Field(default=[], description="Edited by hand, and so left alone for now.")
    error: str | None = None


class Mirror(MirrorNews):
    active: bool
    path: str | None = None
    git: bool = False
    rules_files: list[str] = Field(default=[], description="Those that are kept up to date.")
