"""Appendix A: the potential, and the proof of Lemma 3. Its round T + 1 is t here."""

from fractions import Fraction

from regretcheck.proofs.analysis import ln_monotone, ln_of_exp, ln_of_one, ln_splits, sqrt_squared
from regretcheck.proofs.kernel.terms import Term, equal
from regretcheck.proofs.notation import (
    coordinates,
    dot,
    exp,
    experts,
    k,
    ln,
    log2,
    over_experts,
    sqrt,
)
from regretcheck.proofs.paper.algorithm import PAPER, c, eta, expert, loss, pi, play, prior
from regretcheck.proofs.paper.grid import grid_size_bounds
from regretcheck.proofs.paper.master_regret import (
    exp_of_surrogate,
    initial_potential,
    meta_regret_is_lead,
    next_weight,
    weight_below_potential,
    weighted_tilt,
    weighted_tilt_cancels,
    weights_proportional,
)
from regretcheck.proofs.paper.quantities import M, Phi, W, cumulative_loss, meta_regret
from regretcheck.proofs.paper.statements import LEMMA_3, POTENTIAL
from regretcheck.proofs.paper.steps.argument import Argument
from regretcheck.proofs.setting import T, g, rounds, x
from regretcheck.proofs.tactics import Fact, congruent, goal, have, qed, termwise

fall, bound = Argument(POTENTIAL), Argument(LEMMA_3)


def change(t: Term) -> Term:
    return over_experts(lambda i: W(i, t - 1) * (exp(-loss(i, t)) - 1))


def a(t: Term) -> Term:
    return over_experts(lambda i: W(i, t - 1) * eta(i))


def b(t: Term, j: Term) -> Term:
    return over_experts(lambda i: W(i, t - 1) * eta(i) * expert(i, t, j))


@fall.step(
    "potential.1",
    "The change in the potential",
    rounds(lambda t: equal(Phi(t) - Phi(t - 1), change(t))),
    misprint="The −1 is printed inside the exponent. It is read as exp(−s) − 1.",
).proof
def _(t: Term) -> Fact:
    return termwise(goal(), lambda i: next_weight(i, t))


@fall.step(
    "potential.2",
    "exp(−s) − 1 is at most η⟨x − x^η, g⟩",
    rounds(lambda t: change(t) <= weighted_tilt(t)),
    reading="The paper gives no reason. It needs exp(z − z²) ≤ 1 + z for |z| ≤ 1/5.",
    misprint="Here and in the next line g_t is read as the gradient of round T + 1.",
).proof
def _(t: Term) -> Fact:
    return termwise(goal(), lambda i: exp_of_surrogate(i, t) * W(i, t - 1))


def _is_ratio(t: Term, j: Term) -> Term:
    return equal(x(t, j), b(t, j) / a(t))


@PAPER.lemma(rounds(lambda t: coordinates(lambda j: _is_ratio(t, j))))
def play_from_potential(t: Term, j: Term) -> Fact:
    ratio = W(0, t - 1) / pi(0, t)
    mass = termwise(
        equal(a(t), ratio * over_experts(lambda i: pi(i, t) * eta(i))),
        lambda i: weights_proportional(i, t) * (eta(i) / pi(0, t)),
    )
    moment = termwise(
        equal(b(t, j), ratio * over_experts(lambda i: pi(i, t) * eta(i) * expert(i, t, j))),
        lambda i: weights_proportional(i, t) * (eta(i) * expert(i, t, j) / pi(0, t)),
    )
    return qed(play(t, j), mass, moment)


@fall.step(
    "potential.3",
    "The sum is ⟨a·x − b, g⟩",
    rounds(lambda t: equal(weighted_tilt(t), dot(lambda j: a(t) * x(t, j) - b(t, j), g(t)))),
).proof
def _(t: Term) -> Fact:
    vanishes = termwise(equal(goal().args[1], 0), lambda j: play_from_potential(t, j))
    return qed(weighted_tilt_cancels(t), vanishes)


@fall.step(
    "potential.4",
    "The play is b/a",
    rounds(lambda t: coordinates(lambda j: _is_ratio(t, j))),
    misprint="The numerator sums losses to T + 1 and has x_T^η. They are read as T and x_{T+1}^η.",
).proof
def _(t: Term, j: Term) -> Fact:
    return play_from_potential(t, j)


@bound.step(
    "eq-5.2.1",
    "The meta regret is the expert's lead",
    experts(lambda i: equal(meta_regret(i), -cumulative_loss(i, T))),
    reading="A definition, in which the master's own surrogate loss is 0.",
).proof
def _(i: Term) -> Fact:
    return meta_regret_is_lead(i)


unit = bound.challenge(
    "lemma-3.1", "The prior is taken to sum to 1", equal(Phi(0), 1), "two-rounds"
)


@bound.correction(unit, "It sums to 1/3, which only helps", equal(Phi(0), Fraction(1, 3))).proof
def _() -> Fact:
    return initial_potential()


@bound.step(
    "lemma-3.2", "Each term of Φ has a logarithm of at most 0", experts(lambda i: ln(W(i, T)) <= 0)
).proof
def small_term(i: Term) -> Fact:
    return qed(ln_monotone(W(i, T), 1, weight_below_potential(i)), ln_of_one())


@bound.step(
    "lemma-3.3",
    "The logarithm is split",
    experts(lambda i: ln(1 / pi(i, 1)) + cumulative_loss(i, T) >= 0),
).proof
def _(i: Term) -> Fact:
    lead = -cumulative_loss(i, T)
    return qed(
        small_term(i),
        ln_splits(pi(i, 1), exp(lead), W(i, T)),
        ln_of_exp(lead, exp(lead)),
        ln_splits(pi(i, 1), 1 / pi(i, 1), 1, []),
        ln_of_one(),
    )


def reciprocal_prior(i: Term) -> Term:
    return 3 * (i + 1) * (i + 2) / c


LAST = 3 * (1 + k) * (2 + k)
ROOT = sqrt(3) * (log2(T) / 2 + 3)


@bound.step(
    "lemma-3.4",
    "The prior is filled in",
    experts(lambda i: equal(ln(1 / pi(i, 1)), ln(reciprocal_prior(i)))),
).proof
def _(i: Term) -> Fact:
    return congruent(ln, 1 / pi(i, 1), reciprocal_prior(i), prior(i))


@bound.step(
    "lemma-3.5", "i ≤ k and c ≥ 1", experts(lambda i: ln(reciprocal_prior(i)) <= ln(LAST))
).proof
def _(i: Term) -> Fact:
    hints = [have(i <= k) * (k + i + 3) / c, LAST / (1 + k) / c]
    return ln_monotone(reciprocal_prior(i), LAST, hints)


@bound.step("lemma-3.6", "k is at most ½log₂T + 1", ln(LAST) <= ln(ROOT**2)).proof
def _() -> Fact:
    size, below = log2(T) / 2 + 3, grid_size_bounds().right
    hints = [below * (size + k + 2), 2 + k, sqrt_squared(3) * size**2]
    return ln_monotone(LAST, ROOT**2, hints)


@bound.step("lemma-3.7", "The square comes out", equal(ln(ROOT**2), M())).proof
def _() -> Fact:
    return qed(ln_splits(ROOT, ROOT, ROOT**2))


STEPS = (*fall.steps, *bound.steps)
