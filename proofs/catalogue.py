"""Every claim, by its id. Importing this registers the proof scripts, and runs none of them."""

from difflib import get_close_matches

from regretcheck.core.errors import InputError
from regretcheck.proofs.claims import Claim
from regretcheck.proofs.paper import total_regret as total_regret
from regretcheck.proofs.paper.statements import STATEMENTS

CLAIMS = {claim.id: claim for claim in STATEMENTS}


def find_claim(name: str) -> Claim:
    """The claim with this id, in any letter case and with spaces or _ for the hyphens."""
    key = "-".join(name.lower().replace("_", " ").split())
    if key not in CLAIMS:
        near = get_close_matches(key, CLAIMS, n=3)
        hint = f"Did you mean {' or '.join(near)}?" if near else "`verify --all` lists them."
        raise InputError(f"there is no claim {name!r}. {hint}")
    return CLAIMS[key]
