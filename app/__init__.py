"""Checked proofs, certified counterexamples and conformance tests for regret bounds.

This file runs at every import, so each public name is loaded when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from regretcheck.adversaries.replaying import Replay as Replay
    from regretcheck.adversaries.search.result import SearchResult as SearchResult
    from regretcheck.adversaries.strategies import games as games
    from regretcheck.comparison import Comparison as Comparison
    from regretcheck.comparison import compare as compare
    from regretcheck.core.arithmetic import FLOAT64 as FLOAT64
    from regretcheck.core.arithmetic import Arb as Arb
    from regretcheck.core.arithmetic import Mpmath as Mpmath
    from regretcheck.core.batch import Balls as Balls
    from regretcheck.core.batch import Batch as Batch
    from regretcheck.core.batch import Boxes as Boxes
    from regretcheck.core.batch import play_batch as play_batch
    from regretcheck.core.domains import Ball as Ball
    from regretcheck.core.domains import Box as Box
    from regretcheck.core.errors import InputError as InputError
    from regretcheck.core.errors import Undecided as Undecided
    from regretcheck.core.game import Block as Block
    from regretcheck.core.game import Game as Game
    from regretcheck.core.game import Loss as Loss
    from regretcheck.core.game import Problem as Problem
    from regretcheck.core.gamefile import load_game as load_game
    from regretcheck.core.gamefile import save_game as save_game
    from regretcheck.core.learners import LEARNERS as LEARNERS
    from regretcheck.core.learners import load_learner as load_learner
    from regretcheck.core.measure import Measurement as Measurement
    from regretcheck.core.play import Misbehaved as Misbehaved
    from regretcheck.core.play import PrecisionLost as PrecisionLost
    from regretcheck.core.play import Run as Run
    from regretcheck.core.play import play as play
    from regretcheck.core.play import play_arrays as play_arrays
    from regretcheck.explanation import explain as explain
    from regretcheck.proofs.catalogue import CLAIMS as CLAIMS
    from regretcheck.proofs.claims import Claim as Claim
    from regretcheck.proofs.export.coq import export_coq as export_coq
    from regretcheck.proofs.export.data import export_proofs as export_proofs
    from regretcheck.proofs.export.data import load_proofs as load_proofs
    from regretcheck.property_tests.conformance.for_pytest import (
        conformance_tests as conformance_tests,
    )
    from regretcheck.property_tests.conformance.suite import check_learner as check_learner
    from regretcheck.property_tests.conformance.suite import check_program as check_program
    from regretcheck.property_tests.conformance.traces import check_trace as check_trace
    from regretcheck.property_tests.conformance.vectors import write_vectors as write_vectors
    from regretcheck.property_tests.exercising import exercise as exercise
    from regretcheck.refuting import replay as replay
    from regretcheck.refuting import search as search
    from regretcheck.running import run as run
    from regretcheck.verification import verify as verify

_HOMES = {
    "FLOAT64": "core.arithmetic",
    "Arb": "core.arithmetic",
    "Mpmath": "core.arithmetic",
    "Balls": "core.batch",
    "Batch": "core.batch",
    "Boxes": "core.batch",
    "play_batch": "core.batch",
    "Ball": "core.domains",
    "Box": "core.domains",
    "Block": "core.game",
    "Game": "core.game",
    "Loss": "core.game",
    "Problem": "core.game",
    "load_game": "core.gamefile",
    "save_game": "core.gamefile",
    "LEARNERS": "core.learners",
    "load_learner": "core.learners",
    "Measurement": "core.measure",
    "Misbehaved": "core.play",
    "PrecisionLost": "core.play",
    "Run": "core.play",
    "play": "core.play",
    "play_arrays": "core.play",
    "run": "running",
    "InputError": "core.errors",
    "Undecided": "core.errors",
    "Replay": "adversaries.replaying",
    "SearchResult": "adversaries.search.result",
    "replay": "refuting",
    "search": "refuting",
    "export_coq": "proofs.export.coq",
    "export_proofs": "proofs.export.data",
    "load_proofs": "proofs.export.data",
    "verify": "verification",
    "compare": "comparison",
    "Comparison": "comparison",
    "exercise": "property_tests.exercising",
    "games": "adversaries.strategies",
    "explain": "explanation",
    "CLAIMS": "proofs.catalogue",
    "Claim": "proofs.claims",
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
