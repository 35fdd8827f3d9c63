"""The files in released/ were written by the first release. Never write them again."""

import json
import runpy
from pathlib import Path

import jsonschema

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
from tests.property_tests.conformance.test_vectors import passes

RELEASED = Path(__file__).parent / "released"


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
