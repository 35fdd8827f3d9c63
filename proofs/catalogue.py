"""Every claim, by its id. Importing this registers the proof scripts, and runs none of them."""

from difflib import get_close_matches

from regretcheck.core.errors import InputError
from regretcheck.proofs.cited import adagrad, ogd, ogd_strong, sc_adagrad, unproved
from regretcheck.proofs.claims import Claim
from regretcheck.proofs.paper.statements import STATEMENTS as STATEMENTS
from regretcheck.proofs.steps import (
    appendix,
    lemma_2,
    lemma_4,
    lemma_5,
    remark,
    section_4,
    section_5_4_end,
)

_SECTIONS = section_4, lemma_2, appendix, lemma_4, lemma_5, section_5_4_end, remark
STEPS = tuple(step for section in _SECTIONS for step in section.STEPS)
CITED = (ogd.BOUND, ogd_strong.BOUND, adagrad.BOUND, sc_adagrad.BOUND, *unproved.BOUNDS)
CLAIMS = {claim.id: claim for claim in (*STATEMENTS, *STEPS, *CITED)}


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
