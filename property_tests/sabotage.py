"""False statements and wrong learners, to show that the properties can fail."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from regretcheck.core.compiler.state import RADIUS, State
from regretcheck.core.learners.family import Experts
from regretcheck.core.learners.loading import LEARNERS, BuiltIn
from regretcheck.proofs.kernel.terms import COMPARISONS, Term, abstract, coerce, fresh
from regretcheck.proofs.notation import maximum


def tightened(formula: Term, share: Fraction) -> Term:
    """Each bound that the formula concludes, cut to this share of itself. Premises stay."""
    if formula.op in COMPARISONS:
        left, right = _two_sided(*map(coerce, formula.args))
        return Term(formula.op, left, right - (1 - share) * maximum(right, -right))
    if formula.op in ("forall", "exists"):
        name = fresh(formula.args[0].label)
        body = formula.args[0](name)
        if formula.op == "exists":  # its range comes first
            return Term("exists", abstract(name, body.args[0] & tightened(body.args[1], share)))
        return Term("forall", abstract(name, tightened(body, share)))
    if formula.op == "implies":
        return Term("implies", formula.args[0], tightened(formula.args[1], share))
    if formula.op in ("and", "or"):
        return Term(formula.op, *(tightened(part, share) for part in formula.args))
    return formula


def _two_sided(left: Term, right: Term) -> tuple[Term, Term]:
    """a − b ≤ 0 as a ≤ b, since no share of 0 is tighter."""
    return (
        (left.args[0], left.args[1]) if right is coerce(0) and left.op == "sub" else (left, right)
    )


def starting_with(learner: str, **changes: Callable[[Any], Any]) -> BuiltIn:
    """The learner with other constants: each change maps a field of `Experts` to its new value."""
    original = LEARNERS[learner]

    def setup(*arguments: Any) -> Experts:
        experts = original.setup(*arguments)
        return experts._replace(
            **{field: change(getattr(experts, field)) for field, change in changes.items()}
        )

    return replace(original, setup=setup)


Round = Callable[[Callable[[State], None], State], None]


def updating_with(learner: str, wrong_round: Round) -> BuiltIn:
    """The learner with another update rule. It runs in mpmath and Arb, but does not compile."""
    original = LEARNERS[learner]
    return replace(original, update=lambda state: wrong_round(original.update, state))


def forgetting_squares(update: Callable[[State], None], state: State) -> None:
    state.squares[...] /= 2
    update(state)


def forgetting_losses(update: Callable[[State], None], state: State) -> None:
    state.losses[...] /= 2
    update(state)


def halving_gradients(update: Callable[[State], None], state: State) -> None:
    state.gradient[...] /= 2
    update(state)
    state.gradient[...] *= 2


def never_projecting(update: Callable[[State], None], state: State) -> None:
    far = state.eta[0] * 0 + 10**60
    state.lower[...], state.upper[...] = -far, far
    state.scalars[RADIUS] *= far
    update(state)


def never_moving(update: Callable[[State], None], state: State) -> None:
    play = np.copy(state.play)
    update(state)
    state.play[...] = play


def not_tilting(update: Callable[[State], None], state: State) -> None:
    state.tilt[...] /= state.eta
    update(state)
    state.tilt[...] *= state.eta
