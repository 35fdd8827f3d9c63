"""Each displayed line of the paper as a claim of its own, in the order of the paper."""
