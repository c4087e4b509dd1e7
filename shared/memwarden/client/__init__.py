"""A typed client of the HTTP API. Each operation is written once, and serves both clients."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from memwarden.client.clients import AsyncClient, Client

__all__ = ["AsyncClient", "Client"]


def __getattr__(name: str) -> object:
    # A command imports one area's operations, and need not wait for the others'.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from memwarden.client import clients

    return getattr(clients, name)
