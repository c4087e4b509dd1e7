"""Reading exports and notes into plain items. Nothing here touches the ledger or the broker."""

from memwarden.model.imports import Category
from memwarden_services.imports.readers.reading import read_path
from memwarden_services.imports.readers.results import (
    Conversation,
    Failure,
    Item,
    PassedOver,
)

__all__ = ["Category", "Conversation", "Failure", "Item", "PassedOver", "read_path"]
