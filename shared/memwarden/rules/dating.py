"""Say when a memory was true. Undated, "I am 34" and "next week" pass for today's."""

from datetime import date

from memwarden.model.claims import ClaimKind, TemporalContext


def notes(
    kind: str, when: TemporalContext, said: date | None, edited: date | None, today: date
) -> tuple[str, ...]:
    """Every memory is dated, since no list of words could tell which ones will go out of date."""
    found = [f"said {said}" if said else "undated"]
    if edited and edited != said:
        found.append(f"edited {edited}")
    first, last = when.start or when.end, when.end or when.start
    if first and last and last < today:
        lay_ahead = said is not None and said < first
        if lay_ahead or (kind == ClaimKind.PLAN and (said or last) <= last):
            days = first if first == last else f"{first} to {last}"
            found.append(f"planned for {days}, which has passed")
    return tuple(found)
