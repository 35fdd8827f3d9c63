"""Section 5.4 from (5.4.4) on, where η is tuned."""

from collections.abc import Callable

from regretcheck.proofs.analysis import compare_by_squares, root_below_mean, sqrt_squared
from regretcheck.proofs.kernel.terms import Term, equal, implies
from regretcheck.proofs.notation import Predicate, d, experts, k, reals, some, sqrt
from regretcheck.proofs.paper.algorithm import alpha, eta
from regretcheck.proofs.paper.grid import largest_eta
from regretcheck.proofs.paper.quantities import A_T, M, final_bound, log_sum
from regretcheck.proofs.paper.statements import LEMMA_5
from regretcheck.proofs.paper.steps.section_5_4 import other_reading, proof
from regretcheck.proofs.paper.steps.tuning import (
    CURVATURE,
    ETA_MAX,
    R,
    V,
    brackets,
    eta_hat,
    eta_hat_balances,
    eta_hat_not_small,
    grid_brackets,
    untuned_bound,
)
from regretcheck.proofs.setting import D, G, T, delta, lam
from regretcheck.proofs.tactics import Fact, Hint, by_cases, goal, have, obtain, qed, square

WHICH_A = "A_T depends on η, and the paper does not say which it means."
EACH_A = f"{WHICH_A} Read here: any grid point's, even one that the argument need not select."


def tuned(body: Predicate) -> Term:
    """The body at every grid point, given V > 0, without which η̂ has no value."""
    return implies(V() > 0, experts(body))


def with_largest_A(body: Predicate) -> Term:
    def largest(i: Term) -> Term:
        return experts(lambda n: A_T(n) <= A_T(i))

    return implies(LEMMA_5.formula, tuned(lambda i: implies(largest(i), body(i))))


def root(i: Term | int) -> Term:
    return sqrt(V() * A_T(i))


def small_case(i: Term) -> Term:
    return implies(eta_hat(i) <= ETA_MAX, 3 * root(i) - CURVATURE >= R)


def both_cases(i: Term) -> Term:
    return 3 * root(i) + 10 * G * D * A_T(i) - CURVATURE >= R


def _minimises(i: Term, n: Term) -> Term:
    return A_T(i) / eta_hat(i) + eta_hat(i) * V() <= A_T(i) / eta(n) + eta(n) * V()


@proof.step(
    "theorem.5",
    "For a fixed A_T, η̂ = √(A_T/V) is the best η",
    tuned(lambda i: experts(lambda n: _minimises(i, n))),
    misprint="The text minimises A_T + ηV. It is read as A_T/η + ηV.",
).proof
def _(_: Fact, i: Term, n: Term) -> Fact:
    balance = eta_hat_balances(i).left * (1 / eta(n) - 1 / eta_hat(i))
    return qed(square(eta(n) - eta_hat(i)) * (V() / eta(n)), balance)


large = proof.challenge(
    "eq-5.4.4",
    "η̂ is said to be at least 1/(5GD)",
    implies(V() > 0, some(0, k, lambda i: eta_hat(i) >= ETA_MAX)),
    "stalling",
    reading=f"{WHICH_A} The claim is that some grid point's will do, with the logarithms of "
    "Lemmas 3 and 5.",
)
proof.premises.pop()  # The next case assumes the opposite. Later ones assume it at every η.
LARGE = tuned(lambda i: eta_hat(i) >= ETA_MAX)


@proof.correction(
    large, "η̂ is at least 1/(5GD√T)", tuned(lambda i: 1 / (5 * G * D * sqrt(T)) <= eta_hat(i))
).proof
def _(_: Fact, i: Term) -> Fact:
    return eta_hat_not_small(i)


@proof.step(
    "theorem.6",
    "If η̂ ≤ 1/(5GD), a grid point lies in [η̂/2, η̂]",
    tuned(lambda i: implies(eta_hat(i) <= ETA_MAX, some(0, k, lambda n: brackets(n, eta_hat(i))))),
).proof
def _(_: Fact, i: Term, small: Fact) -> Fact:
    return grid_brackets(eta_hat(i), eta_hat_not_small(i), small)


