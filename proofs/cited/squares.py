"""The sums of squared gradients that both kinds of AdaGrad keep."""

from regretcheck.proofs.algorithms.algorithm import Algorithm
from regretcheck.proofs.kernel.terms import Term
from regretcheck.proofs.notation import coordinates, every, t
from regretcheck.proofs.setting import T, g
from regretcheck.proofs.tactics import Fact, by_induction, square

adaptive = Algorithm("adaptive")
(squares,) = adaptive.vectors("squares")
adaptive.define(squares(0), 0, "no-squares")
adaptive.define(squares(t), squares(t - 1) + g(t) ** 2, "next-squares")
adaptive.shows(v=squares(t))

ADAPTIVE = adaptive.theory
no_squares, next_squares = ADAPTIVE.cite("no-squares"), ADAPTIVE.cite("next-squares")


@ADAPTIVE.lemma(every(0, T, lambda t: coordinates(lambda j: squares(t, j) >= 0)), evident=True)
def squares_nonnegative(t: Term, j: Term) -> Fact:
    return by_induction(
        every(0, T, lambda n: squares(n, j) >= 0),
        lambda: no_squares(j),
        lambda n, before: [next_squares(n + 1, j), before, square(g(n + 1, j))],
    )(t)
