"""The terms of section 5.4, and the facts about η̂ = √(A/V) that its steps share."""

from regretcheck.proofs.analysis import (
    antisymmetry,
    compare_by_squares,
    ln_lower_bound,
    ln_monotone,
    ln_nonnegative,
    sqrt_squared,
)
from regretcheck.proofs.kernel.terms import Term, equal, implies
from regretcheck.proofs.notation import Glyph, abbreviation, d, experts, k, log2, reals, some, sqrt
from regretcheck.proofs.paper.algorithm import PAPER, A, alpha, eta, v
from regretcheck.proofs.paper.grid import (
    grid_halves,
    grid_reaches_root,
    largest_eta,
    smallest_eta,
    spread_bound,
)
from regretcheck.proofs.paper.master_regret import grid_log_below_M, master_tracks_experts
from regretcheck.proofs.paper.quantities import A_T, log_sum, spread
from regretcheck.proofs.paper.statements import LEMMA_5
from regretcheck.proofs.paper.total_regret import regret_decomposition
from regretcheck.proofs.setting import D, G, T, best, delta, lam, regret
from regretcheck.proofs.tactics import (
    Fact,
    Hint,
    by_cases,
    by_induction,
    exhibit,
    goal,
    have,
    qed,
    termwise,
)

lemma = PAPER.lemma
R = regret(best)
CURVATURE = lam / 2 * spread(best)  # μ is read as λ
ETA_MAX = 1 / (5 * G * D)


@abbreviation(Glyph("V", "{V_T^S}"))
def V() -> Term:
    return G**2 * spread(best)


def eta_hat(i: Term | int) -> Term:
    return sqrt(A_T(i) / V())


def untuned(i: Term) -> Term:
    """(5.4.3)."""
    return A_T(i) / eta(i) + eta(i) * V() - CURVATURE >= R


@lemma(implies(LEMMA_5.formula, experts(untuned)))
def untuned_bound(lemma_5: Fact, i: Term) -> Fact:
    master = [master_tracks_experts(i) / eta(i), grid_log_below_M() / eta(i)]
    return qed(regret_decomposition(i, best), master, lemma_5(i) / eta(i))


@lemma(experts(lambda i: A_T(i) >= 1))
def A_T_large(i: Term) -> Fact:
    logs = termwise(
        log_sum(i) >= 0, lambda j: ln_nonnegative(A(i, T, j) / delta, [v(i, T, j) / delta])
    )
    root = compare_by_squares(1, sqrt(3), [], sqrt_squared(3))
    size = log2(T) / 2 + 3
    meta = ln_monotone(2, sqrt(3) * size, [root * size, log2(T)]), ln_lower_bound(2)
    return qed(meta, logs * alpha(i), D**2 * d * delta / alpha(i))


@lemma(experts(lambda i: A_T(i) > 0), evident=True)
def A_T_positive(i: Term) -> Fact:
    return qed(A_T_large(i))


def _balanced(i: Term) -> Term:
    return equal(eta_hat(i) ** 2 * V(), A_T(i)) & equal(eta_hat(i) * V(), sqrt(V() * A_T(i)))


@lemma(implies(V() > 0, experts(_balanced)))
def eta_hat_balances(_: Fact, i: Term) -> Fact:
    square, product = goal().args
    balanced = have(square, sqrt_squared(A_T(i) / V()) * V())
    same = [balanced * V(), sqrt_squared(V() * A_T(i))]
    left, right = product.args
    order = compare_by_squares(left, right, [], same), compare_by_squares(right, left, [], same)
    return qed(antisymmetry(left, right, *order))


@lemma(implies(V() > 0, experts(lambda i: 1 / (5 * G * D * sqrt(T)) <= eta_hat(i))))
def eta_hat_not_small(_: Fact, i: Term) -> Fact:
    least = 1 / (5 * G * D * sqrt(T))
    scale = least**2 / V()
    hints = [sqrt_squared(A_T(i) / V()), A_T_large(i) / V(), spread_bound(best) * (G**2 * scale)]
    return compare_by_squares(
        least, eta_hat(i), [], [*hints, sqrt_squared(T) * (G**2 * D**2 * scale), 1 / V()]
    )


def brackets(n: Term, a: Term) -> Term:
    return (a / 2 <= eta(n)) & (eta(n) <= a)


def _bracketed(a: Term) -> Term:
    return some(0, k, lambda n: brackets(n, a))


@lemma(reals(lambda a: implies(1 / (5 * G * D * sqrt(T)) <= a, a <= ETA_MAX, _bracketed(a))))
def grid_brackets(a: Term, above: Fact, below: Fact) -> Fact:
    claim = goal()

    def at(n: Term | int, *hints: Hint | Term) -> Fact:
        have(a / 2 <= eta(n), hints)
        return exhibit(claim, n)

    def next_point(n: Term, earlier: Fact, _: Fact) -> Fact:
        return by_cases(
            claim, eta(n) <= a, earlier.__call__, lambda over: at(n + 1, over, grid_halves(n))
        )

    on_grid = by_induction(
        experts(lambda n: implies(eta(n) <= a, claim)),
        lambda _: at(0, below, largest_eta(), eta(0)),
        next_point,
    )
    root = grid_reaches_root().left * (eta(k) / sqrt(T))
    return on_grid(k, [above, root, smallest_eta()])
