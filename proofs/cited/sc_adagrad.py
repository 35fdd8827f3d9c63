"""SC-AdaGrad, for λ-strongly convex losses."""

from regretcheck.proofs.algorithms.algorithm import Algorithm
from regretcheck.proofs.algorithms.primitives import project
from regretcheck.proofs.analysis import ln_concave, ln_splits
from regretcheck.proofs.cited.descent import (
    excess_loss,
    projected_update,
    weighted_step_price,
)
from regretcheck.proofs.cited.squares import adaptive, next_squares, no_squares
from regretcheck.proofs.kernel.terms import Term, equal, implies, total
from regretcheck.proofs.notation import Vector, d, dot, exp, ln, minus, norm2, points, t
from regretcheck.proofs.setting import (
    D,
    G,
    T,
    assumption_2,
    delta,
    distance2,
    g,
    lam,
    linearisation,
    partial_bound,
    regret,
    squares,
    x,
)
from regretcheck.proofs.sums import telescope
from regretcheck.proofs.tactics import Fact, Hint, have, qed, square, termwise

ALPHA, DELTA = G**2 / lam, delta * G**2 * D**2
LOGS = total(1, d, lambda j: ln(1 + squares(T, j) / DELTA))


def A(t: Term | int) -> Vector:
    return lambda j: squares(t, j) + DELTA


def log_determinant(t: Term | int) -> Term:
    return total(1, d, lambda j: ln(A(t)(j)))


sc_adagrad = Algorithm("sc-adagrad", "AdaGrad for strongly convex losses", base=adaptive)
damping, xi1, alpha = sc_adagrad.parameters(delta=DELTA, xi1=0, alpha=ALPHA)
sc_adagrad.requires(lam > 0, damping > 0, xi1 >= 0, alpha > 0)
metric = squares(t) + damping * exp(-xi1 * squares(t))
sc_adagrad.define(x(t + 1), project(x(t) - alpha * g(t) / metric, metric))
update = projected_update(sc_adagrad)

BOUND = sc_adagrad.claim(
    "sc-adagrad-bound",
    implies(
        lam > 0, points(lambda u: regret(u) <= d * DELTA * D**2 / (2 * ALPHA) + ALPHA / 2 * LOGS)
    ),
    title="The log-sum bound for sc-adagrad",
    kind="cited",
)


@BOUND.proof
def _(_: Fact, u: Term) -> Fact:
    def remoteness(point: Term | int, metric: Term | int) -> Term:
        return norm2(minus(x(point), u), A(metric))

    def potential(t: Term) -> Term:
        return ALPHA / 2 * log_determinant(t) - remoteness(t + 1, t) / (2 * ALPHA)

    def one_round(t: Term) -> list[Hint]:
        widened = termwise(
            remoteness(t, t) - remoteness(t, t - 1) <= G**2 * distance2(x(t), u),
            lambda j: [next_squares(t, j), partial_bound(t, j) * square(x(t, j) - u(j))],
        )
        cost = termwise(
            dot(g(t), lambda j: g(t, j) / A(t)(j)) <= log_determinant(t) - log_determinant(t - 1),
            lambda j: [next_squares(t, j), ln_concave(A(t - 1)(j), A(t)(j))],
        )
        price = weighted_step_price(t, u, A(t), ALPHA, update(t), lambda j: [])
        return [linearisation(t, u), price, widened / ALPHA, cost * ALPHA]

    def ratio(j: Term) -> Fact:
        return ln_splits(1 + squares(T, j) / DELTA, A(0)(j), A(T)(j), no_squares(j))

    return qed(
        telescope(lambda t: excess_loss(t, u), potential, T, one_round),
        termwise(equal(log_determinant(T), log_determinant(0) + LOGS), ratio),
        termwise(equal(remoteness(1, 0), DELTA * distance2(x(1), u)), no_squares),
        assumption_2(x(1), u) * (DELTA / ALPHA),
        have(d >= 1) * (DELTA * D**2 / ALPHA),
        remoteness(T + 1, T) / ALPHA,
    )
