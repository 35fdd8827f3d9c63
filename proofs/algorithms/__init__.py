"""An algorithm as the equations that a paper prints.

`algorithm` collects them, `plan` checks them and puts them in order, and `hypotheses` turns them
into what a proof may assume. `core/compiler/` makes the same plan run.
"""
