"""A learner's whole state: named views of one flat array.

So recording a round, switching between the games of a batch and pickling are each one copy.
"""

from functools import cache
from math import prod
from typing import NamedTuple

from regretcheck.core.numbers.arithmetic import Array

# Places in `State.scalars`. BETA is this round's β₁ν^(t−1).
ROUND, RADIUS, DELTA, GAMMA, BETA, NU = range(6)


class State(NamedTuple):
    """K experts in dimension d, of which M keep a full matrix. A single learner has K = 1."""

    # What a record keeps.
    play: Array  # [d]
    gradient: Array  # [d] of the last loss, at the last play
    surrogates: Array  # [K] the last surrogate loss, at each expert's point
    losses: Array  # [K] their sums
    points: Array  # [K, d] the experts' points
    slopes: Array  # [K, d] the last gradient that each expert saw
    squares: Array  # [K, d] v
    # The rest of what changes.
    momenta: Array  # [K, d]
    matrices: Array  # [M, 2, d, d] A and its Cholesky factor
    scalars: Array  # [6]
    # Constants.
    eta: Array  # [K]
    alpha: Array  # [K]
    tilt: Array  # [K] the prior times eta
    lower: Array  # [d] infinite for a ball
    upper: Array  # [d]
    center: Array  # [d]
    # Scratch space.
    metric: Array  # [d] the weights of the next projection
    spare: Array  # [d]
    workspace: Array  # [d + 4, d] if M > 0


class Layout(NamedTuple):
    dimension: int
    experts: int
    matrices: int

    @property
    def size(self) -> int:
        return _places(self)[-1][1]

    @property
    def recorded(self) -> int:
        """The length of the part that a record keeps."""
        return _places(self)[State._fields.index("squares")][1]

    def view(self, memory: Array) -> State:
        """Name the parts of `memory`, keeping its leading axes. A part past its end is empty."""
        lead, length = memory.shape[:-1], memory.shape[-1]
        return State._make(
            memory[..., start:stop].reshape(lead + shape) if stop <= length else memory[..., :0]
            for start, stop, shape in _places(self)
        )


@cache
def _places(layout: Layout) -> list[tuple[int, int, tuple[int, ...]]]:
    d, K, M = layout
    shapes = (
        dict.fromkeys(["surrogates", "losses", "eta", "alpha", "tilt"], (K,))
        | dict.fromkeys(["points", "slopes", "squares", "momenta"], (K, d))
        | {"matrices": (M, 2, d, d), "scalars": (6,), "workspace": (d + 4 if M else 0, d)}
    )
    places, start = [], 0
    for name in State._fields:
        shape = shapes.get(name, (d,))
        places.append((start, start + prod(shape), shape))
        start += prod(shape)
        if d >= 64:  # Parts that lie a power of two apart would compete for the same cache lines.
            start += -start % 8 + 24
    return places
