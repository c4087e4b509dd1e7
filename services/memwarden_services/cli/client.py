"""The commands' client. It loads an area's operations, and their models, when one is first used.

Defining every model would be a third of a short command's time.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from memwarden.client.connections import Connection

__all__ = ["Client"]

AREAS = {
    "review": "ReviewOperations",
    "access": "AccessOperations",
    "memories": "MemoryOperations",
    "graph": "GraphOperations",
    "imports": "ImportOperations",
    "upkeep": "UpkeepOperations",
    "bulk": "BulkOperations",
}
"""In the order in which they are searched: the most used first."""

if TYPE_CHECKING:
    from memwarden import Client
else:

    class Client(Connection):
        def __getattr__(self, name: str) -> object:
            for module, area in () if name.startswith("_") else AREAS.items():
                operations = vars(getattr(import_module(f"memwarden.client.{module}"), area))
                if name in operations:
                    return operations[name].__get__(self, type(self))
            raise AttributeError(name)
