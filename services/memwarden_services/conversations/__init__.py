"""A person's conversation with a coding agent: what goes in from it, and what is added to it."""
