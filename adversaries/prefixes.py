"""A game cut short, and both sides of a statement as it is cut shorter and shorter."""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

from regretcheck.adversaries.target import Target
from regretcheck.core.games.game import Block, Game, Loss
from regretcheck.core.learners.faults import Misbehaved
from regretcheck.core.numbers.arithmetic import FLOAT64
from regretcheck.proofs.errors import InputError, Undecided

# Prefixes shorten by this factor, so that all of them together cost about three games.
_SHORTENING = 2 / 3


@dataclass(frozen=True)
class Sides:
    """The deciding comparison in the game that ends after each of `rounds`, for a plot.

    Each point is a game of its own, with that T. The numbers are float64 and certify nothing.
    """

    rounds: tuple[int, ...] = ()
    left: tuple[float, ...] = ()
    right: tuple[float, ...] = ()


def first_rounds(losses: Iterable[Loss | Block], rounds: int) -> list[Loss | Block]:
    """The first rounds of a sequence, written with as little nesting as its repeats allow."""
    kept: list[Loss | Block] = []
    for item in losses:
        taken = min(item.horizon, rounds)
        if taken == 0:
            break
        rounds -= taken
        if isinstance(item, Loss):
            kept.append(Loss(item.curvature, item.linear, taken))
            continue
        lap = item.horizon // item.repeat
        laps, rest = divmod(taken, lap)
        kept += repeated(first_rounds(item.losses, lap), laps) + first_rounds(item.losses, rest)
    return kept


def repeated(losses: list[Loss | Block], times: int) -> list[Loss | Block]:
    if times <= 1:
        return losses * times
    if len(losses) == 1:
        return [replace(losses[0], repeat=losses[0].repeat * times)]
    return [Block(losses, times)]


def curve(target: Target, game: Game) -> Sides:
    """Prefixes on which the statement has no value in floats are left out."""
    points, rounds = [], game.horizon
    while rounds:
        with suppress(Undecided, Misbehaved, InputError):
            case = target.assess(
                replace(game, losses=tuple(first_rounds(game.losses, rounds)))
            ).case
            sides = [FLOAT64.number(side) for side in (case.left, case.right)] if case else []
            if sides and all(map(math.isfinite, sides)):
                points.append((rounds, *sides))
        rounds = max(int(rounds * _SHORTENING), rounds - 1 if rounds <= 8 else 0)
    return Sides(*zip(*reversed(points), strict=True))
