"""One domain of each kind, and the kinds by the name that they have in a file."""

from regretcheck.core.games.ball import Ball
from regretcheck.core.games.box import Box
from regretcheck.core.games.domain import Domain

EXAMPLES: tuple[Domain, ...] = Box([0, 0], [1, 1]), Ball([0, 0], 1)
KINDS = {domain.kind: type(domain) for domain in EXAMPLES}
