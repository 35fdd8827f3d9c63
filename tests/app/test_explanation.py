import json

import pytest

from regretcheck import CLAIMS, Claim, explain, replay
from regretcheck.notation import G


@pytest.mark.parametrize(
    ("id", "step"),
    [
        ("lemma-2", "lemma-2.4"),
        ("lemma-5", "lemma-5.1"),
        ("theorem", "lemma-5"),
        ("theorem-every-eta", "eq-5.4.5"),
    ],
)
def test_the_first_step_that_fails_is_named_and_fails_on_the_game_that_is_shown(id, step):
    explanation = explain(id)
    assert explanation.first_failing.id == step
    assert replay(explanation.finding.claim.witness, step).outcome == "violated"


def test_a_claim_of_ones_own_borrows_no_steps_from_the_papers_of_that_name():
    own = Claim("theorem", "", CLAIMS["theorem"].theory, G < 0, witness="two-rounds")
    assert explain(own).first_failing is None


def test_a_false_step_in_a_true_statement_does_not_make_it_fail():
    assert explain("lemma-3").first_failing is None


def test_a_refuted_claim_shows_its_hypotheses_and_numbers(command):
    code, output, _ = command("explain", "lemma-5")
    assert code == 0
    for part in (
        "assumption-1: ∀t",
        "0.2887484307",
        "0.06542117123",
        "expert = 0",
        "regretcheck replay",
    ):
        assert part in " ".join(output.split())


def test_a_proof_shows_the_lemma_that_does_the_work(command):
    _, output, _ = command("explain", "lemma-1")
    assert "Lemma log-sum-bound" in output
    assert "by ln-concave" in output
    assert "printed-alpha" not in output


def test_all_lemmas_and_any_one_of_them_can_be_shown(command):
    proofs = json.loads(command("explain", "lemma-1", "--all", "--json")[1])["proofs"]
    assert "ln-concave" in {proof["name"] for proof in proofs}
    assert explain("ln-concave").finding.verdict == "proved"


def test_the_axioms_are_a_short_list(command):
    axioms = json.loads(command("explain", "axioms", "--json")[1])["axioms"]
    assert len(axioms) <= 15
    assert axioms["exp-tangent"] == "∀a: 1 + a ≤ exp(a)"


def test_an_informal_claim_says_why(command):
    code, output, _ = command("explain", "sadam-remark")
    assert code == 0
    assert "informal" in output and "no proof" in output
