"""What services run on: the core process that they share, and the embedded NATS server."""
