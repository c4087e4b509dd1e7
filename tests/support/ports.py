"""Ports for the servers that tests start."""

from memwarden.hosting.nats_server import free_port

__all__ = ["free_port"]
