"""Taking values out of records whose shape nobody promises."""

import re
import unicodedata
from typing import Any

from memwarden_services.imports.readers import limits

Fields = dict[str, Any]

_COLOURS = re.compile(r"\x1b\[[0-9;]*+[A-Za-z]")
# Control characters, stray byte-order marks, and the halves of emoji that were cut in two.
_UNWANTED = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufeff\u200b\ud800-\udfff]")
_DIRECTIONS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_UUID_CHARS = 32


def fields_of(value: object) -> Fields:
    return value if isinstance(value, dict) else {}


def list_of(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def text_of(value: object) -> str:
    return value.strip() if isinstance(value, str) else ""


def clean(text: str) -> str:
    return tidy(text).strip()


def tidy(text: str) -> str:
    """The text without what cannot be shown or stored, and with one spelling for each accent."""
    text = _COLOURS.sub("", text)
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\f", "\n").replace("\v", "\n")
    return unicodedata.normalize("NFC", _UNWANTED.sub("", text)).replace("\xa0", " ")


def label_of(value: object) -> str | None:
    """A title, name or id: one short line, or nothing."""
    text = str(value) if type(value) is int else text_of(value)
    return " ".join(_DIRECTIONS.sub("", clean(text[: limits.LABEL_CHARS])).split()) or None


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