def _near_optimum(i: Term, n: Term) -> Term:
    doubled = eta_hat(i) * V() + 2 * A_T(i) / eta_hat(i)
    chain = (eta(n) * V() + A_T(i) / eta(n) <= doubled) & equal(doubled, 3 * root(i))
    return implies(brackets(n, eta_hat(i)), chain)


@proof.step(
    "theorem.7",
    "With A_T fixed, that grid point costs at most 3√(V·A_T)",
    tuned(lambda i: experts(lambda n: _near_optimum(i, n))),
).proof
def near_optimum(_: Fact, i: Term, n: Term, near: Fact) -> Fact:
    bounded, simplified = goal().args
    balance = eta_hat_balances(i)
    have(bounded, near.right * V(), near.left * (A_T(i) / (eta(n) * eta_hat(i))))
    have(simplified, balance.left * (1 / eta_hat(i)), balance.right)
    return qed()


small = proof.challenge(
    "eq-5.4.5",
    "The case η̂ ≤ 1/(5GD), which treats A_T as free of η",
    tuned(small_case),
    "unit-scale",
    reading=f"{EACH_A} The case η̂ ≤ 1/(5GD) takes the place of the inequality in (5.4.4).",
)
proof.premises.append(LARGE)


@proof.other_reading(
    small, "Given Lemma 5, it holds with the largest A_T", with_largest_A(small_case)
).proof
def small_with_largest_A(lemma_5: Fact, _: Fact, i: Term, largest: Fact, below: Fact) -> Fact:
    def at_grid_point(n: Term, near: Fact) -> list[Hint]:
        cost = near_optimum(i, n, near)
        return [untuned_bound(lemma_5, n), largest(n) / eta(n), cost.left, cost.right]

    return obtain(goal(), grid_brackets(eta_hat(i), eta_hat_not_small(i), below), at_grid_point)


def spread_small(i: Term | int) -> Term:
    return V() <= 25 * G**2 * D**2 * A_T(i)


@proof.step(
    "eq-5.4.6",
    "If η̂ ≥ 1/(5GD), then V ≤ 25G²D²·A_T",
    tuned(lambda i: implies(eta_hat(i) >= ETA_MAX, spread_small(i))),
).proof
def spread_is_small(_: Fact, i: Term, above: Fact) -> Fact:
    scale = G**2 * D**2
    return qed(above * ((eta_hat(i) + ETA_MAX) * V() * scale), eta_hat_balances(i).left * scale)


def large_case(bound: Term) -> Term:
    return implies(V() > 0, eta_hat(0) >= ETA_MAX, bound - CURVATURE >= R)


reversed_means = proof.challenge(
    "eq-5.4.7",
    "A_T/η + ηV is bounded by 2√(A_T·V), which reverses AM-GM",
    large_case(2 * root(0)),
    "reversed-means",
    reading="This is the display's first line. It sets η = 1/(5GD), so its A_T is that of η_0.",
)


@proof.correction(
    reversed_means,
    "Given Lemma 5, the display's conclusion holds",
    implies(LEMMA_5.formula, large_case(10 * G * D * A_T(0))),
).proof
def _(lemma_5: Fact, _: Fact, above: Fact) -> Fact:
    return qed(untuned_bound(lemma_5, 0), spread_is_small(0, above) / (G * D), largest_eta())


@proof.step(
    "theorem.8",
    "Given (5.4.6), 2√(A_T·V) ≤ 10GD·A_T",
    experts(lambda i: implies(spread_small(i), 2 * root(i) <= 10 * G * D * A_T(i))),
).proof
def _(i: Term, little: Fact) -> Fact:
    squares = [sqrt_squared(V() * A_T(i)), little * A_T(i)]
    return compare_by_squares(*goal().args, [], squares)


joined = proof.challenge(
    "eq-5.4.8",
    "The two cases are joined as if they had one A_T",
    experts(both_cases),
    "joined-cases",
    reading=EACH_A,
    misprint="It combines (5.4.5) and (5.4.6), which is read as (5.4.7).",
)


