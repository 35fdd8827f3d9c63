"""What holds in every round: signs, feasibility, and the size of the surrogate's gradient."""

from fractions import Fraction

from regretcheck.proofs.analysis import FIFTH, pow2_monotone, pow2_of_zero
from regretcheck.proofs.kernel.terms import Term, equal, total
from regretcheck.proofs.notation import (
    coordinates,
    d,
    every,
    exp,
    experts,
    in_C,
    k,
    log2,
    norm2,
    pow2,
)
from regretcheck.proofs.paper.algorithm import (
    MASTER,
    PAPER,
    REPAIRED,
    accumulator,
    alpha,
    c,
    convexity,
    empty_accumulator,
    eta,
    expert,
    expert_rounds,
    first_point,
    grad_s,
    grid,
    grid_size,
    loss,
    pi,
    play,
    printed_alpha,
    prior,
    projection,
    reweighted,
    surrogate_gradient,
    unit_alpha,
    v,
    weights,
)
from regretcheck.proofs.setting import (
    D,
    G,
    T,
    assumption_2,
    distance2,
    g,
    gradient_bound,
    linearised,
    linearised_bound,
    rounds,
    x,
)
from regretcheck.proofs.sums import empty_sum, last_summand, sum_positive, summand_below_sum
from regretcheck.proofs.tactics import Fact, Hint, axiom, by_induction, goal, have, qed, termwise

lemma = MASTER.lemma


@lemma((log2(T) / 2 <= k) & (k < log2(T) / 2 + 1))
def grid_size_bounds() -> Fact:
    ceiling = axiom("ceiling")(log2(T) / 2)
    have(goal().args[0], ceiling.left, grid_size())
    have(goal().args[1], ceiling.right, grid_size())
    return qed()


@lemma(k >= 0, evident=True)
def grid_nonempty() -> Fact:
    return qed(grid_size_bounds().left, log2(T))


@lemma(experts(lambda i: eta(i) > 0), evident=True)
def eta_positive(i: Term) -> Fact:
    return qed(grid(i), pow2(-i) / (5 * G * D))


@lemma(experts(lambda i: eta(i) * G * D <= FIFTH))
def eta_small(i: Term) -> Fact:
    return qed(grid(i), pow2_monotone(-i, 0), pow2_of_zero(0))


@PAPER.lemma(experts(lambda i: alpha(i) > 0), evident=True)
def printed_alpha_positive(i: Term) -> Fact:
    return qed(printed_alpha(i), 1 / (4 * eta(i) ** 2))


@REPAIRED.lemma(experts(lambda i: alpha(i) > 0), evident=True)
def unit_alpha_positive(i: Term) -> Fact:
    return qed(unit_alpha(i))


@lemma(every(1, T + 1, lambda t: experts(lambda i: pi(i, t) > 0)), evident=True)
def weights_positive(t: Term, i: Term) -> Fact:
    def stay_positive(n: Term, before: Fact, m: Term) -> list[Hint]:
        normaliser = sum_positive(
            lambda j: reweighted(j, n), 0, k, [], lambda j: before(j) * exp(-loss(j, n))
        )
        return [weights(m, n), before(m) * exp(-loss(m, n)) / normaliser.formula.args[1]]

    return by_induction(
        every(1, T + 1, lambda n: experts(lambda m: pi(m, n) > 0)),
        lambda m: [prior(m), c / (3 * (m + 1) * (m + 2))],
        stay_positive,
    )(t, i)


@lemma(experts(lambda i: every(1, T + 1, lambda t: in_C(expert(i, t)))), evident=True)
def expert_feasible(i: Term, t: Term) -> Fact:
    return by_induction(
        every(1, T + 1, lambda n: in_C(expert(i, n))),
        lambda: first_point(i),
        lambda n, _: projection(i, n).left,
    )(t)


@lemma(rounds(lambda t: in_C(x(t))), evident=True)
def play_feasible(t: Term) -> Fact:
    return convexity(
        lambda i: pi(i, t) * eta(i), lambda i: expert(i, t), x(t), [], lambda j: play(t, j)
    )


def _accumulated(i: Term, t: Term, j: Term) -> Term:
    return equal(v(i, t, j), total(1, t, lambda tau: grad_s(i, tau, j) ** 2))


@lemma(experts(lambda i: coordinates(lambda j: every(0, T, lambda t: _accumulated(i, t, j)))))
def accumulated(i: Term, j: Term, t: Term) -> Fact:
    def squares(tau: Term) -> Term:
        return grad_s(i, tau, j) ** 2

    return by_induction(
        every(0, T, lambda n: _accumulated(i, n, j)),
        lambda: [empty_accumulator(i, j), empty_sum(1, 0, squares)],
        lambda n, before: [accumulator(i, n + 1, j), last_summand(1, n + 1, squares), before],
    )(t)


@lemma(
    experts(lambda i: every(0, T, lambda t: coordinates(lambda j: v(i, t, j) >= 0))), evident=True
)
def accumulator_nonnegative(i: Term, t: Term, j: Term) -> Fact:
    fact = accumulated(i, j, t)
    return qed(fact, fact.formula.args[1])


def G_s(i: Term) -> Term:
    """A bound on the surrogate's gradient."""
    return eta(i) * G * (1 + 2 * eta(i) * G * D)


@lemma(expert_rounds(lambda i, t: norm2(grad_s(i, t)) <= G_s(i) ** 2))
def surrogate_gradient_bound(i: Term, t: Term) -> Fact:
    point, pull = expert(i, t), 2 * eta(i) ** 2 * G**2
    cross, far = linearised(t, point), distance2(x(t), point)
    expanded = termwise(
        equal(
            norm2(grad_s(i, t)),
            eta(i) ** 2 * norm2(g(t)) - 2 * eta(i) * pull * cross + pull**2 * far,
        ),
        lambda j: surrogate_gradient(i, t, j),
    )
    return qed(
        expanded,
        gradient_bound(t) * eta(i) ** 2,
        linearised_bound(t, point).left * (eta(i) * pull),
        assumption_2(x(t), point) * pull**2,
    )


def gradient_cap(i: Term) -> Term:
    """(7ηG/5)²."""
    return Fraction(49, 25) * eta(i) ** 2 * G**2


@lemma(expert_rounds(lambda i, t: norm2(grad_s(i, t)) <= gradient_cap(i)))
def surrogate_gradient_cap(i: Term, t: Term) -> Fact:
    small = eta_small(i) * (eta(i) ** 2 * G**2)
    return qed(surrogate_gradient_bound(i, t), small, small * (eta(i) * G * D))


@lemma(
    expert_rounds(lambda i, t: coordinates(lambda j: grad_s(i, t, j) ** 2 <= norm2(grad_s(i, t))))
)
def coordinate_below_norm(i: Term, t: Term, j: Term) -> Fact:
    return summand_below_sum(lambda n: grad_s(i, t, n) ** 2, 1, d, j)
