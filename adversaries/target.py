"""What a search attacks and a replay decides: a statement about a learner."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

from regretcheck.core.compiler.evaluation import Assessment, Model, needs_record
from regretcheck.core.compiler.evaluation.hypotheses import Hypotheses
from regretcheck.core.compiler.evaluation.solving import solved
from regretcheck.core.games.game import Game
from regretcheck.core.learners.faults import Unfit
from regretcheck.core.learners.loading import (
    claim_named_in,
    file_of,
    is_built_in,
    learner_name,
    learner_named_in,
    learner_of,
    load_claim,
    load_learner,
)
from regretcheck.core.learners.stepwise import Factory
from regretcheck.core.numbers.arithmetic import FLOAT64, Arithmetic
from regretcheck.core.runs.play import play
from regretcheck.core.runs.run import Progress, Run
from regretcheck.proofs.algorithms.algorithm import Algorithm
from regretcheck.proofs.bounds import conditions, parse_bound
from regretcheck.proofs.catalogue import CLAIMS, LEARNERS, algorithm_of, hand_written
from regretcheck.proofs.claims import Claim
from regretcheck.proofs.errors import InputError
from regretcheck.proofs.kernel.terms import INT, PROP, REAL, Rejected, Term, implies
from regretcheck.proofs.rationals import excerpt
from regretcheck.proofs.setting import BEST_REGRET
from regretcheck.proofs.tactics import Stuck

Claimed = str | Claim | Term
Bound = str | Term


@dataclass(frozen=True)
class Target:
    """`claim_name` and `bound` say where the statement came from, as far as a game file can.

    A game that breaks one of the `hypotheses` lies outside it. They are those of the claim's theory
    that do not hold on every run by construction.
    """

    statement: Term
    learner: Factory
    claim: Claim | None = None
    claim_name: str | None = None
    bound: str | None = None
    hypotheses: Hypotheses = field(default_factory=Hypotheses)

    @staticmethod
    def of(
        claim: Claimed | None = None,
        learner: str | Factory | None = None,
        bound: Bound | None = None,
    ) -> "Target":
        """A claim, a statement, or a bound on the regret. The learner defaults to the claim's."""
        if (claim is None) == (bound is None):
            both = ", not both" if claim is not None else ""
            raise InputError(f"name either a claim or a bound{both}")
        given = load_claim(claim) if isinstance(claim, str | Claim) else None
        player = load_learner(learner) if learner else learner_of(given)
        if given:
            if given.statement is None:
                raise InputError(
                    f"{given.id} is informal, so no game can break it. {given.reading}"
                )
            name = claim if isinstance(claim, str) and file_of(claim) else _name_of(given)
            # Another learner plays in place of the claim's own, and so in place of its equations.
            hypotheses = Hypotheses(hand_written(given.theory, player))
            return Target(given.statement, player, given, name, hypotheses=hypotheses)
        if claim is not None:
            hint = "a statement compares two sides; pass a bound on the regret as `bound`"
            return Target(_closed(claim, (PROP,), hint), player)
        if isinstance(bound, str):
            right = parse_bound(bound)
            return Target(implies(*conditions(right), right >= BEST_REGRET), player, bound=bound)
        hint = "a bound is a string or a term whose value is a number"
        return Target(_closed(bound, (INT, REAL), hint) >= BEST_REGRET, player)

    @staticmethod
    def of_witness(
        game: Game,
        claim: Claimed | None = None,
        learner: str | Factory | None = None,
        bound: Bound | None = None,
    ) -> "Target":
        """What the game names, unless the caller names another. It never runs a file it names."""
        if claim is None and bound is None:
            claim, bound = claim_named_in(game), game.bound
            if claim is None and bound is None:
                raise InputError("the game names no claim and no bound: give --claim or --bound")
        return Target.of(claim, learner or learner_named_in(game), bound)

    @property
    def learner_name(self) -> str:
        """One that a built-in learner has is given to no other, or its witness would mislead."""
        name, algorithm = learner_name(self.learner), self.algorithm
        is_ours = algorithm is not None and algorithm.original in LEARNERS.values()
        return f"your {name}" if is_built_in(name) and not is_ours else name

    @property
    def algorithm(self) -> Algorithm | None:
        return self.learner if isinstance(self.learner, Algorithm) else None

    def _plays_its_own(self, may_differ: frozenset[Term]) -> bool:
        """Whether the learner is the claim's own, but for the values of these parameters."""
        own, player = self.claim and algorithm_of(self.claim.theory), self.algorithm
        if not (own and player and player.original == own.original):
            return False
        return all(player.values[it] is own.values[it] for it in own.values.keys() - may_differ)

    @cached_property
    def proved(self) -> bool:
        """Whether the kernel accepts a proof of the statement for this learner."""
        claim = self.claim
        if not (claim and claim.has_proof and self._plays_its_own(claim.theory.over)):
            return False
        try:
            claim.theory.kernel().check(claim.id, claim.formula)
        except (Rejected, Stuck):
            return False
        return self.hypotheses.only_conditions

    @cached_property
    def conditional(self) -> Term:
        """The statement, under all that decides whether a game is inside it on any run."""
        required = self.algorithm.conditions if self.algorithm else []
        return implies(*required, self.hypotheses.imply(self.statement))

    @cached_property
    def needs_record(self) -> bool:
        return needs_record(self.conditional, self.learner) or not self.hypotheses.only_conditions

    def play(self, game: Game, arithmetic: Arithmetic, progress: Progress | None = None) -> Run:
        """A run that shows all that the target speaks of."""
        return play(game, self.learner, arithmetic, self.needs_record, progress)

    def model(self, run: Run) -> Model:
        return solved(Model.of(run), self.hypotheses.formulas.values())

    def judge(self, run: Run) -> Assessment:
        return self.hypotheses.judge(self.statement, self.model(run))

    def assess(self, game: Game, arithmetic: Arithmetic = FLOAT64) -> Assessment:
        """Play and judge. A game that the learner does not take lies outside."""
        try:
            return self.judge(self.play(game, arithmetic))
        except Unfit as refusal:
            return Assessment("inapplicable", -math.inf, reason=str(refusal))

    def label(self, game: Game) -> Game:
        """The game as a witness, which names this target."""
        learner = None if self._plays_its_own(frozenset()) else self.learner_name
        return replace(game, claim=self.claim_name, learner=learner, bound=self.bound)


def _name_of(claim: Claim) -> str:
    """One that the catalogue has is given to no other claim, or its witness would mislead."""
    listed = CLAIMS.get(claim.id)
    return f"your {claim.id}" if listed and listed.statement is not claim.statement else claim.id


def _closed(term: object, sorts: tuple[str, ...], hint: str) -> Term:
    if not isinstance(term, Term) or term.sort not in sorts or term.free:
        raise InputError(f"cannot use {excerpt(term)}: {hint}")
    return term
