"""The search for a game that breaks a statement.

`plans` are games as real vectors. `tasks` screen, vary and refine them in float64, on `workers`,
in the order that the `planner` picks. A hit is shrunk, rounded to an exact game and certified.
`dispatch` keeps to the budget, and `driver` holds the loop.
"""
