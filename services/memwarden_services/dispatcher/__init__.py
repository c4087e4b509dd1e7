"""Sends pending work to the workers, records what they find, and publishes events."""
