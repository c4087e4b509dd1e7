"""A capability for Pydantic AI: `Agent(model, capabilities=[Memory(client, workspace_of)])`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from pydantic_ai import AgentRunResult, RunContext
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.messages import (
    Authority,
    ModelMessage,
    TextContent,
    TextPart,
    ToolReturnPart,
    UserContent,
    UserPromptPart,
)
from pydantic_ai.tools import AgentDepsT

from memwarden.adapters import turns
from memwarden.client import AsyncClient


@dataclass
class Memory(AbstractCapability[AgentDepsT]):
    client: AsyncClient
    workspace: Callable[[RunContext[AgentDepsT]], str]
    """Whose memory a run has, such as `lambda ctx: ctx.deps.user_id`."""
    budget: int = 1_500
    """In tokens. Core memory may take two thirds."""
    _recalled: str = field(default="", repr=False)

    authority: Authority = field(default="user", init=False)
    """Memories are the user's words, so they must not reach the model as the application's."""

    async def for_run(self, ctx: RunContext[AgentDepsT]) -> Self:
        client, recalled = self.client.in_workspace(self.workspace(ctx)), ""
        # A user interface may pass the prompt as the end of the history.
        asked = [text for role, text in _said(ctx.messages[-1:], "") if role == "user"]
        query = turns.query_of(_text(ctx.prompt or asked))
        with turns.chat_goes_on():
            core = await client.context(self.budget * 2 // 3)
            hits = (await client.recall(query)).items if query else []
            recalled = turns.for_the_model(core, hits, self.budget)
        return replace(self, _recalled=recalled)

    def get_instructions(self) -> str | None:
        return self._recalled or None

    async def after_run(
        self, ctx: RunContext[AgentDepsT], *, result: AgentRunResult[Any]
    ) -> AgentRunResult[Any]:
        if chat := turns.chat_of(_said(result.all_messages(), _text(ctx.prompt))):
            with turns.chat_goes_on():
                client = self.client.in_workspace(self.workspace(ctx))
                await client.ingest(messages=chat, labels={"run": result.run_id})
        return result


def _said(messages: Sequence[ModelMessage], prompt: str) -> Iterator[turns.Said]:
    for message in messages:
        # What a tool adds to its result is a user's part too, and can only be told by its company.
        of_a_tool = any(isinstance(part, ToolReturnPart) for part in message.parts)
        for part in message.parts:
            if isinstance(part, TextPart):
                yield "assistant", part.content
            elif isinstance(part, UserPromptPart):
                text = _text(part.content)
                yield "user", text if text == prompt or not of_a_tool else ""


def _text(prompt: str | Sequence[UserContent] | None) -> str:
    parts = [prompt] if isinstance(prompt, str) else prompt or []
    texts = (part.content if isinstance(part, TextContent) else part for part in parts)
    return "\n\n".join(text for text in texts if isinstance(text, str))
