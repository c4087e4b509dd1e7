"""The commands. `--help` loads all of them, so they import servers inside their functions."""
