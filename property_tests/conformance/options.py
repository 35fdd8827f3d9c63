"""What a user can set about a run of the suite."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from pathlib import Path

from regretcheck.core.games.game import Game
from regretcheck.proofs.errors import InputError


@dataclass(frozen=True)
class Options:
    precision: str = "float64"
    seed: int = 0
    timeout: float = 15  # seconds for one answer
    time_limit: float = 300  # seconds for all games
    boxes_only: bool = False
    strict: bool = False  # whether AdaGrad's ε counts as a fault
    fail_fast: bool = False
    game: Game | str | Path | None = None  # play this in place of the suite
    rounds: int | None = None  # and only so many of its rounds
    out: str | Path | None = None  # the folder for a failing game
    progress: Callable[[int, int], None] | None = None

    def __post_init__(self) -> None:
        for name, seconds in ("timeout", self.timeout), ("time limit", self.time_limit):
            if not seconds > 0:
                raise InputError(f"the {name} must be a positive number of seconds, not {seconds}")
        if self.rounds is not None and (self.game is None or self.rounds < 1):
            raise InputError("rounds is a count from 1 up, and needs a game")

    def command(self, subject: list[str], learner: str) -> str:
        """The command line that runs with these options."""
        words = ["regretcheck", "test", *subject, "--as", learner]
        shown = replace(self, out=None, progress=None)
        for option in fields(self):
            if (value := getattr(shown, option.name)) != option.default:
                words += [f"--{option.name.replace('_', '-')}", str(value)][: 2 - (value is True)]
        return shlex.join(words)
