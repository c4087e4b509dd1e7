"""Forget, move or copy many memories at once."""
