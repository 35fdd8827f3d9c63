"""Checked proofs, certified counterexamples and conformance tests for regret bounds.

This file runs at every import, so each public name is loaded when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from regretcheck.adapters import from_optax as from_optax
    from regretcheck.adapters import from_river as from_river
    from regretcheck.adapters import from_torch as from_torch
    from regretcheck.adversaries.replaying import Replay as Replay
    from regretcheck.adversaries.search.result import SearchResult as SearchResult
    from regretcheck.adversaries.strategies import games as games
    from regretcheck.bracketing import bracket as bracket
    from regretcheck.comparison import Comparison as Comparison
    from regretcheck.comparison import compare as compare
    from regretcheck.core.games.ball import Ball as Ball
    from regretcheck.core.games.ball import Balls as Balls
    from regretcheck.core.games.box import Box as Box
    from regretcheck.core.games.box import Boxes as Boxes
    from regretcheck.core.games.game import Block as Block
    from regretcheck.core.games.game import Game as Game
    from regretcheck.core.games.game import Loss as Loss
    from regretcheck.core.games.game import Problem as Problem
    from regretcheck.core.games.gamefile import load_game as load_game
    from regretcheck.core.games.gamefile import save_game as save_game
    from regretcheck.core.games.simplex import Simplex as Simplex
    from regretcheck.core.learners.faults import Misbehaved as Misbehaved
    from regretcheck.core.learners.loading import load_learner as load_learner
    from regretcheck.core.numbers.arithmetic import FLOAT64 as FLOAT64
    from regretcheck.core.numbers.arithmetic import Arb as Arb
    from regretcheck.core.numbers.arithmetic import Mpmath as Mpmath
    from regretcheck.core.numbers.precision import PrecisionLost as PrecisionLost
    from regretcheck.core.runs.batch import Batch as Batch
    from regretcheck.core.runs.batch import play_batch as play_batch
    from regretcheck.core.runs.measure import Measurement as Measurement
    from regretcheck.core.runs.play import play as play
    from regretcheck.core.runs.play import play_arrays as play_arrays
    from regretcheck.core.runs.run import Run as Run
    from regretcheck.explanation import explain as explain
    from regretcheck.exporting import export_coq as export_coq
    from regretcheck.exporting import export_proofs as export_proofs
    from regretcheck.for_pytest import claim_tests as claim_tests
    from regretcheck.proofs.algorithms.algorithm import Algorithm as Algorithm
    from regretcheck.proofs.catalogue import CLAIMS as CLAIMS
    from regretcheck.proofs.catalogue import LEARNERS as LEARNERS
    from regretcheck.proofs.claims import Claim as Claim
    from regretcheck.proofs.errors import InputError as InputError
    from regretcheck.proofs.errors import Undecided as Undecided
    from regretcheck.proofs.export.data import load_proofs as load_proofs
    from regretcheck.property_tests.conformance.for_pytest import (
        conformance_tests as conformance_tests,
    )
    from regretcheck.property_tests.conformance.suite import check_learner as check_learner
    from regretcheck.property_tests.conformance.suite import check_program as check_program
    from regretcheck.property_tests.conformance.traces import check_trace as check_trace
    from regretcheck.property_tests.conformance.vectors import write_vectors as write_vectors
    from regretcheck.property_tests.properties import exercise as exercise
    from regretcheck.refuting import replay as replay
    from regretcheck.refuting import search as search
    from regretcheck.running import run as run
    from regretcheck.verification import verify as verify

_HOMES = {
    "FLOAT64": "core.numbers.arithmetic",
    "Arb": "core.numbers.arithmetic",
    "Mpmath": "core.numbers.arithmetic",
    "Balls": "core.games.ball",
    "Batch": "core.runs.batch",
    "Boxes": "core.games.box",
    "play_batch": "core.runs.batch",
    "Ball": "core.games.ball",
    "Box": "core.games.box",
    "Simplex": "core.games.simplex",
    "Block": "core.games.game",
    "Game": "core.games.game",
    "Loss": "core.games.game",
    "Problem": "core.games.game",
    "load_game": "core.games.gamefile",
    "save_game": "core.games.gamefile",
    "LEARNERS": "proofs.catalogue",
    "load_learner": "core.learners.loading",
    "Measurement": "core.runs.measure",
    "Misbehaved": "core.learners.faults",
    "PrecisionLost": "core.numbers.precision",
    "Run": "core.runs.run",
    "play": "core.runs.play",
    "play_arrays": "core.runs.play",
    "run": "running",
    "InputError": "proofs.errors",
    "Undecided": "proofs.errors",
    "Replay": "adversaries.replaying",
    "SearchResult": "adversaries.search.result",
    "replay": "refuting",
    "search": "refuting",
    "export_coq": "exporting",
    "export_proofs": "exporting",
    "load_proofs": "proofs.export.data",
    "verify": "verification",
    "claim_tests": "for_pytest",
    "bracket": "bracketing",
    "compare": "comparison",
    "Comparison": "comparison",
    "exercise": "property_tests.properties",
    "games": "adversaries.strategies",
    "explain": "explanation",
    "CLAIMS": "proofs.catalogue",
    "Algorithm": "proofs.algorithms.algorithm",
    "Claim": "proofs.claims",
    "from_optax": "adapters",
    "from_river": "adapters",
    "from_torch": "adapters",
    "check_learner": "property_tests.conformance.suite",
    "check_program": "property_tests.conformance.suite",
    "check_trace": "property_tests.conformance.traces",
    "conformance_tests": "property_tests.conformance.for_pytest",
    "write_vectors": "property_tests.conformance.vectors",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
