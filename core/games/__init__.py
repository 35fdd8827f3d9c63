"""Domains, losses and games, and their files."""
