"""What a search attacks and a replay decides: a statement about a learner."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from regretcheck.core.compiler.evaluation import Assessment, Model, needs_record
from regretcheck.core.compiler.evaluation.hypotheses import Hypotheses
from regretcheck.core.compiler.evaluation.solving import solved
from regretcheck.core.games.game import Game
from regretcheck.core.learners.loading import (
    LEARNERS,
    BuiltIn,
    learner_name,
    learner_named_in,
    load_learner,
)
from regretcheck.core.learners.stepwise import Factory
from regretcheck.core.numbers.arithmetic import Arithmetic
from regretcheck.core.runs.play import play
from regretcheck.core.runs.run import Progress, Run
from regretcheck.proofs.bounds import conditions, parse_bound
from regretcheck.proofs.catalogue import find_claim, hand_written
from regretcheck.proofs.claims import Claim
from regretcheck.proofs.errors import InputError
from regretcheck.proofs.kernel.terms import INT, PROP, REAL, Rejected, Term, implies
from regretcheck.proofs.rationals import excerpt
from regretcheck.proofs.setting import best, regret
from regretcheck.proofs.tactics import Stuck

DEFAULT_LEARNER = "repaired"

Claimed = str | Claim | Term
Bound = str | Term


@dataclass(frozen=True)
class Target:
    """`claim` and `bound` say where the statement came from, if a game file can name that.

    A game that breaks one of the `hypotheses` lies outside it. They are those of the claim's theory
    that do not hold on every run by construction.
    """

    statement: Term
    learner: Factory
    claim: Claim | None = None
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
        if isinstance(claim, str):
            claim = find_claim(claim)
        if isinstance(claim, Claim):
            if claim.statement is None:
                raise InputError(
                    f"{claim.id} is informal, so no game can break it. {claim.reading}"
                )
            factory = _factory(learner or claim.learner)
            # Another learner plays in place of the claim's own, and so in place of its equations.
            player = factory.name if isinstance(factory, BuiltIn) else None
            hypotheses = Hypotheses(hand_written(claim.theory, claim.learner, player))
            return Target(claim.statement, factory, claim, hypotheses=hypotheses)
        if claim is not None:
            hint = "a statement compares two sides; pass a bound on the regret as `bound`"
            return Target(_closed(claim, (PROP,), hint), _factory(learner))
        if isinstance(bound, str):
            right = parse_bound(bound)
            statement = implies(*conditions(right), regret(best) <= right)
            return Target(statement, _factory(learner), bound=bound)
        hint = "a bound is a string or a term whose value is a number"
        return Target(regret(best) <= _closed(bound, (INT, REAL), hint), _factory(learner))

    @staticmethod
    def of_witness(
        game: Game,
        claim: Claimed | None = None,
        learner: str | Factory | None = None,
        bound: Bound | None = None,
    ) -> "Target":
        """What the game names, unless the caller names another. It never runs a file it names."""
        if claim is None and bound is None:
            claim, bound = game.claim, game.bound
            if claim is None and bound is None:
                raise InputError("the game names no claim and no bound: give --claim or --bound")
        return Target.of(claim, learner or learner_named_in(game), bound)

    @property
    def learner_name(self) -> str:
        return learner_name(self.learner)

    @property
    def has_own_learner(self) -> bool:
        """Whether this is a claim about the very learner that the claim speaks of."""
        return self.claim is not None and self.learner == LEARNERS.get(self.claim.learner or "")

    @cached_property
    def proved(self) -> bool:
        """Whether the kernel accepts a proof of the statement for this learner."""
        claim = self.claim
        if not (claim and claim.has_proof and self.has_own_learner):
            return False
        try:
            claim.theory.kernel().check(claim.id, claim.formula)
        except (Rejected, Stuck):
            return False
        return self.hypotheses.only_conditions

    @cached_property
    def needs_record(self) -> bool:
        statement = self.hypotheses.imply(self.statement)
        return needs_record(statement, self.learner) or not self.hypotheses.only_conditions

    def play(self, game: Game, arithmetic: Arithmetic, progress: Progress | None = None) -> Run:
        """A run that shows all that the target speaks of."""
        return play(game, self.learner, arithmetic, self.needs_record, progress)

    def model(self, run: Run) -> Model:
        return solved(Model.of(run), self.hypotheses.formulas.values())

    def judge(self, run: Run) -> Assessment:
        return self.hypotheses.judge(self.statement, self.model(run))

    def label(self, game: Game) -> Game:
        """The game as a witness, which names this target."""
        return replace(
            game,
            claim=self.claim.id if self.claim else None,
            learner=None if self.has_own_learner else self.learner_name,
            bound=self.bound,
        )


def _factory(learner: str | Factory | None) -> Factory:
    if learner is None or isinstance(learner, str):
        return load_learner(learner or DEFAULT_LEARNER)
    if not callable(learner):
        raise InputError(f"a learner is a name or a class, not {excerpt(learner)}")
    return learner


def _closed(term: object, sorts: tuple[str, ...], hint: str) -> Term:
    if not isinstance(term, Term) or term.sort not in sorts or term.free:
        raise InputError(f"cannot use {excerpt(term)}: {hint}")
    return term
