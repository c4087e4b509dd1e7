"""Starts, supervises and stops the processes of one instance, and wires their services."""