@proof.other_reading(
    joined, "Given Lemma 5, it holds with the largest A_T", with_largest_A(both_cases)
).proof
def _(lemma_5: Fact, _: Fact, i: Term, largest: Fact) -> Fact:
    def first(below: Fact) -> list[Fact | Term]:
        return [small_with_largest_A(lemma_5, i, largest, below), G * D * A_T(i)]

    def second(above: Fact) -> list[Hint | Term]:
        little = spread_is_small(i, above) / (G * D)
        return [untuned_bound(lemma_5, 0), largest(0) * (G * D), little, largest_eta(), root(i)]

    return by_cases(goal(), eta_hat(i) <= ETA_MAX, first, second)


def _means(a: Term, b: Term, gamma: Term) -> Term:
    tripled = 3 * sqrt(a * b) <= 3 * gamma / 2 * a + 3 / (2 * gamma) * b
    return implies(
        a >= 0, b >= 0, gamma > 0, (sqrt(a * b) <= gamma / 2 * a + b / (2 * gamma)) & tripled
    )


@proof.step(
    "eq-5.4.9",
    "AM-GM with a free weight γ",
    reals(_means),
    misprint="The text allows γ = 0. It is read as γ > 0.",
).proof
def _(a: Term, b: Term, gamma: Term, *_: Fact) -> Fact:
    return qed(root_below_mean(a, b, gamma))


def weighted(i: Term, gamma: Term) -> Term:
    return 3 * gamma / 2 * V() + 3 / (2 * gamma) * A_T(i) + 10 * G * D * A_T(i) - CURVATURE


def collected(i: Term, gamma: Term) -> Term:
    return (3 * gamma / 2 - lam / (2 * G**2)) * V() + (3 / (2 * gamma) + 10 * G * D) * A_T(i)


def for_every_weight(body: Callable[[Term, Term], Term]) -> Term:
    return experts(lambda i: reals(lambda gamma: implies(gamma > 0, body(i, gamma))))


@proof.step(
    "theorem.9",
    "Given (5.4.8), AM-GM is applied to it",
    for_every_weight(lambda i, gamma: implies(both_cases(i), weighted(i, gamma) >= R)),
).proof
def _(i: Term, gamma: Term, _: Fact, earlier: Fact) -> Fact:
    return qed(earlier, root_below_mean(V(), A_T(i), gamma))


@proof.step(
    "theorem.10",
    "The terms in V and in A_T are collected",
    for_every_weight(lambda i, gamma: equal(weighted(i, gamma), collected(i, gamma))),
).proof
def _(i: Term, gamma: Term, _: Fact) -> Fact:
    return qed()


GAMMA = lam / (3 * G**2)
constant = proof.challenge(
    "theorem.11",
    "At γ = μ/(3G²), 3/(2γ) is taken to be G²/μ",
    implies(lam > 0, experts(lambda i: collected(i, GAMMA) <= final_bound(i))),
    "ordinary",
    reading="The printed equation is read as the weaker inequality.",
)


def _true_constant(i: Term) -> Term:
    return equal(collected(i, GAMMA), (9 * G**2 / (2 * lam) + 10 * G * D) * A_T(i))


@proof.correction(constant, "It is 9G²/(2μ)", implies(lam > 0, experts(_true_constant))).proof
def _(_: Fact, i: Term) -> Fact:
    return qed()


def _written_out(i: Term) -> Term:
    start, logs = D**2 * d * delta / (2 * alpha(i)), alpha(i) / 2 * log_sum(i)
    return equal(final_bound(i), (G**2 / lam + 10 * G * D) * (M() + start + logs))


@proof.step(
    "theorem.12",
    "A_T is written out",
    implies(lam > 0, experts(_written_out)),
    reading="The logarithms are those of Lemmas 3 and 5.",
).proof
def _(_: Fact, i: Term) -> Fact:
    return qed()


STEPS = (*proof.steps, *other_reading.steps)
