"""The knowledge graph: its routes, its writes, and the facts that new memories give it."""
