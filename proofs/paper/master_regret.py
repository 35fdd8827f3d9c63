"""The master: the potential falls, and so no expert is far ahead of it (Lemma 3)."""

from fractions import Fraction

from regretcheck.proofs.analysis import (
    compare_by_squares,
    exp_of_zero,
    exp_splits,
    ln_monotone,
    ln_of_exp,
    ln_splits,
    sqrt_squared,
)
from regretcheck.proofs.kernel.terms import Term, equal, total
from regretcheck.proofs.notation import d, every, exp, experts, k, ln, log2, over_experts, sqrt
from regretcheck.proofs.paper import invariants  # noqa: F401 (its lemmas settle signs here)
from regretcheck.proofs.paper.algorithm import (
    MASTER,
    eta,
    expert,
    expert_rounds,
    first_share,
    loss,
    pi,
    play,
    prior,
    s,
    weights,
)
from regretcheck.proofs.paper.grid import (
    exp_of_surrogate_at,
    grid_size_bounds,
    lead,
    share_not_small,
    shares_add_up,
)
from regretcheck.proofs.paper.quantities import M, Phi, W, cumulative_loss, meta_regret
from regretcheck.proofs.paper.statements import LEMMA_3, LEMMA_3_REPAIRED, POTENTIAL
from regretcheck.proofs.setting import T, distance2, g, linearised, over_rounds, rounds, x
from regretcheck.proofs.sums import empty_sum, exchange, last_summand, summand_below_sum
from regretcheck.proofs.tactics import Fact, by_induction, goal, qed, termwise

lemma = MASTER.lemma


def z(i: Term, t: Term) -> Term:
    return lead(i, t, expert(i, t))


@lemma(expert_rounds(lambda i, t: exp(-loss(i, t)) <= 1 + z(i, t)))
def exp_of_surrogate(i: Term, t: Term) -> Fact:
    return exp_of_surrogate_at(i, t, expert(i, t))


@lemma(experts(lambda i: equal(W(i, 0), pi(i, 1))))
def first_weight(i: Term) -> Fact:
    return qed(exp_of_zero(-cumulative_loss(i, 0), empty_sum(1, 0, lambda t: loss(i, t))))


@lemma(expert_rounds(lambda i, t: equal(W(i, t), W(i, t - 1) * exp(-loss(i, t)))))
def next_weight(i: Term, t: Term) -> Fact:
    last = last_summand(1, t, lambda tau: loss(i, tau))
    return qed(exp_splits(-cumulative_loss(i, t - 1), -loss(i, t), -cumulative_loss(i, t), last))


def _proportional(i: Term, t: Term) -> Term:
    return equal(W(i, t - 1) * pi(0, t), pi(i, t) * W(0, t - 1))


@lemma(experts(lambda i: every(1, T + 1, lambda t: _proportional(i, t))))
def weights_proportional(i: Term, t: Term) -> Fact:
    def preserved(n: Term, before: Fact) -> Fact:
        scale = pi(0, n + 1) / pi(0, n) * exp(-loss(i, n))
        return qed(
            before * scale,
            next_weight(i, n) * pi(0, n + 1),
            next_weight(0, n) * pi(i, n + 1),
            weights(i, n),
            weights(0, n),
        )

    return by_induction(
        every(1, T + 1, lambda n: _proportional(i, n)),
        lambda: [first_weight(i) * pi(0, 1), first_weight(0) * pi(i, 1)],
        preserved,
    )(t)


@lemma(rounds(lambda t: equal(over_experts(lambda i: pi(i, t) * z(i, t)), 0)))
def tilt_cancels(t: Term) -> Fact:
    def entry(i: Term, j: Term) -> Term:
        return pi(i, t) * eta(i) * g(t, j) * (x(t, j) - expert(i, t, j))

    def column(j: Term) -> list[Fact]:
        mass = over_experts(lambda i: pi(i, t) * eta(i))
        moment = over_experts(lambda i: pi(i, t) * eta(i) * expert(i, t, j))
        both = over_experts(lambda i: entry(i, j))
        return [termwise(equal(both, g(t, j) * x(t, j) * mass - g(t, j) * moment)), play(t, j)]

    def row(i: Term) -> Term:
        return total(1, d, lambda j: entry(i, j))

    rows = termwise(
        equal(over_experts(lambda i: pi(i, t) * z(i, t)), over_experts(row)),
        lambda i: termwise(equal(pi(i, t) * z(i, t), row(i))),
    )
    columns = termwise(equal(total(1, d, lambda j: over_experts(lambda i: entry(i, j))), 0), column)
    return qed(rows, exchange(lambda i: lambda j: entry(i, j), 0, k), columns)


