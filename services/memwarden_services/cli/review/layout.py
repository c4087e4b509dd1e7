"""A card on the screen, fitted to the terminal's width."""

import re
import shutil
from collections.abc import Iterable
from datetime import datetime
from difflib import SequenceMatcher

from memwarden.model.proposal import Clusters, ConflictingClaim, Quote, Source, SourceKind
from memwarden_services.cli import times
from memwarden_services.cli.phrases import counted, risk, shortened
from memwarden_services.cli.review.cards import Card
from memwarden_services.cli.terminal import Part, Styled, plain, say, styled, width

_CONTEXT_CHARS = 70
_SPAN_CHARS = 300
_SOURCES_SHOWN = 2
_DEGRADED = (
    "Clustering is degraded: some claims could not be compared, so near-duplicates may appear as "
    "separate cards. You can quit, and review later."
)

# Scripts that are written without spaces are compared by the character.
_TOKEN = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+|\s+|.", re.DOTALL)

_WIDEST = 110
_NARROWEST = 30


def draw(card: Card, position: str) -> None:
    what = f"{len(card.members)} similar, as one" if card.is_cluster else card.lead.id
    rule(Styled(position, "bold"), " · ", risk(card.risk_level), Styled(f" · {what}", "dim"))
    say_wrapped("  ", Styled(card.text, "bold"), Styled("  (edited)" * card.is_edited, "cyan"))
    say()
    for conflict in card.conflicts:
        _conflict(card, conflict)
    if card.is_draft:
        _field("Inferred", card.lead.reasoning)
    else:
        (_members if card.is_cluster else _sources)(card)
    for cited in card.lead.cites:
        _field("Replaces" if cited.replaces else "Based on", shortened(cited.text, 150))
    reasons = dict.fromkeys(why for member in card.members for why in member.risk_reasons)
    _field("Why", " ".join(reasons))
    for place, memory in enumerate(card.similar):
        score = Styled(f"{memory.score:.2f} ", "dim")
        _field("" if place else "Similar", score, shortened(memory.text, 150))
    if end := card.new_end or (None if card.new_text else card.lead.valid_until):
        _field("Ends", end if isinstance(end, str) else times.local(end), style="yellow")
    if (everywhere := card.metadata.everywhere) is not None:
        _field("Holds", "in every project" if everywhere else "in this project", style="cyan")
    _metadata(card)
    _advice(card)


def rule(*title: Part) -> None:
    taken = sum(width(styled(part).text) for part in title)
    say()
    say(Styled("── ", "dim"), *title, Styled(" " + "─" * (columns() - taken - 4), "dim"))


def caveats(grouping: Clusters) -> list[str]:
    grouped = sum(cluster.member_count for cluster in grouping.items)
    notes = (
        (grouping.truncated, f"Only the newest {grouped} were grouped; older ones follow them."),
        (grouping.degraded, _DEGRADED),
    )
    return [note for applies, note in notes if applies]


def _field(label: str, *parts: Part, style: str = "dim") -> None:
    say_wrapped(Styled(f"  {label:<10}", style), *parts)


def _conflict(card: Card, conflict: ConflictingClaim) -> None:
    old, new = marked(conflict.text, card.text)
    _field(
        "Believed" if conflict.is_memory else "Waiting", *old, _said(conflict.said_at), style="red"
    )
    _field("This", *new, _said(card.lead.said_at), style="green")
    if differs := conflict.disagreement:
        _field("Differs", f"{differs.about}: “{differs.theirs}” or “{differs.ours}”")


def _said(moment: datetime | None) -> Styled:
    return Styled(f"  said {times.ago(moment)}" if moment else "", "dim")


def _members(card: Card) -> None:
    for place, member in enumerate(card.members, 1):
        origin = f"{_origin(member.sources[0])}: " if member.sources else ""
        label = "Members" if place == 1 else ""
        _field(label, Styled(f"[{place}] {origin}", "dim"), shortened(member.claim_text, 150))


