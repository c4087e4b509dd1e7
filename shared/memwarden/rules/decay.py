"""How a memory's relevance fades with disuse."""

import math
import re

from memwarden.model.memory import Store
from memwarden.model.upkeep import Band

_PER_DAY = 0.03
_WEIGHTS: dict[str, float] = {
    Store.CORE: 1.5,
    Store.SEMANTIC: 1.2,
    Store.PROCEDURAL: 1.0,
    Store.EPISODIC: 0.8,
}
FLOORS = {Band.ACTIVE: 0.5, Band.FADING: 0.2, Band.DORMANT: 0.05, Band.ARCHIVED: 0.0}
_ASKS_TO_KEEP = re.compile(
    r"(?i)(?:^|[\n.!?,;:(—–-]|\b(?:please|pls|and|also|but|so|just|oh|ok|okay|btw|you(?: to)?))"
    r" {0,4}\b(?:remember|memori[sz]e|(?:do ?n[o'’]?t|never) (?:let me )?forget"
    r"|(?:keep|bear) in mind|(?:make a )?note(?: that\b| to self| down|:)|save this)"
)


def asks_to_keep(text: str) -> bool:
    """Whether its speaker asks to have something remembered, however passing it may sound."""
    return _ASKS_TO_KEEP.search(text) is not None


def relevance(store: str, accesses: int, idle_days: float) -> float:
    if store == Store.VAULT:
        return 1.0
    recency = math.exp(-_PER_DAY * max(idle_days, 0))
    return min(1.0, recency * math.log2(accesses + 1) * _WEIGHTS[store])


def band_of(score: float) -> Band:
    return next(band for band, floor in FLOORS.items() if score >= floor)
