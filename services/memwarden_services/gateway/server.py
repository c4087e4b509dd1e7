"""Serve HTTP, with uvicorn."""

import resource
import signal
import socket
from contextlib import suppress

import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from memwarden.errors import StartupError
from memwarden.http.problems import MEDIA_TYPE, problem
from memwarden.runtime.settings import Settings

MAX_HEAD_BYTES = 256 * 1024
"""Room for the longest query, in which a character takes up to twelve bytes."""
_OPEN_FILES = 8_192


def listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        raise StartupError(
            f"Cannot listen on {settings.host}, port {settings.port}: {error.strerror}. "
            "Choose another with MEMWARDEN_PORT."
        ) from error


async def serve(app: FastAPI, listener: socket.socket) -> None:
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        wanted = _OPEN_FILES if most == resource.RLIM_INFINITY else min(_OPEN_FILES, most)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, wanted), most))
    # No access log: a query string can hold a search, or the sign-in token.
    config = uvicorn.Config(
        app,
        http=_Protocol,
        access_log=False,
        log_config=None,
        log_level="critical",
        server_header=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=3,
    )
    # uvicorn raises a signal again after stopping for it, which would skip our own clean-up.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    await uvicorn.Server(config).serve([listener])


class _Protocol(HttpToolsProtocol):
    """httptools takes headers of any size, but no address over 64 KiB. This mends both."""

    _head_bytes: int | None = None

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._head_bytes = 0

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        self.url, _, query = self.url.partition(b"?")
        super().on_headers_complete()
        self.scope["query_string"] = query

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self._head_bytes is not None:
            self._head_bytes += len(data)
            if self._head_bytes > MAX_HEAD_BYTES:
                limit = f"{MAX_HEAD_BYTES // 1024} KiB"
                body = problem(431, f"The address and headers pass the limit of {limit}.").body
                head = f"HTTP/1.1 431 \r\ncontent-type: {MEDIA_TYPE}\r\ncontent-length: {len(body)}"
                self.transport.write(f"{head}\r\nconnection: close\r\n\r\n".encode() + body)
                self.transport.close()
