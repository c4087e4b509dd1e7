"""Memory for agent frameworks: recall before a turn, and ingest after it.

Each module imports its framework, which memwarden does not install.
"""
