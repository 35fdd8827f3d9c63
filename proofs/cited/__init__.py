"""The learners that the paper cites: each with its equations, its guarantee and its proof."""
