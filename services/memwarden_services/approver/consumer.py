"""Take a proposal that the classifier found harmless, and commit it if the ledger's gate agrees."""

from memwarden.bus.subjects import APPROVER
from memwarden.hosting.core import Core
from memwarden.hosting.settling import settling


def attach(core: Core) -> None:
    core.bus.consume(APPROVER, settling(core.ledger), concurrency=4)
