"""The web app. Its files are public; all that it shows comes from the API, with a token."""

import hashlib
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Header, Response

from memwarden.errors import NotFound

_STATIC = Path(__file__).with_name("static")
_MEDIA_TYPES = {
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".woff2": "font/woff2",
    ".txt": "text/plain",
}
_POLICY = (
    "default-src 'none'",
    *(f"{kind}-src 'self'" for kind in ("script", "style", "font", "img", "connect")),
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # With no policy allowed, the browser refuses to parse any string as markup.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}

router = APIRouter(include_in_schema=False)


@router.get("/")
def page() -> Response:
    # The address may hold a token, which must not end up as the key of a cache entry.
    headers = _HEADERS | {"Cache-Control": "no-store"}
    return Response((_STATIC / "index.html").read_bytes(), 200, headers, "text/html")


@router.get("/static/{name}")
def asset(name: str, if_none_match: Annotated[str | None, Header()] = None) -> Response:
    files = {file.name: file for file in _STATIC.iterdir() if file.suffix in _MEDIA_TYPES}
    if name not in files:
        raise NotFound("The web app has no such file.")
    content = files[name].read_bytes()
    tag = f'"{hashlib.sha256(content).hexdigest()[:16]}"'
    headers = _HEADERS | {"Cache-Control": "no-cache", "ETag": tag}
    if if_none_match == tag:
        return Response(None, 304, headers)
    return Response(content, 200, headers, _MEDIA_TYPES[files[name].suffix])


@router.get("/embed/review.js")
def component(if_none_match: Annotated[str | None, Header()] = None) -> Response:
    """Applications link to this, so it keeps its address however `static` is laid out."""
    return asset("review.js", if_none_match)
