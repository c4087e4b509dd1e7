"""Memory palaces: rooms that hold memories, and paths through the rooms."""
