"""The files in released/ were written by the first release, and those in released/second/ by the
second. Never write them again.
"""

import json
import runpy
from pathlib import Path

import jsonschema
import pytest

from regretcheck import (
    CLAIMS,
    LEARNERS,
    check_trace,
    load_game,
    load_proofs,
    replay,
    run,
    save_game,
)
from regretcheck.core.learners.loading import load_claim
from tests.property_tests.conformance.test_vectors import passes

RELEASED = Path(__file__).parent / "released"
SECOND = RELEASED / "second"


def test_a_game_opens_whole(tmp_path):
    game = load_game(RELEASED / "game.json")
    assert run(game, "repaired").digits == "0.674906439042755"
    save_game(game, tmp_path / "again.json")
    assert load_game(tmp_path / "again.json") == game


def test_a_witness_still_refutes_its_claim_or_its_bound():
    lemma, bound = (replay(RELEASED / f"{kind}-witness.json") for kind in ("claim", "bound"))
    assert (lemma.outcome, lemma.subject, lemma.left) == ("violated", "lemma-5", "0.09")
    assert (bound.outcome, bound.subject, bound.learner) == ("violated", "R ≤ G*D*sqrt(T)", "ogd")


def test_a_trace_passes_as_its_learner_and_no_other():
    trace, game = RELEASED / "trace.csv", RELEASED / "game.json"
    assert check_trace(trace, game, "repaired").passed
    assert not check_trace(trace, game, "paper").passed


def test_a_vector_fits_its_schema_and_its_learner():
    vector = json.loads((RELEASED / "vector.json").read_text())
    jsonschema.validate(vector, json.loads((RELEASED / "vector-schema.json").read_text()))
    assert passes(LEARNERS["repaired"], vector)
    assert not passes(LEARNERS["paper"], vector)


def test_proofs_replay():
    assert load_proofs(RELEASED / "proofs.json")["ogd-bound"].proves(CLAIMS["ogd-bound"])


def test_the_script_of_the_first_manual_still_proves_its_bound():
    assert runpy.run_path(str(Path(__file__).parent / "released" / "script.py"))["claim"].has_proof


@pytest.mark.parametrize(
    ("name", "learner", "left"),
    [
        ("varied", "mine:a=3e-3,beta=0.5", "1.997"),
        ("centred", "anchored:start=centre", "1.5"),
        ("root", "padam", "2.323223305"),
        ("simplex", "weights", "1.836031025"),
    ],
)
def test_a_witness_with_its_definition_replays_alone_and_whole(name, learner, left, tmp_path):
    found = replay(game := load_game(SECOND / f"{name}.json"))
    assert (found.outcome, found.learner, found.left) == ("violated", learner, left)
    save_game(game, tmp_path / "again.json")
    assert load_game(tmp_path / "again.json") == game
    assert replay(found.game).left == left


def test_a_trace_and_a_vector_on_the_simplex_pass_as_their_learner():
    assert check_trace(SECOND / "trace.csv", SECOND / "simplex.json", "hedge").passed
    assert not check_trace(SECOND / "trace.csv", SECOND / "simplex.json", "ogd").passed
    vector = json.loads((SECOND / "vector.json").read_text())
    jsonschema.validate(vector, json.loads((SECOND / "vector-schema.json").read_text()))
    assert passes(LEARNERS["hedge"], vector)


def test_proofs_from_equations_replay_and_settle_their_claims():
    theorems = load_proofs(SECOND / "proofs.json")
    assert theorems["proved"].proves(load_claim(f"{SECOND}/claims.py:proved"))
    assert all(theorems[id].proves(CLAIMS[id]) for id in ("adagrad-norm-bound", "lemma-3-repaired"))
