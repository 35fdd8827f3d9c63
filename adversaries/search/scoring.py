"""The margin of a statement on plans, in float64. This screens, and never gives a verdict."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regretcheck.adversaries.replaying import why_outside
from regretcheck.adversaries.search.pins import Pins
from regretcheck.adversaries.search.plans import Plans, decode
from regretcheck.adversaries.search.rounding import exact_game
from regretcheck.adversaries.target import Target
from regretcheck.core.compiler.evaluation import Model, screen
from regretcheck.core.compiler.evaluation.rewriting import prepared
from regretcheck.core.games.domains import Ball, Box
from regretcheck.core.games.game import Problem
from regretcheck.core.learners.family import grid_size
from regretcheck.core.learners.loading import BuiltIn
from regretcheck.core.learners.stepwise import Factory
from regretcheck.core.numbers.arithmetic import Array
from regretcheck.core.runs.batch import Batch, Boxes, play_batch
from regretcheck.core.runs.play import Misbehaved, PrecisionLost, play_arrays
from regretcheck.proofs.catalogue import THEORIES
from regretcheck.proofs.kernel.terms import VECTOR, Term, fresh
from regretcheck.proofs.notation import d, in_C, subterms
from regretcheck.proofs.paper.algorithm import alpha, eta, k, v
from regretcheck.proofs.setting import GAME, D, G, T, best, delta, lam, regret, squares

CLEAR_MARGIN = 0.04  # a hit this wide is good enough
MISBEHAVED = math.inf  # the margin of a game on which a user's learner misbehaves
NO_MARGIN = -math.inf  # of a game outside the claim, or one that overflows


@dataclass(frozen=True)
class Scorer:
    """All that a worker needs to know of a search."""

    target: Target
    pins: Pins

    @property
    def learner(self) -> Factory:
        return self.target.learner

    @cached_property
    def statement(self) -> Term:
        return self.target.hypotheses.imply(self.target.statement)

    @cached_property
    def batched(self) -> bool:
        """Whether the compiled batch shows everything that the statement speaks of."""
        if not isinstance(self.learner, BuiltIn) or self.target.needs_record:
            return False
        shown = {d, T, k, G, D, lam, delta, squares}
        shown |= {v, eta, alpha} if self.learner.master and self.learner.name in THEORIES else set()
        return _spoken_of(prepared(self.statement)) <= shown

    def margins(self, plans: Plans) -> Array:
        with np.errstate(all="ignore"):
            batch = replace(self.decode(plans), schedule=plans.schedule())
            if self.batched:
                margins = np.broadcast_to(self._together(batch, plans.horizon), len(plans))
            else:
                margins = np.array([self._alone(plans, batch, n) for n in range(len(plans))])
        return np.where(np.isnan(margins), NO_MARGIN, margins)

    def decode(self, plans: Plans) -> Batch:
        return decode(plans, self.pins, getattr(self.learner, "needs_curvature", False) is True)

    def cost(self, plans: Plans) -> float:
        """A guess at the seconds that one game takes. No clock enters it, so searches repeat."""
        rounds, width, learner = plans.horizon, plans.dimension, self.learner
        if not isinstance(learner, BuiltIn):
            experts, a_round = 1, 2e-5
        else:
            experts = grid_size(rounds) if learner.master else 1
            a_round = experts * (width + 2) * (1e-8 if plans.ball or not self.batched else 2e-9)
            a_round *= 10 * width if learner.full_matrix else 1
        if self.batched:
            return 1e-6 + rounds * a_round + 5e-8 * plans.slopes[0].size
        if self.target.needs_record:
            a_round += experts * (2e-7 * width + self._over_points * (1e-6 + 1e-6 * width))
        return 1e-3 * (1 + 2 * self.target.needs_record) + rounds * a_round

    @cached_property
    def _over_points(self) -> bool:
        return any(part is in_C for part in subterms(prepared(self.statement)))

    def _together(self, batch: Batch, horizon: int) -> Array:
        outcomes = play_batch(batch, self.learner, threads=1)
        theory = THEORIES.get(self.target.learner_name, GAME)
        return screen(self.statement, Model.of_batch(batch, outcomes, horizon, theory))

    def _alone(self, plans: Plans, batch: Batch, n: int) -> float:
        first, second = (part[n].tolist() for part in batch.domain)
        domain = (Box if isinstance(batch.domain, Boxes) else Ball)(first, second)
        constants = (float(column[n]) for column in (batch.G, batch.D, batch.lam, batch.delta))
        problem = Problem(plans.dimension, plans.horizon, *constants, self.pins.domain or domain)  # type: ignore[call-arg, arg-type]
        schedule = np.broadcast_to(np.asarray(batch.schedule), (len(plans), plans.horizon))[n]
        try:
            run = play_arrays(
                problem,
                batch.lam[n],
                batch.linear[n],
                self.learner,
                self.target.needs_record,
                schedule,
            )
        except PrecisionLost:
            return NO_MARGIN
        except Misbehaved:
            plan = plans[n : n + 1]
            game = exact_game(plan, self.decode(plan), self.pins)
            return NO_MARGIN if why_outside(self.target, game) else MISBEHAVED
        model, hypotheses = self.target.model(run), self.target.hypotheses
        if not hypotheses.only_conditions and (unmet := hypotheses.unmet(model)) and unmet.broken:
            return NO_MARGIN
        return float(screen(self.statement, model).item())


def _spoken_of(term: Term) -> set[Term]:
    """The symbols and the points that a term uses anywhere but in the regret."""
    if term is regret(best):
        return set()
    if term.op == "lambda":
        return _spoken_of(term(fresh(term.label)))
    if term.op == "symbol" or (term.op == "variable" and term.sort == VECTOR):
        return {term}
    return set().union(*map(_spoken_of, term.args))