def _sources(card: Card) -> None:
    sources = card.lead.sources
    for place, source in enumerate(sources[:_SOURCES_SHOWN]):
        _field("" if place else "Source", Styled(f"{_origin(source)}: ", "dim"), *_quoted(source))
        if source.quote and source.quote.typed:
            _field("You typed", *_quoted(source.quote), style="green")
        elif source.quote:
            _field("Careful", "It quotes words that you are not known to have typed.", style="red")
    if len(sources) > _SOURCES_SHOWN:
        _field("", Styled(f"and {counted(len(sources) - _SOURCES_SHOWN, 'more source')}", "dim"))


def _quoted(source: Source | Quote) -> list[Part]:
    text, (start, end) = source.excerpt, source.span
    before, after = text[:start].lstrip(), text[end:].rstrip()
    if len(before) > _CONTEXT_CHARS:
        before = f"…{before[-_CONTEXT_CHARS:]}"
    span = Styled(shortened(text[start:end], _SPAN_CHARS), "cyan underline")
    return [f"“{before}", span, f"{shortened(after, _CONTEXT_CHARS)}”"]


def _origin(source: Source) -> str:
    who = source.speaker or ("you" if source.kind is SourceKind.USER else None)
    kind = None if source.kind is SourceKind.USER else f"{source.kind} {source.agent_id or ''}"
    when = times.ago(source.said_at) if source.said_at else None
    where = shortened(source.ref, 60) if source.ref else None
    return ", ".join(each.strip() for each in (who, kind, where, when) if each)


def _metadata(card: Card) -> None:
    metadata, lead = card.metadata, card.lead
    # A new wording gets a new title and keywords, unless the reviewer gave some.
    kept = {
        name: getattr(metadata, name) if not card.new_text or name in card.new_metadata else ""
        for name in ("title", "keywords")
    }
    period = lead.temporal_context
    days = " to ".join(dict.fromkeys(str(day) for day in (period.start, period.end) if day))
    shown = {
        "confidence": f"{card.confidence:.2f}",
        "about": lead.entity_name,
        "when": days,
        "title": "" if card.text.startswith(kept["title"].rstrip("…")) else kept["title"],
        "keywords": ", ".join(kept["keywords"]),
        "themes": ", ".join(metadata.themes),
        "tags": ", ".join(metadata.tags),
        "repo": metadata.repo or "",
    }
    pairs = ((Styled(f" · {name} ", "dim"), value) for name, value in shown.items() if value)
    _field("Filed as", metadata.subtype, *(part for pair in pairs for part in pair))


def _advice(card: Card) -> None:
    suggestion = card.suggestion
    if card.lead.atomicity_warning and not (card.is_cluster or card.new_text):
        parts = " | ".join(suggestion.parts) if suggestion else ""
        _field(
            "Careful", Styled(card.lead.atomicity_warning, "yellow"), f" {parts}", style="yellow"
        )
    if suggestion:
        better = (
            f" “{suggestion.text}”"
            if suggestion.text and (card.merged or suggestion.action == "edit")
            else ""
        )
        _field("Suggested", Styled(suggestion.action, "bold"), f": {suggestion.reason}{better}")


def marked(old: str, new: str) -> tuple[list[Styled], list[Styled]]:
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    folded = [[token.casefold() for token in side] for side in (before, after)]
    matcher = SequenceMatcher(a=folded[0], b=folded[1], autojunk=False)
    old_parts, new_parts = [], []
    for change, start, end, new_start, new_end in matcher.get_opcodes():
        same = change == "equal"
        old_parts.append(Styled("".join(before[start:end]), "" if same else "red underline"))
        new_parts.append(
            Styled("".join(after[new_start:new_end]), "" if same else "green underline")
        )
    return old_parts, new_parts


def columns() -> int:
    return max(min(shutil.get_terminal_size().columns - 1, _WIDEST), _NARROWEST)


def say_wrapped(label: Part, *parts: Part) -> None:
    """Print `parts` after `label`, with further lines indented as far."""
    indent = width(styled(label).text)
    for place, line in enumerate(wrapped(parts, columns() - indent)):
        say(" " * indent if place else label, *line)


def wrapped(parts: Iterable[Part], room: int) -> list[list[Styled]]:
    from rich.console import Console
    from rich.text import Text

    whole = Text.assemble(*((plain(text), style or "none") for text, style in map(styled, parts)))
    return [
        [Styled(line.plain[start:end], str(style)) for start, end, style in line.spans]
        for line in whole.wrap(Console(), room)
    ]
