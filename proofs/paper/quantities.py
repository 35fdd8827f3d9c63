"""The quantities that the paper's statements and their repairs speak of."""

from regretcheck.proofs.kernel.terms import INT, REAL, Term, total
from regretcheck.proofs.notation import (
    Glyph,
    abbreviation,
    d,
    dot,
    exp,
    k,
    ln,
    log2,
    maximum,
    minus,
    norm2,
    over_experts,
    sqrt,
)
from regretcheck.proofs.paper.algorithm import A, alpha, eta, expert, grad_s, loss, pi, s, v
from regretcheck.proofs.setting import D, G, T, delta, distance2, lam, over_rounds, x


def mu(i: Term) -> Term:
    """Lemma 2's μ, which is the surrogate's exact modulus."""
    return 2 * eta(i) ** 2 * G**2


def progress(i: Term, t: Term, u: Term) -> Term:
    """⟨∇s, x − u⟩ for expert i."""
    return dot(grad_s(i, t), minus(expert(i, t), u))


def remoteness(i: Term, point: Term | int, metric: Term | int, u: Term) -> Term:
    """‖x − u‖² for expert i's point of one round, in its A of another."""
    return norm2(minus(expert(i, point), u), lambda j: A(i, metric, j))


def step_cost(i: Term, t: Term) -> Term:
    """⟨∇s, A⁻¹∇s⟩."""
    return dot(grad_s(i, t), lambda j: grad_s(i, t, j) / A(i, t, j))


def log_sum(i: Term) -> Term:
    """The sum of logarithms of Lemma 1, where the paper writes ‖∇s_{1:T,j}‖² for v_{T,j}."""
    return total(1, d, lambda j: ln(A(i, T, j) / delta))


def cumulative_loss(i: Term, t: Term | int) -> Term:
    return total(1, t, lambda tau: loss(i, tau))


def meta_regret(i: Term) -> Term:
    return over_rounds(lambda t: s(i, t, x(t))) - cumulative_loss(i, T)


def expert_regret(i: Term, u: Term) -> Term:
    return over_rounds(lambda t: loss(i, t) - s(i, t, u))


def spread(u: Term) -> Term:
    return over_rounds(lambda t: distance2(x(t), u))


@abbreviation(Glyph("W", "W", raised=True), INT, INT)
def W(i: Term, t: Term) -> Term:
    return pi(i, 1) * exp(-cumulative_loss(i, t))


@abbreviation(Glyph("Φ", r"\Phi"), INT)
def Phi(t: Term) -> Term:
    return over_experts(lambda i: W(i, t))


@abbreviation(Glyph("M", "M"))
def M() -> Term:
    return 2 * ln(sqrt(3) * (log2(T) / 2 + 3))


@abbreviation(Glyph("E", "E_T", raised=True), INT)
def E(i: Term) -> Term:
    return D**2 * d * delta / (2 * alpha(i)) + alpha(i) / 2 * log_sum(i)


def A_T(i: Term | int) -> Term:
    """The A_T of (5.4.2), which depends on the grid point."""
    return M() + E(i)


def final_bound(i: Term) -> Term:
    """The last line of section 5.4, with μ = λ and the logarithms of Lemmas 3 and 5."""
    return (G**2 / lam + 10 * G * D) * A_T(i)


@abbreviation(Glyph("log", r"\operatorname{log}"), INT, REAL)
def log(p: Term, a: Term) -> Term:
    return (1 - p) * ln(a) + p * log2(a)


@abbreviation(Glyph("F", "F", raised=True), INT, INT, INT, INT, REAL)
def F(i: Term, p: Term, q: Term, r: Term, a: Term) -> Term:
    """`final_bound` with μ = a, and with each of its three logarithms to base e (0) or 2 (1)."""
    meta = 2 * log(p, sqrt(3) * (log(q, T) / 2 + 3))
    logs = total(1, d, lambda j: log(r, (v(i, T, j) + delta) / delta))
    return (G**2 / a + 10 * G * D) * (
        meta + D**2 * d * delta / (2 * alpha(i)) + alpha(i) / 2 * logs
    )


@abbreviation(Glyph("B", "B"))
def B() -> Term:
    return 2 * ln(k + 1) + delta * D**2 / 2 + d / 2 * ln(1 + 49 * T / (625 * d * delta * D**2))


@abbreviation(Glyph("K", "K"))
def K() -> Term:
    return maximum(5 * G * D, maximum(2 * G**2 / lam, 2))
