"""Where text comes in, over HTTP or NATS, and is written down as a submission."""
