"""Bounds as Hypothesis properties, and the suite for other implementations."""
