"""Back up a data folder, restore it, and check a ledger's file."""
