"""Data sets as games."""
