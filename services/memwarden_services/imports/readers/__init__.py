"""Reading exports and notes into plain items. Nothing here touches the ledger or the broker."""

from memwarden.model.imports import Category
from memwarden_services.imports.readers.reading import read_path
from memwarden_services.imports.readers.results import (
    Conversation,
    Failure,
    Item,
    Layout,
    PassedOver,
)

__all__ = ["Category", "Conversation", "Failure", "Item", "Layout", "PassedOver", "read_path"]
