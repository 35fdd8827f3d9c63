"""All the words for writing a statement of your own, in one import.

Rounds and coordinates count from 1. `x(t)` is the play and `g(t)` its gradient, `x(t, j)` and
`g(t, j)` are their coordinates, `f(t, u)` is a loss, and `best` is the best fixed point. Numbers
are exact, so write `3 * G / 2` or `Fraction(3, 2)` in place of 1.5.
"""

from regretcheck.proofs.kernel.terms import Term, total
from regretcheck.proofs.notation import (
    Predicate,
    Vector,
    d,
    every,
    norm2,
    sqrt,
)
from regretcheck.proofs.setting import (
    T,
)

__all__ = [
    *("D", "G", "T", "best", "d", "delta", "f", "g", "lam", "regret", "x"),
    *("ceil", "exp", "ln", "log2", "maximum", "minimum", "sqrt"),
    *("distance2", "dot", "minus", "norm", "norm2", "over_coordinates", "over_rounds", "total"),
    *("coordinates", "equal", "every", "implies", "points", "rounds", "steps"),
]


def norm(a: Vector) -> Term:
    return sqrt(norm2(a))


def over_coordinates(summand: Predicate) -> Term:
    return total(1, d, summand)


def steps(body: Predicate) -> Term:
    """Every round but the last, so that the body may speak of x(t + 1)."""
    return every(1, T - 1, body)
