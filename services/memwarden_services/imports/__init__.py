"""Read exports and notes into a preview, and commit what a reviewer selects."""
