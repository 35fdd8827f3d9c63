"""Naming a mistake: the plays are held against references that make it on purpose."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from regretcheck.core.games.game import Problem
from regretcheck.core.learners.faults import Misbehaved
from regretcheck.proofs.algorithms.algorithm import Algorithm
from regretcheck.proofs.catalogue import LEARNERS
from regretcheck.proofs.errors import InputError
from regretcheck.property_tests.conformance import literal
from regretcheck.property_tests.conformance.checks import Played, Standard
from regretcheck.property_tests.conformance.epsilon import USUAL_EPSILONS
from regretcheck.property_tests.conformance.games import Losses
from regretcheck.property_tests.conformance.literal import grid_size
from regretcheck.property_tests.conformance.reference import Compiled, Player, Reference
from regretcheck.property_tests.conformance.tolerance import PRECISIONS, Departure, Precision

_LATEST = 1000  # a misreading shows long before this round
_AFTER = 100  # the rounds after a departure that a misreading must explain too


def _with_k(problem: Problem, k: float) -> Problem:
    return replace(problem, horizon=4 ** max(int(k), 0))


_MISREAD_GRIDS: dict[str, Callable[[Problem], Problem]] = {
    "k experts in place of k + 1": lambda p: _with_k(p, grid_size(p.horizon) - 2),
    "k + 2 experts in place of k + 1": lambda p: _with_k(p, grid_size(p.horizon)),
    "a natural log in k": lambda p: _with_k(p, math.ceil(math.log(p.horizon) / 2)),
    "k rounded down": lambda p: _with_k(p, math.log2(p.horizon) / 2),
    "k one too large at powers of 4": lambda p: _with_k(p, math.log2(p.horizon) / 2 + 1),
    "the ½ dropped from k": lambda p: _with_k(p, math.ceil(math.log2(p.horizon))),
}
_MISREAD_CONSTANTS: dict[str, Callable[[Problem], Problem]] = {
    "a radius in place of the diameter D": lambda p: replace(p, D=p.D / 2),
    "2D in place of D, as if D were a radius": lambda p: replace(p, D=2 * p.D),
    "the domain's own diameter in place of D": lambda p: replace(
        p, D=math.sqrt(p.domain.squared_diameter)
    ),
    "δ = 1/D², whatever the problem says": lambda p: replace(p, delta=p.D**-2),
    "δ = 1, whatever the problem says": lambda p: replace(p, delta=1),
    "δ counted twice": lambda p: replace(p, delta=2 * p.delta),
    "λ/2 in place of λ": lambda p: replace(p, lam=p.lam / 2),
    "2λ in place of λ": lambda p: replace(p, lam=2 * p.lam),
}


@dataclass(frozen=True)
class _Misinformed:
    """A reference that is told another problem, or other gradients, than the true ones."""

    reference: Reference
    problem: Callable[[Problem], Problem] = lambda problem: problem
    losses: Callable[[Losses], Losses] = lambda losses: losses

    def __call__(self, problem: Problem, losses: Losses) -> Player:
        return self.reference(self.problem(problem), self.losses(losses))


def diagnose(failing: Played, others: Sequence[Played]) -> list[str]:
    """The known mistakes that explain a departure from the reference, and the other games too."""
    standard, departure = failing.standard, failing.compare(failing.yardstick).departure
    if departure is None or departure.round > _LATEST:
        return []
    failing = failing.first(departure.round + _AFTER)

    def explains(reference: Reference, precision: Precision = standard.precision) -> bool:
        try:
            yardstick = failing.against(reference, precision)
            there = yardstick.expected[departure.round - 1, 0, departure.coordinate - 1]
            if precision == standard.precision and _is_farther(there, departure):
                return False
            first = failing.compare(yardstick)
            if first.departure or first.compared < departure.round:
                return False
            return not any(p.compare(p.against(reference, precision)).departure for p in others)
        except (InputError, Misbehaved, ZeroDivisionError):  # that learner cannot play these games
            return False

    for candidates in _misreadings(standard), _other_learners(standard.learner):
        if found := [f"matches {name}" for name, reference in candidates if explains(reference)]:
            return found
    # A lack of digits shows in most games, and a fault that happens to be small in few.
    departing = sum(bool(p.compare(p.yardstick).departure) for p in others)
    if 2 * departing >= len(others) and explains(standard.reference, PRECISIONS["float32"]):
        return [
            "matches the reference to float32 precision only. If it computes or prints so few "
            "digits, pass --precision float32; if not, look for a small constant such as an ε"
        ]
    return []


def _is_farther(value: float, departure: Departure) -> bool:
    """A quick way to rule a misreading out, without running its twins."""
    return not abs(value - departure.actual) < abs(departure.expected - departure.actual)


def _misreadings(standard: Standard) -> Iterator[tuple[str, Reference]]:
    learner, true = standard.learner, standard.reference
    if learner.name in literal.LEARNERS:
        form = true if isinstance(true, literal.Literal) else literal.Literal(learner.name)
        for slip in literal.Slip:
            yield f"the reference with {slip.value}", replace(form, slip=slip)
    for name, misread in ((_MISREAD_GRIDS if learner.master else {}) | _MISREAD_CONSTANTS).items():
        yield f"the reference with {name}", _Misinformed(true, misread)
    for epsilon in USUAL_EPSILONS if learner.name in literal.MASTERS else ():
        yield f"the reference with ε = {epsilon:g} added to A", _Misinformed(true, _plus(epsilon))
    yield "the reference with the gradient's sign flipped", _Misinformed(true, losses=_negated)
    yield "the reference with the coordinates reversed", _Misinformed(true, losses=_reversed)


def _other_learners(learner: Algorithm) -> Iterator[tuple[str, Reference]]:
    """A learner takes seconds to compile, so of the others only close relatives are run."""
    for name, other in LEARNERS.items():
        if name != learner.name and name in literal.LEARNERS:
            yield f"the learner `{name}`", literal.Literal(name)
        elif name != learner.name and _is_akin(other, learner):
            yield f"the learner `{name}`", Compiled(other)


def _is_akin(a: Algorithm, b: Algorithm) -> bool:
    shared = a.parameter_names.keys() & b.parameter_names.keys()
    return a.original is b.original or (len(shared) > 1 and a.master == b.master)


def _plus(epsilon: float) -> Callable[[Problem], Problem]:
    return lambda problem: replace(problem, delta=problem.delta + epsilon)


def _negated(losses: Losses) -> Losses:
    return Losses(-losses.curvature, -losses.linear)


def _reversed(losses: Losses) -> Losses:
    return Losses(losses.curvature, np.ascontiguousarray(losses.linear[:, ::-1]))
