"""Group similar claims, and draft one text for a group."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from memwarden.model import cosines
from memwarden.model.base import MAX_CLAIM_CHARS
from memwarden.model.claims import Subject
from memwarden.rules.words import content_words, stems, words

_FILLER = frozenset({"a", "an", "the", "really", "just", "very"})


def group(
    texts: list[str], similarity: NDArray[np.float32], may_join: Callable[[int, int], bool]
) -> list[list[int]]:
    """Join the closest first, and only while every two members are similar and may be joined.

    Asking it of every pair stops a chain of near misses from joining two unrelated claims, or
    two that conflict.
    """
    groups = {place: [place] for place in range(len(texts))}
    close = np.argwhere(np.triu(similarity >= cosines.SIMILAR, k=1)).tolist()
    for first, second in sorted(close, key=lambda pair: -similarity[pair[0], pair[1]]):
        ours, theirs = groups[first], groups[second]
        if ours is theirs:
            continue
        fits = sum(len(texts[place]) + 2 for place in ours + theirs) <= MAX_CLAIM_CHARS
        if fits and all(
            similarity[a, b] >= cosines.SIMILAR and may_join(a, b) for a in ours for b in theirs
        ):
            joined = sorted(ours + theirs)
            groups.update(dict.fromkeys(joined, joined))
    distinct = [members for place, members in groups.items() if members[0] == place]
    return sorted(distinct, key=len, reverse=True)


def mentions(text: str, subject: Subject) -> bool:
    """Claims of one shape about different things lie close, but make no one memory."""
    called = content_words((subject.name or subject.role or "").casefold())
    said = {word.removesuffix("'s").removesuffix("s") for word in words(text.casefold())}
    return any(word.removesuffix("s") in said for word in called)


def on_one_topic(texts: list[str]) -> NDArray[np.bool_]:
    """For every two: whether they have two words in common, and half of the shorter one's."""
    words_of = [{stem[:4] for stem in stems(text)} for text in texts]
    shared = [
        len(one & other) >= max(2, min(len(one), len(other)) / 2)
        for one in words_of
        for other in words_of
    ]
    return np.array(shared, bool).reshape(len(texts), len(texts))


def draft(texts: list[str]) -> str:
    """Keep each text in its own words, except one that another already spells out in full."""
    kept: list[str] = []
    for text in sorted(texts, key=len, reverse=True):
        if not any(_contains(longer, text) for longer in kept):
            kept.append(text)
    if len(kept) == 1:
        return kept[0]
    in_order = (text.strip() for text in sorted(kept, key=texts.index))
    return " ".join(text if text[-1] in ".!?。！" else f"{text}." for text in in_order)


def _contains(longer: str, shorter: str) -> bool:
    """As an unbroken run: "Bo owes Al" is not in "Al owes Bo", nor "I ski" in "I never ski"."""
    whole, part = _run(longer), _run(shorter)
    wanted, forms = part.split(), (whole.split(), whole.replace(" to ", " ", 1).split())
    runs = (form[start : start + len(wanted)] for form in forms for start in range(len(form)))
    fits = set(wanted) <= set(forms[0])
    return part in whole or (fits and any(_is_reordered(run, wanted) for run in runs))


def _is_reordered(one: list[str], other: list[str]) -> bool:
    """Two adjacent phrases changed places, as in "I swim on Fridays" and "On Fridays I swim"."""
    if len(one) != len(other) or one == other:
        return False
    differing = [place for place, word in enumerate(one) if word != other[place]]
    ours, theirs = (" ".join(each[differing[0] : differing[-1] + 1]) for each in (one, other))
    return f" {theirs} " in f" {ours} {ours} "


def _run(text: str) -> str:
    telling = (word for word in words(text.casefold()) if word not in _FILLER)
    return f" {' '.join(telling) or text} "
