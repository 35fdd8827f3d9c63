"""All the words for writing a statement of your own, in one import.

Rounds and coordinates count from 1. `x(t)` is the play and `g(t)` its gradient, `x(t, j)` and
`g(t, j)` are their coordinates, `f(t, u)` is a loss, and `best` is the best fixed point. Numbers
are exact, so write `3 * G / 2` or `Fraction(3, 2)` in place of 1.5.
"""

from regretcheck.proofs.kernel.terms import Term, equal, implies, total
from regretcheck.proofs.notation import (
    Predicate,
    Vector,
    ceil,
    coordinates,
    d,
    dot,
    every,
    exp,
    ln,
    log2,
    maximum,
    minimum,
    minus,
    norm2,
    points,
    sqrt,
)
from regretcheck.proofs.setting import (
    D,
    G,
    T,
    best,
    delta,
    distance2,
    f,
    g,
    lam,
    over_rounds,
    regret,
    rounds,
    x,
)

__all__ = [  # noqa: RUF022
    "T", "d", "G", "D", "lam", "delta", "x", "g", "f", "best", "regret",
    "ceil", "exp", "ln", "log2", "maximum", "minimum", "sqrt",
    "distance2", "dot", "minus", "norm", "norm2", "over_coordinates", "over_rounds", "total",
    "coordinates", "equal", "every", "implies", "points", "rounds", "steps",
]  # fmt: skip


def norm(a: Vector) -> Term:
    return sqrt(norm2(a))


def over_coordinates(summand: Predicate) -> Term:
    return total(1, d, summand)


def steps(body: Predicate) -> Term:
    """Every round but the last, so that the body may speak of x(t + 1)."""
    return every(1, T - 1, body)
