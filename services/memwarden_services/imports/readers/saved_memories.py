"""Which of the memories that ChatGPT once saved it still has, as far as an export tells."""

import re
from dataclasses import dataclass, field
from datetime import datetime

from memwarden.language.words import FUNCTION_WORDS, word_set

_OF_THE_REQUEST = FUNCTION_WORDS | word_set("""
    user users please forget forgotten delete remove memory memories information details fact
    wants asked requested about everything
""")
_STEM_CHARS = 4
_REQUESTS_KEPT = 1_000


@dataclass
class SavedMemories:
    """An export has each saving, each request to forget, and in some chats the whole list."""

    listed: frozenset[str] = frozenset()
    listed_at: float = -1.0
    requests: list[tuple[float, frozenset[str]]] = field(default_factory=list)

    def note_list(self, texts: list[str], when: datetime | None) -> None:
        if texts and _seconds(when) > self.listed_at:
            self.listed, self.listed_at = frozenset(map(_plain, texts)), _seconds(when)

    def note_request(self, text: str, when: datetime | None) -> None:
        if len(self.requests) < _REQUESTS_KEPT:
            self.requests.append((when.timestamp() if when else float("inf"), _stems(text)))

    def is_listed(self, text: str) -> bool:
        return _plain(text) in self.listed

    def is_deleted(self, text: str, when: datetime | None) -> bool:
        """A newer list lacks it, or a later request has most of its words, or spares nothing."""
        since, own = _seconds(when), _stems(text)
        if self.is_listed(text):
            since = max(since, self.listed_at)
        elif self.listed_at > since:
            return True
        return any(
            asked >= since and (not named or 2 * len(own & named) > min(len(own), len(named)))
            for asked, named in self.requests
        )


def _seconds(when: datetime | None) -> float:
    return when.timestamp() if when else 0.0


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def _stems(text: str) -> frozenset[str]:
    words = set(_plain(text).split()) - _OF_THE_REQUEST - {"s"}
    return frozenset(word.removesuffix("s")[:_STEM_CHARS] for word in words)
