"""What each agent is in the middle of. It is no memory, and recall never returns it."""
