"""Tokens and workspaces: who may do what, and where."""
