"""The learners' arithmetic, written once for compiled floats, mpmath and Arb.

A kernel is a loop over arrays that its caller owns. Its only literals are integers, and it takes
exp, sqrt and clip from `scalars`, so the same text is right in all three number types.
"""
