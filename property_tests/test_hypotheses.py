"""What the proofs assume holds on runs of the real learners, and fails on runs of changed ones."""

from fractions import Fraction
from typing import Any

import numpy as np
import pytest

from regretcheck.core.learners.loading import BuiltIn
from regretcheck.proofs.catalogue import THEORIES
from regretcheck.property_tests import sabotage
from regretcheck.property_tests.exercising import exercise_all
from regretcheck.property_tests.hypotheses import hypotheses_of
from regretcheck.property_tests.sabotage import starting_with, updating_with


@pytest.mark.parametrize(
    ("games", "longest"), [(15, 5), pytest.param(40, 17, marks=pytest.mark.full)]
)
@pytest.mark.parametrize("learner", THEORIES)
def test_every_hypothesis_holds_on_the_real_learner(learner: str, games: int, longest: int) -> None:
    exercises = exercise_all(hypotheses_of(THEORIES[learner]), games, longest=longest, shrink=True)
    for name, found in exercises.items():
        assert (found.violation, found.met, found.undecided) == (None, games, 0), name


def slightly_more(value: Any) -> Any:
    """Far too small a change for float64 to see."""
    return np.asarray(value, object) * (1 + Fraction(1, 10**30))


MUTANTS: list[tuple[str, BuiltIn]] = [
    ("printed-alpha", starting_with("paper", alpha=slightly_more)),
    ("unit-alpha", starting_with("repaired", alpha=slightly_more)),
    ("grid", starting_with("repaired", eta=slightly_more)),
    ("grid-size", starting_with("repaired", eta=lambda a: [*a, a[0]], prior=lambda a: [*a, a[0]])),
    ("prior", starting_with("paper", prior=lambda prior: 3 * prior)),
    ("projection", starting_with("repaired", delta=slightly_more)),
    ("projection", updating_with("paper", sabotage.never_projecting)),
    ("play", updating_with("paper", sabotage.not_tilting)),
    ("play", updating_with("repaired", sabotage.never_moving)),
    ("weights", updating_with("repaired", sabotage.forgetting_losses)),
    ("accumulator", updating_with("paper", sabotage.forgetting_squares)),
    ("surrogate-gradient", updating_with("paper", sabotage.halving_gradients)),
    ("ogd-update", starting_with("ogd", alpha=slightly_more)),
    ("ogd-strong-update", starting_with("ogd-strong", alpha=slightly_more)),
    ("adagrad-update", updating_with("adagrad", sabotage.never_projecting)),
    ("next-squares", updating_with("adagrad", sabotage.forgetting_squares)),
    ("sc-adagrad-update", starting_with("sc-adagrad", delta=slightly_more)),
]


@pytest.mark.parametrize(
    ("name", "mutant"), MUTANTS, ids=[f"{mutant.name}-{name}" for name, mutant in MUTANTS]
)
def test_a_changed_rule_fails_its_hypothesis(name: str, mutant: BuiltIn) -> None:
    claims = [claim for claim in hypotheses_of(THEORIES[mutant.name]) if claim.id == name]
    assert exercise_all(claims, 50, learner=mutant, longest=5)[name].violation
