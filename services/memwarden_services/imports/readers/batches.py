"""Gathering a reader's items into conversations of bounded size."""

from collections.abc import Callable, Iterator

from memwarden.model.base import MAX_CLAIM_CHARS
from memwarden_services.imports.readers import limits
from memwarden_services.imports.readers.files import Thread
from memwarden_services.imports.readers.results import Conversation, Item
from memwarden_services.imports.readers.values import clean, label_of


class Batch:
    """The conversation that is being filled."""

    def __init__(self, format_name: str, origin: str, progress: Callable[[], float]) -> None:
        self._format = format_name
        self._origin = origin
        self._progress = progress
        self._title: str | None = None
        self._key: str | None = None
        self._items: list[Item] = []
        self._chars = 0
        self._continued = False

    def add(self, thread: Thread) -> Iterator[Conversation]:
        """Take a thread's items, and yield the conversations that this completes."""
        if (thread.title, thread.key) != (self._title, self._key):
            yield from self.flush()
            self._title, self._key = thread.title, thread.key
            self._continued = False
        for item in (piece for whole in thread.items for piece in _pieces(whole)):
            self._items.append(item)
            self._chars += len(item.content)
            if (
                len(self._items) >= limits.CONVERSATION_ITEMS
                or self._chars > limits.CONVERSATION_CHARS - limits.ITEM_CHARS
            ):
                yield from self.flush()

    def flush(self) -> Iterator[Conversation]:
        items, self._items, self._chars = self._items, [], 0
        if items:
            yield Conversation(
                format=self._format,
                origin=self._origin,
                title=label_of(self._title),
                items=items,
                continued=self._continued,
                progress=self._progress(),
            )
            self._continued = True


def _pieces(item: Item) -> Iterator[Item]:
    text = clean(item.content)
    atomic = item.atomic and len(text) <= MAX_CLAIM_CHARS
    start = 0
    while start < len(text):
        end = _end_of_piece(text, start)
        piece = text[start:end].strip()
        if (piece, atomic) == (item.content, item.atomic):
            yield item
        elif piece:
            yield item.model_copy(update={"content": piece, "atomic": atomic})
        start = end


def _end_of_piece(text: str, start: int) -> int:
    end = start + limits.ITEM_CHARS
    if end >= len(text):
        return len(text)
    for boundary in ("\n\n", "\n", ". ", "。", " "):
        if (found := text.rfind(boundary, start + limits.ITEM_CHARS // 2, end)) >= 0:
            return found + len(boundary)
    return end
