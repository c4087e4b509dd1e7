"""What the services that share the core process have in common."""

from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from memwarden.bus.connection import Bus
from memwarden.bus.heartbeats import Workers
from memwarden.db.database import Ledger
from memwarden.language.protocols import Embedder
from memwarden.model.erasure import Erasure
from memwarden.model.mirror import MirrorNews
from memwarden.runtime.background import Loop
from memwarden.runtime.lazy_model import LazyModel
from memwarden.runtime.settings import Settings


@dataclass(frozen=True)
class Core:
    """Routes get it with their request, handlers from `Context()`, and loops in `attach`."""

    settings: Settings
    ledger: Ledger
    bus: Bus
    workers: Workers
    embedder: LazyModel[Embedder]
    loops: list[Loop] = field(default_factory=list)
    accesses: Counter[str] = field(default_factory=Counter)
    """Memories recalled since the ledger was last told, so that recall never waits for a write."""
    erasers: list[Callable[[Erasure], Awaitable[None]]] = field(default_factory=list)
    """Each removes erased text from files that only its service knows, and may be run twice."""
    mirror_news: dict[str, MirrorNews] = field(default_factory=dict)
    """By path, how each mirror's last pass went."""
    replies: dict[tuple[str, str, str], str] = field(default_factory=dict)
    """The last reply in each conversation with an agent, until a prompt comes that it explains."""

    def take_accesses(self) -> Counter[str]:
        taken = self.accesses.copy()
        self.accesses.clear()
        return taken
