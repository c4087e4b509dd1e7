"""The two clients: every area's operations, on one connection or the other."""

from memwarden.client.access import AccessOperations
from memwarden.client.bulk import BulkOperations
from memwarden.client.connections import AsyncConnection, Connection
from memwarden.client.graph import GraphOperations
from memwarden.client.imports import ImportOperations
from memwarden.client.memories import MemoryOperations
from memwarden.client.review import ReviewOperations
from memwarden.client.upkeep import UpkeepOperations


class _Operations(
    MemoryOperations,
    BulkOperations,
    GraphOperations,
    ImportOperations,
    ReviewOperations,
    UpkeepOperations,
    AccessOperations,
):
    pass


class Client(_Operations, Connection):
    """Calls memwarden and waits. Every failure is a `MemwardenError`."""


class AsyncClient(_Operations, AsyncConnection):
    """`Client` for asyncio: the same operations, to be awaited."""
