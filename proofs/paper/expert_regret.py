"""One expert: Lemmas 1, 2, 4 and 5, proved once for a general α and then for each learner."""

from fractions import Fraction

from regretcheck.proofs.analysis import ln_concave, ln_splits, sqrt_squared
from regretcheck.proofs.kernel.terms import Term, equal, implies, total
from regretcheck.proofs.notation import d, experts, ln, minus, norm2, points, reals, sqrt, vectors
from regretcheck.proofs.paper import statements
from regretcheck.proofs.paper.algorithm import (
    MASTER,
    PAPER,
    A,
    accumulator,
    alpha,
    empty_accumulator,
    eta,
    expert,
    expert_rounds,
    grad_s,
    loss,
    printed_alpha,
    projection,
    s,
    surrogate_gradient,
    unit_alpha,
    unprojected,
)
from regretcheck.proofs.paper.grid import eta_small, gradient_cap
from regretcheck.proofs.paper.invariants import coordinate_below_norm, surrogate_gradient_cap
from regretcheck.proofs.paper.quantities import (
    expert_regret,
    log_sum,
    mu,
    progress,
    remoteness,
    step_cost,
)
from regretcheck.proofs.paper.statements import lemma_2_at, lemma_4_at, surrogate_tangent
from regretcheck.proofs.setting import D, G, T, assumption_2, delta, distance2, over_rounds
from regretcheck.proofs.sums import exchange, telescope
from regretcheck.proofs.tactics import (
    Fact,
    Hint,
    congruent,
    goal,
    have,
    prove,
    qed,
    square,
    termwise,
)

lemma = MASTER.lemma
ALPHA_ENOUGH = Fraction(49, 50)


@statements.SURROGATE_CONVEXITY.proof
def surrogate_convexity(i: Term, t: Term, u: Term, w: Term) -> Fact:
    curvature = eta(i) ** 2 * G**2 * distance2(w, u)
    return qed(termwise(equal(s(i, t, w), surrogate_tangent(i, t, u, w) + curvature)), curvature)


def surrogate_gap(i: Term, t: Term, u: Term) -> Term:
    curvature = eta(i) ** 2 * G**2 * distance2(expert(i, t), u)
    return equal(loss(i, t) - s(i, t, u), progress(i, t, u) - curvature)


@lemma(expert_rounds(lambda i, t: vectors(lambda u: surrogate_gap(i, t, u))))
def surrogate_expansion(i: Term, t: Term, u: Term) -> Fact:
    return termwise(goal(), lambda j: surrogate_gradient(i, t, j))


@lemma(statements.LEMMA_1.formula)
def log_sum_bound(i: Term) -> Fact:
    def cost(t: Term, j: Term) -> Term:
        return grad_s(i, t, j) * (grad_s(i, t, j) / A(i, t, j))

    def one_coordinate(j: Term) -> list[Fact]:
        telescoped = telescope(
            lambda t: cost(t, j),
            lambda t: ln(A(i, t, j)),
            T,
            lambda t: [ln_concave(A(i, t - 1, j), A(i, t, j)), accumulator(i, t, j)],
        )
        start = congruent(ln, A(i, 0, j), delta, empty_accumulator(i, j))
        return [telescoped, start, ln_splits(A(i, T, j) / delta, delta, A(i, T, j), [])]

    by_coordinate = total(1, d, lambda j: over_rounds(lambda t: cost(t, j)))
    swapped = exchange(lambda t: lambda j: cost(t, j), 1, T)
    return qed(swapped, termwise(by_coordinate <= log_sum(i), one_coordinate))


@statements.LEMMA_1.proof
def lemma_1(i: Term) -> Fact:
    return log_sum_bound(i)


def _growth(i: Term, t: Term, y: Term) -> Term:
    return norm2(y, lambda j: A(i, t, j) - A(i, t - 1, j)) <= gradient_cap(i) * norm2(y)


@lemma(expert_rounds(lambda i, t: vectors(lambda y: _growth(i, t, y))))
def metric_growth(i: Term, t: Term, y: Term) -> Fact:
    def one_coordinate(j: Term) -> list[Hint]:
        bounds = coordinate_below_norm(i, t, j), surrogate_gradient_cap(i, t)
        capped = have(grad_s(i, t, j) ** 2 <= gradient_cap(i), bounds)
        return [accumulator(i, t, j), capped * square(y(j))]

    return termwise(goal(), one_coordinate)


def _lemma_2_given_room(i: Term, modulus: Term) -> Term:
    return implies(gradient_cap(i) <= 2 * alpha(i) * modulus, lemma_2_at(i, modulus))


@lemma(experts(lambda i: reals(lambda modulus: _lemma_2_given_room(i, modulus))))
def matrix_inequalities(i: Term, modulus: Term, room: Fact) -> Fact:
    every_round, first_round = goal().args
    growth = prove(every_round, lambda t, y: [metric_growth(i, t, y), room * norm2(y)])

    def from_growth(y: Term) -> list[Fact]:
        first = growth(1, y)
        same = equal(goal().args[0], first.formula.args[0])
        return [first, termwise(same, lambda j: empty_accumulator(i, j))]

    return qed(prove(first_round, from_growth))


