"""The game that every learner plays: Assumptions 1-3, regret, and what follows at once.

Throughout, t is a round, j a coordinate, and u and w are points of C.
"""

from regretcheck.proofs.analysis import NUMBERS, compare_by_squares
from regretcheck.proofs.kernel.terms import INT, REAL, VECTOR, Term, equal, implies, total
from regretcheck.proofs.notation import (
    Glyph,
    Predicate,
    Vector,
    abbreviation,
    coordinates,
    d,
    dot,
    every,
    in_C,
    minus,
    norm2,
    points,
    symbol,
)
from regretcheck.proofs.sums import cauchy_schwarz, summand_below_sum
from regretcheck.proofs.tactics import Fact, Theory, qed, termwise

T = symbol("T", INT)
G, D = symbol("G", REAL), symbol("D", REAL)
lam = symbol("lam", REAL, glyph=Glyph("λ", r"\lambda"))
delta = symbol("delta", REAL, glyph=Glyph("δ", r"\delta"))
# The least bounds on a coordinate of a gradient, and on one of a difference of points.
G_inf = symbol("G_inf", REAL, glyph=Glyph("G∞", r"G_\infty"))
D_inf = symbol("D_inf", REAL, glyph=Glyph("D∞", r"D_\infty"))
CONSTANTS = frozenset({T, d, G, D, lam, delta, G_inf, D_inf})
norm_inf = symbol("norm_inf", VECTOR, REAL, glyph=Glyph("max-norm", r"\operatorname{maxnorm}"))
f = symbol("f", INT, VECTOR, REAL)
grad_f = symbol("grad_f", INT, VECTOR, VECTOR, glyph=Glyph("∇f", r"\nabla f"))
x = symbol("x", INT, VECTOR)
g = symbol("g", INT, VECTOR)
squares = symbol("squares", INT, VECTOR, glyph=Glyph("v", "v"))  # Σg² up to a round
best = symbol("best", VECTOR, glyph=Glyph("x*", "{x^*}"))  # on a run: the best fixed point


def rounds(body: Predicate) -> Term:
    return every(1, T, body)


def steps(body: Predicate) -> Term:
    """Every round but the last."""
    return every(1, T - 1, body)


def over_rounds(summand: Predicate) -> Term:
    return total(1, T, summand)


def distance2(a: Vector, b: Vector) -> Term:
    return norm2(minus(a, b))


@abbreviation(Glyph("R", "R"), VECTOR)
def regret(u: Term) -> Term:
    return over_rounds(lambda t: f(t, x(t)) - f(t, u))


BEST_REGRET = regret(best)


def projects(y: Vector, weights: Vector | None, image: Term) -> Term:
    """The image is the point of C nearest to y in the norm of diag(weights).

    For a convex C, that is what this variational inequality says.
    """

    def pull(j: Term) -> Term:
        return y(j) - image(j) if weights is None else weights(j) * (y(j) - image(j))

    return in_C(image) & points(lambda u: dot(pull, minus(u, image)) <= 0)


def strongly_convex(t: Term, u: Term, w: Term) -> Term:
    return f(t, u) + dot(grad_f(t, u), minus(w, u)) + lam / 2 * distance2(w, u) <= f(t, w)


GAME = Theory(NUMBERS)
GAME.hypothesis(
    "parameters", (d >= 1) & (T >= 1) & (G > 0) & (D > 0) & (lam >= 0) & (delta > 0), evident=True
)
assumption_1 = GAME.hypothesis(
    "assumption-1", rounds(lambda t: points(lambda u: norm2(grad_f(t, u)) <= G**2))
)
assumption_2 = GAME.hypothesis("assumption-2", points(lambda u, w: distance2(u, w) <= D**2))
assumption_3 = GAME.hypothesis(
    "assumption-3", rounds(lambda t: points(lambda u, w: strongly_convex(t, u, w)))
)
GAME.hypothesis("comparator", in_C(best), evident=True)
gradient = GAME.hypothesis(
    "gradient", rounds(lambda t: coordinates(lambda j: equal(g(t, j), grad_f(t, x(t), j))))
)


def feasible_rounds(body: Predicate) -> Term:
    """For every round whose play lies in C, which each learner's theory shows of all rounds."""
    return rounds(lambda t: implies(in_C(x(t)), body(t)))


@GAME.lemma(feasible_rounds(lambda t: norm2(g(t)) <= G**2))
def gradient_bound(t: Term, _: Fact) -> Fact:
    same = termwise(equal(norm2(g(t)), norm2(grad_f(t, x(t)))), lambda j: gradient(t, j))
    return qed(same, assumption_1(t, x(t)))


@GAME.lemma(feasible_rounds(lambda t: coordinates(lambda j: g(t, j) ** 2 <= G**2)))
def partial_bound(t: Term, _: Fact, j: Term) -> Fact:
    return qed(summand_below_sum(lambda n: g(t, n) ** 2, 1, d, j), gradient_bound(t))


@GAME.lemma(points(lambda u, w: coordinates(lambda j: (u(j) - w(j)) ** 2 <= D**2)))
def coordinate_distance(u: Term, w: Term, j: Term) -> Fact:
    return qed(summand_below_sum(lambda n: (u(n) - w(n)) ** 2, 1, d, j), assumption_2(u, w))


def linearised(t: Term, u: Term) -> Term:
    return dot(g(t), minus(x(t), u))


@GAME.lemma(
    feasible_rounds(lambda t: points(lambda u: linearised(t, u) ** 2 <= G**2 * distance2(x(t), u)))
)
def linearised_square(t: Term, _: Fact, u: Term) -> Fact:
    return cauchy_schwarz(g(t), minus(x(t), u), G**2, gradient_bound(t))


def _within_GD(t: Term, u: Term) -> Term:
    return (-linearised(t, u) <= G * D) & (linearised(t, u) <= G * D)


@GAME.lemma(feasible_rounds(lambda t: points(lambda u: _within_GD(t, u))))
def linearised_bound(t: Term, _: Fact, u: Term) -> Fact:
    squares = [linearised_square(t, u), assumption_2(x(t), u) * G**2]
    for side in (-linearised(t, u), linearised(t, u)):
        compare_by_squares(side, G * D, [], squares)
    return qed()


def _below_tangent(t: Term, u: Term) -> Term:
    return f(t, x(t)) - f(t, u) <= linearised(t, u) - lam / 2 * distance2(x(t), u)


@GAME.lemma(feasible_rounds(lambda t: points(lambda u: _below_tangent(t, u))))
def linearisation(t: Term, _: Fact, u: Term) -> Fact:
    slope = termwise(
        equal(dot(grad_f(t, x(t)), minus(u, x(t))), -linearised(t, u)), lambda j: gradient(t, j)
    )
    symmetric = termwise(equal(distance2(u, x(t)), distance2(x(t), u)))
    return qed(assumption_3(t, x(t), u), slope, symmetric)
