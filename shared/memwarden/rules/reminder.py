"""Tell an agent, and through it the person, that a queue is waiting. Never what is in it."""

from datetime import UTC, datetime

_UNITS = (("day", 86_400), ("hour", 3_600), ("minute", 60))


def reminder(
    workspace: str, pending: int, oldest_at: datetime | None, forget_requests: int = 0
) -> str:
    """One or two sentences; none if nothing waits."""
    kinds = ((pending, "claim", ""), (forget_requests, "request", " to forget"))
    what = " and ".join(f"{_counted(n, noun)}{rest}" for n, noun, rest in kinds if n)
    if not what:
        return ""
    verb = "waits" if pending + forget_requests == 1 else "wait"
    age = f", the oldest for {_age(oldest_at)}" if oldest_at else ""
    option = "" if workspace == "default" else f" --workspace {workspace}"
    return f"{what} {verb} for review{age}. A person decides with `memwarden review{option}`."


def _age(since: datetime) -> str:
    seconds = (datetime.now(UTC) - since).total_seconds()
    spans = (_counted(int(seconds // size), unit) for unit, size in _UNITS if seconds >= size)
    return next(spans, "less than a minute")


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
