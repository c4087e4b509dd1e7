"""A workspace's name is any reasonable text. Here it is made safe for subjects and for files."""

import hashlib
import re
from urllib.parse import unquote

from memwarden.model.ids import digest

MAX_NAME_CHARS = 255

# Controls, line breaks, halves of surrogate pairs, and what reorders text or cannot be seen.
_UNSEEN = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ud800-\udfff\ufeff]"
)


def checked_name(name: str) -> str:
    """Raises ValueError with the cause. No name is ever changed, so no two can become one."""
    if not 0 < len(name) <= MAX_NAME_CHARS:
        raise ValueError(f"must have 1 to {MAX_NAME_CHARS} characters")
    if name != name.strip() or _UNSEEN.search(name):
        raise ValueError("must have no control characters, and no space at either end")
    # A browser or a proxy would resolve these in an address, and so reach another workspace.
    if {".", ".."} & set(name.split("/")):
        raise ValueError("must not have . or .. as a part of a path")
    return name


def subject_token(name: str) -> str:
    """Percent-encoding of all but letters, digits, `-` and `_`: `a.b` is `a%2Eb`."""
    return re.sub(r"[^\w-]", lambda c: f"%{c[0].encode().hex('%').upper()}", name, flags=re.ASCII)


def name_in_subject(token: str) -> str | None:
    """None if that part of a subject names no workspace. A name has one spelling there."""
    try:
        name = checked_name(unquote(token))
    except ValueError:
        return None
    return name if subject_token(name) == token else None


def file_name(name: str) -> str:
    """Short, and unlike any other even where the file system ignores case or accents."""
    if re.fullmatch(r"[a-z0-9_-]{1,64}", name):
        return name
    readable = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:40] or "workspace"
    return f"{readable}.{digest(name)[:16]}"


def alias(name: str) -> str:
    """What stands for a workspace's name once it is erased. No workspace can be called this."""
    return f"./erased/{hashlib.sha256(name.encode()).hexdigest()[:32]}"


def is_alias(name: str) -> bool:
    return name.startswith("./")
