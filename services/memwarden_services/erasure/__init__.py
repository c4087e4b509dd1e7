"""Destroy text, and every copy of it."""
