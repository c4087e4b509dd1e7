"""The review queue: what waits, in which order, and the routes that decide it."""
