"""The losses that a subject is given, and the record of what it did."""

from dataclasses import dataclass

import numpy as np

from regretcheck.core.games.game import Game
from regretcheck.core.games.schedule import Schedule
from regretcheck.core.numbers.arithmetic import FLOAT64, Array


@dataclass(frozen=True)
class Losses:
    """The gradient of round t at x is curvature[t]·x + linear[t]."""

    curvature: Array
    linear: Array

    @staticmethod
    def of_game(game: Game, rounds: int) -> "Losses":
        written = [loss for _, loss, _ in game.sequence.written()]
        order = Schedule(game.sequence).between(0, rounds)
        curvature = FLOAT64.array([loss.curvature for loss in written])
        return Losses(curvature[order], FLOAT64.array([loss.linear for loss in written])[order])

    @staticmethod
    def of_gradients(gradients: Array) -> "Losses":
        return Losses(np.zeros(len(gradients)), gradients)

    def __len__(self) -> int:
        return len(self.linear)

    def first(self, rounds: int) -> "Losses":
        return Losses(self.curvature[:rounds], self.linear[:rounds])


@dataclass(frozen=True)
class Transcript:
    plays: Array  # [rounds, d]
    gradients: Array  # [rounds, d]
    experts: Array | None = None  # [rounds, K, d]

    def first(self, rounds: int) -> "Transcript":
        experts = None if self.experts is None else self.experts[:rounds]
        return Transcript(self.plays[:rounds], self.gradients[:rounds], experts)
