"""The paper, with all that its report says beside the verdicts."""

from regretcheck.proofs.paper import statements
from regretcheck.proofs.paper.algorithm import paper, repaired
from regretcheck.proofs.paper.misreadings import MISREADINGS
from regretcheck.proofs.paper.sadam_experts import repaired_sadam
from regretcheck.proofs.paper.steps import (
    appendix,
    lemma_2,
    lemma_4,
    lemma_5,
    remark,
    section_4,
    section_5_4_end,
)
from regretcheck.proofs.papers import Paper

_SECTIONS = section_4, lemma_2, appendix, lemma_4, lemma_5, section_5_4_end, remark

PARAMETER_FREE = Paper(
    "Parameter-free version of Adaptive Gradient Methods for Strongly-Convex Functions",
    "arXiv 2306.06613",
    (paper, repaired, repaired_sadam),
    statements.STATEMENTS,
    tuple(step for section in _SECTIONS for step in section.STEPS),
    repair="in Algorithm 2, set α = 1 in place of α = 1/(4η²)",
    repaired=statements.THEOREM_CORRECTED,
    notation="Experts are i = 0..k, rounds t = 1..T and coordinates j = 1..d. A superscript names "
    "the expert. Vectors are multiplied and divided coordinate by coordinate.",
    common=("regret", "s", "A"),
    checks={
        "meta-bound": (statements.LEMMA_3, statements.LEMMA_3_REPAIRED),
        "expert-bound": (statements.LEMMA_5_CORRECTED, statements.LEMMA_5_REPAIRED),
    },
    misreadings=MISREADINGS,
)
