"""Feeding a batch to the 64-lane kernel."""

import numpy as np

from regretcheck.core.compiler.jit import compiled
from regretcheck.core.games.frame import Frame
from regretcheck.core.learners.machine import Algorithm, aligned
from regretcheck.core.numbers.arithmetic import FLOAT64, Array
from regretcheck.core.runs.lanes import EXP_RANGE, LANES, Lanes, play_lanes


def screen(
    algorithm: Algorithm, frame: Frame, curvature: Array, linear: Array, schedules: Array
) -> tuple[Array, Array, Array]:
    """For each game: its regret, its final v, and whether the kernel's exp stayed in range."""
    experts = algorithm.setup(frame, algorithm.settings, FLOAT64)
    eta = FLOAT64.array(experts.eta)
    tilt = eta * FLOAT64.array(experts.prior)
    (N, _, d), K = linear.shape, len(eta)
    # The last block is filled up with copies of the last game's constants, and no losses.
    games = np.minimum(np.arange(-(-N // LANES) * LANES), N - 1).reshape(-1, LANES)

    def to_lanes(values: Array) -> Array:
        return aligned(np.moveaxis(values.take(games, axis=0), 1, -1))

    def from_lanes(values: Array) -> Array:
        return np.moveaxis(values, -1, 1).reshape(-1, *values.shape[1:-1])[:N]

    units = np.hstack([1 / frame.G, frame.D / frame.G])
    domain = frame.origin, frame.lower, frame.upper, frame.center, frame.radius[:, 0]
    alpha = np.broadcast_to(FLOAT64.array(experts.alpha), (N, K))
    given = units, *domain, frame.delta[:, 0], alpha, frame.start(FLOAT64)
    shapes = (K, d), (K, d), (K,), (K,), (d + 1,), (d + 1,), (), (), (d,), (), (d,), (3,)
    blocks = Lanes(
        *map(to_lanes, given),
        *(aligned(np.broadcast_to(0.0, (len(games), *s, LANES))) for s in shapes),
    )

    kernel = compiled(play_lanes)
    for block, arrays in enumerate(zip(*blocks, strict=True)):
        part = slice(block * LANES, (block + 1) * LANES)
        order = schedules if len(schedules) == 1 else schedules[part]
        kernel(Lanes(*arrays), frame.is_ball, eta, tilt, curvature[part], linear[part], order)

    total = from_lanes(blocks.total)
    u = frame.minimiser(total, FLOAT64)
    least = (u * (total[:, -1:] * u / 2 + total[:, :-1])).sum(axis=1)
    regret = (from_lanes(blocks.suffered) - least) * frame.G[:, 0] * frame.D[:, 0]
    v = from_lanes(blocks.squares) / frame.D[:, None] / frame.D[:, None]
    return regret, v, from_lanes(blocks.largest) <= EXP_RANGE
