"""Section 5.4 up to (5.4.3): from the regret to a bound at each grid point."""

from regretcheck.proofs.kernel.terms import Term, equal, implies
from regretcheck.proofs.notation import d, experts, ln
from regretcheck.proofs.paper.algorithm import alpha, eta, s
from regretcheck.proofs.paper.grid import gradient_cap
from regretcheck.proofs.paper.master_regret import master_pays_nothing
from regretcheck.proofs.paper.quantities import E, M, expert_regret, log_sum, meta_regret, mu
from regretcheck.proofs.paper.statements import LEMMA_5, THEOREM
from regretcheck.proofs.paper.steps.argument import Argument
from regretcheck.proofs.paper.steps.tuning import CURVATURE, R, V, untuned, untuned_bound
from regretcheck.proofs.paper.total_regret import log_sum_explicit
from regretcheck.proofs.setting import (
    D,
    G,
    T,
    best,
    delta,
    distance2,
    lam,
    linearisation,
    linearised,
    over_rounds,
    x,
)
from regretcheck.proofs.tactics import Fact, goal, qed, termwise

proof = Argument(THEOREM, premises=[LEMMA_5.formula])
SQUARES = "Here and in the next two lines ‖x_t − x*‖ lacks its square."


def tangents(modulus: Term) -> Term:
    return over_rounds(lambda t: linearised(t, best) - modulus / 2 * distance2(x(t), best))


def through_surrogate(i: Term) -> Term:
    def summand(t: Term) -> Term:
        far = distance2(x(t), best)
        return (-s(i, t, best) + eta(i) ** 2 * G**2 * far) / eta(i) - lam / 2 * far

    return over_rounds(summand)


def surrogate_regret(i: Term) -> Term:
    gaps = over_rounds(lambda t: (s(i, t, x(t)) - s(i, t, best)) / eta(i))
    return gaps + eta(i) * V() - CURVATURE


def split(i: Term) -> Term:
    return meta_regret(i) / eta(i) + expert_regret(i, best) / eta(i) + eta(i) * V() - CURVATURE


def _as_printed(i: Term) -> Term:
    start, logs = D**2 * d * delta / (2 * alpha(i)), alpha(i) / 2 * log_sum(i)
    return M() / eta(i) + start / eta(i) + logs + eta(i) * V() - CURVATURE >= R


def _logarithmic(i: Term) -> Term:
    logarithm = ln(1 + gradient_cap(i) * T / (d * delta))
    return E(i) <= D**2 * d * delta / (2 * alpha(i)) + alpha(i) / 2 * d * logarithm


@proof.step(
    "theorem.1",
    "Strong convexity bounds the regret",
    tangents(lam) >= R,
    reading="From here on μ is read as λ. With the μ of Lemma 2 this line is theorem.1-with-mu.",
).proof
def _() -> Fact:
    return termwise(goal(), lambda t: linearisation(t, best))


@proof.step(
    "theorem.2",
    "The surrogate is brought in",
    experts(lambda i: equal(tangents(lam), through_surrogate(i))),
    misprint=SQUARES,
).proof
def _(i: Term) -> Fact:
    return termwise(goal())


@proof.step(
    "theorem.3",
    "The master's surrogate loss is added",
    experts(lambda i: through_surrogate(i) <= surrogate_regret(i)),
).proof
def _(i: Term) -> Fact:
    return termwise(goal(), lambda t: master_pays_nothing(i, t) * (1 / eta(i)))


@proof.step(
    "theorem.4",
    "The regret splits into the master's and the expert's",
    experts(lambda i: equal(surrogate_regret(i), split(i))),
).proof
def _(i: Term) -> Fact:
    return qed()


missing = proof.challenge(
    "eq-5.4.1",
    "Lemmas 3 and 5 are applied, and the log sum loses its 1/η",
    experts(_as_printed),
    "missing-factor",
    misprint="It cites Lemmas 5.2 and 5.3, which are read as Lemmas 3 and 5.",
)


@proof.step(
    "eq-5.4.2",
    "At a fixed η, E is O(d log(T/δ))",
    experts(_logarithmic),
    reading="The O(·) is made explicit. Its constant holds α = 1/(4η²), so E depends on η, and "
    "so does A_T = M + E, which has the same number.",
).proof
def _(i: Term) -> Fact:
    return qed(log_sum_explicit(i, gradient_cap(i) * T / (d * delta)) * alpha(i))


@proof.step(
    "eq-5.4.3",
    "Given Lemma 5, each η has a bound with its own A_T",
    implies(LEMMA_5.formula, experts(untuned)),
    reading="It restores the 1/η that (5.4.1) lost, and follows from Lemmas 3 and 5 directly.",
).proof
def _(lemma_5: Fact, i: Term) -> Fact:
    return untuned_bound(lemma_5, i)


proof.repaired_by(missing, "eq-5.4.3")

other_reading = Argument(THEOREM)
other_reading.challenge(
    "theorem.1-with-mu",
    "Strong convexity, with the μ = 2η²G² of Lemma 2",
    experts(lambda i: tangents(mu(i)) >= R),
    "two-rounds",
)
