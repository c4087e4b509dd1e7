"""What runs inside the programs that agents run in, and what sets it up there."""
