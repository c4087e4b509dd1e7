"""Two nodes for LangGraph: `graph.add_sequence([memory.recall, answer, memory.ingest])`."""

from dataclasses import dataclass
from typing import Annotated

from langchain_core.runnables import RunnableConfig
from langgraph.channels import UntrackedValue
from langgraph.graph import MessagesState

from memwarden.adapters import turns
from memwarden.client import Client
from memwarden.errors import InvalidInput

_ROLES = {"human": "user", "ai": "assistant", "AIMessageChunk": "assistant"}


class MemoryState(MessagesState, total=False):
    memory: Annotated[str, UntrackedValue(str, guard=False)]
    """For the model's prompt. No checkpoint keeps it, so what is erased does not linger there."""


@dataclass(frozen=True)
class Memory:
    """Its nodes wait for the service. In an async graph, LangGraph gives them a thread."""

    client: Client
    user_key: str = "user_id"
    """What names the workspace, in the `configurable` of a run."""
    budget: int = 1_500
    """In tokens. Core memory may take two thirds."""

    def recall(self, state: MemoryState, config: RunnableConfig) -> dict[str, str]:
        client, recalled = self._client_for(config), ""
        asked = (each.text for each in reversed(state["messages"]) if each.type == "human")
        with turns.chat_goes_on():
            core, query = client.context(self.budget * 2 // 3), turns.query_of(next(asked, ""))
            hits = client.recall(query).items if query else []
            recalled = turns.for_the_model(core, hits, self.budget)
        return {"memory": recalled}

    def ingest(self, state: MemoryState, config: RunnableConfig) -> None:
        said = ((_ROLES[m.type], str(m.text)) for m in state["messages"] if m.type in _ROLES)
        thread = config.get("configurable", {}).get("thread_id")
        if chat := turns.chat_of(said):
            with turns.chat_goes_on():
                self._client_for(config).ingest(
                    messages=chat,
                    source={"ref": f"langgraph:{thread}"} if thread else None,
                    labels={"thread": str(thread)} if thread else None,
                )

    def _client_for(self, config: RunnableConfig) -> Client:
        """There is no default, since that would give all users one memory."""
        if (user := config.get("configurable", {}).get(self.user_key)) is None:
            raise InvalidInput(
                f'Name the user: config={{"configurable": {{"{self.user_key}": …}}}}'
            )
        return self.client.in_workspace(str(user))
