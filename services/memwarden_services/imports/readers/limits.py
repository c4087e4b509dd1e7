"""The bounds on what is read. docs/import-formats.md states them for users."""

MB = 1024 * 1024

ARCHIVE_DEPTH = 3
FILES = 200_000
EXPANDED_BYTES = 16 * 1024 * MB
EXPANSION_RATIO = 500
"""Exports shrink about tenfold, and deflate itself cannot pass about 1,030."""
FREE_EXPANSION_BYTES = 64 * MB
"""Up to this size the ratio does not matter."""

RECORD_CHARS = 64 * MB
"""One JSON record is held in memory whole, so this is what bounds memory."""
LINE_CHARS = MB
FAILURES_PER_FILE = 1_000

ITEM_CHARS = 20_000
CONVERSATION_ITEMS = 200
CONVERSATION_CHARS = 200_000
LABEL_CHARS = 200
TAGS = 20
COLUMNS = 100
"""So many are listed in a preview, and all are read."""
