"""Domains, losses, games, number types, learners, and playing a game."""
