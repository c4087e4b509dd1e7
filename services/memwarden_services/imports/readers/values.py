"""Taking values out of records whose shape nobody promises."""

import re
import unicodedata
from datetime import UTC, date, datetime
from typing import Any

from memwarden_services.imports.readers import limits

Fields = dict[str, Any]

_COLOURS = re.compile(r"\x1b\[[0-9;]*+[A-Za-z]")
# Control characters, stray byte-order marks, and the halves of emoji that were cut in two.
_UNWANTED = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufeff\u200b\ud800-\udfff]")
_UUID_CHARS = 32
_EPOCH = re.compile(r"\d{9,13}(\.\d+)?")
_NUMERIC_DAY = re.compile(r"(\d{1,4})([./-])(\d{1,2})\2(\d{1,4})\b,?\s*(.*)")
_DAYS = ("%Y-%m-%d", "%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y", "%d-%b-%Y")
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def fields_of(value: object) -> Fields:
    return value if isinstance(value, dict) else {}


def list_of(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def text_of(value: object) -> str:
    return value.strip() if isinstance(value, str) else ""


def clean(text: str) -> str:
    """The text without what cannot be shown or stored, and with one spelling for each accent."""
    text = _COLOURS.sub("", text)
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\f", "\n").replace("\v", "\n")
    return unicodedata.normalize("NFC", _UNWANTED.sub("", text)).replace("\xa0", " ").strip()


def label_of(value: object) -> str | None:
    """A title, name or id: one short line, or nothing."""
    text = str(value) if type(value) is int else text_of(value)
    return " ".join(clean(text[: limits.LABEL_CHARS]).split()) or None


def tags_of(value: object) -> list[str]:
    names = re.split("[,;]", value) if isinstance(value, str) else list_of(value)
    tags = ((label_of(name) or "").lstrip("#") for name in names)
    return list(dict.fromkeys(filter(None, tags)))[: limits.TAGS]


def reference(product: str, own_id: object, within: object = None) -> str | None:
    """A message's identity. An id too short to be unique is qualified by its conversation's."""
    if not (own := label_of(own_id)):
        return None
    scope = label_of(within) if len(own) < _UUID_CHARS else None
    return ":".join(filter(None, (product, scope, own)))


def moment_of(value: object, *, day_first: bool | None = None) -> datetime | None:
    """The time that a value states, or None if it states none or could be read in two ways."""
    try:
        moment = _parse(value, day_first)
    except (ValueError, OverflowError, OSError):
        return None
    # Year 1 and the epoch itself are what programs write for "unknown".
    if moment is None or not 1970 < moment.year < 9999:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _parse(value: object, day_first: bool | None = None) -> datetime | None:
    if isinstance(value, int | float):
        in_milliseconds = value > 1e11
        return datetime.fromtimestamp(value / 1000 if in_milliseconds else value, UTC)
    text = value.isoformat() if isinstance(value, date) else " ".join(text_of(value)[:80].split())
    if not text:
        return None
    if _EPOCH.fullmatch(text):
        return _parse(float(text))
    try:
        return datetime.fromisoformat(text.upper().removesuffix(" UTC"))
    except ValueError:
        return _spelled(_year_first(text, day_first).replace(",", ""))


def _year_first(text: str, day_first: bool | None) -> str:
    if not (match := _NUMERIC_DAY.fullmatch(text)):
        return text
    first, separator, second, last, clock = match.groups()
    if len(first) == 4:
        return f"{first}-{second}-{last} {clock}".strip()
    if separator == "." or int(first) > 12 or int(first) == int(second):
        return f"{last}-{second}-{first} {clock}".strip()
    if int(second) > 12 or day_first is False:
        return f"{last}-{first}-{second} {clock}".strip()
    if day_first:
        return f"{last}-{second}-{first} {clock}".strip()
    raise ValueError("day and month could be either way round")


def _spelled(text: str) -> datetime | None:
    clocks = _CLOCKS[1:] if ":" in text else _CLOCKS[:1]
    for layout in (day + clock for day in _DAYS for clock in clocks):
        try:
            return datetime.strptime(text, layout).replace(tzinfo=UTC)
        except ValueError:
            continue
    return None
