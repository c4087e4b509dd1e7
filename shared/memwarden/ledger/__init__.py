"""What every feature shares of the record: claims, the gate, decisions and their undo."""
