"""What the adapters share: the text that a model is given, and the chat that memwarden is."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from memwarden.errors import Conflict, Overloaded, Unavailable
from memwarden.model.chat import MAX_TEXT_CHARS
from memwarden.model.recall import MAX_QUERY_CHARS, Context, Hit
from memwarden.rules import prompts

Said = tuple[str, str]
"""A role, and its words."""

_MOST_MESSAGES = 40
"""Far more than it takes to tell where a chat goes on, so a few missed turns are made good."""

log = logging.getLogger("memwarden")


def query_of(prompt: str) -> str:
    """What is asked stands before or after what was pasted."""
    prompt, half = prompt.strip(), MAX_QUERY_CHARS // 2 - 1
    return prompt if len(prompt) <= MAX_QUERY_CHARS else f"{prompt[:half]}\n{prompt[-half:]}"


def for_the_model(context: Context, hits: Iterable[Hit], budget: int) -> str:
    """Core memory, and then what else bears on the prompt. Neither is ever ingested again."""
    lines = (prompts.Line(hit.id, hit.line) for hit in hits if hit.id not in context.memory_ids)
    found = prompts.render(prompts.within(budget - context.tokens, lines))
    return "\n".join(filter(None, [context.text, found]))


def chat_of(said: Iterable[Said]) -> list[dict[str, str]]:
    spoken = [
        {"role": role, "content": text[:MAX_TEXT_CHARS]} for role, text in said if text.strip()
    ]
    return spoken[-_MOST_MESSAGES:]


@contextmanager
def chat_goes_on() -> Iterator[None]:
    """An outage or a pause must not cost the user their answer. A wrong token does raise."""
    try:
        yield
    except (Unavailable, Overloaded, Conflict) as error:
        log.warning("This turn goes without memory: %s", error)
