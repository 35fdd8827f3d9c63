"""Diagonal AdaGrad, for convex losses.

A coordinate with v = 0 has g = 0, so it does not move, whatever 1/0 may be.
"""

from regretcheck.proofs.algorithms.algorithm import Algorithm
from regretcheck.proofs.algorithms.primitives import project
from regretcheck.proofs.analysis import (
    antisymmetry,
    compare_by_squares,
    sqrt_increment,
    sqrt_monotone,
    sqrt_of_zero,
    sqrt_squared,
)
from regretcheck.proofs.cited.descent import (
    excess_loss,
    projected_update,
    weighted_step_price,
)
from regretcheck.proofs.cited.squares import adaptive, next_squares, no_squares
from regretcheck.proofs.kernel.terms import Term, equal, total
from regretcheck.proofs.notation import Vector, coordinates, d, dot, minus, norm2, points, sqrt, t
from regretcheck.proofs.setting import (
    D,
    T,
    assumption_2,
    distance2,
    g,
    lam,
    linearisation,
    regret,
    rounds,
    squares,
    x,
)
from regretcheck.proofs.sums import summand_below_sum, telescope
from regretcheck.proofs.tactics import (
    Fact,
    Hint,
    by_cases,
    goal,
    have,
    qed,
    square,
    termwise,
)

SIZE = D / sqrt(2)


def roots(t: Term | int) -> Vector:
    return lambda j: sqrt(squares(t, j))


def trace(t: Term | int) -> Term:
    return total(1, d, roots(t))


adagrad = Algorithm("adagrad", "Diagonal AdaGrad", base=adaptive)
(step,) = adagrad.parameters(step=SIZE)
adagrad.requires(step > 0)
adagrad.define(x(t + 1), project(x(t) - step * g(t) / sqrt(squares(t)), sqrt(squares(t))))
update = projected_update(adagrad)

BOUND = adagrad.claim(
    "adagrad-bound",
    points(lambda u: regret(u) <= sqrt(2) * D * trace(T)),
    title="R ≤ √2·D·Σ‖g_{1:T,j}‖ for adagrad",
    kind="cited",
)


def _harmless_quotient(t: Term, j: Term) -> Term:
    quotient, rise = g(t, j) / roots(t)(j), roots(t)(j) - roots(t - 1)(j)
    return equal(roots(t)(j) * quotient, g(t, j)) & (g(t, j) * quotient <= 2 * rise)


@adagrad.theory.lemma(rounds(lambda t: coordinates(lambda j: _harmless_quotient(t, j))))
def adagrad_quotient(t: Term, j: Term) -> Fact:
    now, before, grown = squares(t, j), squares(t - 1, j), next_squares(t, j)
    cancels, cheap = goal().args

    def silent(none: Fact) -> Fact:
        sides = (
            compare_by_squares(side, 0, [], [grown, none, before]) for side in (g(t, j), -g(t, j))
        )
        zero = antisymmetry(g(t, j), 0, *sides)
        have(cancels, zero)
        return qed(have(cheap, zero, sqrt_monotone(before, now, [grown, square(g(t, j))])))

    def active(_: Fact) -> Fact:
        have(cancels)
        return qed(have(cheap, sqrt_increment(before, now), grown))

    return by_cases(goal(), now <= 0, silent, active)


@BOUND.proof
def _(u: Term) -> Fact:
    def remoteness(point: Term | int, metric: Term | int) -> Term:
        return norm2(minus(x(point), u), roots(metric))

    def potential(t: Term) -> Term:
        return (D**2 * trace(t) - remoteness(t + 1, t)) / (2 * SIZE) + SIZE * trace(t)

    def one_round(t: Term) -> list[Hint | Term]:
        def widened(j: Term) -> Hint:
            offset = minus(x(t), u)
            near = summand_below_sum(lambda n: offset(n) ** 2, 1, d, j), assumption_2(x(t), u)
            grown = [next_squares(t, j), square(g(t, j))]
            rising = sqrt_monotone(squares(t - 1, j), squares(t, j), grown)
            return have(offset(j) ** 2 <= D**2, near) * rising

        rise = trace(t) - trace(t - 1)
        cost = dot(g(t), lambda j: g(t, j) / roots(t)(j))
        return [
            linearisation(t, u),
            lam * distance2(x(t), u),
            weighted_step_price(
                t, u, roots(t), SIZE, update(t), lambda j: adagrad_quotient(t, j).left
            ),
            termwise(remoteness(t, t) - remoteness(t, t - 1) <= D**2 * rise, widened) / SIZE,
            termwise(cost <= 2 * rise, lambda j: adagrad_quotient(t, j).right) * SIZE,
        ]

    def nothing_yet(j: Term) -> Fact:
        return sqrt_of_zero(squares(0, j), no_squares(j))

    return qed(
        telescope(lambda t: excess_loss(t, u), potential, T, one_round),
        termwise(equal(trace(0), 0), nothing_yet),
        termwise(equal(remoteness(1, 0), 0), nothing_yet),
        remoteness(T + 1, T) / SIZE,
        sqrt_squared(2) * (trace(T) * SIZE),
    )
