"""Propose a claim's metadata, and apply a reviewer's changes to it."""

from collections.abc import Iterable

from memwarden.model.claims import ClaimKind
from memwarden.model.proposal import Metadata, MetadataEdit, Subtype
from memwarden.rules.headlines import keywords_of, title_of
from memwarden.rules.words import words

MAX_THEMES = 4
MAX_ADDITIONS = 3
_REPO_TAG = "repo:"

_SUBTYPES = {
    ClaimKind.DECISION: Subtype.DECISION,
    ClaimKind.PATTERN: Subtype.PATTERN,
    ClaimKind.CONVENTION: Subtype.CONVENTION,
    ClaimKind.INSTRUCTION: Subtype.CONVENTION,
    ClaimKind.INSIGHT: Subtype.INSIGHT,
}


def propose(text: str, kind: ClaimKind, tags: list[str], known_repos: Iterable[str]) -> Metadata:
    tagged = (tag.removeprefix(_REPO_TAG) for tag in tags if tag.startswith(_REPO_TAG))
    said = {word.casefold() for word in [*words(text), *tags]}
    named = (repo for repo in known_repos if repo.casefold() in said)
    return Metadata(
        subtype=subtype_of(kind),
        title=title_of(text),
        keywords=keywords_of(text),
        tags=distinct(tags) or [kind.value],
        repo=next(tagged, None) or next(named, None),
    )


def subtype_of(kind: ClaimKind) -> Subtype:
    return _SUBTYPES.get(kind, Subtype.FACT)


def reworded(metadata: Metadata, text: str) -> Metadata:
    """Title and keywords quote the claim, so they must not outlive words that were edited out."""
    return metadata.model_copy(update={"title": title_of(text), "keywords": keywords_of(text)})


def edited(metadata: Metadata, edit: MetadataEdit | None, intake_tags: list[str]) -> Metadata:
    """Tags from intake always stay: the sender's filters depend on them."""
    changes = edit.model_dump(exclude_none=True) if edit else {}
    if "repo" in changes:
        changes["repo"] = changes["repo"].strip() or None
    changes["tags"] = distinct([*intake_tags, *changes.get("tags", metadata.tags)])
    return metadata.model_copy(update=changes)


def combined(members: list[Metadata], text: str) -> Metadata:
    return reworded(members[0], text).model_copy(
        update={
            "themes": distinct(t for member in members for t in member.themes)[:MAX_THEMES],
            "tags": distinct(tag for member in members for tag in member.tags),
            "repo": next((member.repo for member in members if member.repo), None),
        }
    )


def additions(sibling: Metadata, promoted: Metadata) -> tuple[list[str], list[str]]:
    """The keywords and themes that a sibling gains from a closely related new memory."""
    has = {term.casefold() for term in [*sibling.keywords, *sibling.themes]}
    themes = [theme for theme in promoted.themes if theme.casefold() not in has][:1]
    keywords = [keyword for keyword in promoted.keywords if keyword.casefold() not in has]
    return keywords[: MAX_ADDITIONS - len(themes)], themes


def distinct(terms: Iterable[str]) -> list[str]:
    firsts: dict[str, str] = {}
    for term in terms:
        firsts.setdefault(term.casefold(), term)
    return list(firsts.values())
