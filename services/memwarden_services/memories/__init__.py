"""Read what is believed, tell its history, and let a reviewer change it."""
