"""SQLite: the schema, the one writer, and the snapshots and transactions that operations use.

An operation is a plain function of a `Snapshot` or a `Transaction`. `Ledger.read` and
`Ledger.write` run it off the event loop, whole or not at all.
"""
