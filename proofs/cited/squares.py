"""The sums of squared gradients that both kinds of AdaGrad keep."""

from regretcheck.proofs.kernel.terms import Term, equal
from regretcheck.proofs.notation import coordinates, every
from regretcheck.proofs.setting import GAME, T, g, rounds, squares
from regretcheck.proofs.tactics import Fact, Theory, by_induction, square

ADAPTIVE = Theory(GAME)
no_squares = ADAPTIVE.hypothesis("no-squares", coordinates(lambda j: equal(squares(0, j), 0)))
next_squares = ADAPTIVE.hypothesis(
    "next-squares",
    rounds(lambda t: coordinates(lambda j: equal(squares(t, j), squares(t - 1, j) + g(t, j) ** 2))),
)


@ADAPTIVE.lemma(every(0, T, lambda t: coordinates(lambda j: squares(t, j) >= 0)), evident=True)
def squares_nonnegative(t: Term, j: Term) -> Fact:
    return by_induction(
        every(0, T, lambda n: squares(n, j) >= 0),
        lambda: no_squares(j),
        lambda n, before: [next_squares(n + 1, j), before, square(g(n + 1, j))],
    )(t)
