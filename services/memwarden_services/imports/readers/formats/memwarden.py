"""memwarden's own export in JSON Lines."""

import re
from collections.abc import Iterator

from pydantic import ValidationError

from memwarden.model.base import explain
from memwarden.model.export import VERSION, ExportedClaim
from memwarden.rules.privacy import scrub
from memwarden_services.imports.readers.files import File, Thread, Unreadable
from memwarden_services.imports.readers.results import Item
from memwarden_services.imports.readers.values import Fields

_OUR_OWN = re.compile(r"[a-z]{3,5}_[0-9a-f]{20}|[0-9a-f]{16}|[-:.+0-9TZ]{10,32}|\w{0,7}")
"""Ids, hashes, times and short words: most of a line, and none of them a secret."""


def recognises(record: Fields) -> bool:
    return isinstance(record.get("memwarden"), int)


def read(record: Fields, _file: File) -> Iterator[Thread]:
    if record["memwarden"] > VERSION:
        raise Unreadable("a newer memwarden wrote it; upgrade to read it")
    try:
        claim = ExportedClaim.model_validate(_redacted(record))
    except ValidationError as error:
        raise Unreadable(explain(error)) from None
    yield Thread(None, [Item(content=claim.text, atomic=True, exported=claim)])


def _redacted(value: object) -> object:
    """An export was redacted when it was written, but anyone can have edited it since."""
    if isinstance(value, list):
        return [_redacted(each) for each in value]
    if isinstance(value, dict):
        fields = {name: _redacted(each) for name, each in value.items()}
        if "span" in fields and fields.get("content") != value.get("content"):
            fields["span"] = (0, len(str(fields["content"])))
        return fields
    if isinstance(value, str) and not _OUR_OWN.fullmatch(value):
        return scrub(value.encode(errors="replace").decode())
    return value
