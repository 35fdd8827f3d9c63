from dataclasses import replace

import pytest

from regretcheck.proofs.claims import Claim
from regretcheck.proofs.errors import InputError
from regretcheck.proofs.export.theorems import derivations, replay, select
from regretcheck.proofs.tactics import Theory, qed
from tests.proofs.export.samples import (
    DOUBLED,
    GROWTH,
    LARGE,
    OWN_CLAIMS,
    POSITIVE,
    SMALL,
    UNPROVED,
    step,
)


def test_a_theorem_lists_its_theory_and_its_lemma_only_what_it_needs():
    (theorem,) = select(DOUBLED)
    assert [h.name for h in theorem.hypotheses] == ["small-step", "unused"]
    assert [h.name for h in theorem.derivation.hypotheses] == ["small-step"]


def test_lemmas_come_once_and_after_what_they_cite():
    lemmas = derivations(select(OWN_CLAIMS))
    assert len({lemma.name for lemma in lemmas}) == len(lemmas) > len(OWN_CLAIMS)
    for position, lemma in enumerate(lemmas):
        assert set(lemma.cites.values()) <= set(lemmas[:position])


def test_theories_share_the_lemmas_of_their_parent():
    again = replace(POSITIVE, id="again", theory=Theory(LARGE))
    again.proof(POSITIVE.theory.lemmas["positive"].script)
    both = derivations(select([POSITIVE, again]))
    assert len(both) == len(derivations(select(POSITIVE))) + 1


def test_a_theorem_proves_no_other_statement_and_in_no_weaker_theory():
    (theorem,) = select(DOUBLED)
    assert theorem.proves(DOUBLED)
    assert not theorem.proves(UNPROVED)
    assert not theorem.proves(replace(DOUBLED, theory=LARGE))


def test_a_failed_proof_is_left_out_with_its_reason():
    stuck = Claim("stuck", "False", Theory(SMALL), step >= 1)
    stuck.proof(lambda: qed())
    other = replace(DOUBLED, statement=step <= 0)
    theorems, rejected = replay([stuck, GROWTH, other])
    assert [theorem.id for theorem in theorems] == ["growth"]
    assert [*rejected] == ["stuck", "doubled"]
    with pytest.raises(InputError, match="doubled proves another statement"):
        select([GROWTH, other])


@pytest.mark.parametrize(
    ("claims", "message"),
    [
        ("lemma-99", "there is no claim"),
        ("lemma-2", "lemma-2 has no proof"),
        (["sadam-remark"], "has no proof"),
        (UNPROVED, "has no proof"),
        ([], "no claim to export"),
        (SMALL, "not a Theory"),
        ([DOUBLED, replace(DOUBLED, statement=step <= 0)], "two different claims"),
    ],
)
def test_a_bad_selection_is_refused(claims, message):
    with pytest.raises(InputError, match=message):
        select(claims)


def test_a_claim_named_twice_is_exported_once():
    assert len(select([DOUBLED, DOUBLED])) == 1
