"""Search memories by words and meaning, and choose the context for a prompt."""
