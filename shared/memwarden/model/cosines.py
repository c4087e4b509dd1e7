"""What a cosine between two claims means. These belong to the default embedder, and go with it.

Search needs none of them: it measures each embedder's own baseline.
"""

KEPT = 0.35
"""From here on, two claims are stored as neighbours."""
RELATED = 0.5
"""Two memories are linked, and a card in the terminal shows the other."""
CLOSE = 0.6
"""Linked memories share their keywords."""
SIMILAR = 0.65
"""Two claims may be decided as one, and a decision on one says something about the other."""
NEARLY_THE_SAME = 0.9
"""Upkeep proposes to merge two memories."""
