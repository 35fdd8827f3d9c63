"""The text of the Coq project. What Coq makes of it is in test_coq_checks.py."""

import re
from fractions import Fraction

import pytest

from regretcheck.proofs.export.coq import coq_project
from regretcheck.proofs.export.coq_statements import comment
from regretcheck.proofs.export.coq_terms import CoqPrinter, Names
from regretcheck.proofs.export.theorems import derivations, select
from regretcheck.proofs.kernel.axioms import AXIOMS
from regretcheck.proofs.kernel.rules import RULES
from regretcheck.proofs.kernel.terms import coerce, equal, implies, total
from regretcheck.proofs.notation import every, maximum
from tests.proofs.export.samples import OWN_CLAIMS, N, awkward_names, every_rule, step, y


@pytest.mark.parametrize(
    ("term", "text"),
    [
        (step - (step - 1), "step - (step - 1)"),
        (step / (2 * step) / 3, "step / (2 * step) / 3"),
        ((step + 1) ** 2 * Fraction(-2, 3), "(step + 1)² * (-2 / 3)"),
        (-coerce(2), "- (2)"),
        (maximum(N + 1, step), "Rmax (IZR (N + 1)) step"),
        (equal(N * N, 4), "(N * N = 4)%Z"),
        (implies(implies(N > 0, step > 0), step > 0), "((0 < N)%Z -> 0 < step) -> 0 < step"),
        (total(1, N, lambda n: y(n - 1)), "sum 1 N (fun τ : Z => y (τ - 1))"),
        (every(0, N, lambda n: y(n) > 0), "forall n : Z, (0 <= n <= N)%Z -> 0 < y n"),
    ],
)
def test_terms_in_coqs_syntax(term, text):
    assert CoqPrinter(Names({step: "step", N: "N", y: "y"}))(term) == text


def test_a_bound_variable_hides_no_symbol():
    printer = CoqPrinter(Names({N: "n", y: "l"}))
    assert printer(every(0, N, lambda n: y(n) > 0)).startswith("forall n' : Z, (0 <= n' <= n)")


def test_names_are_legal_and_distinct():
    names = Names()
    wishes = ["eq-5.4.4", "eq_5_4_4", "fun", "5", "line3", "x. Qed."]
    given = [names.give(key, wish) for key, wish in enumerate(wishes)]
    assert given == ["eq_5_4_4", "eq_5_4_4'", "fun'", "x5", "line3'", "x_Qed"]


def test_no_title_can_end_its_comment():
    assert comment('f(x*) "(*)') == "(* f(x* ) '( * ) *)"


def test_the_samples_use_every_rule_and_axiom_of_the_kernel():
    """So a new one fails here until it has a translation, which Coq then checks."""
    steps = [step for lemma in derivations(every_rule()) for step in lemma.proof.steps]
    assert {step.rule for step in steps} >= {*RULES, "certificate", "fix", "hypothesis"}
    prelude = coq_project(every_rule())["Prelude.v"]
    assert all(f"Lemma {name.replace('-', '_')} " in prelude for name in AXIOMS)


def test_nothing_is_assumed_outside_the_statements():
    project = coq_project([*select(OWN_CLAIMS), *every_rule()])
    forbidden = r"\b(Admitted|admit|Axioms?|Parameters?|Conjecture|Variables?|Hypothesis|Unset)\b"
    assert not re.search(forbidden, "".join(project.values()))


def test_each_claim_stands_under_its_title_and_assumes_only_its_own_theory():
    statements = " ".join(coq_project(select(OWN_CLAIMS))["Statements.v"].split())
    assert "Definition hypotheses_of_small := small_step /\\ unused." in statements
    assert "Definition hypotheses_of_large := large_step." in statements
    assert (
        "(* growth: exp(step) is at least 3 *) "
        "Definition growth := forall run : Run, hypotheses_of_large -> 3 <= exp step."
    ) in statements
    assert "Proof" not in statements and "Regretcheck" not in statements


def test_abbreviations_are_folded_and_defined_only_if_used():
    statements = coq_project(select("surrogate-convexity"))["Statements.v"]
    assert "<= s i t w." in statements
    assert "Definition s (i : Z) (t : Z) (y : vector) : R :=" in statements
    assert "Definition regret" not in statements and "unit_alpha" not in statements


def test_the_text_does_not_depend_on_what_the_process_did_before():
    first = coq_project(every_rule())
    coq_project(awkward_names())
    assert coq_project(every_rule()) == first
