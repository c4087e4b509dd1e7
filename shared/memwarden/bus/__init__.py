"""NATS as transport: subjects, messages, the connection, and the middleware of every consumer."""
