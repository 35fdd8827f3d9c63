"""From an algorithm's equations to loops, written once for compiled floats, mpmath and Arb.

`lowering` turns the terms into `nodes`, in the units that `scaling` infers. `emitting` writes those
as Python source, which `program` loads. That source and the hand-written kernels are loops over
arrays that their caller owns. Their only literals are integers and their functions come from
`primitives`, so the same text is right in all three number types. `evaluation/` reads statements.
"""
