"""Loss generators, search, shrinking, certification, and the stored witnesses."""