@statements.LEMMA_2_CORRECTED.proof
def lemma_2_corrected(large: Fact, i: Term) -> Fact:
    slow = have(eta(i) <= Fraction(5, 7), large * eta(i), eta_small(i)) * G**2
    return matrix_inequalities(i, mu(i), [printed_alpha(i), slow, slow * eta(i)])


@statements.LEMMA_2_REPAIRED.proof
def lemma_2_repaired(i: Term) -> Fact:
    modulus = eta(i) ** 2 * G**2
    return matrix_inequalities(i, modulus, [unit_alpha(i), modulus])


def before_projection(i: Term, t: Term, u: Term) -> Term:
    return norm2(lambda j: unprojected(i, t, j) - u(j), lambda j: A(i, t, j))


def _contracts(i: Term, t: Term, u: Term) -> Term:
    return remoteness(i, t + 1, t, u) <= before_projection(i, t, u)


@lemma(expert_rounds(lambda i, t: points(lambda u: _contracts(i, t, u))))
def projection_contracts(i: Term, t: Term, u: Term) -> Fact:
    obtuse = projection(i, t).right(u)
    pythagoras = termwise(
        remoteness(i, t + 1, t, u) <= before_projection(i, t, u) + 2 * obtuse.formula.args[0],
        lambda j: square(unprojected(i, t, j) - expert(i, t + 1, j)) * A(i, t, j),
    )
    return qed(pythagoras, obtuse)


def _projected_step(i: Term, t: Term, u: Term) -> Term:
    return implies(alpha(i) > 0, lemma_4_at(i, t, u))


@lemma(expert_rounds(lambda i, t: points(lambda u: _projected_step(i, t, u))))
def projected_step(i: Term, t: Term, u: Term, _: Fact) -> Fact:
    square_of_step = alpha(i) ** 2 * step_cost(i, t) - 2 * alpha(i) * progress(i, t, u)
    expanded = termwise(equal(before_projection(i, t, u), remoteness(i, t, t, u) + square_of_step))
    return qed(projection_contracts(i, t, u) / alpha(i), expanded)


@statements.LEMMA_4.proof
def lemma_4(i: Term, t: Term, u: Term) -> Fact:
    return projected_step(i, t, u)


def _sharp_lemma_5(i: Term, u: Term) -> Term:
    bound = D**2 * delta / (2 * alpha(i)) + alpha(i) / 2 * log_sum(i)
    return implies(alpha(i) >= ALPHA_ENOUGH, expert_regret(i, u) <= bound)


@lemma(experts(lambda i: points(lambda u: _sharp_lemma_5(i, u))))
def expert_regret_bound(i: Term, u: Term, enough: Fact) -> Fact:
    have(alpha(i) > 0, enough)

    def excess(t: Term) -> Term:
        return loss(i, t) - s(i, t, u) - alpha(i) / 2 * step_cost(i, t)

    def one_round(t: Term) -> list[Hint]:
        offset = minus(expert(i, t), u)
        growth = metric_growth(i, t, offset)
        gain = remoteness(i, t, t, u) - remoteness(i, t, t - 1, u)
        curvature = eta(i) ** 2 * G**2 * norm2(offset)
        absorbed = have(
            gain <= 2 * alpha(i) * curvature,
            termwise(equal(growth.formula.args[0], gain)),
            growth,
            enough * curvature,
        )
        return [surrogate_expansion(i, t, u), projected_step(i, t, u), absorbed / alpha(i)]

    telescoped = telescope(
        excess, lambda t: -(remoteness(i, t + 1, t, u) / (2 * alpha(i))), T, one_round
    )
    start = termwise(
        equal(remoteness(i, 1, 0, u), delta * distance2(expert(i, 1), u)),
        lambda j: empty_accumulator(i, j),
    )
    return qed(
        telescoped,
        start,
        assumption_2(expert(i, 1), u) * delta / alpha(i),
        remoteness(i, T + 1, T, u) / alpha(i),
        log_sum_bound(i) * alpha(i),
    )


def _with_factor_d(i: Term, u: Term, enough: list[Hint]) -> Fact:
    return qed(expert_regret_bound(i, u, enough), have(d >= 1) * (D**2 * delta / alpha(i)))


@PAPER.lemma(experts(lambda i: implies(eta(i) ** 2 <= Fraction(25, 98), alpha(i) >= ALPHA_ENOUGH)))
def printed_alpha_enough(i: Term, slow: Fact) -> Fact:
    return qed(printed_alpha(i), slow / eta(i) ** 2)


@statements.LEMMA_5_CORRECTED.proof
def lemma_5_corrected(large: Fact, i: Term, u: Term) -> Fact:
    slow = have(7 * sqrt(2) * eta(i) <= 5, large * eta(i), eta_small(i))
    squared = [slow, slow * (sqrt(2) * eta(i)), sqrt_squared(2) * eta(i) ** 2]
    return _with_factor_d(i, u, [printed_alpha_enough(i, squared)])


@statements.LEMMA_5_REPAIRED.proof
def lemma_5_repaired(i: Term, u: Term) -> Fact:
    return _with_factor_d(i, u, [unit_alpha(i)])
