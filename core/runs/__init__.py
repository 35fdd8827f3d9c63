"""Playing whole games, one or many."""
