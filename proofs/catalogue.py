"""Every claim, by its id. Importing this registers the proof scripts, and runs none of them."""

from difflib import get_close_matches

from regretcheck.proofs.cited import adagrad, ogd, ogd_strong, sc_adagrad, unproved
from regretcheck.proofs.claims import Claim
from regretcheck.proofs.errors import InputError
from regretcheck.proofs.kernel.terms import Term
from regretcheck.proofs.notation import in_C
from regretcheck.proofs.paper.statements import STATEMENTS as STATEMENTS
from regretcheck.proofs.paper.steps import (
    appendix,
    lemma_2,
    lemma_4,
    lemma_5,
    remark,
    section_4,
    section_5_4_end,
)
from regretcheck.proofs.setting import GAME, rounds, x
from regretcheck.proofs.tactics import Theory

_SECTIONS = section_4, lemma_2, appendix, lemma_4, lemma_5, section_5_4_end, remark
STEPS = tuple(step for section in _SECTIONS for step in section.STEPS)
CITED = (ogd.BOUND, ogd_strong.BOUND, adagrad.BOUND, sc_adagrad.BOUND, *unproved.BOUNDS)
CLAIMS = {claim.id: claim for claim in (*STATEMENTS, *STEPS, *CITED)}
# For each built-in learner about which something is proved, all that the proofs assume.
THEORIES = {c.learner: c.theory for c in CLAIMS.values() if c.learner and c.has_proof}
# Taken now, since anyone can add a hypothesis to a theory later.
_OWN = {name: {*theory.hypotheses.values()} for name, theory in THEORIES.items()}
_OF_EVERY_RUN = {*GAME.hypotheses.values(), in_C(x(1)), rounds(lambda t: in_C(x(t)))}


def hand_written(theory: Theory, *learners: str | None) -> dict[str, Term]:
    """The hypotheses that belong neither to every run nor to one of these built-in learners."""
    own = _OF_EVERY_RUN.union(*(_OWN.get(learner or "", ()) for learner in learners))
    return {name: formula for name, formula in theory.hypotheses.items() if formula not in own}


def find_claim(name: str) -> Claim:
    """The claim with this id, in any letter case and with spaces or _ for the hyphens."""
    key = "-".join(name.lower().replace("_", " ").split())
    if key not in CLAIMS:
        near = get_close_matches(key, CLAIMS, n=3)
        hint = (
            f"Did you mean {' or '.join(near)}?" if near else "`verify --steps --cited` lists all."
        )
        raise InputError(f"there is no claim {name!r}. {hint}")
    return CLAIMS[key]
