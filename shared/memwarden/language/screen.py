"""The first stage: does a message, in any language, hold anything that is worth keeping?

Most messages end here. Scores are log-odds, one for each sentence.
"""

from pathlib import Path
from typing import Self

from memwarden.language import layout
from memwarden.language.tagger import Tagger, Tags
from memwarden.model.claims import Setting

_PREVIOUS_CHARS = 70

# People tell each other of their lives, and write notes in order to keep them. What they type to
# an assistant is nearly all requests, so there a sentence has to be more convincing.
MIN_WORTH = {
    Setting.UNKNOWN: 0.2,
    Setting.CODING: 0.2,
    Setting.PEOPLE: -2.5,
    Setting.NOTES: -2.0,
    Setting.ASKED: -2.0,
}
SECOND_LOOK = 3.0
"""How far below that the screen may score a message that the tagger still gets to read."""
PLAINLY_WORTH, BENEFIT_OF_COMPANY = 3.0, 1.5
"""Who tells one thing of themselves often tells more, so the bar is then lower."""
PLAINLY_NOT = -3.5
"""The screen half understands many more languages than it was taught, so it must be this sure."""
SAY = 0.35
"""The screen's share in the verdict on an English sentence. The tagger has the rest."""


class Screen:
    def __init__(self, tagger: Tagger) -> None:
        self._tagger = tagger

    @classmethod
    def load(cls, cache_dir: Path) -> Self:
        return cls(Tagger.load(cache_dir, layout.SCREEN))

    def tag(
        self,
        text: str,
        setting: Setting = Setting.UNKNOWN,
        previous: str | None = None,
        *,
        pasted: bool = False,
    ) -> Tags:
        return self._tagger.tag(text, screen_context(setting, previous, pasted=pasted))


def screen_context(setting: Setting, previous: str | None, *, pasted: bool) -> str:
    """What the screen is told beside the message. `pasted`: code or a quotation was taken out."""
    tail = (previous or "")[-_PREVIOUS_CHARS:]
    named = setting in (Setting.CODING, Setting.PEOPLE)
    return " ".join(filter(None, [tail, f"({setting})" * named, "(paste)" * pasted]))
