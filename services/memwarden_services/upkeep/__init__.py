"""Hygiene and reflection: look after memory, on request and on a schedule."""
