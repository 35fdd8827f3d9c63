from pathlib import Path

from regretcheck.core.learners.loading import load_paper
from regretcheck.proofs.finder.claims import left_to_the_finder

TEXTBOOK = load_paper(Path(__file__).parents[3] / "examples" / "true_bounds.py").claims[:-1]


def found(claim):
    """The claim with its proof, which the kernel has accepted."""
    proven = left_to_the_finder(claim)
    proven.theory.kernel().check(claim.lemma, claim.formula)
    return proven


def ids(claims):
    return [claim.id for claim in claims]