def weighted_tilt(t: Term) -> Term:
    return over_experts(lambda i: W(i, t - 1) * z(i, t))


@lemma(rounds(lambda t: equal(weighted_tilt(t), 0)))
def weighted_tilt_cancels(t: Term) -> Fact:
    ratio, tilt = W(0, t - 1) / pi(0, t), over_experts(lambda i: pi(i, t) * z(i, t))
    rescaled = termwise(
        equal(goal().args[0], ratio * tilt),
        lambda i: weights_proportional(i, t) * (z(i, t) / pi(0, t)),
    )
    return qed(rescaled, tilt_cancels(t) * ratio)


@lemma(rounds(lambda t: Phi(t) - Phi(t - 1) <= weighted_tilt(t)))
def potential_increment(t: Term) -> Fact:
    return termwise(goal(), lambda i: [next_weight(i, t), exp_of_surrogate(i, t) * W(i, t - 1)])


@lemma(POTENTIAL.formula)
def potential_falls(t: Term) -> Fact:
    return qed(potential_increment(t), weighted_tilt_cancels(t))


@POTENTIAL.proof
def potential(t: Term) -> Fact:
    return potential_falls(t)


@lemma(equal(Phi(0), Fraction(1, 3)))
def initial_potential() -> Fact:
    shares = over_experts(first_share)
    return qed(
        termwise(equal(Phi(0), shares), lambda i: [first_weight(i), prior(i)]), shares_add_up()
    )


@lemma(experts(lambda i: W(i, T) <= Fraction(1, 3)))
def weight_below_potential(i: Term) -> Fact:
    fallen = by_induction(
        every(0, T, lambda t: Phi(t) <= Fraction(1, 3)),
        initial_potential,
        lambda t, before: [potential_falls(t + 1), before],
    )
    return qed(summand_below_sum(lambda n: W(n, T), 0, k, i), fallen(T))


@lemma(experts(lambda i: 3 * (k + 1) ** 2 * pi(i, 1) >= 1))
def prior_not_small(i: Term) -> Fact:
    return qed(prior(i), share_not_small(i))


@lemma(experts(lambda i: -cumulative_loss(i, T) <= 2 * ln(k + 1)))
def master_tracks_experts(i: Term) -> Fact:
    ahead, count = -cumulative_loss(i, T), (k + 1) ** 2
    capped = [weight_below_potential(i) * count, prior_not_small(i) * exp(ahead)]
    return qed(
        ln_monotone(exp(ahead), count, capped),
        ln_of_exp(ahead, exp(ahead)),
        ln_splits(k + 1, k + 1, count),
    )


@lemma(expert_rounds(lambda i, t: equal(s(i, t, x(t)), 0)))
def master_pays_nothing(i: Term, t: Term) -> Fact:
    return qed(termwise(equal(linearised(t, x(t)), 0)), termwise(equal(distance2(x(t), x(t)), 0)))


@lemma(experts(lambda i: equal(meta_regret(i), -cumulative_loss(i, T))))
def meta_regret_is_lead(i: Term) -> Fact:
    nothing = equal(over_rounds(lambda t: s(i, t, x(t))), 0)
    return qed(termwise(nothing, lambda t: master_pays_nothing(i, t)))


@lemma(2 * ln(k + 1) <= M())
def grid_log_below_M() -> Fact:
    size = log2(T) / 2 + 3
    root = compare_by_squares(1, sqrt(3), [], sqrt_squared(3))
    return qed(ln_monotone(k + 1, sqrt(3) * size, [grid_size_bounds().right, root * size]))


@lemma(LEMMA_3.formula)
def meta_regret_bound(i: Term) -> Fact:
    return qed(meta_regret_is_lead(i), master_tracks_experts(i), grid_log_below_M())


@LEMMA_3.proof
def lemma_3(i: Term) -> Fact:
    return meta_regret_bound(i)


@LEMMA_3_REPAIRED.proof
def lemma_3_repaired(i: Term) -> Fact:
    return meta_regret_bound(i)
