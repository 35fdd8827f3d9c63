"""The remark at the end of section 5.4, from which the paper reads off its rate."""

from fractions import Fraction

from regretcheck.proofs.kernel.terms import Term, implies
from regretcheck.proofs.notation import coordinates, experts
from regretcheck.proofs.paper.algorithm import eta, grad_s, v
from regretcheck.proofs.paper.grid import ROUNDS, eta_small
from regretcheck.proofs.paper.invariants import (
    accumulated,
    coordinate_below_norm,
    surrogate_gradient_cap,
)
from regretcheck.proofs.paper.statements import RATE
from regretcheck.proofs.paper.steps.argument import Argument
from regretcheck.proofs.setting import D, G, T, delta, over_rounds
from regretcheck.proofs.sums import count
from regretcheck.proofs.tactics import Fact, have, qed, termwise

remark = Argument(RATE)
ENERGY = experts(lambda i: coordinates(lambda j: v(i, T, j) / delta <= T * G**2 / delta))

remark.step(
    "remark.1",
    "Another paper's claim that its log sum is O(log T)",
    None,
    reading="It is quoted, not claimed, and is about a decaying δ that Algorithm 2 does not have.",
)
energy = remark.challenge("remark.2", "‖∇s‖ is taken to be at most G", ENERGY, "two-rounds")


@remark.correction(
    energy, "It holds for GD ≥ 7/25", implies(Fraction(7, 25) <= G * D, ENERGY)
).proof
def _(large: Fact, i: Term, j: Term) -> Fact:
    slow = have(eta(i) <= Fraction(5, 7), large * eta(i), eta_small(i)) * G**2
    each = termwise(
        over_rounds(lambda t: grad_s(i, t, j) ** 2) <= G**2 * ROUNDS,
        lambda t: [
            coordinate_below_norm(i, t, j),
            surrogate_gradient_cap(i, t),
            slow,
            slow * eta(i),
        ],
    )
    return qed(accumulated(i, j, T), each / delta, count(T))


STEPS = tuple(remark.steps)
