"""Algorithms 1 and 2 as hypotheses. With those of the game, nothing else is ever assumed.

MASTER leaves α open. PAPER fixes it as printed, and REPAIRED fixes it to 1. Experts are i = 0..k.
"""

from collections.abc import Callable

from regretcheck.proofs.kernel.terms import INT, REAL, VECTOR, Term, equal, forall, implies, total
from regretcheck.proofs.notation import (
    Glyph,
    Predicate,
    abbreviation,
    ceil,
    coordinates,
    every,
    exp,
    in_C,
    log2,
    pow2,
    symbol,
    vectors,
)
from regretcheck.proofs.setting import (
    GAME,
    D,
    G,
    T,
    delta,
    distance2,
    g,
    linearised,
    projects,
    rounds,
    x,
)
from regretcheck.proofs.tactics import Theory

k = symbol("k", INT)
eta = symbol("eta", INT, REAL, glyph=Glyph("η", r"\eta"))
alpha = symbol("alpha", INT, REAL, glyph=Glyph("α", r"\alpha"))
pi = symbol("pi", INT, INT, REAL, glyph=Glyph("π", r"\pi", raised=True))
expert = symbol("expert", INT, INT, VECTOR, glyph=Glyph("x", "x", raised=True))
grad_s = symbol("grad_s", INT, INT, VECTOR, glyph=Glyph("∇s", r"\nabla s", raised=True))
v = symbol("v", INT, INT, VECTOR, glyph=Glyph("v", "v", raised=True))


def experts(body: Predicate) -> Term:
    return every(0, k, body)


def over_experts(summand: Predicate) -> Term:
    return total(0, k, summand)


def expert_rounds(body: Callable[[Term, Term], Term]) -> Term:
    return experts(lambda i: rounds(lambda t: body(i, t)))


@abbreviation(Glyph("s", "s", raised=True), INT, INT, VECTOR)
def s(i: Term, t: Term, y: Term) -> Term:
    return -(eta(i) * linearised(t, y)) + eta(i) ** 2 * G**2 * distance2(x(t), y)


@abbreviation(Glyph("A", "A", raised=True), INT, INT, INT)
def A(i: Term, t: Term, j: Term) -> Term:
    return v(i, t, j) + delta


def loss(i: Term, t: Term) -> Term:
    """What expert i pays in round t."""
    return s(i, t, expert(i, t))


def reweighted(i: Term, t: Term) -> Term:
    return pi(i, t) * exp(-loss(i, t))


def unprojected(i: Term, t: Term, j: Term) -> Term:
    return expert(i, t, j) - alpha(i) * grad_s(i, t, j) / A(i, t, j)


def _holds_average(weight: Term, point: Term, y: Term) -> Term:
    def average(j: Term) -> Term:
        return over_experts(lambda i: weight(i) * point(i, j)) / over_experts(weight)

    return implies(
        experts(lambda i: (weight(i) > 0) & in_C(point(i))),
        coordinates(lambda j: equal(y(j), average(j))),
        in_C(y),
    )


def _tilted_average(t: Term, j: Term) -> Term:
    tilted = over_experts(lambda i: pi(i, t) * eta(i) * expert(i, t, j))
    return equal(x(t, j), tilted / over_experts(lambda i: pi(i, t) * eta(i)))


def _surrogate_gradient(i: Term, t: Term, j: Term) -> Term:
    pull = 2 * eta(i) ** 2 * G**2 * (expert(i, t, j) - x(t, j))
    return equal(grad_s(i, t, j), eta(i) * g(t, j) + pull)


def _accumulator(i: Term, t: Term, j: Term) -> Term:
    return equal(v(i, t, j), v(i, t - 1, j) + grad_s(i, t, j) ** 2)


def _projection(i: Term, t: Term) -> Term:
    return projects(lambda j: unprojected(i, t, j), lambda j: A(i, t, j), expert(i, t + 1))


def _weights(i: Term, t: Term) -> Term:
    return equal(pi(i, t + 1), reweighted(i, t) / over_experts(lambda n: reweighted(n, t)))


MASTER = Theory(GAME)
assume = MASTER.hypothesis
c = 1 + 1 / (1 + k)

convexity = assume(
    "convexity",
    vectors(lambda w: forall((INT, VECTOR), lambda p: vectors(lambda y: _holds_average(w, p, y)))),
)
grid_size = assume("grid-size", equal(k, ceil(log2(T) / 2)))
grid = assume("grid", experts(lambda i: equal(eta(i), pow2(-i) / (5 * G * D))))
prior = assume("prior", experts(lambda i: equal(pi(i, 1), c / (3 * (i + 1) * (i + 2)))))
play = assume("play", rounds(lambda t: coordinates(lambda j: _tilted_average(t, j))))
weights = assume("weights", expert_rounds(_weights))
first_point = assume("first-point", experts(lambda i: in_C(expert(i, 1))))
empty_accumulator = assume(
    "empty-accumulator", experts(lambda i: coordinates(lambda j: equal(v(i, 0, j), 0)))
)
surrogate_gradient = assume(
    "surrogate-gradient",
    expert_rounds(lambda i, t: coordinates(lambda j: _surrogate_gradient(i, t, j))),
)
accumulator = assume(
    "accumulator", expert_rounds(lambda i, t: coordinates(lambda j: _accumulator(i, t, j)))
)
projection = assume("projection", expert_rounds(_projection))

PAPER = Theory(MASTER, learner="paper")
printed_alpha = PAPER.hypothesis(
    "printed-alpha", experts(lambda i: equal(alpha(i), 1 / (4 * eta(i) ** 2)))
)

REPAIRED = Theory(MASTER, learner="repaired")
unit_alpha = REPAIRED.hypothesis("unit-alpha", experts(lambda i: equal(alpha(i), 1)))
